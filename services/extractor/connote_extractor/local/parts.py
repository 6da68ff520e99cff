"""Attributes that name a body part or feature: "long hair", "her eyes were grey", "a beard"."""

from collections.abc import Iterator, Sequence

from connote_extractor.local.chunks import JOINERS, Chunk, Chunks
from connote_extractor.local.lexicon import Body, Lexicon, Word
from connote_extractor.local.owners import Owners
from connote_extractor.local.phrases import Find, category_of, fill, noun_phrase
from connote_extractor.local.predicates import COPULAS, Predicate
from connote_extractor.local.tokens import Token

_MOST_MODIFIERS = 8
# Neighbouring nouns share modifiers within a category, and also in "strong arms and shoulders".
_KIN = {"build": "body"}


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
        finds = [*self._attributive(), *self._predicative(predicates), *self._likened()]
        return finds or [*self._sharing_modifiers()] or [*self._bare()]

    def _is_meant_literally(self) -> bool:
        chunk, body, tie = self._chunk, self._body, self._ownership.tie
        modifiers = [token.word for token in chunk.modifiers]
        if modifiers and self._is_an_idiom(modifiers[-1]) and not (chunk.possessors and len(modifiers) > 1):
            return False  # "An old hand", but not "his wrinkled old hand".
        if self._chunks.at(self._index + 1).text == "for" and not chunk.possessors and body.reach != "human":
            return False  # "A good head for figures."
        if not body.stands_alone and modifiers and modifiers[-1].names_a_thing:
            return False  # "Bunny ears", "a clock face".
        if self._noun.uncountable and chunk.article in ("a", "an") and tie == "none":
            return False  # "A long hair in the soup."
        return body.reach != "ambiguous" or tie == "close" or self._is_disambiguated(modifiers)

    def _is_an_idiom(self, modifier: Word) -> bool:
        return f"{modifier.plain} {self._noun.text}" in self._lexicon.idioms

    def _is_disambiguated(self, modifiers: list[Word]) -> bool:
        """A "frame" is a body when it is slender, and "features" are a face's when lips are mentioned nearby."""
        category = self._body.category
        if any(word.trait and word.trait.category == category for word in modifiers) and self._ownership.tie != "none":
            return True
        nearby = (chunk.body for _, chunk in (*self._chunks.before(self._index), *self._chunks.after(self._index)))
        has_company = any(body and body.category == category and body.reach != "ambiguous" for body in nearby)
        return has_company and self._noun.plural and not self._body.stands_alone

    def _attributive(self) -> Iterator[Find]:
        """As in "a long, bony face"."""
        chunk = self._chunk
        if self._noun.trait:
            phrase = fill(self._noun.trait.template, self._noun.text)
            yield self._find(phrase, chunk.head.start, chunk.head.end, [])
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
        elif before.text in ("of", "in") and not (chunk.modifiers or chunk.possessors or self._body.stands_alone):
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
        if owner is None and (before.text != "in" or chunks.at(place - 1).role in JOINERS):
            owner = references.of(references.subject_at(place))
        if owner is None or not word.is_visible or word.text in ("full", "deep") or noun.uncountable:
            return []
        if self._body.reach == "ambiguous" and self._body.category != "build":
            return []
        phrase = noun_phrase([word.plain], noun)
        return [Find(phrase, adjectives.head.start, chunk.head.end, owner, False, category_of(noun, [word]), True)]

    def _likened(self) -> Iterator[Find]:
        """As in "teeth like pearls" and "her hair was the colour of straw"."""
        chunks = self._chunks
        has_copula = chunks.at(self._index + 1).role in COPULAS
        place = self._index + 1 + (has_copula or chunks.at(self._index + 2).text in ("colour", "color"))
        if chunks.at(place).text in ("colour", "color") and chunks.at(place + 1).text == "of":
            link, image = f"the {chunks[place].text} of", chunks.at(place + 2)
        elif chunks.at(place).text == "like" and self._ownership.tie == "close":
            link, image = "like", chunks.at(place + 1)
            if not has_copula and chunks.at(self._index - 1).role not in JOINERS | {"have", "with"}:
                return  # "He waved his arms like a windmill."
        else:
            return
        is_whole = chunks.at(place + (2 if link == "like" else 3)).role in JOINERS | {"break"}
        if image.role in ("thing", "animal", "adjective") and is_whole and not image.possessors:
            tokens = image.modifiers if image.role == "adjective" else [*image.modifiers, image.head]
            words = [image.article, *(token.word.text for token in tokens if token.word.role != "comma")]
            phrase = " ".join(filter(None, [noun_phrase([], self._noun), link, *words]))
            yield self._find(phrase, self._chunk.head.start, image.head.end, [])

    def _sharing_modifiers(self) -> Iterator[Find]:
        """In "a white beard and moustache", both are white."""
        chunk, link, first = (self._chunks.at(self._index - step) for step in range(3))
        if chunk.determiner or chunk.modifiers or link.text != "and" or first.body is None:
            return
        categories = {_KIN.get(body.category, body.category) for body in (first.body, self._body)}
        if len(categories) == 1 and first.body.stands_alone == self._body.stands_alone:
            modifiers = self._descriptive(first.modifiers)
            if self._body.stands_alone:
                modifiers = modifiers if any(token.word.quality == "colour" for token in modifiers) else []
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
            suffices = any(token.word.is_visible for token in kept)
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
        if word.role in ("comma", "partitive") or word.text.endswith("ing"):
            return False
        reach = self._body.reach
        is_surely_meant = reach == "human" or self._ownership.tie != "none"
        if not is_surely_meant or (reach == "ambiguous" and not self._body.stands_alone):
            return False
        if self._body.category in ("body", "build"):  # A new word on a limb seldom tells how it looks.
            return word.role == "body" or "-" in word.text or word.text.endswith(("ed", "y"))
        return True


def _names_a_part(word: Word) -> bool:
    """In "jaw muscles" the first word says which, and not what they are like."""
    return word.quality is None and word.body is not None and not word.body.stands_alone


def _start(chunk: Chunk, first: Token) -> int:
    """A span takes in "a" or "an" when it stands right before the phrase's first word."""
    opens = first is (chunk.modifiers[0] if chunk.modifiers else chunk.head)
    has_article = chunk.article in ("a", "an") and not chunk.possessors
    return chunk.determiner.start if opens and has_article and chunk.determiner else first.start
