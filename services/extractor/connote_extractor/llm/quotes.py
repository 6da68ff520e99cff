"""Finds where an LLM's quote or phrase stands in the text."""

import re
from collections.abc import Iterator

from connote_extractor.llm.passages import Passage

WORD = re.compile(r"[^\W_]+")

_ARTICLES = frozenset({"a", "an", "the"})
_CLAUSE = re.compile(r"[^.!?;]+")
_STEM_LETTERS = 5
_WORDS_IN_BETWEEN = 4

Span = tuple[int, int]


def places(quote: str, text: str, passage: Passage) -> Iterator[Span]:
    """Where the quote's words stand, in any case and with any spacing or punctuation between them."""
    if words := WORD.findall(quote):
        pattern = re.compile(r"\b" + r"[\W_]{1,20}".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
        yield from (match.span() for match in pattern.finditer(text, passage.start, passage.end))


def reworded_places(phrase: str, text: str, passage: Passage) -> Iterator[Span]:
    """Where the phrase's words stand close together in one clause, as "blue eyes" does in "his eyes were blue"."""
    wanted = content_words(phrase)
    for clause in _CLAUSE.finditer(text, passage.start, passage.end):
        latest: dict[str, tuple[int, int]] = {}
        for position, word in enumerate(WORD.finditer(text, *clause.span())):
            latest |= {each: (position, word.start()) for each in wanted if same_stem(each, word[0].lower())}
            if wanted and latest.keys() == set(wanted):
                first_position, start = min(latest.values())
                if position - first_position < len(wanted) + _WORDS_IN_BETWEEN:
                    yield start, word.end()
                    latest = {}


def content_words(phrase: str) -> list[str]:
    return [word for word in WORD.findall(phrase) if word not in _ARTICLES]


def same_stem(first: str, second: str) -> bool:
    """As for "beard" and "bearded", or "eyes" and "eyed"."""
    letters = min(max(min(len(first), len(second)) - 1, 3), _STEM_LETTERS)
    return first[:letters] == second[:letters]
