"""Writes an attribute as a phrase that completes "A person has ___"."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from connote_extractor.local.discourse import Referent
from connote_extractor.local.lexicon import Word

LONGEST_PHRASE = 149

_SHOW_SKIN = frozenset({"face", "eyelids", "neck", "shoulders", "arm", "arms", "hand", "hands", "leg", "legs", "feet"})
_VOWEL_SOUND = re.compile(r"(?!uni(?![mn])|u[bstr][aeiou]|eu|ewe|one\b|once)[aeioué]|hono|honest|hour|heir|8|1[18]\b")


class Find(NamedTuple):
    """A mention whose owner has no number yet."""

    phrase: str
    start: int
    end: int
    owner: Referent
    negated: bool
    category: str
    is_narrow: bool
    """Whether it is a body part with a descriptive modifier, which is all that the GAPA paper counts."""


def noun_phrase(modifiers: Sequence[str], noun: Word) -> str:
    words = " ".join([*modifiers, noun.plain])
    return words if noun.plural or noun.uncountable else _with_article(words)


def fill(template: str, adjective: str) -> str:
    """Put an adjective in a template such as "a {} build", and mend the article."""
    article, _, rest = template.partition(" ")
    if article in ("a", "an") and rest.startswith("{}"):
        return _with_article(rest.replace("{}", adjective))
    return template.replace("{}", adjective)


def category_of(noun: Word, modifiers: Sequence[Word]) -> str:
    """A part's own category, unless a modifier says more: "a scarred face" is a scar, "brown skin" a skin tone."""
    assert noun.body is not None
    if noun.body.stands_alone:
        return noun.body.category
    if noun.body.category == "skin" and any(word.quality == "colour" for word in modifiers):
        return "skin-tone"
    is_coloured_skin = noun.plain in _SHOW_SKIN and bool(modifiers) and modifiers[-1].quality == "colour"
    own = "skin-tone" if is_coloured_skin else noun.body.category
    return next((word.category for word in modifiers if word.category), own)


def _with_article(words: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(words) else 'a'} {words}"
