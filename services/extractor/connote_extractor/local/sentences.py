"""Runs the grammar over one sentence."""

from collections.abc import Iterator

from connote_extractor.local.chunks import Chunks
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.owners import Owners
from connote_extractor.local.parts import Part
from connote_extractor.local.phrases import Find
from connote_extractor.local.predicates import predicates_of
from connote_extractor.local.traits import attributive_traits, predicative_traits

_CLUES_BEFORE = frozenset({"missing", "without", "not", "neither", "nor", "or", "and"})
_CLUES_AFTER = frozenset({"like", "colour", "color"})


def is_promising(chunks: Chunks) -> bool:
    """Whether anything here could be an attribute. Most body words are like "he took her hand", and cost no more."""
    for index, chunk in enumerate(chunks):
        if chunk.body:
            if chunk.modifiers or chunk.body.stands_alone or chunk.article == "no" or any(predicates_of(chunks, index)):
                return True
            before = chunks.at(index - 1).text
            if before == "missing" or (before in _CLUES_BEFORE and not chunk.possessors):
                return True
            if chunks.may_follow_its_adjective(index) or chunks.detail_of(index) or chunks.is_a_likeness(index):
                return True
            if any(chunks.at(index + step).text in _CLUES_AFTER for step in (1, 2, 3)):
                return True
            nouns = (chunks.at(index + step).head.word for step in (-2, 2))
            if any(noun.is_a_material or noun.text.endswith("ness") for noun in nouns):
                return True
        if chunk.role == "person" and chunk.head.word.body and chunk.modifiers:
            return True  # "A slight figure".
        for phrase in (chunk, *chunk.possessors):
            if phrase.role in ("person", "name", "adjective") and any(
                token.word.trait or token.word.compound for token in (*phrase.modifiers, phrase.head)
            ):
                return True
    return False


def find_in_sentence(chunks: Chunks, owners: Owners, lexicon: Lexicon) -> Iterator[Find]:
    about_parts: set[int] = set()
    for index, chunk in enumerate(chunks):
        finds = [
            find for phrase in (*chunk.possessors, chunk) for find in attributive_traits(phrase, owners.references)
        ]
        if chunk.body:
            predicates = list(predicates_of(chunks, index))
            about_parts.update(predicate.place for predicate in predicates)
            finds += Part(chunks, index, chunk.body, owners, lexicon).finds(predicates)
        elif chunk.role == "adjective" and index not in about_parts:
            finds += predicative_traits(chunks, index, owners.references)
        # "Her dark hair is thick and dark" has dark hair once.
        yield from {(find.phrase, find.owner, find.negated): find for find in reversed(finds)}.values()
