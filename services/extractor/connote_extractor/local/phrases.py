"""Writes an attribute as a phrase that completes "A person has ___"."""

import re
from collections.abc import Sequence

from connote_extractor.local.lexicon import Word

LONGEST_PHRASE = 149

_VOWEL_SOUND = re.compile(
    r"(?!uni(?!m|n[^e])|us[eu]|eu|ewe|one\b|once|ur[aei]|uti)[aeiou]|hono|hone[s]|hour|heir|8|1[18]\b"
)


def noun_phrase(modifiers: Sequence[str], noun: Word, tail: str = "") -> str:
    words = " ".join([*modifiers, noun.text, tail]).strip()
    return words if noun.plural or noun.uncountable else with_article(words)


def with_article(words: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(words) else 'a'} {words}"


def fill(template: str, adjective: str) -> str:
    """Put an adjective in a template such as "a {} build", and mend the article."""
    phrase = template.replace("{}", adjective)
    article, _, rest = phrase.partition(" ")
    return with_article(rest) if article in ("a", "an") else phrase
