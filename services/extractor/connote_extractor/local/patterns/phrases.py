"""Writes an attribute or a cue as a phrase that completes "A person has ___"."""

import re
from collections.abc import Sequence

from connote_extractor.local.lexicon import WORDS, Word
from connote_extractor.local.syntax.chunks import Chunk
from connote_extractor.local.syntax.tokens import Token

LONGEST_PHRASE = 149

_NOT_FACTS = frozenset({"general", "clothes", "presentation"})
_VOWEL_SOUND = re.compile(
    r"(?!uni(?![mn])|u[bstr][aeiou]|eu|ewe|one(?:sie|\b)|once)[aeioué]|hono|honest|hour|heir|8|1[18]\b"
)


def noun_phrase(modifiers: Sequence[str], noun: Word) -> str:
    words = " ".join([*modifiers, noun.plain])
    return words if noun.plural or noun.uncountable else _with_article(words)


def fill(template: str, adjective: str) -> str:
    """Put an adjective in a template such as "a {} build", and mend the article."""
    article, _, rest = template.partition(" ")
    if article in WORDS.indefinite and rest:
        return _with_article(rest.replace("{}", adjective))
    return template.replace("{}", adjective)


def category_of(noun: Word, modifiers: Sequence[Word]) -> str:
    """A part's own category, unless a modifier says more: "a scarred face" is a scar, "brown skin" a skin tone."""
    assert noun.body is not None
    if noun.body.stands_alone:
        return noun.body.category
    if noun.body.category == "skin" and any(word.quality == "colour" for word in modifiers):
        return "skin-tone"
    is_coloured_skin = noun.plain in WORDS.show_skin and bool(modifiers) and modifiers[-1].quality == "colour"
    own = "skin-tone" if is_coloured_skin else noun.body.category
    return next((word.category for word in modifiers if word.category), own)


def garment_modifiers(tokens: Sequence[Token]) -> list[str]:
    """The modifiers of a garment that are facts: "a very elegant, long black" gives "long black"."""
    kept: list[Token] = []
    for token in tokens:
        word = token.word
        if word.impression and not _NOT_FACTS.isdisjoint(word.impression.scopes):
            while kept and (kept[-1].word.role == "and" or _grades(kept[-1].word)):
                kept.pop()
        elif word.role != "comma" and word.text not in WORDS.not_of_garments and (kept or word.role != "and"):
            kept.append(token)
    return ["and" if token.word.text == "&" else token.word.text for token in kept]


def is_an_intensifier(tokens: Sequence[Token], place: int) -> bool:
    """Whether the token only grades the next one, as "very" does, and "pretty" in "pretty tall"."""
    word = tokens[place].word
    if word.text == "pretty" and place + 1 < len(tokens):
        following = tokens[place + 1].word
        is_a_build = following.trait is not None and following.trait.category == "build"
        return is_a_build or following.impression is not None or following.quality in ("impression", "pose")
    return _grades(word)


def phrase_start(chunk: Chunk, first: Token) -> int:
    """A span takes in "a" or "an" when it stands right before the phrase's first word."""
    has_article = chunk.article in WORDS.indefinite and not chunk.possessors
    return chunk.determiner.start if first is chunk.words[0] and has_article and chunk.determiner else first.start


def _grades(word: Word) -> bool:
    return word.role == "degree" or word.text in WORDS.intensifiers


def _with_article(words: str) -> str:
    return f"{'an' if _VOWEL_SOUND.match(words) else 'a'} {words}"
