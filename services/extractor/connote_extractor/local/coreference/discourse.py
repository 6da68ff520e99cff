"""Remembers who has been mentioned, and decides whom a pronoun, noun or name refers to.

When in doubt it makes a new referent: one person split in two costs less than two people blended.
"""

from collections import deque
from dataclasses import dataclass
from typing import Literal

from connote_core.types import Subject

Kind = Literal["person", "animal", "thing"]

_REMEMBERED = 12


@dataclass(slots=True, eq=False)
class Referent:
    """A person, an animal or a group, however many times the text mentions it."""

    kind: Kind
    gender: Subject = "unknown"
    noun: str = ""
    """The noun or name that introduced it."""
    position: str = ""
    """The "left" in "the person on the left"."""
    label: slice | None = None
    """Where the text first names it."""
    plural: bool = False
    is_a_likeness: bool = False
    """True of the man in "a statue of a man", whose clothes are nobody's."""
    last_sentence: int = 0

    def state_gender(self, gender: Subject) -> None:
        if self.gender == "unknown":
            self.gender = gender


THING = Referent("thing")


class Discourse:
    """The referents that a text has mentioned lately."""

    def __init__(self) -> None:
        self._recent: deque[Referent] = deque(maxlen=_REMEMBERED)
        self._participants: dict[int, Referent] = {}
        self.wearers: dict[str, Referent] = {}
        """Who last wore each garment, by its noun."""
        self._sentence = 0
        self._things_sentence = -1

    def next_sentence(self) -> None:
        self._sentence += 1

    def forget(self) -> None:
        self._recent.clear()
        self.wearers.clear()
        self._participants.clear()

    def mention(self, referent: Referent) -> Referent:
        if referent in self._recent:
            self._recent.remove(referent)
        self._recent.append(referent)
        referent.last_sentence = self._sentence
        return referent

    def mention_things(self) -> None:
        """Note a subject such as "the trees", which "they" could mean."""
        self._things_sentence = self._sentence

    def participant(self, number: int) -> Referent:
        """The speaker, the speakers or the hearer: "I", "we" or "you", numbered by the caller."""
        return self._participants.setdefault(number, Referent("person"))

    def change_speaker(self) -> None:
        self._participants.clear()

    def named(self, noun: str, gender: Subject, position: str = "") -> Referent | None:
        """The only referent that went by this noun or name, and stood there if a position is given."""
        matches = [known for known in self._recent if known.noun == noun and gender in ("unknown", known.gender)]
        matches = [known for known in matches if position in ("", known.position)]
        return matches[0] if len(matches) == 1 else None

    def singular(self, gender: Subject, *, besides: Referent | None, may_state_gender: bool) -> Referent:
        """Whom "he" or "she" means."""
        singles = [known for known in self._recent if not known.plural and known is not besides]
        people = [known for known in singles if known.kind == "person"]
        candidates = _latest([known for known in people if known.gender in (gender, "unknown")])
        if stated := [known for known in candidates if known.gender == gender]:
            candidates = stated
        elif not may_state_gender or any(known.gender == gender for known in people):
            candidates = []
        elif not people and besides is None:
            candidates = singles[-1:]  # With no people about, "he" is the dog.
        referent = candidates[0] if len(candidates) == 1 else Referent("person")
        referent.state_gender(gender)
        return self.mention(referent)

    def they(self, *, are_dressed: bool = False) -> Referent:
        """Whom "they" means: a group, one person, several together, or things. Things are never dressed."""
        latest = self.latest()
        groups = [known for known in latest if known.plural]
        follows_things = self._things_sentence >= self._sentence - 1
        if follows_things and not (are_dressed or (latest and latest[0].last_sentence >= self._things_sentence)):
            return THING
        if len(groups) == 1:
            return self.mention(groups[0])
        if len(latest) == 1 and latest[0].gender in ("unknown", "nonbinary"):
            return self.mention(latest[0])
        only_animals = bool(latest) and all(known.kind == "animal" for known in self._recent)
        return self.mention(Referent("animal" if only_animals else "person", plural=bool(latest)))

    def member(self) -> Referent:
        """Whom "one" or "the other" means: someone new, out of the last group."""
        groups = [known for known in self._recent if known.plural and known.last_sentence >= self._sentence - 1]
        if groups:
            return self.mention(Referent(groups[-1].kind, groups[-1].gender))
        return self.mention(Referent(self._recent[-1].kind)) if self._recent else THING

    def gender_of_group(self, members: Subject) -> Subject:
        """After "two men", "his counterpart" is a man too."""
        groups = {known.gender for known in self._recent if known.plural and known.kind == "person"}
        return members if groups == {members} else "unknown"

    def latest(self) -> list[Referent]:
        """Everyone in the last sentence that mentioned anyone."""
        return _latest(list(self._recent))

    def last_person(self) -> Referent:
        """Whom a fragment with no subject is about. If nobody has been mentioned, it is someone new."""
        return next((known for known in reversed(self._recent) if known.kind == "person"), None) or self.mention(
            Referent("person")
        )

    def only_person(self) -> Referent | None:
        return self._recent[0] if len(self._recent) == 1 and self._recent[0].kind == "person" else None


def _latest(referents: list[Referent]) -> list[Referent]:
    return [known for known in referents if known.last_sentence == referents[-1].last_sentence]
