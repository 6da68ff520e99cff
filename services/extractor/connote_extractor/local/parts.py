"""Attributes that name a body part or feature: "long hair", "her eyes were grey", "a beard"."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from connote_extractor.local.chunks import JOINERS, Chunk, Chunks
from connote_extractor.local.lexicon import Body, Lexicon, Word
from connote_extractor.local.owners import Owners
from connote_extractor.local.phrases import Find, category_of, fill, noun_phrase
from connote_extractor.local.predicates import COPULAS, Predicate
from connote_extractor.local.tokens import Token

_MOST_MODIFIERS = 8
# Neighbouring nouns share modifiers within a category, and also in "strong arms and shoulders".
_KIN = {"build": "body"}
_PLACES = {"into": "in", "upon": "on"}


class Part:
    """One body chunk and the ways in which its sentence may describe it."""

    def __init__(self, chunks: Chunks, index: int, body: Body, owners: Owners, lexicon: Lexicon) -> None:
        self._chunks = chunks
        self._index = index
        self._chunk = chunks[index]
        self._noun = self._chunk.head.word
        self._body = body
        self._owners = owners
        self._ownership = owners.of[index]
        self._lexicon = lexicon

    def finds(self, predicates: Sequence[Predicate]) -> list[Find]:
        if finds := self._after_its_adjective():
            return finds
        if self._ownership.owner.kind != "person" or not self._is_meant_literally():
            return []
        finds = [*self._attributive(), *self._predicative(predicates), *self._likened(), *self._with_a_noun()]
        return finds or [*self._detail()] or [*self._sharing_modifiers()] or [*self._bare()]

    def _is_meant_literally(self) -> bool:
        chunk, body, tie = self._chunk, self._body, self._ownership.tie
        modifiers = [token.word for token in chunk.modifiers]
        if modifiers and self._is_an_idiom(modifiers[-1]) and not self._breaks_its_idiom(modifiers):
            return False
        if self._noun.is_vague:
            return self._chunks.is_in_a_story(self._index) and self._is_listed_with_a_part()
        if self._chunks.at(self._index + 1).text == "for" and not chunk.possessors and body.reach != "human":
            return False  # "A good head for figures."
        if chunk.is_part_of_a_thing:
            return False
        if self._noun.uncountable and chunk.article in ("a", "an") and tie == "none":
            return False  # "A long hair in the soup."
        return body.reach != "ambiguous" or tie == "close" or self._is_disambiguated(modifiers)

    def _is_an_idiom(self, modifier: Word) -> bool:
        return f"{modifier.plain} {self._noun.text}" in self._lexicon.idioms

    def _breaks_its_idiom(self, modifiers: list[Word]) -> bool:
        """Unlike "an old hand", these are hands: "his old hand", "a wrinkled old hand", "an old hand waved"."""
        if self._chunk.possessors and len(modifiers) > 1:
            return True
        acts = self._body.category == "body" and self._chunks.at(self._index + 1).text.endswith("ed")
        is_particular = bool(self._chunk.possessors) or acts
        is_elaborated = any(word.is_visible for word in modifiers[:-1])
        return is_elaborated or (is_particular and modifiers[-1].quality == "physical")

    def _is_disambiguated(self, modifiers: list[Word]) -> bool:
        """A "frame" is a body when it is slender, and "features" are a face's when lips are mentioned nearby."""
        category = self._body.category
        if any(word.trait and word.trait.category == category for word in modifiers) and self._ownership.tie != "none":
            return True
        if self._body.stands_alone:
            return False
        is_seen = any(word.quality in ("colour", "physical") for word in modifiers)
        if category == "voice":  # A gruff voice is the speaker's own, but an angry one soon passes.
            return is_seen
        is_among_its_kind = any(body.category == category for _, body in self._chunks.parts_near(self._index))
        return (is_among_its_kind and self._noun.plural) or (is_seen and self._has_company)

    @cached_property
    def _has_company(self) -> bool:
        """Whether another part is described nearby, which makes a doubtful word likelier to be meant of the body."""
        return any(part.modifiers for part, _ in self._chunks.parts_near(self._index))

    def _is_listed_with_a_part(self) -> bool:
        """As in "a square chin and a soldierly bearing"."""
        chunks = self._chunks
        if self._chunk.article in ("the", "") or chunks.at(self._index + 1).text in ("of", "at"):
            return False
        places = ((chunks.skip(self._index + step, JOINERS, step), step) for step in (-1, 1))
        neighbours = [chunks.at(place) for place, step in places if place != self._index + step]
        return any(other.body and other.modifiers and not other.head.word.is_vague for other in neighbours)

    def _attributive(self) -> Iterator[Find]:
        """As in "a long, bony face"."""
        chunk = self._chunk
        if self._noun.trait:
            phrase = fill(self._noun.trait.template, self._noun.text)
            yield self._find(phrase, chunk.head.start, chunk.head.end, [])
        elif self._chunks.is_a_likeness(self._index):
            model = chunk.possessors[0]
            words = [*_spellings(model.modifiers), f"{model.text}'s", *_spellings(chunk.modifiers)]
            yield self._find(noun_phrase(words, self._noun), _start(model, model.head), chunk.head.end, [])
        elif modifiers := self._descriptive(chunk.modifiers):
            yield self._described(modifiers, _start(chunk, modifiers[0]), chunk.head.end)

    def _predicative(self, predicates: Sequence[Predicate]) -> Iterator[Find]:
        for predicate in predicates:
            modifiers = self._descriptive(self._with_its_colour(predicate))
            if modifiers and not self._is_an_idiom(modifiers[-1].word):
                find = self._described(modifiers, self._chunk.head.start, modifiers[-1].end)
                yield find._replace(negated=predicate.negated)

    def _with_its_colour(self, predicate: Predicate) -> list[Token]:
        """Hair "streaked with grey" is grey-streaked."""
        last = predicate.tokens[-1]
        adjectives, link, colour = (self._chunks.at(predicate.place + step) for step in range(3))
        is_participle = last is adjectives.head and last.word.text.endswith("ed")
        if (
            is_participle
            and link.text == "with"
            and colour.role == "adjective"
            and colour.head.word.quality == "colour"
        ):
            return [last._replace(word=self._lexicon.word(f"{colour.text}-{last.word.text}"), end=colour.head.end)]
        return predicate.tokens

    def _after_its_adjective(self) -> list[Find]:
        """As in "broad of shoulder", "short in stature" and "missing a leg"."""
        chunks, chunk = self._chunks, self._chunk
        before = chunks.at(self._index - 1)
        if before.text == "missing":
            place, noun = self._index - 1, self._noun
        elif chunks.may_follow_its_adjective(self._index):
            place, noun = self._index - 2, self._lexicon.in_usual_number(self._noun)
        else:
            return []
        adjectives = chunks.at(place)
        if adjectives.role != "adjective" or adjectives.determiner or chunks.at(self._index + 1).text == "of":
            return []
        word = adjectives.head.word
        references = self._owners.references
        owner = references.described_by(place)
        # Not "she looked him straight in the eye".
        if owner is None and (before.text in ("of", "missing") or chunks.at(place - 1).role in JOINERS):
            owner = references.of(references.subject_at(place))
        describes = word.is_visible or (word.quality == "impression" and self._body.category == "face")
        if owner is None or not describes or word.text in ("full", "deep") or noun.uncountable:
            return []
        if self._body.reach == "ambiguous" and self._body.category != "build":
            return []
        phrase = noun_phrase([word.plain], noun)
        return [Find(phrase, adjectives.head.start, chunk.head.end, owner, False, category_of(noun, [word]), True)]

    def _likened(self) -> Iterator[Find]:
        """As in "teeth like pearls", "a nose shaped like a pear" and "her hair was the colour of straw"."""
        chunks = self._chunks
        place = self._index + 1 + (chunks.at(self._index + 1).role == "relative")
        has_copula = chunks.at(place).role in COPULAS
        place += has_copula or chunks.at(place + 1).text in ("colour", "color")
        first, second = chunks.at(place).text, chunks.at(place + 1).text
        if first in ("colour", "color") and second == "of":
            link, place = f"the {first} of", place + 2
        elif first == "shaped" and second == "like":
            link, place = "shaped like", place + 2
        elif first == "like" and self._ownership.tie == "close":
            link, place = "like", place + 1
            if not has_copula and chunks.at(self._index - 1).role not in JOINERS | {"have", "with"}:
                return  # "He waved his arms like a windmill."
        else:
            return
        images = chunks[place : place + (3 if chunks.at(place + 1).text == "of" else 1)]
        is_whole = chunks.at(place + len(images)).role in JOINERS | {"break"}
        if images and is_whole and all(map(_is_an_image, images[::2])) and images[-1].text != "of":
            phrase = " ".join([noun_phrase([], self._noun), link, *map(_quoted, images)])
            yield self._find(phrase, self._chunk.head.start, images[-1].head.end, [])

    def _with_a_noun(self) -> Iterator[Find]:
        """As in "eyes of flint", "teeth of a pearly whiteness" and "the whiteness of her teeth"."""
        chunks, head = self._chunks, self._chunk.head
        for step in (1, -1):
            noun = chunks.at(self._index + 2 * step)
            if chunks.at(self._index + step).text != "of" or noun.role not in ("thing", "unknown"):
                continue
            start, end = min(head.start, noun.head.start), max(head.end, noun.head.end)
            if adjective := self._lexicon.adjective_of(noun.head.word):
                shades = [token for token in noun.modifiers if token.word.quality == "colour"]
                yield self._described([*shades, noun.head._replace(word=adjective)], start, end)
            elif step == 1 and noun.head.word.is_a_material and not noun.determiner:
                yield self._find(f"{noun_phrase([], self._noun)} of {_quoted(noun)}", start, end, [])

    def _detail(self) -> Iterator[Find]:
        """As in "the soft curve of her cheek" and "hollows under his eyes"."""
        detail, link = self._chunks.detail_of(self._index), self._chunks.at(self._index - 1).text
        if detail is None or self._body.stands_alone or not (self._chunk.possessors or self._chunk.determiner):
            return
        is_owned = self._chunk.possessors or self._chunks.at(self._index - 3).role == "have"
        if not (is_owned or self._has_company or self._chunks.is_in_a_story(self._index)):
            return
        modifiers = [t for t in detail.modifiers if t is not detail.head and t.word.quality not in (None, "ignored")]
        # Every cheek has a curve, but not every one a hollow.
        is_indefinite = detail.article in ("a", "an", "no") or (detail.head.word.plural and not detail.determiner)
        if modifiers or (is_indefinite and link != "of"):
            place = f"{_PLACES.get(link, link)} the {self._noun.text}"
            phrase = f"{noun_phrase(_spellings(modifiers), detail.head.word)} {place}"
            find = self._find(phrase, _start(detail, (modifiers or [detail.head])[0]), self._chunk.head.end, [])
            yield find._replace(negated=detail.article == "no")

    def _sharing_modifiers(self) -> Iterator[Find]:
        """In "a white beard and moustache", both are white."""
        chunk, link, first = (self._chunks.at(self._index - step) for step in range(3))
        if chunk.determiner or chunk.modifiers or link.text != "and" or first.body is None:
            return
        categories = {_KIN.get(body.category, body.category) for body in (first.body, self._body)}
        # So are "dark hair and eyes", unless the eyes get a description of their own.
        ends_the_list = self._chunks.at(self._index + 1).role in JOINERS | {"break"} and not self._body.stands_alone
        if (len(categories) == 1 or ends_the_list) and first.body.stands_alone == self._body.stands_alone:
            modifiers = self._descriptive(first.modifiers)
            if self._body.stands_alone:
                modifiers = modifiers if any(token.word.quality == "colour" for token in modifiers) else []
            elif len(categories) > 1 and len(modifiers) > 1:
                return
            if modifiers:
                yield self._described(modifiers, modifiers[0].start, chunk.head.end)

    def _bare(self) -> Iterator[Find]:
        """As in "a beard". Everyone is taken to have a part such as "eyebrows", so only its lack is an attribute."""
        chunk, ownership = self._chunk, self._ownership
        if self._body.stands_alone:
            counts = ownership.tie != "none" or (self._body.reach == "human" and chunk.article != "the")
        else:
            # "He has no eyes for her" and "you have no arms" are seldom about the body.
            is_linked_by_with = self._chunks.at(self._index - 1).role == "with" or self._body.category == "face"
            is_expected = self._body.reach == "human" or (self._noun.plural and is_linked_by_with)
            counts = ownership.negated and ownership.tie == "close" and is_expected and not chunk.modifiers
        if counts:
            find = self._find(noun_phrase([], self._noun), _start(chunk, chunk.head), chunk.head.end, [])
            yield find._replace(is_narrow=False)

    def _described(self, modifiers: Sequence[Token], start: int, end: int) -> Find:
        words = [token.word for token in modifiers]
        return self._find(noun_phrase([word.plain for word in words], self._noun), start, end, words)

    def _find(self, phrase: str, start: int, end: int, modifiers: Sequence[Word]) -> Find:
        owner, _, negated = self._ownership
        return Find(phrase, start, end, owner, negated, category_of(self._noun, modifiers), True)

    def _descriptive(self, tokens: Sequence[Token]) -> list[Token]:
        """The modifiers that belong in the phrase, or none if they do not describe the part."""
        kept: list[Token] = []
        for token in reversed(tokens[-_MOST_MODIFIERS:]):
            word = token.word
            if word.quality is None and word.role in ("adverb", "degree", "and"):
                if kept and kept[-1].word.role != "and" and (word.role != "degree" or word.text == "very"):
                    kept.append(token)
            elif self._describes(token) and all(word.text != other.word.text for other in kept):
                kept.append(token)
        while kept and kept[-1].word.role == "and":
            kept.pop()
        if self._body.category in ("body", "eyes") and self._ownership.tie != "close" and not self._noun.plural:
            # One hand or eye is often a figure of speech ("with a friendly eye"), so it needs something to be seen.
            is_literal = self._has_company or (self._noun.text not in ("hand", "eye") and self._ownership.tie != "none")
            suffices = any(token.word.is_visible or (token.word.quality and is_literal) for token in kept)
        elif self._body.category == "build" and self._body.reach == "ambiguous" and self._chunk.possessors:
            # "His iron chest" and "his dark form" are no build.
            suffices = any(token.word.quality not in (None, "colour") for token in kept)
        else:
            suffices = self._body.stands_alone or any(not _names_a_part(token.word) for token in kept)
        return kept[::-1] if suffices else []

    def _describes(self, token: Token) -> bool:
        word = token.word
        if word.quality == "pose":
            return self._body.category != "body"
        if word.compound and word.compound.noun.text == "skin":
            return False  # "Fair-skinned hands" is about skin, and is found as an adjective on their owner.
        if word.quality:
            return word.quality != "ignored"
        if word.role in ("comma", "partitive"):
            return False
        if word.text.endswith("ing"):  # "His beaming face" describes it, but "his groping hand" acts.
            is_attributive = token.start < self._chunk.head.start
            return is_attributive and self._ownership.tie == "close" and self._body.category in ("face", "eyes", "hair")
        reach = self._body.reach
        is_surely_meant = reach == "human" or self._ownership.tie != "none" or self._has_company
        if not is_surely_meant or (reach == "ambiguous" and not self._body.stands_alone):
            return False
        if self._body.category in ("body", "build"):  # A new word on a limb seldom tells how it looks.
            return word.role == "body" or "-" in word.text or word.text.endswith(("ed", "y"))
        return True


def _spellings(tokens: Sequence[Token]) -> list[str]:
    return [token.word.text for token in tokens if token.word.role != "comma"]


def _is_an_image(chunk: Chunk) -> bool:
    return chunk.role in ("thing", "animal", "clothing", "adjective", "body") and not chunk.possessors


def _quoted(chunk: Chunk) -> str:
    tokens = chunk.modifiers if chunk.role == "adjective" else [*chunk.modifiers, chunk.head]
    return " ".join(filter(None, [chunk.article, *_spellings(tokens)]))


def _names_a_part(word: Word) -> bool:
    """In "jaw muscles" the first word says which, and not what they are like."""
    return word.quality is None and word.body is not None and not word.body.stands_alone


def _start(chunk: Chunk, first: Token) -> int:
    """A span takes in "a" or "an" when it stands right before the phrase's first word."""
    opens = first is (chunk.modifiers[0] if chunk.modifiers else chunk.head)
    has_article = chunk.article in ("a", "an") and not chunk.possessors
    return chunk.determiner.start if opens and has_article and chunk.determiner else first.start
