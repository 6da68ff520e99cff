"""Decides whose a body part is, and whether the text says that they lack it."""

from typing import NamedTuple

from connote_extractor.local.chunks import NOUNS, Chunk, Chunks
from connote_extractor.local.discourse import THING, Discourse, Referent
from connote_extractor.local.lexicon import Body
from connote_extractor.local.references import VERB_GROUP, References

_NEGATIVE_LINKS = frozenset({"without", "lacks", "lack", "lacked", "lacking", "nor", "neither", "no"})
_SEPARATORS = frozenset({"comma", "and", "adverb", "not"})
_PLACES = frozenset({"on", "upon", "across", "over", "above", "under", "below", "around", "along", "down", "in"})
_BEINGS = frozenset({"person", "name", "animal"})
_SEARCHED_CHUNKS = 24


class Ownership(NamedTuple):
    owner: Referent
    negated: bool = False
    stated: bool = True
    """False when nothing in the sentence ties the part to its owner."""


class Owners:
    """Reads one sentence. Each rule in `_find` either settles a body part's owner or passes."""

    def __init__(self, chunks: Chunks, discourse: Discourse) -> None:
        self._chunks = chunks
        self._discourse = discourse
        self._list: Ownership | None = None
        """The "has ..." or "with ..." whose list of items is still open."""
        self._hair: Ownership | None = None
        self._stranger: Referent | None = None
        self._has_things = any(chunk.role in ("thing", "partitive") for chunk in chunks)
        self.references = References(chunks, discourse)
        self.of: dict[int, Ownership] = {}
        discourse.next_sentence()
        for index, chunk in enumerate(chunks):
            self.references.read(index)
            self._read(index, chunk)
        for index in self.of:
            self.of[index] = self._named_afterwards(index) or self.of[index]

    def _read(self, index: int, chunk: Chunk) -> None:
        body = chunk.head.word.body if chunk.role == "body" else None
        if body:
            ownership = self._find(index, body)
            if chunk.article in _NEGATIVE_LINKS:
                ownership = ownership._replace(negated=True)
            self.of[index] = ownership
            self.references.assign(chunk, ownership.owner)
            if ownership.stated:
                self._list = ownership
            if body.category == "hair":
                self._hair = ownership
        elif chunk.role in ("clothing", "thing"):
            self._list = self._linked(index, None) or self._list
        elif chunk.role in _BEINGS or chunk.role in ("pronoun", "subordinator", "be"):
            self._list = None

    def _find(self, index: int, body: Body) -> Ownership:
        return (
            self._possessed(index)
            or self._styled(index, body)
            or self._linked(index, body)
            or self._listed(index)
            or self._unattached(index, body)
        )

    def _possessed(self, index: int) -> Ownership | None:
        """ "her eyes", "the clock's face"."""
        possessors = self._chunks[index].possessors
        return Ownership(self.references.of(possessors[-1]) or THING) if possessors else None

    def _styled(self, index: int, body: Body) -> Ownership | None:
        """ "hair pulled back in a bun"."""
        if body.category == "hair" and self._hair and self._chunks.at(index - 1).text in ("in", "into"):
            return self._hair._replace(stated=True)
        return None

    def _linked(self, index: int, body: Body | None) -> Ownership | None:
        """ "she has ...", "a man with ...", "his was ..."."""
        chunks, references = self._chunks, self.references
        place = chunks.skip(index - 1, VERB_GROUP, -1)
        link = chunks.at(place)
        if link.role == "with":
            holder = self._attachment(place, body)
        elif link.role == "have":
            holder = self._attachment(place, body) if link.text.endswith("ing") else references.subject_of_verb(place)
        elif link.role == "be" and chunks.at(place - 1).text in ("his", "hers", "mine", "yours", "theirs"):
            holder = chunks[place - 1]
        elif link.text == "in" and body and body.category == "disability":
            holder = self._attachment(place, body)
        elif link.text == "of" and body and body.category == "build" and chunks.at(place - 1).role in ("person", "be"):
            holder = self._attachment(place, body)
        else:
            return None
        owner = references.of(holder)
        if owner is None or holder is None:
            return None
        if body and body.reach == "human" and holder.role == "thing" and holder.head.word.role == "unknown":
            # An unlisted noun that has a beard is most likely a person.
            owner = self._discourse.only_person() or self._unattached(index, body).owner
        group = chunks[max(0, chunks.skip(place - 1, VERB_GROUP, -1)) : index]
        negated = link.text in _NEGATIVE_LINKS or any(chunk.role == "not" for chunk in group)
        return Ownership(owner, negated)

    def _attachment(self, link: int, body: Body | None) -> Chunk | None:
        """The phrase that "with ..." describes: the nearest that could have such a part, or else the subject."""
        chunks, subject = self._chunks, self.references.subject_at(link)
        passed_a_thing = False
        for index in range(link - 1, max(-1, link - _SEARCHED_CHUNKS), -1):
            chunk = chunks[index]
            if chunk.role in ("person", "animal") or chunk is subject:
                return subject if passed_a_thing and self._is_person(subject) else chunk
            if chunk.role == "body" and index == link - 1 and chunks.at(index - 1).role != "preposition":
                return chunk
            if chunk.role in ("pronoun", "name"):
                return subject if self._is_person(subject) else chunk
            if chunk.role == "thing":
                adjacent = index == link - 1 and not chunk.possessors
                indefinite = chunk.article not in ("the", "this", "that")
                if adjacent and indefinite and (body is None or body.reach != "human"):
                    return chunk
                passed_a_thing = True
        return subject

    def _is_person(self, chunk: Chunk | None) -> bool:
        referent = self.references.of(chunk)
        return referent is not None and referent.kind == "person"

    def _listed(self, index: int) -> Ownership | None:
        """A later item of a list, or a keyword after a person: "woman, long hair"."""
        chunks = self._chunks
        place = chunks.skip(index - 1, _SEPARATORS, -1)
        separators, before = chunks[place + 1 : index], chunks.at(place)
        if not any(chunk.role in ("comma", "and") for chunk in separators) and before.text not in (":", ";", "(", "-"):
            return None
        if before.role == "break":
            before = chunks.at(place - 1)
        if self._list:
            # "No beard or moustache" denies both; "no beard and long hair" denies one.
            denies = any(chunk.text in ("or", "nor") for chunk in separators) and self._list.negated
            denies = denies or (self._list.negated and chunks.at(index + 1).text in ("or", "nor"))
            return Ownership(self._list.owner, denies or any(chunk.role == "not" for chunk in separators))
        owner = self.references.of(before) if before.role in _BEINGS else None
        return Ownership(owner) if owner and chunks[index].article != "the" else None

    def _unattached(self, index: int, body: Body) -> Ownership:
        """ "The dark eyes flashed": a person's if people are about, but there is no telling whose."""
        latest = self._discourse.latest()
        people = [referent for referent in latest if referent.kind == "person"]
        if latest and not people:
            return Ownership(latest[-1], stated=False)
        is_keyword = not self._has_things and all(
            self._chunks.at(index + step).role in ("break", "comma", "and") for step in (-1, 1)
        )
        if not (people or body.reach == "human" or is_keyword):
            return Ownership(THING, stated=False)
        only = self._discourse.only_person()
        if only and only.label and self._chunks.at(index - 1).role in ("break", "comma"):
            return Ownership(only, stated=is_keyword)
        self._stranger = self._stranger or Referent("person")
        return Ownership(self._stranger, stated=is_keyword)

    def _named_afterwards(self, index: int) -> Ownership | None:
        """ "the long arm of the sofa", "a scar on his cheek"."""
        chunk, link, after = (self._chunks.at(index + step) for step in range(3))
        owner = self.references.of(after)
        if chunk.possessors or owner is None or after.role not in NOUNS:
            return None
        current = self.of[index]
        if link.text == "of" and (after.determiner or after.possessors or after.role in _BEINGS or not current.stated):
            return current._replace(owner=owner, stated=True)
        if link.text in _PLACES and not current.stated and chunk.head.word.body and chunk.head.word.body.stands_alone:
            if after.role in ("body", "person", "animal"):
                return current._replace(owner=owner, stated=True)
            return current._replace(owner=THING)
        return None
