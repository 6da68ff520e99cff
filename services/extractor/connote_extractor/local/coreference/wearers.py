"""Finds who wears a garment, or is otherwise described by a phrase that has no subject of its own."""

from connote_extractor.local.coreference.discourse import THING, Referent
from connote_extractor.local.coreference.references import References
from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, VERB_GROUP, Chunk, Chunks

_OPEN_A_CLAUSE = JOINERS | {"subordinator"}
_VERBS = frozenset({"be", "become", "verb", "auxiliary"})


def doer(chunks: Chunks, verb: int, references: References) -> Referent | None:
    """Who does what the verb says, whether it is finite ("she wears") or not ("a girl wearing")."""
    before = chunks.at(chunks.skip(verb - 1, VERB_GROUP, -1))
    text = chunks[verb].text
    if before.role in ("be", "relative") or not (text.endswith("ing") or text in WORDS.wrapped or text in WORDS.seen):
        return references.of(references.subject_of_verb(verb))
    return attached_to(chunks, verb, references)


def attached_to(chunks: Chunks, link: int, references: References) -> Referent | None:
    """Whom "wearing ..." or "in ..." describes: the nearest person or animal before it, or else the next one."""
    place = chunks.skip(link - 1, VERB_GROUP, -1)
    before, subject = chunks.at(place), references.subject_at(link)
    if before.role == "person":
        return references.of(before)
    if before.role == "be":
        return references.of(references.subject_of_verb(place))
    if before.text in WORDS.before_a_subject_matter:  # "A guide to wearing hats."
        return None
    if before.role == "thing" and chunks[link].text in WORDS.wrapped and chunks[link].text not in WORDS.wearing:
        return THING  # "A woman holds a gift wrapped in a scarf."
    is_on_a_part = before.body is not None and not before.is_hair
    if is_on_a_part and before is subject:
        return references.of(before)
    actor = subject if subject and _is_someone(subject) and subject.role != "animal" else None
    if actor and before.role in _OPEN_A_CLAUSE and not _is_someone(chunks.at(place - 1)):
        return references.of(actor)
    for index, chunk in chunks.before(link):
        if not _is_someone(chunk) or references.of(chunk) is THING:  # A name may be a town's.
            continue
        # A rider wears the helmet, and so does whoever walks a dog in the park in one.
        is_passed_over = chunk.role != "person" and (
            index < place - (before.role == "comma") or chunks.at(index - 1).text in WORDS.riding
        )
        return references.of(actor if actor and (is_passed_over or chunk.text in WORDS.objective) else chunk)
    if is_on_a_part:  # "A close-up of hands wearing rings."
        return references.of(before)
    return subject_left_out(chunks, link, references) if subject is None else None


def subject_left_out(chunks: Chunks, index: int, references: References) -> Referent | None:
    """Whom a phrase that opens its sentence describes: "Dressed in black, she waits", or "Dressed in black."."""
    rest = list(chunks.after(index))
    for place, chunk in rest:
        if chunks[place - 1].role == "comma" and (_is_someone(chunk) or (chunk.role == "thing" and chunk.determiner)):
            return references.of(chunk)
    is_a_fragment = not any(chunk.role in _VERBS and chunk.is_finite_verb for _, chunk in rest)
    is_of_a_product = any(chunk.role == "unknown" for _, chunk in chunks.before(index))  # "Available in a tall boot."
    return references.last_person() if is_a_fragment and not is_of_a_product else None


def _is_someone(chunk: Chunk) -> bool:
    return chunk.role in BEINGS or (chunk.role == "pronoun" and chunk.text not in WORDS.it)
