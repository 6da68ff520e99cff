"""Gives each noun phrase in a sentence its referent, and each place in it the subject of its clause."""

from functools import cached_property

from connote_core.types import Subject
from connote_extractor.local.coreference.discourse import THING, Discourse, Kind, Referent
from connote_extractor.local.lexicon import WORDS
from connote_extractor.local.syntax.chunks import BEINGS, JOINERS, NOUNS, VERB_GROUP, Chunk, Chunks

_PARTICIPANTS = {
    form: participant
    for participant, forms in enumerate((WORDS.speaker, WORDS.speakers, WORDS.hearer))
    for form in forms
}
_REFERRING = NOUNS | {"pronoun"}
_READ = _REFERRING | {"relative", "adjective", "break"}
_AFFIRMING = VERB_GROUP - {"not"}
_BEFORE_AN_ADJECTIVE = VERB_GROUP | JOINERS
_WORDS_OF_A_CLAUSE = NOUNS | {"unknown", "verb"}
_ADVERBS = frozenset({"adverb"})
_COMMAS = frozenset({"comma"})
_QUOTES = frozenset('"“”')
_VERBS_OF_BEING = VERB_GROUP | {"be", "have"}
_LONGEST_DESCRIPTION = 6
_KINDS: dict[str, Kind] = {"person": "person", "name": "person", "animal": "animal", "thing": "thing"}


