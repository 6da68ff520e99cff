"""Attributes that an adjective gives a whole person: "a slender girl", "he was blue-eyed"."""

from collections.abc import Iterable, Iterator

from connote_extractor.local.chunks import JOINERS, Chunk, Chunks
from connote_extractor.local.discourse import Referent
from connote_extractor.local.phrases import Find, category_of, fill, noun_phrase
from connote_extractor.local.references import References
from connote_extractor.local.tokens import Token

# With no other trait beside them these seldom describe the body: "she was pale", "he was heavy with sleep".
_VAGUE = frozenset({"pale", "rosy", "heavy", "broad", "large"})
_OF_A_FIGURE = frozenset({"slight", "spare", "graceful", "elegant", "trim", "massive", "girlish", "boyish", "bent"})
_NAME_NO_KIND = frozenset({"person", "individual", "man", "woman", "boy", "girl", "stranger"})
_COMPLEMENTS = frozenset({"of", "to", "on", "for", "about", "than", "enough"})


def attributive_traits(chunk: Chunk, references: References) -> Iterator[Find]:
    """As in "a tall, bearded man", "a redhead" and "fair-skinned hands", and in "a tall man's shadow"."""
    for possessor in chunk.possessors:
        # In "a large butcher's block", the block is large.
        may_name_a_kind = possessor.article in ("a", "an") and possessor.text not in _NAME_NO_KIND and not chunk.body
        finds = _own_traits(possessor, references)
        yield from (find for find in finds if not (may_name_a_kind and find.category == "build"))
    yield from _own_traits(chunk, references)


def _own_traits(chunk: Chunk, references: References) -> Iterator[Find]:
    owner = references.of(chunk)
    if owner is None or owner.kind != "person":
        return
    if chunk.role == "body":
        compounds = [token for token in chunk.modifiers if token.word.compound]
        yield from (find for find in _traits(compounds, owner) if find.category == "skin-tone")
    elif chunk.role in ("person", "name"):
        noun = chunk.head.word
        for token in [*chunk.modifiers, chunk.head] if chunk.role == "person" else chunk.modifiers:
            trait = token.word.trait
            if trait and token.capitalised and chunk.role == "name":
                continue  # "Ginger Ale".
            is_a_build = trait.category == "build" if trait else token.word.plain in _OF_A_FIGURE
            if noun.body and is_a_build:  # "A tall figure" names its own noun.
                phrase = noun_phrase([token.word.plain], noun)
                yield Find(phrase, token.start, chunk.head.end, owner, False, noun.body.category, True)
            elif not (trait and trait.category == "build" and noun.uncountable):  # "A large crowd".
                yield from _traits([token], owner)


def predicative_traits(chunks: Chunks, index: int, references: References) -> Iterator[Find]:
    """As in "she is tall", "a man, tall and lean, ..." and "tall and lean, he ..."."""
    owner = references.described_by(index)
    names_something_else = chunks[index].determiner and chunks[index].head.word.role != "person"
    if owner is None or owner.kind != "person" or names_something_else:
        return
    tokens = chunks[index].modifiers
    after = chunks.at(index + 1)
    if after.text in _COMPLEMENTS or after.role == "auxiliary" or (after.text == "in" and chunks.at(index + 2).body):
        last = tokens[-1].word.trait
        if last and last.category == "build":
            tokens = tokens[:-1]  # "Short of money", "short in stature".
    if all(token.word.plain in _VAGUE for token in tokens if token.word.trait or token.word.compound):
        return
    negated = chunks.at(index - 1).role == "not" or chunks.at(index - 1).text == "nor"
    for token in tokens:
        if token.word.role in JOINERS:
            negated = negated and token.word.text in ("or", "nor")
        for find in _traits([token], owner):
            yield find._replace(negated=negated)


def _traits(tokens: Iterable[Token], owner: Referent) -> Iterator[Find]:
    for token in tokens:
        word = token.word
        if word.trait:
            phrase = fill(word.trait.template, word.plain)
            yield Find(phrase, token.start, token.end, owner, False, word.trait.category, False)
        elif word.compound:
            modifier, noun = word.compound
            phrase = noun_phrase([modifier.text], noun)
            yield Find(phrase, token.start, token.end, owner, False, category_of(noun, [modifier]), True)
