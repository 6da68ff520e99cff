"""Gives each noun phrase in a sentence its referent, and each place in it the subject of its clause."""

from connote_core.types import Subject
from connote_extractor.local.chunks import NOUNS, Chunk, Chunks
from connote_extractor.local.discourse import THING, Discourse, Kind, Referent

VERB_GROUP = frozenset({"auxiliary", "adverb", "degree", "not"})
_FINITE = frozenset({"be", "become", "have", "verb", "auxiliary"})
_OPENS_A_CLAUSE = frozenset({"break", "subordinator"})
_NOMINATIVE = frozenset({"i", "we", "he", "she", "they"})
_OBJECTIVE = frozenset({"him", "her", "them"})
_PARTICIPANTS = {
    form: forms[0]
    for forms in (("i", "me", "my", "mine"), ("we", "us", "our", "ours"), ("you", "your", "yours", "thou", "thy"))
    for form in forms
}
_THEY = frozenset({"they", "them", "their", "theirs"})
_DEFINITE = frozenset({"the", "this", "that", "these", "those"})
_SEARCHED_CHUNKS = 24


class References:
    """Reads one sentence from left to right, telling the discourse whom it meets."""

    def __init__(self, chunks: Chunks, discourse: Discourse) -> None:
        self._chunks = chunks
        self._discourse = discourse
        self._referents: dict[Chunk, Referent] = {}
        self._subject: Chunk | None = None
        self._subjects: list[Chunk | None] = []
        pronouns = (item for chunk in chunks for item in (chunk, *chunk.possessors) if item.role == "pronoun")
        self._mixed_pronouns = len({pronoun.head.word.gender for pronoun in pronouns} - {"unknown"}) > 1

    def read(self, index: int) -> None:
        chunk = self._chunks[index]
        if chunk.role in NOUNS or chunk.role == "pronoun":
            is_subject = self._is_subject(index)
            for possessor in chunk.possessors:
                self._referents[possessor] = self._resolve(possessor, index, is_possessor=True)
            if chunk.role != "body":
                self._referents[chunk] = self._resolve(chunk, index, is_possessor=False)
            if is_subject:
                self._subject = chunk
        elif chunk.role == "relative":
            self._referents[chunk] = self._antecedent(index)
        elif chunk.role == "adjective" and (described := self.predicated_of(index)):
            for token in chunk.modifiers:
                self._state_gender(described, token.word.gender, index)
        elif chunk.text in ('"', "“", "”"):
            self._discourse.change_speaker()
        self._subjects.append(self._subject)

    def of(self, chunk: Chunk | None) -> Referent | None:
        """A body part's referent is its owner."""
        return self._referents.get(chunk) if chunk else None

    def assign(self, chunk: Chunk, owner: Referent) -> None:
        self._referents[chunk] = owner

    def subject_at(self, index: int) -> Chunk | None:
        return self._subjects[index] if 0 <= index < len(self._subjects) else self._subject

    def subject_of_verb(self, verb: int) -> Chunk | None:
        index = self._chunks.skip(verb - 1, VERB_GROUP | {"be", "have"}, -1)
        before = self._chunks.at(index)
        if before.role == "relative" or (before.role == "pronoun" and before.text not in _OBJECTIVE):
            return before
        if before.role == "and":  # "a man who sits and has ..." goes on with the relative clause.
            for earlier in reversed(self._chunks[max(0, index - _SEARCHED_CHUNKS) : index]):
                if earlier.text == "who":
                    return earlier
                if earlier.role in ("comma", "break") or earlier is self.subject_at(verb):
                    break
        return self.subject_at(verb)

    def predicated_of(self, index: int) -> Chunk | None:
        """The subject that a form of "be" equates with this chunk."""
        verb = self._chunks.skip(index - 1, VERB_GROUP, -1)
        return self.subject_of_verb(verb) if self._chunks.at(verb).role == "be" else None

    def _state_gender(self, described: Chunk, gender: Subject, index: int) -> None:
        referent = self.of(described)
        if referent and referent.kind == "person" and self._chunks.at(index - 1).role != "not":
            referent.state_gender(gender)

    def _is_subject(self, index: int) -> bool:
        chunks = self._chunks
        chunk = chunks[index]
        before = chunks.at(chunks.skip(index - 1, VERB_GROUP, -1))
        if chunk.text in _NOMINATIVE:
            return True
        if before.role in ("preposition", "with", "have", "be"):
            return False
        if self._subject is None or before.role in _OPENS_A_CLAUSE:
            return True
        after = chunks.at(chunks.skip(index + 1, frozenset({"adverb"})))
        if before.role in ("comma", "and", "relative") and chunk.role in ("person", "name", "animal"):
            return after.role not in ("comma", "break") or self._subject.role == "thing"
        has_verb = after.role in _FINITE or (after.role == "unknown" and after.text.endswith("ed"))
        return (
            has_verb
            and before.role in ("comma", "and", "relative")
            and (chunk.role != "body" or bool(chunk.possessors))
        )

    def _resolve(self, chunk: Chunk, index: int, *, is_possessor: bool) -> Referent:
        if chunk.role == "pronoun":
            return self._pronoun(chunk, index, is_possessor=is_possessor)
        if chunk.role not in ("person", "name", "animal"):
            return THING
        if chunk.role == "name" and self._chunks.at(index - 1).text in ("in", "on") and not is_possessor:
            return THING
        gender = _stated_gender(chunk)
        referent = (None if is_possessor else self._renamed(chunk, index, gender)) or self._known(chunk, index, gender)
        if referent is None:
            kind: Kind = "animal" if chunk.role == "animal" else "person"
            referent = Referent(kind, label=chunk.text, plural=chunk.role != "name" and chunk.head.word.plural)
        referent.state_gender(gender)
        if not is_possessor and self._shares_a_verb(index):
            self._discourse.mention(referent)
            return self._discourse.mention(Referent(referent.kind, plural=True))
        return self._discourse.mention(referent)

    def _shares_a_verb(self, index: int) -> bool:
        """In "a man and a woman have ...", what follows belongs to neither alone."""
        chunks = self._chunks
        coordinated = chunks.at(index - 1).text == "and" and chunks.at(index - 2) is self._subject
        plural_verb = chunks.at(index + 1).text in ("have", "are", "were", "both")
        return coordinated and plural_verb and not chunks[index].modifiers

    def _renamed(self, chunk: Chunk, index: int, gender: Subject) -> Referent | None:
        """The person whom this phrase describes again: "she is a nurse", "Sam, a nurse, ..."."""
        chunks = self._chunks
        same = self.predicated_of(index) if chunks.at(index - 1).role != "not" else None
        if same is None and chunks.at(index - 1).role == "comma":
            before = chunks.at(index - 2)
            is_apposition = before.role == "name" and chunk.role != "name" and chunk.article in ("a", "an")
            same = before if is_apposition else None
        referent = self.of(same) if same and same.role != "body" else None
        if referent is None or referent.kind != "person":
            return None
        if chunk.role == "animal":
            if same and same.role == "name":
                referent.kind = "animal"
            return referent
        return referent if gender == "unknown" or referent.gender in ("unknown", gender) else None

    def _known(self, chunk: Chunk, index: int, gender: Subject) -> Referent | None:
        """The earlier referent of a name or of "the woman". "The woman on the left" may be someone else."""
        if chunk.role == "name":
            return self._discourse.labelled(chunk.text, gender)
        restricted = chunk.modifiers or self._chunks.at(index + 1).role in ("preposition", "with", "relative")
        restricted = restricted or self._chunks.at(index + 1).text.endswith("ing")
        if chunk.article in _DEFINITE and not restricted:
            return self._discourse.labelled(chunk.text, gender)
        return None

    def _pronoun(self, chunk: Chunk, index: int, *, is_possessor: bool) -> Referent:
        text, gender = chunk.text, chunk.head.word.gender
        subject = self.of(self._subject)
        if text in _PARTICIPANTS:
            return self._discourse.participant(_PARTICIPANTS[text])
        if text == "whose":
            return self._antecedent(index)
        if text in _THEY:
            if is_possessor and subject is THING and self._subject and self._subject.head.word.plural:
                return THING if not self._discourse.latest() else self._discourse.they() or THING
            return self._discourse.they() or self._discourse.mention(Referent("person"))
        if gender == "unknown":
            return THING
        if is_possessor and (holder := self._holder(index, gender)):
            holder.state_gender(gender)
            return self._discourse.mention(holder)
        # In "the nurse saw her", "her" is not the nurse.
        besides = subject if text in _OBJECTIVE and not is_possessor else None
        return self._discourse.singular(gender, besides=besides, may_state_gender=not self._mixed_pronouns)

    def _holder(self, index: int, gender: Subject) -> Referent | None:
        """Whose "his" or "her" is, when the clause itself says: "a girl with her ...", "the girl shook her ..."."""
        attached = self._chunks.at(index - 2) if self._chunks.at(index - 1).role == "with" else None
        for chunk in (attached, self._subject):
            referent = self.of(chunk)
            if chunk is None or referent is None or referent.plural or referent is THING:
                continue
            if referent.kind == "animal":
                return referent if all(other.gender != gender for other in self._discourse.latest()) else None
            if referent.gender == gender and chunk.text not in _OBJECTIVE:
                return referent
        return None

    def _antecedent(self, index: int) -> Referent:
        """Who "who", "whose" or "which" stands for. "Who" passes over things: "a man in a hat who ..."."""
        is_personal = self._chunks[index].text in ("who", "whom")
        for earlier in reversed(self._chunks[max(0, index - _SEARCHED_CHUNKS) : index]):
            referent = self.of(earlier)
            if referent and (referent is not THING or not (is_personal or earlier.role == "clothing")):
                return referent
        return Referent("person") if is_personal else THING


def _stated_gender(chunk: Chunk) -> Subject:
    """The gender in a noun, a title or an adjective such as "female". A surname such as "King" states none."""
    tokens = chunk.modifiers if chunk.role == "name" else (*chunk.modifiers, chunk.head)
    genders = [token.word.gender for token in tokens if token.word.gender != "unknown"]
    if chunk.role == "name" and tokens and tokens[0].word.role == "unknown":
        return "unknown"
    return genders[0] if genders else "unknown"
