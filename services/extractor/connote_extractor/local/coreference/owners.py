"""Decides whose each body part is, and whether the text says that they lack it."""

from operator import attrgetter

from connote_extractor.local.coreference.discourse import THING, Discourse, Referent
from connote_extractor.local.coreference.links import Ownership, linked_owner
from connote_extractor.local.coreference.references import References
from connote_extractor.local.coreference.unattached import UnattachedPart, is_of_the_one_shown
from connote_extractor.local.lexicon import WORDS, Body
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, Chunk, Chunks

_BODY = attrgetter("body")
_SEPARATORS = JOINERS | {"adverb", "degree", "not"}


class Owners:
    """Reads one sentence: first for what comes before each part, and then for what follows it."""

    def __init__(self, chunks: Chunks, discourse: Discourse) -> None:
        self._chunks = chunks
        self.discourse = discourse
        self._open_list: Ownership | None = None
        """The last part or possession, while more of the same owner's may still follow."""
        self._last_part: int | None = None
        self.references = References(chunks, discourse)
        self.of: dict[int, Ownership] = {}
        """By the index of each body chunk."""
        if not any(map(_BODY, chunks)):
            self.references.read_all()
            return
        for index, chunk in enumerate(chunks):
            self.references.read(index)
            self._read(index, chunk)
        # Backwards, so that in "the pink skin of the nose of the dog" the dog is passed all the way up.
        for index in reversed(self.of):
            self._revise(index, chunks[index])
        if (person := discourse.only_person()) and not person.plural:
            self._give_unattached_parts_to(person)

    def _read(self, index: int, chunk: Chunk) -> None:
        if chunk.body:
            self._read_part(index, chunk, chunk.body)
        elif chunk.role in ("clothing", "thing"):
            self._open_list = self._linked(index) or self._open_list
        elif chunk.role in BEINGS or chunk.role in ("pronoun", "subordinator"):
            self._open_list = self._linked(index) if chunk.article in WORDS.indefinite else None
            self._last_part = None

    def _read_part(self, index: int, part: Chunk, body: Body) -> None:
        ownership = (
            self._possessed(index)
            or self._linked(index)
            or self._beside_a_part(index, body)
            or self._listed(index)
            or UnattachedPart(self._chunks, index, body, self.references, self.discourse).ownership()
        )
        if part.article in WORDS.denials or self._chunks.at(index - 1).role == "not":
            ownership = ownership._replace(negated=True)
        self.of[index] = self._open_list = ownership
        self._last_part = index
        if self._chunks.at(index - 2).role == "clothing" and ownership.owner is THING:
            # "A man in a shirt with a low neck and blue eyes": the rest of the list is his.
            self._open_list = linked_owner(self._chunks, index, self.references, as_a_possession=True)
        self.references.assign(part, ownership.owner)

    def _linked(self, index: int) -> Ownership | None:
        return linked_owner(self._chunks, index, self.references)

    def _possessed(self, index: int) -> Ownership | None:
        """As in "her eyes" and "the clock's face"."""
        chunk = self._chunks[index]
        if not chunk.possessors:
            return None
        possessor = chunk.possessors[-1]
        if possessor.role == "person" and self._chunks.at(index - 1).role == "have" and chunk.modifiers:
            return None  # She who has her father's big nose is not her father.
        if self._chunks.is_a_likeness(index) and (holder := self._linked(index)):
            return holder
        owner = self.references.of(possessor) or THING
        is_unsure = possessor.text in WORDS.unsure_possessives or possessor.is_unlisted
        if owner is THING and is_unsure and (chunk.is_only_human or chunk.suits_only_people):
            owner = Referent("person")  # Whoever has a beard or a kind face.
        return Ownership(owner)

    def _beside_a_part(self, index: int, body: Body) -> Ownership | None:
        """As in "hair pulled back in a bun", "eyes framed by long lashes" and "a bun of grey hair"."""
        if self._last_part is None or self._chunks[index].article == "the":
            return None
        link = self._chunks.at(index - 1).text
        if link not in WORDS.next_to_a_part and not (link == "of" and self._last_part == index - 2):
            return None
        last = self._chunks[self._last_part].body
        ownership = self.of[self._last_part]._replace(negated=False)
        if body.reach != "ambiguous" or last is None:
            return ownership
        if last.category != body.category:
            return None
        # Hair in a bun settles which sense of "bun" is meant, even if nobody is named.
        return ownership._replace(tie="close") if body.stands_alone and last.reach == "human" else ownership

    def _listed(self, index: int) -> Ownership | None:
        """A later item of a list, or a keyword after a person: "woman, long hair"."""
        chunks, chunk = self._chunks, self._chunks[index]
        place = chunks.skip(index - 1, _SEPARATORS, -1)
        separators = chunks[place + 1 : index]
        is_separated = any(separator.role in JOINERS for separator in separators)
        if chunks.at(place).text in WORDS.open_a_list:
            place, is_separated = place - 1, True
        before = chunks.at(place)
        if not is_separated and (chunk.determiner or not chunk.modifiers or before.role not in ("body", "person")):
            return None
        starts_a_clause = chunks.at(index + 1).is_finite_verb and chunk.determiner is not None
        if before.role != "body" and (chunk.article == "the" or (starts_a_clause and before.role not in NOUNS)):
            return None
        if self._open_list:
            # "No beard or moustache" denies both; "no beard and long hair" denies one.
            words = {separator.text for separator in separators}
            goes_on_denying = self._open_list.negated and ("or" in words or chunks.at(index + 1).text == "or")
            return self._open_list._replace(negated=goes_on_denying or bool(words & {"not", "nor"}))
        owner = self.references.described_by(place) if before.role == "adjective" else self.references.of(before)
        if starts_a_clause or before.role not in (*BEINGS, "adjective"):
            return None
        return Ownership(owner, "loose") if owner else None

    def _revise(self, index: int, chunk: Chunk) -> None:
        """An owner who is named after the part wins over one who was inferred."""
        if chunk.body is None or (chunk.possessors and chunk.possessors[-1].text != "their"):
            return
        if owner := self._named_after_of(index, chunk.body) or self._named_by_its_place(index, chunk.body):
            self.of[index] = self.of[index]._replace(owner=owner, tie="close")
            self.references.assign(chunk, owner)

    def _named_after_of(self, index: int, body: Body) -> Referent | None:
        """As in "the long arm of the sofa", but not "a wig of real hair"."""
        after = self._chunks.at(index + 2)
        if self._chunks.at(index + 1).text != "of" or after.head.word.quality == "colour":
            return None
        if after.text in WORDS.members or _is_a_quality(after):
            return None
        if after.role not in NOUNS:
            return THING if after.role == "unknown" and self.of[index].tie == "none" and body.reach != "human" else None
        owner = self.references.of(after)
        if self._is_of_scenery(index, body):
            return THING
        is_a_material = not (after.determiner or after.possessors)
        if owner is THING and body.reach == "human" and (after.is_unlisted or is_a_material):
            return None
        if after.is_unlisted and after.determiner and body.category == "face" and self._chunks[index].suits_only_people:
            return None
        return None if after.role == "body" and is_a_material else owner

    def _is_of_scenery(self, index: int, body: Body) -> bool:
        """In a picture of nobody, "the stern face of the courthouse" and "fingers of fog" are figures of speech."""
        chunks, part, after = self._chunks, self._chunks[index], self._chunks[index + 2]
        if self.of[index].tie != "none" or chunks.is_in_a_story(index) or chunks.is_in_a_portrait(index):
            return False
        if any(other.role in ("person", "pronoun") or other.possessors for other in chunks.near(index)):
            return False
        if after.role == "name" and not after.is_titled:  # Mountains have names too.
            return not part.is_only_human and any(token.word.text in WORDS.of_terrain for token in part.modifiers)
        return after.role == "thing" and body.category != "marking" and not after.may_be_an_agent

    def _named_by_its_place(self, index: int, body: Body) -> Referent | None:
        """As in "a scar runs down his cheek" and "a scar on the tree"."""
        if self.of[index].tie != "none" or not body.stands_alone:
            return None
        for place, chunk in self._chunks.after(index):
            owner = self.references.of(chunk)
            if chunk.body and chunk.possessors and (not self._chunks[index].is_hair or chunk.body.category == "face"):
                return owner
            if place == index + 2 and self._chunks[index + 1].text in WORDS.on_a_part and owner is THING:
                return None if body.reach == "human" else THING
            if chunk.role in BEINGS or chunk.role in ("break", "pronoun"):
                break
        return None

    def _give_unattached_parts_to(self, person: Referent) -> None:
        """A picture of one person shows that person's hair and face."""
        unknown = {
            each.owner
            for index, each in self.of.items()
            if each.tie == "none" and each.owner is not THING and is_of_the_one_shown(self._chunks, index)
        }
        self.of |= {index: each._replace(owner=person) for index, each in self.of.items() if each.owner in unknown}


def _is_a_quality(chunk: Chunk) -> bool:
    """In "eyes of flint" and "teeth of a pearly whiteness", what follows "of" owns nothing."""
    return chunk.article != "the" and (chunk.head.word.is_a_material or chunk.text.endswith("ness"))
