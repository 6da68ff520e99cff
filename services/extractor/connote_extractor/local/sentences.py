"""Runs the grammar over one sentence."""

from collections.abc import Iterator

from connote_extractor.local.chunks import Chunk, Chunks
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
    return any(
        (chunk.body and _may_be_described(chunks, index)) or _may_give_a_trait(chunk)
        for index, chunk in enumerate(chunks)
    )


def _may_be_described(chunks: Chunks, index: int) -> bool:
    part, before = chunks[index], chunks.at(index - 1).text
    if part.modifiers or (part.body and part.body.stands_alone) or part.article == "no":
        return True
    nouns = (chunks.at(index + step).head.word for step in (-2, 2))
    return (
        before == "missing"
        or (before in _CLUES_BEFORE and not part.possessors)
        or any(chunks.at(index + step).text in _CLUES_AFTER for step in (1, 2, 3))
        or any(noun.is_a_detail or noun.is_a_material or noun.text.endswith("ness") for noun in nouns)
        or chunks.may_follow_its_adjective(index)
        or chunks.is_a_likeness(index)
        or any(predicates_of(chunks, index))
    )


def _may_give_a_trait(chunk: Chunk) -> bool:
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
        finds = list(attributive_traits(chunk, owners.references))
        if chunk.body:
            predicates = list(predicates_of(chunks, index))
            about_parts.update(predicate.place for predicate in predicates)
            finds += Part(chunks, index, chunk.body, owners, lexicon).finds(predicates)
        elif chunk.role == "adjective" and index not in about_parts:
            finds += predicative_traits(chunks, index, owners.references)
        # "Her dark hair is thick and dark" has dark hair once.
        yield from {(find.phrase, find.owner, find.negated): find for find in reversed(finds)}.values()
