"""Finds the words that state a gender. A profile has only the genders of people with an attribute."""

import re
import tomllib
from collections.abc import Container, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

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


class GenderWord(NamedTuple):
    start: int
    end: int
    gender: Target


class _Words(NamedTuple):
    genders: dict[str, Target]
    of_any_creature: frozenset[str]
    creatures: frozenset[str]
    people: frozenset[str]
    set_phrases: frozenset[str]


def gender_words(text: str) -> list[GenderWord]:
    known = _words()
    matches = list(_WORD.finditer(text))
    words = [match[0] if match[0] in known.genders else _plain(match[0]) for match in matches]
    stating = [place for place, word in enumerate(words) if word in known.genders]
    if known.creatures.intersection(words) and known.people.isdisjoint(words):  # "A dog wags his tail."
        stating = [place for place in stating if words[place] not in known.of_any_creature]
    return [
        GenderWord(*matches[place].span(), known.genders[words[place]])
        for place in stating
        if known.set_phrases.isdisjoint(map(" ".join, pairwise(words[max(place - 1, 0) : place + 2])))
    ]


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
        if word[0].lower() in _words().people:
            phrase = _BEFORE_A_NOUN.search(text, *just_before)
            return (phrase or word).start()
        if word.start() in attribute_starts and _ONE_OWNER.search(text, *just_before):
            return word.start()
    return len(text)


def _plain(word: str) -> str:
    return " ".join(word.lower().split()).replace("‐", "-").replace("‑", "-")


@cache
def _words() -> _Words:
    stored = tomllib.loads((Path(__file__).parent / "data" / "gender_words.toml").read_text(encoding="utf-8"))
    lists = {name: frozenset(word.strip() for word in words.split(",")) for name, words in stored.items()}
    return _Words({word: target for target in TARGETS for word in lists.pop(target)}, **lists)