class References:
    """Reads one sentence from left to right, and tells the discourse whom it meets."""

    def __init__(self, chunks: Chunks, discourse: Discourse) -> None:
        self._chunks = chunks
        self._discourse = discourse
        self._referents: dict[Chunk, Referent] = {}
        self._subject: Chunk | None = None
        self._subjects: list[Chunk | None] = []
        discourse.next_sentence()

    @cached_property
    def kinds(self) -> set[Kind]:
        """What the sentence mentions anywhere in it."""
        phrases = self._phrases()
        pronouns = (phrase.head.word for phrase in phrases if phrase.role == "pronoun")
        has_a_person = any(pronoun.gender != "unknown" or pronoun.text in _PARTICIPANTS for pronoun in pronouns)
        kinds = {_KINDS[phrase.role] for phrase in phrases if phrase.role in _KINDS}
        return kinds | {"person"} if has_a_person else kinds

    @cached_property
    def _has_mixed_pronouns(self) -> bool:
        genders = {phrase.head.word.gender for phrase in self._phrases() if phrase.role == "pronoun"}
        return len(genders - {"unknown"}) > 1

    def _phrases(self) -> list[Chunk]:
        chunks = self._chunks
        unplaced = (chunk for at, chunk in enumerate(chunks) if chunk.role != "name" or not _names_a_town(chunks, at))
        return [phrase for chunk in unplaced for phrase in (chunk, *chunk.possessors)]

    def read_all(self) -> None:
        for index, chunk in enumerate(self._chunks):
            if chunk.role in _READ:
                self.read(index)
            else:
                self._subjects.append(self._subject)

    def read(self, index: int) -> None:
        chunk = self._chunks[index]
        role = chunk.role
        if role in _REFERRING:
            is_subject = index == 0 or self._is_subject(index)
            for possessor in chunk.possessors:
                self._referents[possessor] = self._resolve(possessor, index)
            if role != "body":
                self._referents[chunk] = THING if role in ("thing", "clothing") else self._resolve(chunk, index)
            if is_subject:
                self._subject = chunk
                if role == "thing" and chunk.head.word.plural:
                    self._discourse.mention_things()
        elif role == "relative":
            self._referents[chunk] = self._antecedent(index)
        elif role == "adjective" and (gender := _stated_gender(chunk)) != "unknown":
            described = self.described_by(index)
            if described and described.kind == "person" and self._chunks.at(index - 1).role != "not":
                described.state_gender(gender)
        elif chunk.text in _QUOTES:
            self._discourse.change_speaker()
        self._subjects.append(self._subject)

    def of(self, chunk: Chunk | None) -> Referent | None:
        """A body part's referent is its owner."""
        return self._referents.get(chunk) if chunk else None

    def assign(self, part: Chunk, owner: Referent) -> None:
        self._referents[part] = owner

    def subject_at(self, index: int) -> Chunk | None:
        return self._subjects[index] if 0 <= index < len(self._subjects) else self._subject

    def subject_of_verb(self, verb: int) -> Chunk | None:
        index = self._chunks.skip(verb - 1, _VERBS_OF_BEING, -1)
        before, subject = self._chunks.at(index), self.subject_at(verb)
        if before.role == "relative" or (before.role == "pronoun" and before.text not in WORDS.objective):
            return before
        earlier, link = self._chunks.at(index - 2), self._chunks.at(index - 1)
        opens_a_clause = link.text == "for" and earlier.role in ("comma", "break")
        is_cut_off = subject is not None and subject.text in WORDS.nominative and before.role in _WORDS_OF_A_CLAUSE
        if (before.role in NOUNS and opens_a_clause) or is_cut_off:
            return before  # "He said that the sum he owed was large": nothing parts a pronoun from its own verb.
        if before.role == "and":  # "A man who sits and has ..." goes on with the relative clause.
            for _, chunk in self._chunks.before(index):
                if chunk.text == "who":
                    return chunk
                if chunk.role in ("comma", "break") or chunk is subject:
                    break
        return subject

    def described_by(self, index: int) -> Referent | None:
        """Whom a free-standing adjective phrase is about."""
        chunks = self._chunks
        place = chunks.skip(index - 1, _BEFORE_AN_ADJECTIVE, -1)
        before = chunks.at(place)
        is_set_off = any(chunk.role in JOINERS for chunk in chunks[place + 1 : index]) or before.text == "("
        if before.text == "(":
            before = chunks.at(place - 1)
        if before.role == "be" or before.text in WORDS.seeming:
            described = self.subject_of_verb(place)
        elif is_set_off and before.role in ("person", "name", "pronoun") and before.text not in WORDS.objective:
            described = before
        elif before.role == "break" and chunks.at(index + 1).role == "comma":
            described = chunks.at(index + 2)
        elif is_set_off and any(token.word.compound for token in chunks[index].modifiers):
            described = next(
                (chunk for _, chunk in chunks.before(index) if chunk.role in BEINGS), self.subject_at(index)
            )
        elif is_set_off and self._equated_subject(place) and before.role in ("adjective", "unknown", "thing"):
            described = self._equated_subject(place)
        else:
            return None
        return self.of(described) if described and described.role != "body" else None

    def _equated_subject(self, index: int) -> Chunk | None:
        """The subject that a form of "be" equates with this chunk."""
        verb = self._chunks.skip(index - 1, _AFFIRMING, -1)
        return self.subject_of_verb(verb) if self._chunks.at(verb).role == "be" else None

    def _is_subject(self, index: int) -> bool:
        chunks, chunk = self._chunks, self._chunks[index]
        before = chunks[index - 1]
        if before.role in VERB_GROUP:
            before = chunks.at(chunks.skip(index - 1, VERB_GROUP, -1))
        if chunk.text in WORDS.nominative or (before.text == "as" and chunks.at(index + 1).is_finite_verb):
            return True
        if before.text == "of":  # "One of the men", "a group of children", "a photo of a woman".
            whole = chunks.at(index - 2)
            stands_for_them = whole is self._subject and (whole.role == "partitive" or whole.head.word.is_a_picture)
            return chunk.role in BEINGS and (self._subject is None or stands_for_them)
        if before.role in ("preposition", "with", "have", "be"):
            return self._subject is None and chunk.role in BEINGS and before.role == "be"
        opener = chunks.at(index - 2) if before.role == "and" else before
        if self._subject is None or opener.role in ("break", "subordinator"):
            return True
        is_reported = self._subject.role in ("pronoun", "name") and chunks.at(index - 2) is self._subject
        if is_reported and chunks.at(index + 1).role == "be":
            return True  # "He declared the house was large."
        lacks_an_actor = self._subject.role in ("thing", "partitive")
        if before.role not in JOINERS and before.role != "relative":
            return lacks_an_actor and chunk.role in BEINGS
        after = chunks.at(chunks.skip(index + 1, _ADVERBS))
        if chunk.role in BEINGS:
            return lacks_an_actor or after.role not in ("comma", "break")
        return after.is_finite_verb and (chunk.role != "body" or bool(chunk.possessors))

    def _resolve(self, chunk: Chunk, index: int) -> Referent:
        is_possessor = chunk is not self._chunks[index]
        if chunk.role == "pronoun":
            return self._pronoun(chunk, index, is_possessor=is_possessor)
        has_context = not is_possessor and index > 0
        if chunk.role not in BEINGS or (has_context and self._is_a_place(index)):
            return THING
        gender = _stated_gender(chunk)
        if chunk.text == "counterpart" and gender == "unknown" and chunk.possessors:
            gender = self._discourse.gender_of_group(_stated_gender(chunk.possessors[-1]))
        referent = (self._redescribed(index, gender) if has_context else None) or self._known(chunk, index, gender)
        if referent is None:
            plural = chunk.role != "name" and chunk.head.word.plural
            referent = Referent(_KINDS[chunk.role], noun=chunk.text, plural=plural)
            if index > 1 and self._chunks[index - 1].text == "of":
                referent.is_a_likeness = self._chunks[index - 2].text.removesuffix("s") in WORDS.likenesses
        if referent.label is None:
            referent.position = "" if is_possessor else self._chunks.position_of(index)
            first = chunk.possessors[0] if chunk.possessors else chunk
            last = self._chunks[index + 2] if referent.position else chunk
            referent.label = slice((first.determiner or first.words[0]).start, last.head.end)
        referent.state_gender(gender)
        self._discourse.mention(referent)
        if has_context and self._shares_a_verb(index):
            return self._discourse.mention(Referent(referent.kind, plural=True))
        return referent

    def _is_a_place(self, index: int) -> bool:
        """As in "in Paris", and both names of "a vendor in the city of Antalya, Turkey, ..."."""
        chunk = self._chunks[index]
        if not chunk.head.capitalised:
            return False
        earlier, link, after = (self._chunks.at(index + step) for step in (-2, -1, 1))
        if link.role == "comma" and earlier.role == "name" and self.of(earlier) is THING:
            has_an_actor = self._subject is not None and self._subject is not earlier
            return has_an_actor and after.role in ("comma", "break")
        return chunk.role == "name" and _names_a_town(self._chunks, index)

    def _shares_a_verb(self, index: int) -> bool:
        """In "a man and a woman have ...", what follows belongs to neither alone."""
        chunks = self._chunks
        if chunks.at(index - 1).text != "and":
            return False
        first = index - 2
        is_described = False  # "A man in a hat and a woman have ...".
        while chunks.at(first) is not self._subject and chunks.at(first - 1).role in ("preposition", "with"):
            first, is_described = first - 2, True
            if first < index - _LONGEST_DESCRIPTION:
                return False
        verb = chunks.at(chunks.skip(index + 1, _COMMAS)).text
        if is_described and (verb == "had" or chunks[index].head.word.plural):
            return False
        return chunks.at(first) is self._subject and verb in WORDS.shared_verbs

    def _redescribed(self, index: int, gender: Subject) -> Referent | None:
        """The person whom this phrase describes again: "she is a nurse", "Sam, a nurse, ..."."""
        chunk = self._chunks[index]
        first = None if self._follows_its_place(index) else self._equated_subject(index) or self._in_apposition(index)
        # A costume is no second person, but says nothing of its wearer's gender.
        if (
            gender == "unknown"
            and self._chunks.at(index - 1).text == "as"
            and self._chunks.at(index - 2).text == "dressed"
        ):
            first = self._equated_subject(index - 2)
        referent = self.of(first) if first and first.role != "body" else None
        if first is None or referent is None or referent.kind != "person":
            return None
        if chunk.role == "animal" and first.role == "name" and referent.gender == "unknown":
            referent.kind = "animal"
        return referent if gender == "unknown" or referent.gender in ("unknown", gender) else None

    def _follows_its_place(self, index: int) -> bool:
        """As in "beside the catcher is the umpire" and "beside her, there is a boy", which equate nobody."""
        chunks = self._chunks
        if chunks.at(index - 1).role != "be":
            return False
        opens_with_a_place = chunks[0].role == "preposition" and chunks.at(index - 3).role == "preposition"
        return chunks.at(index - 2).text == "there" or (opens_with_a_place and chunks[index - 2] is self._subject)

    def _in_apposition(self, index: int) -> Chunk | None:
        if self._chunks.at(index - 1).role != "comma":
            return None
        first, second, after, then = (self._chunks.at(index + step) for step in (-2, 0, 1, 2))
        in_a_list = after.role == "and" or (after.role == "comma" and (then.role == "and" or then.role in BEINGS))
        if in_a_list or second.role == "name" or after.is_finite_verb:
            return None
        if first.role == "name" and second.determiner:
            return first
        is_definite = first.role == "person" and (first.article == "the" or bool(first.possessors))
        return first if is_definite and second.article in WORDS.indefinite else None

    def _known(self, chunk: Chunk, index: int, gender: Subject) -> Referent | None:
        """The earlier referent of a name or of "the woman". "The woman by the door" may be someone else."""
        if chunk.role != "name" and chunk.article not in WORDS.definite:
            return None
        if chunk.article == "the" and (position := self._chunks.position_of(index)):
            return self._discourse.named(chunk.text, gender, position)
        after = self._chunks.at(index + 1)
        is_restricted = (
            chunk.modifiers or after.role in ("preposition", "with", "relative") or after.text.endswith("ing")
        )
        return self._discourse.named(chunk.text, gender) if chunk.role == "name" or not is_restricted else None

    def _pronoun(self, chunk: Chunk, index: int, *, is_possessor: bool) -> Referent:
        text, gender = chunk.text, chunk.head.word.gender
        if text in _PARTICIPANTS:
            return self._discourse.participant(_PARTICIPANTS[text])
        if text in WORDS.members:
            return self._discourse.member()
        if text == "whose":
            return self._antecedent(index)
        if text in WORDS.they:
            group = self._group_in_sentence(index) if is_possessor else None
            return group or self._discourse.they(are_dressed=self._is_dressed(index))
        if gender == "unknown":
            return THING
        if is_possessor and (holder := self._holder(index, gender)):
            return self._discourse.mention(holder)
        # In "the nurse saw her", "her" is not the nurse.
        besides = self.of(self._subject) if text in WORDS.objective and not is_possessor else None
        return self._discourse.singular(gender, besides=besides, may_state_gender=not self._has_mixed_pronouns)

    def _is_dressed(self, index: int) -> bool:
        """As in "their coat", "they wear a coat", "they wait in a coat" and "they look feminine"."""
        chunks = self._chunks
        if chunks[index].role != "pronoun":
            garment = chunks[index].garment
            return garment is not None and garment.evidence == "plain"
        for place, chunk in chunks.after(index):
            if chunk.role in BEINGS:
                break
            is_worn = chunk.garment and chunk.garment.evidence != "carried" and chunks[place - 1].text == "in"
            presents = chunk.role == "adjective" and any(token.word.is_a_presentation for token in chunk.modifiers)
            if is_worn or presents or chunk.text in WORDS.surely_wearing:
                return True
        return False

    def last_person(self) -> Referent:
        return self._discourse.last_person()

    def _group_in_sentence(self, index: int) -> Referent | None:
        """Whose "their" is: the nearest people or animals, unless a plural subject stands nearer."""
        for _, chunk in self._chunks.before(index):
            if chunk.head.word.plural and (chunk.role in ("person", "animal") or chunk is self._subject):
                return self.of(chunk)
            if chunk.text in WORDS.they or chunk.role in BEINGS:
                break
        return None

    def _holder(self, index: int, gender: Subject) -> Referent | None:
        """Whose "his" or "her" is, when the clause itself says: "a girl with her ...", "the girl shook her ..."."""
        attached = self._chunks.at(index - 2) if self._chunks.at(index - 1).role in ("with", "comma") else None
        for chunk in (attached, self._subject):
            referent = self.of(chunk)
            if chunk is None or referent is None or referent.plural or chunk.text in WORDS.objective:
                continue
            if referent.kind == "animal":
                return referent if all(other.gender != gender for other in self._discourse.latest()) else None
            if referent.gender == gender:
                return referent
        return None

    def _antecedent(self, index: int) -> Referent:
        """Whom "who", "whose" or "which" stands for. "Who" passes over things: "a man in a hat who ..."."""
        is_personal = self._chunks[index].text in WORDS.who
        for _, earlier in self._chunks.before(index):
            referent = self.of(earlier)
            if referent and (referent is not THING or not (is_personal or earlier.role == "clothing")):
                return referent
        return Referent("person") if is_personal else THING


def _names_a_town(chunks: Chunks, name: int) -> bool:
    earlier, link = chunks.at(name - 2).text, chunks.at(name - 1).text
    return link in WORDS.in_or_on or (link == "of" and earlier in WORDS.settlements)


def _stated_gender(chunk: Chunk) -> Subject:
    """The gender in a noun, a title or an adjective such as "female". A surname such as "King" states none."""
    if chunk.pronoun:
        return chunk.pronoun.word.gender
    tokens = chunk.words
    if chunk.role == "name":
        tokens = [token for token in chunk.modifiers if token.word.role != "adjective" or not token.word.is_visible][:1]
    for token in tokens:  # "A non-binary actress" and "a male model" have the adjective's gender.
        if token.word.gender != "unknown":
            return token.word.gender
    return "unknown"
