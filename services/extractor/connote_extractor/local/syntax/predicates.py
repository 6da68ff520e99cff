"""Finds the adjectives that follow a body part and describe it."""

from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import JOINERS, NOUNS, VERB_GROUP, Chunk, Chunks
from connote_extractor.local.syntax.tokens import Token

COPULAS = frozenset({"be", "become"})
_LEAD_IN = VERB_GROUP | COPULAS | JOINERS | {"have", "relative"}
_LONGEST_LEAD_IN = 7
_MOST_PREDICATES = 6
_OPEN_A_PHRASE = JOINERS | {"break", "with", "have"}


class Predicate(NamedTuple):
    place: int
    tokens: list[Token]
    negated: bool


def predicates_of(chunks: Chunks, part: int) -> list[Predicate]:
    """As in "her hair was black and wavy", "his eyes bright", "hair of gold" and "his beard, once red, was grey"."""
    predicates = [*_following(chunks, part, _end_of_subject(chunks, part))]
    if (verb := _verb_after_an_aside(chunks, part)) and all(predicate.place < verb for predicate in predicates):
        predicates += _following(chunks, part, verb)
    return predicates or [*_after_the_verb(chunks, part)]


def _verb_after_an_aside(chunks: Chunks, part: int) -> int | None:
    """As in "his face, when he turned, was pale"."""
    if not chunks[part].possessors or chunks.at(part + 1).role != "comma":
        return None
    end = next((index for index, chunk in chunks.after(part + 1) if chunk.role in ("comma", "break")), None)
    return end + 1 if end and chunks[end].role == "comma" and chunks.at(end + 1).role in COPULAS else None


def _after_the_verb(chunks: Chunks, part: int) -> Iterator[Predicate]:
    """As in "her eyes met mine, large and dark"."""
    body, verb = chunks[part].body, chunks.at(part + 1)
    opens_a_clause = chunks.at(part - 1).role in JOINERS | {"break", "subordinator"}
    if not (body and body.category in ("eyes", "face", "hair") and opens_a_clause):
        return
    if not verb.is_finite_verb or verb.role == "be":
        return
    for index in range(part + 2, part + _LONGEST_LEAD_IN):
        role, adjectives = chunks.at(index).role, chunks.at(index + 1)
        if role == "comma" and adjectives.role == "adjective" and not adjectives.determiner:
            is_set_off = chunks.at(index + 2).role in ("comma", "break") or chunks.at(index + 2).text == "as"
            if is_set_off and any(token.word.is_visible for token in adjectives.modifiers):
                yield from _split(adjectives, index + 1, negated=False)
        if role in JOINERS | (NOUNS - {"body"}) | {"break", "subordinator", "relative"}:
            return


def _following(chunks: Chunks, part: int, place: int) -> Iterator[Predicate]:
    has_copula = False
    for _ in range(_MOST_PREDICATES):
        index = _skip_lead_in(chunks, place)
        lead_in, adjectives = chunks[place:index], chunks.at(index)
        is_a_shade = chunks.at(index - 1).text == "of" and adjectives.head.word.quality == "colour"
        if adjectives.role != "adjective" or (adjectives.article == "the" and not is_a_shade):
            return
        if _takes_an_object(chunks, index):  # Of "large and full of tears", "large" is left.
            joints = [at for at, token in enumerate(adjectives.modifiers) if token.word.role == "and"]
            if not joints or adjectives.determiner:
                return
            adjectives = Chunk("adjective", adjectives.head, modifiers=adjectives.modifiers[: joints[-1]])
        is_a_comparison = (
            place > part + 1 and chunks.at(place).text in WORDS.open_a_comparison
        )  # "... strong as steel."
        if is_a_comparison or not _states_what_lasts(chunks[part], lead_in, adjectives):
            return
        if not has_copula:
            has_copula = any(chunk.role in COPULAS for chunk in lead_in)
            if has_copula and not _is_subject_of(chunks, part, lead_in):
                return
            if not has_copula and not _describes_without_a_verb(chunks, part, lead_in, adjectives):
                return
        negated = any(chunk.role == "not" or chunk.text == "nor" for chunk in lead_in)
        if negated and chunks.at(index + 1).text in WORDS.comparing:
            return  # A face "not as round as his" may be round or not.
        yield from _split(adjectives, index, negated=negated)
        place = index + 1


def _split(adjectives: Chunk, place: int, *, negated: bool) -> Iterator[Predicate]:
    """Each of "long, dark brown and wavy" is an attribute, but "a bright, clear blue" is one colour."""
    modifiers = [token for token in adjectives.modifiers if not (adjectives.determiner and token.word.role == "comma")]
    for joins, run in groupby(modifiers, lambda token: token.word.role in JOINERS):
        tokens = list(run)
        if joins:
            negated = negated and tokens[-1].word.text in WORDS.alternatives
        elif not any(token.word.quality == "ignored" for token in tokens):  # "Wide open" is not "wide".
            yield Predicate(place, tokens, negated)


