"""What stands around a garment: the list that it is in, a denial, or a place where it is put."""

from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, VERB_GROUP, Chunks

_SEPARATORS = JOINERS | {"adverb", "not"}
_BEFORE_A_PAIRING = _SEPARATORS | {"relative", "be"}
_BEFORE_A_VERB = VERB_GROUP | {"be"}
_END_THE_DETAILS = frozenset({"clothing", "verb", "have", "be"})
_LONGEST_VERB_GROUP = 6


def is_denied(chunks: Chunks, verb: int) -> bool:
    """As in "is not wearing" and "without wearing"."""
    for place in range(verb - 1, max(-1, verb - _LONGEST_VERB_GROUP), -1):
        if chunks[place].role == "not" or chunks[place].text == "without":
            return True
        if chunks[place].role not in _BEFORE_A_VERB:
            break
    return False


def previous_item(chunks: Chunks, index: int) -> int | None:
    """The chunk that a comma, "and", "over", "paired with" or "including" joins this one to."""
    link, before = chunks.at(index - 1), chunks.at(index - 2)
    if link.garment or link.role in _SEPARATORS:  # Writers leave commas out.
        place = index - 1
    elif link.text in WORDS.consisting or (before.garment and (link.text in WORDS.layering or link.role == "be")):
        place = index - 2
    elif (link.text in WORDS.pairing_links and before.text in WORDS.pairing) or (
        link.text == "as" and before.text == "such"
    ):
        place = index - 3
    else:
        return None
    place = chunks.skip(place, _BEFORE_A_PAIRING, -1)
    place -= chunks.at(place).text == "on"  # "With a hat on and a scarf."
    return place if place >= 0 else None


def starts_a_clause(chunks: Chunks, index: int) -> bool:
    """In "he wears a hat and a coat hangs there", the list has ended, since its clause already has a verb."""
    after = chunks.at(index + 1)
    if chunks.at(index - 1).role not in JOINERS or not after.is_finite_verb or after.text.endswith("ed"):
        return False
    verbs = (at for at, chunk in chunks.before(index) if chunk.role in ("be", "have", "verb") and chunk.is_finite_verb)
    return any(chunks.at(verb - 1).role != "relative" for verb in verbs)


def is_a_detail(chunks: Chunks, index: int) -> bool:
    """Whether the chunk can go on describing a garment, as a person, a verb or an unworn garment cannot."""
    chunk = chunks[index]
    if chunk.role not in BEINGS and chunks.at(index - 1).role in ("with", "preposition"):
        return chunk.role != "clothing" or chunk.article == "the"  # "A stripe on the sleeves".
    if chunk.role == "unknown":
        return not chunk.text.endswith(("s", "ing")) or chunk.head.word.is_a_fabric
    if chunk.is_unlisted:  # In "a woman in a coat sells hats", it is the verb.
        return chunks.at(index - 1).garment is None
    return chunk.role not in BEINGS and (chunk.role not in _END_THE_DETAILS or chunk.text.endswith("ed"))


def is_put_away(chunks: Chunks, index: int) -> bool:
    """As in "her coat hangs on a hook"."""
    place = chunks.skip(index + 1, frozenset({"be", "verb", "unknown"}))
    return place > index + 1 and chunks.at(place).role == "preposition" and chunks.at(place + 1).text in WORDS.storage


def belongs_to_a_thing(chunks: Chunks, index: int, link: int) -> bool:
    """A "bottle with a cap" has the cap, but someone "on a bench with a hat" or "with a hat on" has the hat."""
    holder, before = chunks.at(link - 1), chunks.at(link - 2)
    if holder.text.removesuffix("s") in WORDS.storage or holder.text in WORDS.filled:
        return True
    is_put_on = chunks.at(index + 1).text == "on" and chunks.at(index + 2).role not in NOUNS | {"pronoun"}
    is_a_setting = before.role == "preposition" and before.text != "of"
    garment = chunks[index].garment
    is_carried = garment is not None and garment.evidence == "carried"
    return holder.role == "thing" and not (is_carried or is_put_on or is_a_setting)
