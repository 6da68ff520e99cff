"""The word filter, which sends the LLM only text that has a word for the body, a garment or an impression."""

from collections.abc import Iterator
from typing import NamedTuple

from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.syntax.tokens import split_sentences

LONGEST_PASSAGE = 1_200


class Passage(NamedTuple):
    start: int
    end: int


def passages(text: str, lexicon: Lexicon, *, narrow: bool = False) -> Iterator[Passage]:
    """Neighbouring sentences go together, with the one before them, so that the LLM can tell who is who."""
    current: Passage | None = None
    previous_start = 0
    for sentence in split_sentences(text, lexicon):
        if any(word.is_trigger for word in sentence.words) if narrow else sentence.triggers:
            if current and sentence.end - current.start <= LONGEST_PASSAGE:
                current = Passage(current.start, sentence.end)
            else:
                has_context = previous_start >= (current.end if current else 0)
                has_room = sentence.end - previous_start <= LONGEST_PASSAGE
                if current:
                    yield from _cut_to_size(text, current)
                current = Passage(previous_start if has_context and has_room else sentence.start, sentence.end)
        previous_start = sentence.start
    if current:
        yield from _cut_to_size(text, current)


def _cut_to_size(text: str, passage: Passage) -> Iterator[Passage]:
    start = passage.start
    while passage.end - start > LONGEST_PASSAGE:
        limit = start + LONGEST_PASSAGE
        breaks = (text.rfind(mark, start + LONGEST_PASSAGE // 2, limit) + 1 for mark in (";", ",", " "))
        end = next(filter(None, breaks), limit)
        yield Passage(start, end)
        start = end
    yield Passage(start, passage.end)
