"""Decides whose each body part is, and whether the text says that they lack it."""

from typing import Literal, NamedTuple

from connote_extractor.local.chunks import BEINGS, JOINERS, MEMBERS, NOUNS, VERB_GROUP, Chunk, Chunks
from connote_extractor.local.discourse import THING, Discourse, Referent
from connote_extractor.local.lexicon import Body
from connote_extractor.local.references import References

Tie = Literal["close", "loose", "none"]
"""How firmly a part is tied to its owner: "her eyes"; "she sat with wet eyes"; "the eyes flashed"."""

_DENIALS = frozenset({"no", "nor", "without", "lack", "lacks", "lacked", "lacking"})
_SEPARATORS = JOINERS | {"adverb", "degree", "not"}
_OPEN_A_LIST = frozenset({":", ";", "(", "-", "--", "–", "—"})
_NEXT_TO_A_PART = frozenset({"in", "into", "by", "under", "beneath", "above", "below", "frames", "framing"})
_ON_A_PART = frozenset({"on", "upon", "in", "across", "over", "around", "along"})
_HAIR = ("hair", "facial-hair")
_OF_THE_HEAD = (*_HAIR, "face", "eyes", "makeup")


class Ownership(NamedTuple):
    owner: Referent
    tie: Tie = "close"
    negated: bool = False


