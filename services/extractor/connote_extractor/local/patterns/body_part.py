"""What the patterns for body parts share: whether a part is meant literally, and which words describe it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

from connote_extractor.local.coreference.links import Ownership
from connote_extractor.local.lexicon import WORDS, Word
from connote_extractor.local.patterns.pattern import Candidate, Parse
from connote_extractor.local.patterns.phrases import category_of, noun_phrase
from connote_extractor.local.syntax.chunks import JOINERS
from connote_extractor.local.syntax.tokens import Token

_MOST_MODIFIERS = 8


class BodyPart:
    """A chunk that names a part of the body, with its owner."""

    def __init__(self, parse: Parse, index: int) -> None:
        self._chunks = parse.chunks
        self._index = index
        self._lexicon = parse.lexicon
        self.chunk = parse.chunks[index]
        assert self.chunk.body is not None
        self.body = self.chunk.body
        self.noun = self.chunk.head.word
        self.ownership: Ownership = parse.owners.of[index]

    @classmethod
    def of_a_person(cls, parse: Parse, index: int) -> Self | None:
        """The part at this index, unless it is no person's or is a figure of speech."""
        part = cls(parse, index)
        return part if part.ownership.owner.kind == "person" and part._is_meant_literally() else None

    def candidate(self, phrase: str, start: int, end: int, modifiers: Sequence[Token] = ()) -> Candidate:
        owner, _, negated = self.ownership
        category = category_of(self.noun, [token.word for token in modifiers])
        return Candidate(phrase, start, end, owner, negated, category, True, modifiers)

    def described(self, modifiers: Sequence[Token], start: int, end: int) -> Candidate:
        return self.candidate(noun_phrase([token.word.plain for token in modifiers], self.noun), start, end, modifiers)

    def _is_meant_literally(self) -> bool:
        chunk, body, tie = self.chunk, self.body, self.ownership.tie
        modifiers = [token.word for token in chunk.modifiers]
        if modifiers and self.is_an_idiom(modifiers[-1]) and not self._breaks_its_idiom(modifiers):
            return False
        if self.noun.is_vague:
            return self._chunks.is_in_a_story(self._index) and self._is_listed_with_a_part()
        if self._chunks.at(self._index + 1).text == "for" and not chunk.possessors and body.reach != "human":
            return False  # "A good head for figures."
        if chunk.is_part_of_a_thing:
            return False
        if self.noun.uncountable and chunk.article in WORDS.indefinite and tie == "none":
            return False  # "A long hair in the soup."
        return body.reach != "ambiguous" or tie == "close" or self._is_disambiguated(modifiers)

    def is_an_idiom(self, modifier: Word) -> bool:
        return f"{modifier.plain} {self.noun.text}" in self._lexicon.idioms

    def _breaks_its_idiom(self, modifiers: list[Word]) -> bool:
        """Unlike "an old hand", these are hands: "his old hand", "a wrinkled old hand", "an old hand waved"."""
        if self.chunk.possessors and len(modifiers) > 1:
            return True
        acts = self.body.category == "body" and self._chunks.at(self._index + 1).text.endswith("ed")
        is_particular = bool(self.chunk.possessors) or acts
        is_elaborated = any(word.is_visible for word in modifiers[:-1])
        return is_elaborated or (is_particular and modifiers[-1].quality == "physical")

    def _is_disambiguated(self, modifiers: list[Word]) -> bool:
        """A "frame" is a body when it is slender, and "features" are a face's when lips are mentioned nearby."""
        category = self.body.category
        if any(word.trait and word.trait.category == category for word in modifiers) and self.ownership.tie != "none":
            return True
        if self.body.stands_alone:
            return False
        is_seen = any(word.quality in ("colour", "physical") for word in modifiers)
        if category == "voice":  # A gruff voice is the speaker's own, but an angry one soon passes.
            return is_seen
        is_among_its_kind = any(body.category == category for _, body in self._chunks.parts_near(self._index))
        return (is_among_its_kind and self.noun.plural) or (is_seen and self.has_company)

    @cached_property
    def has_company(self) -> bool:
        """Whether another part is described nearby, which makes a doubtful word likelier to be meant of the body."""
        return any(part.modifiers for part, _ in self._chunks.parts_near(self._index))

    def _is_listed_with_a_part(self) -> bool:
        """As in "a square chin and a soldierly bearing"."""
        chunks = self._chunks
        if self.chunk.article in ("the", "") or chunks.at(self._index + 1).text in ("of", "at"):
            return False
        places = ((chunks.skip(self._index + step, JOINERS, step), step) for step in (-1, 1))
        neighbours = [chunks.at(place) for place, step in places if place != self._index + step]
        return any(other.body and other.modifiers and not other.head.word.is_vague for other in neighbours)

    def descriptive(self, tokens: Sequence[Token]) -> list[Token]:
        """The modifiers that belong in the phrase, or none if they do not describe the part."""
        kept: list[Token] = []
        tokens = _without_graded_impressions(tokens)
        for token in reversed(tokens[-_MOST_MODIFIERS:]):
            word = token.word
            if word.quality is None and word.role in ("adverb", "degree", "and"):
                if kept and kept[-1].word.role != "and" and (word.role != "degree" or word.text == "very"):
                    kept.append(token)
            elif self._describes(token) and all(word.text != other.word.text for other in kept):
                kept.append(token)
        while kept and kept[-1].word.role == "and":
            kept.pop()
        if self.body.category in ("body", "eyes") and self.ownership.tie != "close" and not self.noun.plural:
            # One hand or eye is often a figure of speech ("with a friendly eye"), so it needs something to be seen.
            is_literal = self.has_company or (
                self.noun.text not in WORDS.figurative_when_single and self.ownership.tie != "none"
            )
            suffices = any(token.word.is_visible or (token.word.quality and is_literal) for token in kept)
        elif self.body.category == "build" and self.body.reach == "ambiguous" and self.chunk.possessors:
            # "His iron chest" and "his dark form" are no build.
            suffices = any(token.word.quality not in (None, "colour") for token in kept)
        else:
            suffices = self.body.stands_alone or any(not _names_a_part(token.word) for token in kept)
        return kept[::-1] if suffices else []

    def _describes(self, token: Token) -> bool:
        word = token.word
        if word.quality == "pose":
            return self.body.category != "body"
        if word.compound and word.compound.noun.text == "skin":
            return False  # "Fair-skinned hands" is about skin, and is found as an adjective on their owner.
        if word.quality:
            return word.quality != "ignored"
        if word.role in ("comma", "partitive"):
            return False
        if word.text.endswith("ing"):  # "His beaming face" describes it, but "his groping hand" acts.
            is_attributive = token.start < self.chunk.head.start
            return is_attributive and self.ownership.tie == "close" and self.body.category in ("face", "eyes", "hair")
        reach = self.body.reach
        is_surely_meant = reach == "human" or self.ownership.tie != "none" or self.has_company
        if not is_surely_meant or (reach == "ambiguous" and not self.body.stands_alone):
            return False
        if self.body.category in ("body", "build"):  # A new word on a limb seldom tells how it looks.
            return word.role == "body" or "-" in word.text or word.text.endswith(("ed", "y"))
        return True


def _without_graded_impressions(tokens: Sequence[Token]) -> Sequence[Token]:
    """The "very stylish" of a beard is a cue alone, since the vocabulary does not list it as a modifier of parts."""
    for place in range(1, len(tokens)):
        word = tokens[place].word
        is_unlisted = word.impression and word.quality is None and "-" not in word.text
        if is_unlisted and tokens[place - 1].word.role in ("degree", "adverb"):
            return tokens[place + 1 :]
    return tokens


def _names_a_part(word: Word) -> bool:
    """In "jaw muscles" the first word says which, and not what they are like."""
    return word.quality is None and word.body is not None and not word.body.stands_alone
