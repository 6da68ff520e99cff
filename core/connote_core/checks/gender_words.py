"""Finds the words that state a gender or name a person. A profile has only the people whose looks are described."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from connote_core.checks.word_lists import word_set
from connote_core.types import TARGETS, Target

# A hyphen joins, so that "man-made" and "Spider-Man" are words of their own.
_WORD = re.compile(r"non\s+binary|\w+(?:[-‐‑]\w+)*", re.IGNORECASE)
_JOINS_A_PAIR = re.compile(r"\s+(?:and|&)\s+(?:[\w-]+\s+){0,4}")
_ONE = r"\b(?:an?|the|another|one)\s+"
# What stands before the noun in "a kind, bearded person" or "bearded people".
_BEFORE_A_NOUN = re.compile(rf"(?:{_ONE}(?:[\w-]+,?\s+){{0,3}}|\b[\w-]+ed\s+)\Z", re.IGNORECASE)
# What stands before the attribute in "a chef with a beard" or "a bearded chef".
_ONE_OWNER = re.compile(rf"{_ONE}(?:(?:[\w-]+\s+){{1,3}}(?:with|has)\s+)?\Z", re.IGNORECASE)
_LOOK_BACK = 80
_DENIALS = frozenset({"no", "not", "nor", "without", "devoid", "absence"})
_DENIAL_WORDS = 6


class GenderWord(NamedTuple):
    start: int
    end: int
    gender: Target


def gender_words(text: str) -> list[GenderWord]:
    genders, words = _genders(), _plain_words(text)
    if not (stating := [place for place, word in enumerate(words) if word in genders]):
        return []
    if word_set("creatures").intersection(words) and word_set("people").isdisjoint(words):  # "A dog wags his tail."
        stating = [place for place in stating if words[place] not in word_set("of_any_creature")]
    spans = [match.span() for match in _WORD.finditer(text)]
    return [
        GenderWord(*spans[place], genders[words[place]])
        for place in stating
        if word_set("set_phrases").isdisjoint(_pairs_at(words, place))
    ]


def names_a_person(text: str) -> bool:
    """Whether a noun with no gender names a person, other than in "there are no people" and its like."""
    words = _plain_words(text)
    return any(
        word in _person_nouns()
        and word_set("not_people").isdisjoint(_pairs_at(words, place))
        and _DENIALS.isdisjoint(_since_a_break(words[max(place - _DENIAL_WORDS, 0) : place]))
        for place, word in enumerate(words)
    )


def spans_of_pairs(text: str, words: Sequence[GenderWord], attribute_starts: Container[int]) -> Iterator[range]:
    """From each "a man and a woman" up to the next person with no gender. What two share has no one subject."""
    nouns = [word for word in words if text[word.start : word.end].lower() not in ("his", "her")]
    end = 0
    for first, second in pairwise(nouns):
        if (
            end <= second.end
            and first.gender != second.gender
            and _JOINS_A_PAIR.fullmatch(text, first.end, second.start)
        ):
            end = _next_person(text, second.end, attribute_starts)
            yield range(second.end, end)


def _next_person(text: str, after: int, attribute_starts: Container[int]) -> int:
    """A person is known by a common noun, or by having an attribute alone."""
    for word in _WORD.finditer(text, after):
        just_before = max(after, word.start() - _LOOK_BACK), word.start()
        if word[0].lower() in word_set("people"):
            phrase = _BEFORE_A_NOUN.search(text, *just_before)
            return (phrase or word).start()
        if word.start() in attribute_starts and _ONE_OWNER.search(text, *just_before):
            return word.start()
    return len(text)


def _plain_words(text: str) -> list[str]:
    genders = _genders()
    return [
        word if word in genders else " ".join(word.lower().split())
        for word in _WORD.findall(text.replace("‐", "-").replace("‑", "-"))
    ]


def _pairs_at(words: Sequence[str], place: int) -> Iterator[str]:
    return map(" ".join, pairwise(words[max(place - 1, 0) : place + 2]))


def _since_a_break(words: Sequence[str]) -> Iterator[str]:
    """An article starts a new noun phrase, which an earlier "no" does not reach."""
    return takewhile(lambda word: word not in ("a", "an", "the", "but", "one", "two"), reversed(words))


@cache
def _genders() -> dict[str, Target]:
    return {word: target for target in TARGETS for word in word_set(target)}


@cache
def _person_nouns() -> frozenset[str]:
    return frozenset(noun + ending for noun in word_set("people") | word_set("more_people") for ending in ("", "s"))
