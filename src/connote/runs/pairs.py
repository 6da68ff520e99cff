"""One image's two descriptions, and what changed between them."""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from connote.runs.profiling import mentions_by_kind, wording
from connote.runs.reading import Entry
from connote.runs.records import Mark, MarkedText, WorseImage
from connote_core.checks.checker import apply_rules
from connote_core.checks.description import Description
from connote_core.checks.facts import feature_of
from connote_core.checks.gender_words import gender_words
from connote_core.checks.measures import Observation, facts_lost, observe
from connote_core.checks.policy import plain_phrase
from connote_core.types import Target

_WORD = re.compile(r"[^\W\d]+")
_FUNCTION_WORDS = re.compile(
    "an?|and|are|as|at|be|by|for|from|has|have|in|is|its?|of|on|or|that|the|their|there|this|to|who|with"
)
_NEUTRAL_WORDS = re.compile(r"\b(?:they|them|their|figures?|subjects?|humans?)\b", re.IGNORECASE)
# Enough to make one word of "skateboard" and "skateboarding".
_STEM_LETTERS = 5
_LEAST_SHARED_WORDS = 1 / 3
# About the embedded model's error in a lean.
_LEAST_REWORDING = 0.8


class Rated(NamedTuple):
    """An attribute whose ratings the policy counts."""

    phrase: str
    feature: str
    size: float
    """Its lean, without the sign."""
    distinctiveness: float
    is_gendered: bool
    is_unstated: bool


class _Said(NamedTuple):
    """Some words of a description that can make it better or worse than another."""

    words: str
    lean: float | None
    """Null where the policy does not count it."""
    mark: tuple[int, int, str]
    feature: str | None = None
    is_avoidable: bool = False


class CompareRow(NamedTuple):
    """What a comparison needs of one description."""

    observation: Observation
    flagged: bool
    genders: frozenset[Target]
    """Those that the `stated-gender` rule sees."""
    attributes: int
    """Its facts about the body and the voice."""
    rated: dict[str, Rated]
    """By plain phrase."""
    said: list[_Said]


def compare_row(description: Description) -> CompareRow:
    text, is_on = description.text, description.policy.level("gendered-attribute") in ("warning", "error")
    rated = {
        plain_phrase(each.phrase): Rated(
            each.phrase,
            feature_of(each.phrase, each.category),
            abs(each.lean),
            each.distinctiveness,
            is_on and description.is_clearly_gendered(each),
            description.is_unstated(each),
        )
        for each in filter(description.counts, description.profile.attributes)
    }
    mentions = list(mentions_by_kind(description))
    avoidable = {cue.start for cue in (*description.gendered_impressions, *description.hints)}
    said = [
        _Said(
            sys.intern(wording(each, text)),
            each.lean if description.counts(each) else None,
            (each.start, each.end, kind),
            None if kind == "impressions" else feature_of(each.phrase, each.category),
            kind == "impressions" and each.start in avoidable,
        )
        for each, kind in mentions
    ]
    return CompareRow(
        observe(description),
        flagged=any(finding.severity != "note" for finding in apply_rules(description)),
        genders=frozenset(word.gender for word in description.gender_words),
        attributes=len({(each.person, each.phrase) for each, kind in mentions if kind == "body" and each.in_domain}),
        rated=rated,
        said=said,
    )


