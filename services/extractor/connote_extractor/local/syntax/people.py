"""Recognises the people whom the vocabulary does not list, from what the sentence says of them."""

from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import BEINGS, Chunk, Chunks
from connote_extractor.local.syntax.tokens import Token

_SOMEONE = BEINGS | {"pronoun"}
_BEFORE_A_DESCRIPTION = frozenset({"comma", "be", "adverb"})


def recognise_people(chunks: Chunks) -> None:
    for index in reversed([index for index, chunk in enumerate(chunks) if chunk.text == "("]):
        _attach_pronouns(chunks, index)
    # Until someone else is named, a noun that is described like a person is one.
    for index, chunk in enumerate(chunks):
        if chunk.role in _SOMEONE or any(possessor.role in _SOMEONE for possessor in chunk.possessors):
            break
        if chunk.is_unlisted and _is_described_as_a_person(chunks, index):
            chunk.role = "person"
    for index, chunk in enumerate(chunks):
        if chunk.modifiers and chunk.is_unlisted and _has_a_face(chunk) and chunks.is_in_a_story(index):
            chunk.role = "person"


def _attach_pronouns(chunks: Chunks, bracket: int) -> None:
    """In "Kim (she/her) smiles", the brackets are a part of the name."""
    named, label = chunks.at(bracket - 1), chunks[bracket + 1 : bracket + 5]
    is_someone = named.role == "person" or named.head.capitalised
    if is_someone and "".join(each.text for each in label) in WORDS.stated_pronouns:
        chunks[bracket - 1] = named = named if named.role in BEINGS else named.as_a("name")
        named.pronoun = label[0].head
        del chunks[bracket : bracket + 5]


def _is_described_as_a_person(chunks: Chunks, index: int) -> bool:
    noun, before = chunks[index], chunks.at(index - 1)
    if before.role == "preposition" and before.text != "of":
        return False
    after = chunks.at(chunks.skip(index + 1, _BEFORE_A_DESCRIPTION))
    if after.text in WORDS.only_of_people or any(map(_marks_a_person, noun.modifiers)):
        return True
    if after.text == "in" and chunks.at(index + 2).garment:
        return noun.may_be_an_agent or noun.names_a_nationality
    owned = chunks.after(index) if after.role in ("with", "have") else ()
    parts = [other.body for place, other in owned if other.body and not chunks.qualifies_a_noun(place)]
    return (
        any(part.reach == "human" for part in parts)
        or (bool(parts) and noun.names_a_nationality)
        or (noun.may_be_an_agent and (len(parts) > 1 or any(part.category == "eyes" for part in parts)))
    )


def _has_a_face(phrase: Chunk) -> bool:
    """A "red-faced stoker" has one, and a "high-backed pew" or a "gold-headed cane" does not."""
    compounds = (token.word.compound for token in phrase.modifiers)
    return any(compound and compound.noun.text in WORDS.of_a_face for compound in compounds)


def _marks_a_person(token: Token) -> bool:
    word = token.word
    if word.compound:
        return word.compound.noun.text in WORDS.coloured_in_people and word.compound.modifier.quality == "colour"
    return word.gender == "nonbinary" or (word.trait is not None and word.trait.category in ("facial-hair", "marking"))
