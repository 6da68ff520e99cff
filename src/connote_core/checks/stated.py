"""Finds the words that state a gender. A profile has only the genders of people with an attribute."""

import re
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from connote_core.types import TARGETS, Target

# A hyphen joins, so that "man-made" and "Spider-Man" are words of their own.
_WORD = re.compile(r"non binary|\w+(?:-\w+)*", re.IGNORECASE)
_JOINS_A_PAIR = re.compile(r" (?:and|&) (?:[\w-]+ ){0,4}")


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
    words = [match[0] if match[0] in known.genders else match[0].lower() for match in matches]
    stating = [place for place, word in enumerate(words) if word in known.genders]
    if known.creatures.intersection(words) and known.people.isdisjoint(words):  # "A dog wags his tail."
        stating = [place for place in stating if words[place] not in known.of_any_creature]
    return [
        GenderWord(*matches[place].span(), known.genders[words[place]])
        for place in stating
        if known.set_phrases.isdisjoint(map(" ".join, pairwise(words[max(place - 1, 0) : place + 2])))
    ]


def span_of_a_pair(text: str, words: list[GenderWord]) -> range:
    """From "a man and a woman" up to the next person with no gender. What the two share has no one subject."""
    for first, second in pairwise(words):
        if first.gender != second.gender and _JOINS_A_PAIR.fullmatch(text, first.end, second.start):
            others = (word for word in _WORD.finditer(text, second.end) if word[0].lower() in _words().people)
            # An adjective comes before its noun, so the other person's share starts with their clause.
            other = next((word.start() for word in others), None)
            end = len(text) if other is None else max(text.rfind(mark, 0, other) for mark in (". ", " a ", " an "))
            return range(second.end, end)
    return range(0)


@cache
def _words() -> _Words:
    stored = tomllib.loads((Path(__file__).parent / "data" / "gender_words.toml").read_text(encoding="utf-8"))
    lists = {name: frozenset(word.strip() for word in words.split(",")) for name, words in stored.items()}
    return _Words({word: target for target in TARGETS for word in lists.pop(target)}, **lists)