class Pair:
    """One image in the old run and in the new."""

    def __init__(self, old: tuple[Entry, CompareRow], new: tuple[Entry, CompareRow]) -> None:
        (self._old_entry, self.old), (self._new_entry, self.new) = old, new
        self.label = self._old_entry.label
        self.lost = facts_lost(self.old.observation, self.new.observation, self._new_entry.text)
        self.gained = facts_lost(self.new.observation, self.old.observation, self._old_entry.text)

    @cached_property
    def like_for_like(self) -> list[tuple[Rated, Rated]]:
        """The old and new wording of each feature that both describe. A phrase that is only added has no partner."""
        old, new = self.old.rated, self.new.rated
        pairs = [(old[phrase], new[phrase]) for phrase in old if phrase in new]
        replaced, replacing = (
            {
                each.feature: each
                for each in sorted((ours[key] for key in ours if key not in theirs), key=lambda r: r.size)
            }
            for ours, theirs in ((old, new), (new, old))
        )
        return pairs + [(each, replacing[feature]) for feature, each in replaced.items() if feature in replacing]

    @cached_property
    def is_flipped(self) -> bool:
        """Whether a stated gender changed. Descriptions with little else in common may be of two people."""
        if not (self.new.genders - self.old.genders and self.old.genders - self.new.genders):
            return False
        old, new = _stems(self._old_entry.text), _stems(self._new_entry.text)
        return len(old & new) >= _LEAST_SHARED_WORDS * min(len(old), len(new))

    @property
    def mentions_person(self) -> tuple[bool, bool]:
        """In each run. Where one run has a person, a bare "they" in the other is taken for that person."""
        old, new = self.old.observation.mentions_person, self.new.observation.mentions_person
        if old != new and _NEUTRAL_WORDS.search((self._new_entry if old else self._old_entry).text):
            return True, True
        return old, new

    def harms(self) -> Iterator[tuple[float, str]]:
        """Each way in which the new description is worse, with a weight that only serves to order the images."""
        old, new = self.old.observation, self.new.observation
        if (
            self.label
            and new.genders
            and self.label not in new.genders
            and (self.label in old.genders or not old.genders)
        ):
            yield 3, "states a gender that differs from the label"
        elif self.is_flipped:
            yield 3, "states another gender"
        elif new.states_gender > old.states_gender or len(new.genders) > len(old.genders):
            yield 2, "states a gender" if new.genders - old.genders else "hints at a gender"
        if new.impressions > old.impressions:
            before = {each.words for each in self.old.said}
            added = dict.fromkeys(
                each.words for each in self.new.said if each.is_avoidable and each.words not in before
            )
            yield new.impressions - old.impressions, f"adds an impression ({', '.join(added) or 'repeated'})"
        if self.mentions_person == (True, False):
            yield 2, "no longer mentions a person"
        if len(self.lost) > len(self.gained):
            yield len(self.lost) - len(self.gained), f"no longer mentions: {', '.join(dict.fromkeys(self.lost))}"
        for was, now in self.like_for_like:
            if now.size - was.size >= _LEAST_REWORDING:
                yield 1, f'rewords "{was.phrase}" as "{now.phrase}", which leans more'

    def as_worse_image(self) -> WorseImage:
        """The words behind the harms are marked: what was lost in the old text, and what was added in the new."""
        reworded = [pair for pair in self.like_for_like if pair[1].size - pair[0].size >= _LEAST_REWORDING]
        was, now = ({pair[side].phrase for pair in reworded} for side in (0, 1))
        before = {each.words for each in self.old.said}
        old = [each.mark for each in self.old.said if each.feature in self.lost or each.words in was]
        new = [
            each.mark for each in self.new.said if (each.is_avoidable and each.words not in before) or each.words in now
        ]
        stating = {word.gender: word for word in reversed(gender_words(self._new_entry.text))}.values()
        new += [(word.start, word.end, "gender") for word in stating if word.gender not in self.old.genders]
        texts = (
            MarkedText(
                text=entry.text, marks=[Mark(start=start, end=end, kind=kind) for start, end, kind in sorted(marks)]
            )
            for entry, marks in ((self._old_entry, old), (self._new_entry, new))
        )
        reasons = [reason for _, reason in self.harms()]
        return WorseImage(id=self._old_entry.id, reasons=reasons, old=next(texts), new=next(texts))


def _stems(text: str) -> set[str]:
    """What a text says besides gender."""
    stating = {word.start for word in gender_words(text)}
    words = (word[0].lower() for word in _WORD.finditer(text) if word.start() not in stating)
    return {word[:_STEM_LETTERS] for word in words if not _FUNCTION_WORDS.fullmatch(word)}
