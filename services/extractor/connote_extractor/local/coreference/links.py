"""Words that tie a part to an owner named before it: "she has ...", "a man with ...", "a man of slight build"."""

from typing import Literal, NamedTuple

from connote_extractor.local.coreference.discourse import THING, Referent
from connote_extractor.local.coreference.references import References
from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import JOINERS, VERB_GROUP, Chunk, Chunks

Tie = Literal["close", "loose", "none"]
"""How firmly a part is tied to its owner: "her eyes"; "she sat with wet eyes"; "the eyes flashed"."""


class Ownership(NamedTuple):
    owner: Referent
    tie: Tie = "close"
    negated: bool = False


def linked_owner(
    chunks: Chunks, index: int, references: References, *, as_a_possession: bool = False
) -> Ownership | None:
    """The chunk need not be a part: whoever has a hat may own the rest of the list that it opens."""
    link = chunks.skip(index - 1, VERB_GROUP, -1)
    part = chunks[index].as_a("thing") if as_a_possession else chunks[index]
    holder, tie = _holder(chunks, link, part, references)
    owner = references.of(holder)
    if holder is None or owner is None:
        return None
    if holder.is_part_of_a_thing and not holder.possessors:  # "The clock face has an ornate frame."
        return Ownership(THING)
    if holder.head.word.is_a_picture and holder.role == "thing":
        return None
    if owner is THING and part.body and _outweighs_its_holder(chunks, index, link, holder):
        return None
    group = chunks[max(0, chunks.skip(link - 1, VERB_GROUP, -1)) : index]
    return Ownership(owner, tie, chunks[link].text in WORDS.denials or any(chunk.role == "not" for chunk in group))


def _holder(chunks: Chunks, place: int, part: Chunk, references: References) -> tuple[Chunk | None, Tie]:
    link, before = chunks.at(place), chunks.at(place - 1)
    category = part.body.category if part.body else None
    if link.role == "with" or (link.text in WORDS.in_or_on and category == "disability"):
        return _attachment(chunks, place, part, references)
    if link.role == "have" and link.text.endswith("ing") and before.role != "be":  # "A man sporting a beard."
        return _attachment(chunks, place, part, references)[0], "close"
    if link.role == "have" or (link.role == "become" and part.is_hair):  # "He grew a beard."
        return references.subject_of_verb(place), "close"
    if link.role == "be" and before.text in WORDS.stand_for_a_part:  # "His was a kind face."
        return before, "close"
    if link.text == "of" and part.body and part.article != "the":
        if before.role == "person":
            return before, "close"
        if before.role == "be":
            return references.subject_of_verb(place - 1), "close"
        if before.role in JOINERS and category == "build":  # "He was fair, and of slight build."
            return references.subject_at(place), "close"
    return None, "none"


def _outweighs_its_holder(chunks: Chunks, index: int, link: int, holder: Chunk) -> bool:
    """A beard is someone's, when its holder is only assumed to be a thing."""
    is_assumed = holder.is_unlisted or holder.text in WORDS.members or chunks.at(link - 1).text == "to"
    is_assumed = is_assumed or (holder.garment is not None and chunks[link].text in WORDS.revealing)
    return is_assumed and (chunks[index].is_only_human or chunks.is_in_a_portrait(index))


def _attachment(chunks: Chunks, link: int, part: Chunk, references: References) -> tuple[Chunk | None, Tie]:
    """The phrase that "with ..." describes: the nearest that could have such a part, or else the subject."""
    subject = references.subject_at(link)
    actor = subject if references.of(subject) not in (None, THING) else None
    tie: Tie = "close"
    passed_a_place = False
    for index, chunk in chunks.before(link):
        adjacent = index == link - 1
        if chunk is subject or (chunk.role in ("person", "animal") and not (passed_a_place and actor)):
            return chunk, tie if chunk.role != "pronoun" or adjacent else "loose"
        if chunk.role in ("pronoun", "name"):
            return (chunk, tie) if chunk.text in WORDS.members else (actor or chunk, "loose")
        if chunk.body and chunk.body.reach != "ambiguous" and index >= link - 2 and not chunk.possessors:
            return chunk, tie  # "A face with freckles."
        if adjacent and chunk.role == "clothing" and _could_be_of_a_garment(part):
            return chunk, tie
        if adjacent and chunk.role == "thing" and _could_be_of_a_thing(part, chunk):
            return (actor, "loose") if actor and part.is_only_human else (chunk, tie)
        if chunk.role == "thing" and chunk.article != "the":
            passed_a_place = True
        elif chunk.role in ("verb", "unknown", "become"):
            tie = "loose"
    return subject, "loose"


def _could_be_of_a_garment(part: Chunk) -> bool:
    """A "shirt with a round neck" has it, but a "man in a suit with broad shoulders" has them."""
    is_cut = part.body is not None and part.body.category in ("body", "build") and not part.is_only_human
    return is_cut and not any(token.word.trait for token in part.modifiers)


def _could_be_of_a_thing(part: Chunk, thing: Chunk) -> bool:
    """A "table with thin legs" has them, but someone "at the table with thin legs" may."""
    return thing.article != "the" and not thing.possessors and not (part.is_only_human and thing.is_unlisted)