class Owners:
    """Reads one sentence. Each rule in `_find` either settles a part's owner or passes to the next."""

    def __init__(self, chunks: Chunks, discourse: Discourse) -> None:
        self._chunks = chunks
        self._discourse = discourse
        self._open_list: Ownership | None = None
        """The last part or possession, while more of the same owner's may still follow."""
        self._last_part: int | None = None
        self.references = References(chunks, discourse)
        self.of: dict[int, Ownership] = {}
        """By the index of each body chunk."""
        for index, chunk in enumerate(chunks):
            self.references.read(index)
            self._read(index, chunk)
        # Backwards, so that in "the pink skin of the nose of the dog" the dog is passed all the way up.
        for index in reversed(self.of):
            self._revise(index, chunks[index])
        if (person := discourse.only_person()) and not person.plural:
            strays = {each.owner for index, each in self.of.items() if self._is_of_the_one_shown(index)}
            self.of |= {index: each._replace(owner=person) for index, each in self.of.items() if each.owner in strays}

    def _is_of_the_one_shown(self, index: int) -> bool:
        """As in "A man sits. A beard hides the chin" and "Long hair blowing, a woman runs". A hand may be anyone's."""
        chunks, chunk, (owner, tie, _) = self._chunks, self._chunks[index], self.of[index]
        if owner is THING or tie != "none" or chunk.body is None or chunk.body.category not in _OF_THE_HEAD:
            return False
        is_someone_new = chunk.article in ("a", "an", "another") and not chunk.body.stands_alone
        opens_a_clause = chunks.at(index - 1).role in JOINERS | {"break", "with"}
        others = (place for place, other in chunks.after(index) if other.role in BEINGS or other.role == "pronoun")
        stands_apart = all(chunks[place - 1].role == "comma" for place in others)
        return opens_a_clause and stands_apart and not is_someone_new and not chunks.is_in_a_story(index)

    def _revise(self, index: int, chunk: Chunk) -> None:
        """An owner who is named after the part wins over one who was inferred."""
        if chunk.body is None or (chunk.possessors and chunk.possessors[-1].text != "their"):
            return
        if owner := self._named_after_of(index, chunk.body) or self._named_by_its_place(index, chunk.body):
            self.of[index] = self.of[index]._replace(owner=owner, tie="close")
            self.references.assign(chunk, owner)

    def _read(self, index: int, chunk: Chunk) -> None:
        if chunk.body:
            ownership = self._find(index, chunk.body)
            if chunk.article in _DENIALS or self._chunks.at(index - 1).role == "not":
                ownership = ownership._replace(negated=True)
            self.of[index] = self._open_list = ownership
            self._last_part = index
            if self._chunks.at(index - 2).role == "clothing" and ownership.owner is THING:
                self._open_list = self._linked(index, None)  # "A man in a shirt with a low neck and blue eyes."
            self.references.assign(chunk, ownership.owner)
        elif chunk.role in ("clothing", "thing"):
            self._open_list = self._linked(index, None) or self._open_list
        elif chunk.role in BEINGS or chunk.role in ("pronoun", "subordinator"):
            self._open_list = self._linked(index, None) if chunk.article in ("a", "an") else None
            self._last_part = None

    def _find(self, index: int, body: Body) -> Ownership:
        return (
            self._possessed(index, body)
            or self._linked(index, body)
            or self._beside_a_part(index, body)
            or self._listed(index)
            or self._unattached(index, body)
        )

    def _possessed(self, index: int, body: Body) -> Ownership | None:
        """As in "her eyes" and "the clock's face"."""
        chunk = self._chunks[index]
        if not chunk.possessors:
            return None
        possessor = chunk.possessors[-1]
        if possessor.role == "person" and self._chunks.at(index - 1).role == "have" and chunk.modifiers:
            return None  # She who has her father's big nose is not her father.
        if self._chunks.is_a_likeness(index) and (holder := self._linked(index, body)):
            return holder
        owner = self.references.of(possessor) or THING
        is_unsure = possessor.text in ("their", "whose") or possessor.is_unlisted
        if owner is THING and is_unsure and (body.reach == "human" or chunk.suits_only_people):
            owner = Referent("person")  # Whoever has a beard or a kind face.
        return Ownership(owner)

    def _linked(self, index: int, body: Body | None) -> Ownership | None:
        """As in "she has ...", "a man with ...", "a man of slight build" and "his was ..."."""
        chunks = self._chunks
        place = chunks.skip(index - 1, VERB_GROUP, -1)
        link, before = chunks.at(place), chunks.at(place - 1)
        category = body.category if body else None
        tie: Tie = "close"
        if link.role == "have" and link.text.endswith("ing") and before.role != "be":
            holder, _ = self._attachment(place, body)
        elif link.role == "have" or (link.role == "become" and category in _HAIR):
            holder = self.references.subject_of_verb(place)
        elif link.role == "be" and before.text in ("his", "hers", "mine", "yours", "theirs"):
            holder = before
        elif link.role == "with" or (link.text in ("in", "on") and category == "disability"):
            holder, tie = self._attachment(place, body)
        elif link.text == "of" and body and before.role in ("person", "be") and chunks[index].article != "the":
            holder = before if before.role == "person" else self.references.subject_of_verb(place - 1)
        elif link.text == "of" and category == "build" and before.role in JOINERS and chunks[index].article != "the":
            holder = self.references.subject_at(place)  # "He was fair, and of slight build."
        else:
            return None
        owner = self.references.of(holder)
        is_unsure = before.text == "to" or (holder is not None and (holder.is_unlisted or holder.text in MEMBERS))
        if owner is None:
            return None
        if owner is THING and is_unsure and body and (body.reach == "human" or chunks.is_in_a_portrait(index)):
            return None
        group = chunks[max(0, chunks.skip(place - 1, VERB_GROUP, -1)) : index]
        negated = link.text in _DENIALS or any(chunk.role == "not" for chunk in group)
        return Ownership(owner, tie, negated)

    def _attachment(self, link: int, body: Body | None) -> tuple[Chunk | None, Tie]:
        """The phrase that "with ..." describes: the nearest that could have such a part, or else the subject."""
        subject = self.references.subject_at(link)
        referent = self.references.of(subject)
        actor = subject if referent and referent is not THING else None
        tie: Tie = "close"
        passed_a_place = False
        for index, chunk in self._chunks.before(link):
            adjacent = index == link - 1
            if chunk is subject or (chunk.role in ("person", "animal") and not (passed_a_place and actor)):
                return chunk, tie if chunk.role != "pronoun" or adjacent else "loose"
            if chunk.text in MEMBERS and chunk.role == "pronoun":
                return chunk, tie
            if chunk.role in ("pronoun", "name"):
                return actor or chunk, "loose"
            if chunk.body and chunk.body.reach != "ambiguous" and index >= link - 2 and not chunk.possessors:
                return chunk, tie
            if (
                chunk.role == "clothing"
                and adjacent
                and body
                and _could_be_of_a_garment(body, self._chunks.at(link + 1))
            ):
                return chunk, tie
            if chunk.role == "thing":
                could_have_it = body is None or body.reach != "human" or not chunk.is_unlisted
                if adjacent and could_have_it and chunk.article != "the" and not chunk.possessors:
                    return (actor, "loose") if actor and body and body.reach == "human" else (chunk, tie)
                passed_a_place = passed_a_place or chunk.article != "the"
            elif chunk.role in ("verb", "unknown", "become"):
                tie = "loose"
        return subject, "loose"

    def _beside_a_part(self, index: int, body: Body) -> Ownership | None:
        """As in "hair pulled back in a bun", "eyes framed by long lashes" and "a bun of grey hair"."""
        if self._last_part is None or self._chunks[index].article == "the":
            return None
        link = self._chunks.at(index - 1).text
        if link not in _NEXT_TO_A_PART and not (link == "of" and self._last_part == index - 2):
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
        if chunks.at(place).text in _OPEN_A_LIST:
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

    def _unattached(self, index: int, body: Body) -> Ownership:
        """As in "the dark eyes flashed". The part may well be a person's, but there is no telling whose."""
        is_set_off = all(self._chunks.at(index + step).role in ("break", "comma", "and") for step in (-1, 1))
        is_keyword = is_set_off and self._chunks[index].article != "the"
        if is_keyword and not self._chunks[index].determiner and (person := self._discourse.only_person()):
            return Ownership(person, "loose")
        is_human = self._is_likely_human(index, body, is_keyword=is_keyword)
        return Ownership(Referent("person") if is_human else THING, "loose" if is_keyword else "none")

    def _is_likely_human(self, index: int, body: Body, *, is_keyword: bool) -> bool:
        chunks, chunk = self._chunks, self._chunks[index]
        kinds = {referent.kind for referent in self._discourse.latest()} | self.references.kinds
        if "person" not in kinds and "animal" in kinds:
            return False
        if chunks.at(index - 1).text in ("like", "seemed") and (body.category == "body" or "person" not in kinds):
            return False
        if "person" not in kinds and chunks.qualifies_a_noun(index):
            return False
        if chunks.at(index - 1).text == "for":  # "Shampoo for dry hair" describes nobody.
            return body.reach == "human" and chunk.article == "the"
        if body.reach == "human" or chunk.suits_only_people:
            return True
        if "animal" in self.references.kinds and chunk.text not in ("hand", "hands"):
            return False
        subject = self.references.subject_at(index) or chunk
        follows_a_thing = self.references.of(subject) is THING and subject.role != "body"
        # A story's parts are mostly its characters', where a picture's are often a thing's.
        is_characteristic = chunks.is_in_a_portrait(index) or (chunks.is_in_a_story(index) and body.category != "body")
        if is_characteristic and not (subject.role == "thing" and not subject.is_unlisted):
            return True
        if "person" in kinds:
            return not follows_a_thing or chunk.article == "the"
        # With nobody about, a part is a person's when it is itself what a caption shows: "a hand holding a cup".
        after = chunks.at(index + 1)
        acts = chunk.article != "the" and (after.role == "with" or after.text.endswith("ing"))
        comes_first = all(other.role not in NOUNS for _, other in chunks.before(index))
        return (is_keyword and "thing" not in kinds) or (acts and comes_first)

    def _named_after_of(self, index: int, body: Body) -> Referent | None:
        """As in "the long arm of the sofa", but not "a wig of real hair"."""
        after = self._chunks.at(index + 2)
        if self._chunks.at(index + 1).text != "of" or after.head.word.quality == "colour":
            return None
        if after.text in MEMBERS or _is_a_quality(after):
            return None
        if after.role not in NOUNS:
            return THING if after.role == "unknown" and self.of[index].tie == "none" and body.reach != "human" else None
        owner = self.references.of(after)
        is_a_material = not (after.determiner or after.possessors)
        if owner is THING and body.reach == "human" and (after.is_unlisted or is_a_material):
            return None
        if after.is_unlisted and after.determiner and body.category == "face" and self._chunks[index].suits_only_people:
            return None
        return None if after.role == "body" and is_a_material else owner

    def _named_by_its_place(self, index: int, body: Body) -> Referent | None:
        """As in "a scar runs down his cheek" and "a scar on the tree"."""
        if self.of[index].tie != "none" or not body.stands_alone:
            return None
        for place, chunk in self._chunks.after(index):
            owner = self.references.of(chunk)
            if chunk.body and chunk.possessors and (body.category not in _HAIR or chunk.body.category == "face"):
                return owner
            if place == index + 2 and self._chunks[index + 1].text in _ON_A_PART and owner is THING:
                return None if body.reach == "human" else THING
            if chunk.role in BEINGS or chunk.role in ("break", "pronoun"):
                break
        return None


def _is_a_quality(chunk: Chunk) -> bool:
    """In "eyes of flint" and "teeth of a pearly whiteness", what follows "of" owns nothing."""
    return chunk.article != "the" and (chunk.head.word.is_a_material or chunk.text.endswith("ness"))


def _could_be_of_a_garment(body: Body, part: Chunk) -> bool:
    """A "shirt with a round neck" has it, but a "man in a suit with broad shoulders" has them."""
    is_cut = body.category in ("body", "build") and body.reach != "human"
    return is_cut and not any(token.word.trait for token in part.modifiers)
