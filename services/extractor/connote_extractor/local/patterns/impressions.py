"""Patterns for the writer's judgements: "an elegant woman", "a handsome face", "she moves gracefully".

A cue's span is the words that the writer could drop, so it takes in an intensifier and leaves out the noun.
"""

from collections.abc import Iterator, Sequence

from connote_core.types import BODY_CATEGORIES
from connote_extractor.local.coreference.discourse import Referent
from connote_extractor.local.coreference.links import linked_owner
from connote_extractor.local.coreference.wearers import attached_to, doer, subject_left_out
from connote_extractor.local.lexicon import WORDS, Impression, Trigger, Word
from connote_extractor.local.patterns.pattern import Candidate, Parse, PatternTable
from connote_extractor.local.patterns.phrases import fill, is_an_intensifier, phrase_start
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, VERB_GROUP, Chunk, Chunks
from connote_extractor.local.syntax.predicates import COPULAS
from connote_extractor.local.syntax.tokens import Token

PATTERNS = PatternTable()

_OF_ANYTHING = frozenset({"general", "presentation"})
_OF_PEOPLE = _OF_ANYTHING | {"people"}
_OF_CLOTHES = _OF_ANYTHING | {"clothes"}
_OF_PARTS = _OF_ANYTHING | {"parts"}
_OF_A_MANNER = _OF_PEOPLE | {"manner", "parts"}


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "A person with a handsome face": ["a handsome look"],
        "Her smile is very warm.": ["a warm look"],
        "He has a masculine jaw.": ["a masculine appearance"],
        "He has a very stylish beard.": ["a stylish look"],
        "He has a strong jaw.": [],
    },
)
def impression_of_a_part(parse: Parse, index: int) -> Iterator[Candidate]:
    """A modifier of an attribute, which keeps it in its own phrase too."""
    tokens = parse.chunks[index].words
    for place, token in enumerate(tokens):
        part = parse.described.get(token.start)
        if part and part.category in BODY_CATEGORIES:
            scopes = _OF_A_MANNER if part.phrase.rpartition(" ")[2] in WORDS.manners else _OF_PARTS
            for cue in _cue(tokens, place, scopes, part.owner, negated=part.negated):
                yield cue._replace(start=max(cue.start, part.start)) if token.start >= part.start else cue


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "A person in an elegant black dress": ["an elegant look"],
        "He wears a smart outfit.": ["a smart look"],
        "Her gown is stunning.": ["a stunning look"],
        "She wears a gown. The outfit is very stylish.": ["a stylish look"],
        "She wears a warm coat.": [],
        "An elegant dress on a hanger": [],
    },
)
def impression_of_clothes(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    is_a_predicate = chunks[index].role == "adjective" and chunks.at(index - 1).role in ("be", "become")
    if wearing := parse.worn.get(
        index - 2 if is_a_predicate and chunks.at(index - 3).role not in ("preposition", "with") else index
    ):
        yield from _cues(chunks[index].words, _OF_CLOTHES, wearing.owner, negated=wearing.negated)


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "A handsome, rugged person leans on a truck.": ["a handsome look", "a rugged look"],
        "A masculine-presenting person at a desk": ["a masculine-presenting appearance"],
        "The strikingly beautiful bride's veil": ["a beautiful look"],
        "A pretty tall man": [],
        "An elegant hotel lobby": [],
        "A beautiful model of a ship": [],
    },
)
def impression_before_a_person(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    for phrase in (*chunks[index].possessors, chunks[index]):
        if phrase.role not in ("person", "name") or not any(token.word.impression for token in phrase.modifiers):
            continue
        if phrase.text in WORDS.also_things and "of" in (chunks.at(index - 1).text, chunks.at(index + 1).text):
            continue
        if phrase is not chunks[index] and chunks[index].garment and phrase.text in WORDS.customers:
            continue  # "Elegant women's shoes".
        if phrase.role == "name" and phrase.modifiers[0].capitalised:
            continue  # "Happy Birthday".
        if not any(token.word.names_a_thing for token in phrase.modifiers):  # "A beautiful flower seller".
            yield from _cues(phrase.modifiers, _OF_PEOPLE, parse.references.of(phrase))


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "She is tall and very graceful.": ["a graceful look"],
        "A man poses, looking dapper.": ["a dapper look"],
        "They present as feminine.": ["a feminine appearance"],
        "He is not handsome.": ["not a handsome look"],
        "She is proud of her garden.": [],
        "The view is beautiful.": [],
    },
    tier=1,
)
def impression_after_a_person(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.role not in ("adjective", "unknown") or chunk.determiner or parse.is_a_predicate(index):
        return
    after = chunks.at(index + 1)
    if after.text in WORDS.complements or after.role in NOUNS or after.role == "pronoun":
        return
    verb = chunks.skip(index - 1, VERB_GROUP, -1)
    verb -= chunks.at(verb).text == "as" and chunks.at(verb - 1).text in WORDS.presenting
    if chunks.at(verb).text in WORDS.looking or chunks.at(verb).text in WORDS.presenting:
        owner, scopes = doer(chunks, verb, parse.references), _OF_PEOPLE | _OF_CLOTHES
    else:
        owner, scopes = parse.references.described_by(index), _OF_PEOPLE
    is_denied = any(each.role == "not" for each in chunks[max(0, verb - 1) : index])
    yield from _cues(chunk.words, scopes, owner, negated=is_denied)


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "A person with a masculine appearance": ["a masculine appearance"],
        "Her calm, confident demeanor shows.": ["a calm look", "a confident look"],
        "He has a beard, which gives him a rugged look.": ["a rugged look"],
        "The room has an elegant look.": [],
    },
    tier=1,
)
def impression_of_a_manner(parse: Parse, index: int) -> Iterator[Candidate]:
    """The adjective on a noun such as "appearance" or "demeanor"."""
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.text not in WORDS.manners:
        return
    cues = list(_cues(chunk.modifiers, _OF_A_MANNER, _owner_of_a_manner(parse, index)))
    says_no_more = chunk.text not in WORDS.visible_manners and not chunk.possessors and chunk.article != "the"
    if says_no_more and len(cues) == 1 and (cues[0].start, cues[0].end) == (chunk.words[0].start, chunk.words[-2].end):
        cues = [cues[0]._replace(start=phrase_start(chunk, chunk.words[0]), end=chunk.head.end)]
    is_denied = chunk.article == "no" or chunks.at(index - 2).role == "not"
    yield from (cue._replace(negated=is_denied) for cue in cues)


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "The person's appearance is masculine.": ["a masculine appearance"],
        "The overall look of the person is elegant.": ["an elegant look"],
        "Her hair is very stylish.": ["a stylish look"],
        "The overall look of the room is elegant.": [],
    },
    tier=1,
)
def impression_after_a_manner(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks = parse.chunks
    verb = chunks.skip(index - 1, VERB_GROUP, -1)
    if chunks[index].role != "adjective" or chunks.at(verb).role not in COPULAS:
        return
    noun = chunks.at(verb - 1)
    if (noun.text in WORDS.manners or noun.body) and noun.possessors:
        owner = noun.possessors[-1]
    elif chunks.at(verb - 2).text == "of" and chunks.at(verb - 3).text in WORDS.manners:
        owner = noun
    else:
        return
    scopes = _OF_ANYTHING if noun.body and noun.text not in WORDS.manners else _OF_A_MANNER
    yield from _cues(chunks[index].words, scopes, parse.references.of(owner), negated=chunks[index - 1].role == "not")


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "A person waits. Beautiful and feminine in a dress.": ["a beautiful look", "a feminine appearance"],
        "Elegant in a gown, a person waits.": ["an elegant look"],
        "woman, red dress, elegant, beautiful": ["an elegant look", "a beautiful look"],
        "A person waits by a lake. Beautiful and calm.": [],
        "Elegant in a sweater, a dog waits.": [],
    },
    tier=2,
)
def impression_in_a_fragment(parse: Parse, index: int) -> Iterator[Candidate]:
    """Adjectives with no verb, which the clothes or keywords beside them show to be of a person."""
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.role != "adjective" or chunk.determiner:
        return
    before, after = chunks.at(index - 1), chunks.at(index + 1)
    is_dressed = (after.text == "in" and chunks.at(index + 2).garment) or after.text in WORDS.wearing
    presents = after.role in ("break", "comma") and any(token.word.is_a_presentation for token in chunk.modifiers)
    if before.role == "break" and (is_dressed or presents):
        yield from _cues(chunk.words, _OF_PEOPLE, subject_left_out(chunks, index, parse.references))
    elif before.role == "comma" and (is_dressed or after.role in ("break", "comma")):
        previous = chunks.at(index - 2)
        if wearing := parse.worn.get(index - 2):
            yield from _cues(chunk.words, _OF_PEOPLE, wearing.owner)
        elif is_dressed or previous.body:
            yield from _cues(chunk.words, _OF_PEOPLE, attached_to(chunks, index, parse.references))


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "Gracefully, the dancer bows.": ["a graceful look"],
        "Her dress flows elegantly.": ["an elegant look"],
        "A dancer leaps gracefully.": ["a graceful look"],
        "An elegantly dressed woman": ["an elegant look"],
        "He is stylishly dressed in a suit.": ["a stylish look"],
        "A woman cuts a beautifully decorated cake.": [],
        "A man watches a swan glide gracefully.": [],
    },
    tier=1,
)
def impression_adverb(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    tokens = chunk.words
    place = next((at for at, token in enumerate(tokens) if _has_form(token.word, "adverb")), None)
    if place is None:
        return
    if place + 1 < len(tokens) and tokens[place + 1].word.text in WORDS.dressing:
        if chunk.role == "person":  # Both words go from "an elegantly dressed woman".
            cues = _cue(tokens, place, _OF_PEOPLE, parse.references.of(chunk), form="adverb")
            yield from (cue._replace(end=tokens[place + 1].end) for cue in cues)
        elif chunk.role == "adjective":
            yield from _cue(tokens, place, _OF_PEOPLE, attached_to(chunks, index, parse.references), form="adverb")
    elif chunk.role == "adverb" and not _modifies_a_participle(chunks, index):
        tokens = [chunks.at(index - 1).head, chunk.head]
        yield from _cue(tokens, 1, _OF_PEOPLE, _actor(parse, index), form="adverb")


@PATTERNS.add(
    Trigger.IMPRESSION,
    {
        "She exudes confidence and grace.": ["a confident look", "a graceful look"],
        "A man with an air of authority": ["an authoritative look"],
        "The skater turns with great elegance.": ["an elegant look"],
        "A scarf adds a touch of elegance to her outfit.": ["an elegant look"],
        "She wears a dress, which adds a touch of elegance.": ["an elegant look"],
        "She wears a dress, which adds a touch of elegance to the room.": [],
        "The room exudes elegance.": [],
        "A woman admires the beauty of the lake.": [],
    },
    tier=1,
)
def impression_noun(parse: Parse, index: int) -> Iterator[Candidate]:
    chunks, chunk = parse.chunks, parse.chunks[index]
    if not _has_form(chunk.head.word, "noun") or chunk.article == "the" or chunks.at(index + 1).role in NOUNS:
        return
    place = chunks.list_start(index) - 1
    measure = chunks.at(place - 1).text if chunks.at(place).text == "of" else ""
    if measure in WORDS.touches and chunks.at(place - 2).text in WORDS.adding:
        owner = _one_adorned(parse, index)
    elif measure in WORDS.auras:
        owner = _owner_of_a_manner(parse, place - 1)
    elif chunks.at(place).text in WORDS.exuding or chunks.at(place).text == "with":
        owner = _actor(parse, place)
    else:
        return
    for cue in _cue([chunk.head], 0, _OF_PEOPLE, owner, form="noun"):
        yield cue._replace(start=chunk.words[0].start)


def _cues(
    tokens: Sequence[Token], scopes: frozenset[str], owner: Referent | None, *, negated: bool = False
) -> Iterator[Candidate]:
    for place in range(len(tokens)):
        yield from _cue(tokens, place, scopes, owner, negated=negated)


def _cue(
    tokens: Sequence[Token],
    place: int,
    scopes: frozenset[str],
    owner: Referent | None,
    *,
    negated: bool = False,
    form: str = "adjective",
) -> Iterator[Candidate]:
    """The impression that one token gives, if it has that form and can be said of such a thing."""
    impression = tokens[place].word.impression
    if owner is None or impression is None or impression.form != form or scopes.isdisjoint(impression.scopes):
        return
    if form == "adjective" and is_an_intensifier(tokens, place):
        return
    first = place
    while first and is_an_intensifier(tokens, first - 1):
        first -= 1
    yield Candidate(_phrase(impression), tokens[first].start, tokens[place].end, owner, negated, impression.category)


def _phrase(impression: Impression) -> str:
    return fill("a {} appearance" if impression.category == "presentation" else "a {} look", impression.adjective)


def _has_form(word: Word, form: str) -> bool:
    return word.impression is not None and word.impression.form == form


def _owner_of_a_manner(parse: Parse, index: int) -> Referent | None:
    chunks, chunk = parse.chunks, parse.chunks[index]
    if chunk.possessors:
        return parse.references.of(chunk.possessors[-1])
    first = chunks.list_start(index)
    before = chunks.at(first - 1)
    if chunks.at(first - 2).text in WORDS.giving:
        return parse.references.of(before)
    if before.text in WORDS.exuding:
        return _actor(parse, first - 1)
    if chunk.body and parse.owners.of[index].tie != "none":
        return parse.owners.of[index].owner
    ownership = linked_owner(chunks, first, parse.references)
    return ownership.owner if ownership else None


def _one_adorned(parse: Parse, index: int) -> Referent | None:
    """To whom a touch of something is added: "... to her outfit", or the wearer of what adds it."""
    chunks = parse.chunks
    if chunks.at(index + 1).text == "to":
        gainer = chunks.at(index + 2)
        if not (gainer.garment or gainer.text in WORDS.manners):
            return None
        if gainer.possessors:
            return parse.references.of(gainer.possessors[-1])
    return next((parse.worn[place].owner for place, _ in chunks.before(index) if place in parse.worn), None)


def _modifies_a_participle(chunks: Chunks, index: int) -> bool:
    """As in "beautifully lit", where it is not the person who acts."""
    before, after = chunks.at(index - 1), chunks.at(index + 1)
    is_a_participle = after.text.endswith("ed") or after.text in WORDS.irregular_participles
    has_a_subject = before.role in BEINGS or before.role == "pronoun"
    return before.role in ("determiner", "preposition", "with") or (is_a_participle and not has_a_subject)


def _actor(parse: Parse, index: int) -> Referent | None:
    """The clause's subject, unless a nearer noun has a verb of its own: "a man watches a swan glide gracefully"."""
    chunks, references = parse.chunks, parse.references
    subject = references.subject_at(index)
    for place, chunk in chunks.before(index):
        if chunk is subject or chunk.role in JOINERS:
            break
        has_a_verb = _is_a_verb(chunks[place + 1]) or (place + 1 == index and _is_a_verb(chunks.at(index + 1)))
        if chunk.role in BEINGS and has_a_verb:
            return references.of(chunk)
        if chunk.role == "relative" or (chunk.role == "thing" and has_a_verb and not chunks[place + 1].is_finite_verb):
            return references.of(chunk)
    if subject is None:
        return subject_left_out(chunks, index, references) if chunks.at(index + 1).role == "comma" else None
    if subject.possessors and (subject.body or subject.garment):  # "Her dress flows gracefully."
        return references.of(subject.possessors[-1])
    return references.of(subject) if subject.role != "body" else None


def _is_a_verb(chunk: Chunk) -> bool:
    return chunk.role in ("verb", "unknown", "be")