def _end_of_subject(chunks: Chunks, part: int) -> int:
    """The verb may be a phrase away: "the hair of the boy is red", "his hair and eyes are brown"."""
    link, noun, verb = (chunks.at(part + step) for step in (1, 2, 3))
    is_modified = link.text in WORDS.within_a_subject and noun.role in NOUNS
    is_coordinated = link.text == "and" and noun.role == "body" and verb.text in WORDS.plural_be
    return part + 3 if verb.role == "be" and (is_modified or is_coordinated) else part + 1


def _skip_lead_in(chunks: Chunks, start: int) -> int:
    for index in range(start, start + _LONGEST_LEAD_IN):
        chunk = chunks.at(index)
        # An unlisted predicate is passed over: "her eyes were smarting and red".
        is_unlisted = chunk.role == "unknown" and index > start and chunks.at(index + 1).role == "and"
        leads_in = (
            chunk.text in WORDS.before_a_predicate and len(chunk.modifiers) < 2
        )  # "Worn long", but not "thin and worn".
        if not (chunk.role in _LEAD_IN or leads_in or is_unlisted):
            break
    return index


def _states_what_lasts(part: Chunk, lead_in: list[Chunk], adjectives: Chunk) -> bool:
    """Hair that "turned grey" stays so, but a face that "turned red" or "would be red" is not red."""
    words = {chunk.text for chunk in lead_in} | {adjectives.modifiers[0].word.text}
    return words.isdisjoint(WORDS.modals) and (part.is_hair or words.isdisjoint(WORDS.changes))


def _takes_an_object(chunks: Chunks, index: int) -> bool:
    """As in "full of tears", "round her waist" and "bent over the book"."""
    after = chunks.at(index + 1)
    if chunks[index].head.word.quality == "colour":
        return False
    if chunks[index].head.word.quality == "pose" and after.text in WORDS.directions:
        return True
    return after.text in WORDS.before_an_object or after.role in NOUNS or after.role == "pronoun"


def _is_subject_of(chunks: Chunks, part: int, lead_in: list[Chunk]) -> bool:
    """In "the man with a beard is tall" and "he has a beard and is tall", the beard is not."""
    if any(chunk.role == "relative" and chunk.text != "who" for chunk in lead_in):
        return True
    if any(chunk.role == "and" for chunk in takewhile(lambda chunk: chunk.role not in COPULAS, lead_in)):
        return False
    first = part
    while first > part - 6 and chunks.at(first - 1).text == "and" and chunks.at(first - 2).role in NOUNS:
        first -= 2
    # "For" joins clauses too, though not in "the cure for her eyes was simple".
    follows_a_conjunction = chunks.at(first - 1).text in WORDS.also_conjunctions and not chunks.at(first - 2).determiner
    is_object = chunks.at(first - 1).role in ("preposition", "with", "have") and not follows_a_conjunction
    opens_a_clause = bool(chunks[part].possessors) and first != part
    return (opens_a_clause or not is_object) and not any(chunk.text == "who" for chunk in lead_in)


def _describes_without_a_verb(chunks: Chunks, part: int, lead_in: list[Chunk], adjectives: Chunk) -> bool:
    """With no copula, an adjective may as well describe the owner, an action or its result."""
    words = [token.word for token in adjectives.modifiers]
    if any(word.compound for word in words) or any(chunk.role in ("have", "unknown") for chunk in lead_in):
        return False
    has_colour = any(word.quality == "colour" for word in words)
    is_visible = any(word.is_visible for word in words)
    if any(chunk.text == "of" for chunk in lead_in):
        return has_colour
    if any(chunk.role in JOINERS or chunk.role == "break" for chunk in lead_in):
        is_definite = chunks[part].possessors or chunks[part].determiner
        # In "a man with a beard, tall and thin", it is the man who is tall.
        is_object = chunks.at(part - 1).role in ("with", "have", "and")
        suits_the_owner = is_object and (words[0].trait or (len(words) == 1 and words[0].text.endswith("ed")))
        is_aside = all(chunk.role != "and" for chunk in lead_in)
        return is_aside and is_visible and bool(is_definite) and not suits_the_owner
    if adjectives.determiner:
        return has_colour
    if chunks[part].is_hair:
        return is_visible and not words[0].text.endswith("ing")
    is_absolute = chunks.at(part - 1).role in _OPEN_A_PHRASE | {"be"}
    return has_colour or (is_absolute and (bool(words[0].category) or not words[0].text.endswith(("ed", "ing"))))
