"""The ways in which English gives someone an attribute."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from connote_extractor.local import phrases
from connote_extractor.local.chunks import Chunk, Chunks
from connote_extractor.local.discourse import Referent
from connote_extractor.local.lexicon import Body, Word
from connote_extractor.local.owners import Owners, Ownership
from connote_extractor.local.references import VERB_GROUP
from connote_extractor.local.tokens import Token

_MOST_MODIFIERS = 8
_JOINERS = frozenset({"comma", "and"})
_COPULAS = frozenset({"be", "become"})
_BEFORE_A_PREDICATE = VERB_GROUP | _COPULAS | {"have"}
_BETWEEN_PREDICATES = VERB_GROUP | _JOINERS
_VISIBLE = ("colour", "physical")


class Find(NamedTuple):
    phrase: str
    start: int
    end: int
    owner: Referent
    negated: bool
    category: str
    is_narrow: bool
    """Whether it is a body part with a descriptive modifier, which is all that the GAPA paper counts."""


class Constructions:
    """Finds the attributes in one sentence whose owners are known."""

    def __init__(self, chunks: Chunks, owners: Owners, idioms: frozenset[str]) -> None:
        self._chunks = chunks
        self._owners = owners
        self._idioms = idioms
        self._claimed: set[int] = set()
        """Adjective phrases that describe a part, and so not a person."""

    def finds(self) -> Iterator[Find]:
        for index, chunk in enumerate(self._chunks):
            if index in self._owners.of:
                yield from self._of_part(index, self._owners.of[index])
            elif chunk.role in ("person", "name"):
                yield from self._of_person(chunk.modifiers, chunk, is_predicate=False)
                yield from self._of_person([chunk.head] * (chunk.role == "person"), chunk, is_predicate=False)
            elif chunk.role == "adjective" and index not in self._claimed:
                yield from self._predicated_of_person(index)
            for possessor in chunk.possessors:
                if possessor.role in ("person", "name"):
                    yield from self._of_person(possessor.modifiers, possessor, is_predicate=False)

    def _of_part(self, index: int, ownership: Ownership) -> Iterator[Find]:
        chunk = self._chunks[index]
        body = chunk.head.word.body
        predicates = list(self._predicates(index))
        if body is None or ownership.owner.kind != "person":
            return
        if body.reach == "ambiguous" and not ownership.stated:
            return
        described = False
        for modifiers, end, negated in predicates:
            for find in self._described(
                chunk, body, modifiers, ownership._replace(negated=negated), chunk.head.start, end
            ):
                described = True
                yield find
        modifiers = [token for token in chunk.modifiers if not _is_skin_compound(token.word)]
        yield from self._of_person([t for t in chunk.modifiers if _is_skin_compound(t.word)], chunk, is_predicate=False)
        attributive = list(self._described(chunk, body, modifiers, ownership, None, chunk.head.end))
        yield from attributive
        if body.stands_alone and ownership.stated and not (attributive or described):
            phrase = phrases.noun_phrase([], chunk.head.word)
            start = _start(chunk, chunk.head)
            yield Find(phrase, start, chunk.head.end, ownership.owner, ownership.negated, body.category, False)

    def _described(
        self, chunk: Chunk, body: Body, tokens: Sequence[Token], ownership: Ownership, start: int | None, end: int
    ) -> Iterator[Find]:
        modifiers = _descriptive(tokens, listed_only=body.reach == "ambiguous" or not ownership.stated)
        if not modifiers or f"{modifiers[-1].word.text} {chunk.text}" in self._idioms:
            return
        if body.category in ("body", "build") and not any(token.word.quality in _VISIBLE for token in modifiers):
            if not chunk.possessors and body.category == "body":
                return
        phrase = phrases.noun_phrase([token.word.text for token in modifiers], chunk.head.word)
        category = _category(body, [token.word for token in modifiers])
        start = _start(chunk, modifiers[0]) if start is None else start
        yield Find(phrase, start, end, ownership.owner, ownership.negated, category, True)

    def _predicates(self, index: int) -> Iterator[tuple[Sequence[Token], int, bool]]:
        """Adjectives after a part: "her hair was black and wavy", "his eyes bright", "hair of gold"."""
        chunks = self._chunks
        place = index + 1
        if chunks.at(place).text == "of" and chunks.at(place + 1).head.word.quality == "colour":
            place += 1
        elif chunks.at(place).role == "comma":
            place += 1
        if chunks.at(place).role == "relative" or chunks.at(place).text in ("though", "although"):
            place += 1
        first = chunks.skip(place, _BEFORE_A_PREDICATE)
        has_copula = any(chunk.role in _COPULAS for chunk in chunks[place:first])
        if (
            has_copula
            and chunks.at(index - 1).role in ("preposition", "with")
            and chunks.at(place - 1).role != "relative"
        ):
            return  # In "the man with a beard is tall", the beard is not.
        while chunks.at(first).role == "adjective":
            adjectives = chunks[first]
            if not has_copula and not self._stands_after_its_noun(index, adjectives):
                return
            self._claimed.add(first)
            negated = any(chunk.role == "not" for chunk in chunks[place:first])
            for run in _runs(adjectives.modifiers):
                yield run, run[-1].end, negated
            place = first + 1
            first = chunks.skip(place, _BETWEEN_PREDICATES)

    def _stands_after_its_noun(self, index: int, adjectives: Chunk) -> bool:
        """With no verb between them, only a visible quality is taken to describe the part and not its owner."""
        words = [token.word for token in adjectives.modifiers]
        if any(word.compound for word in words):
            return False
        if self._chunks.at(index + 1).role == "comma":
            return bool(self._chunks[index].determiner) and any(word.quality in _VISIBLE for word in words)
        return any(word.quality in _VISIBLE for word in words) or self._chunks.at(index - 1).role in _JOINERS

    def _predicated_of_person(self, index: int) -> Iterator[Find]:
        """ "she is tall", "a man, tall and lean, ...", "tall and lean, he ..."."""
        chunks, chunk = self._chunks, self._chunks[index]
        described = self._owners.references.predicated_of(index)
        before, after = chunks.at(index - 1), chunks.at(index + 1)
        has_compound = any(token.word.compound for token in chunk.modifiers)
        if described is None and before.role == "comma" and chunks.at(index - 2).role in ("person", "name"):
            described = chunks[index - 2]
        elif described is None and before.role == "break" and after.role == "comma":
            described = chunks.at(index + 2)
        elif described is None and has_compound and before.role in _JOINERS:
            described = self._owners.references.subject_at(index)
        if described is None or described.role == "body" or after.text in ("of", "to", "on", "for", "about"):
            return
        for find in self._of_person(chunk.modifiers, described, is_predicate=True):
            yield find._replace(negated=before.role == "not")

    def _of_person(self, tokens: Sequence[Token], described: Chunk, *, is_predicate: bool) -> Iterator[Find]:
        """Adjectives on a person: "a slender girl", "a blue-eyed boy"."""
        owner = self._owners.references.of(described)
        if owner is None or owner.kind != "person":
            return
        for token in tokens:
            word = token.word
            if word.trait:
                phrase = phrases.fill(word.trait.template, word.text)
                yield Find(phrase, token.start, token.end, owner, False, word.trait.category, False)
            elif word.compound and (body := word.compound.noun.body):
                phrase = phrases.noun_phrase([word.compound.modifier], word.compound.noun)
                category = "skin-tone" if body.category == "skin" else body.category
                yield Find(phrase, token.start, token.end, owner, False, category, True)


def _is_skin_compound(word: Word) -> bool:
    """ "Fair-skinned hands" says what skin their owner has."""
    return word.compound is not None and word.compound.noun.text == "skin"


def _category(body: Body, modifiers: Sequence[Word]) -> str:
    is_tone = body.category == "skin" and not body.stands_alone and any(word.quality == "colour" for word in modifiers)
    return "skin-tone" if is_tone else body.category


def _start(chunk: Chunk, first: Token) -> int:
    """A span takes in "a" or "an" when it stands right before the phrase's first word."""
    opens = first is (chunk.modifiers[0] if chunk.modifiers else chunk.head)
    return chunk.determiner.start if opens and chunk.determiner and chunk.article in ("a", "an") else first.start


def _runs(tokens: Sequence[Token]) -> list[list[Token]]:
    """Split "long, dark brown and wavy" at its commas and conjunctions."""
    return [list(run) for joins, run in groupby(tokens, lambda token: token.word.role in _JOINERS) if not joins]


def _descriptive(tokens: Sequence[Token], *, listed_only: bool) -> list[Token]:
    """The modifiers that belong in a phrase."""
    kept: list[Token] = []
    for token in reversed(tokens[-_MOST_MODIFIERS:]):
        word = token.word
        if word.quality == "ignored" or word.role == "comma" or any(word is other.word for other in kept):
            continue
        if word.quality is None and word.role in ("degree", "adverb", "and"):
            if kept and kept[-1].word.role != "and" and word.role != "degree":
                kept.append(token)
        elif word.quality or (not listed_only and not token.capitalised) or word.role == "body":
            kept.append(token)
    while kept and kept[-1].word.role == "and":
        kept.pop()
    return kept[::-1]
