"""Runs the grammar over one sentence."""

from collections.abc import Iterator

from connote_extractor.local.chunks import Chunks
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.owners import Owners
from connote_extractor.local.parts import Part
from connote_extractor.local.phrases import Find
from connote_extractor.local.predicates import predicates_of
from connote_extractor.local.traits import attributive_traits, predicative_traits


def find_in_sentence(chunks: Chunks, owners: Owners, lexicon: Lexicon) -> Iterator[Find]:
    about_parts: set[int] = set()
    for index, chunk in enumerate(chunks):
        for phrase in (*chunk.possessors, chunk):
            yield from attributive_traits(phrase, owners.references)
        if chunk.body:
            predicates = list(predicates_of(chunks, index))
            about_parts.update(predicate.place for predicate in predicates)
            yield from Part(chunks, index, chunk.body, owners, lexicon).finds(predicates)
        elif chunk.role == "adjective" and index not in about_parts:
            yield from predicative_traits(chunks, index, owners.references)
