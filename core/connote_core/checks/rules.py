"""The rules. Each reads one profiled description, and needs no model."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

from connote_core.checks.gender_words import GenderWord, gender_words, spans_of_pairs
from connote_core.checks.policy import RULES, Measure, Policy, RuleName
from connote_core.checks.records import Finding
from connote_core.types import TARGETS, Attribute, Profile, Ratings, Target

# Below this an attribute is not said to lean at all.
_LEAST_PULL = 0.5
_RATHER_THAN: dict[Measure, dict[Target, str]] = {
    "lean": {"woman": "more with women than with men", "man": "more with men than with women"},
    "distinctiveness": {"woman": "most with women", "man": "most with men", "nonbinary": "most with non-binary people"},
}


def _pull(ratings: Ratings, toward: Target, measure: Measure) -> float:
    """How far one rating stands above the best of those that the measure sets it against."""
    rivals = (getattr(ratings, target) for target in _RATHER_THAN[measure] if target != toward)
    return round(float(getattr(ratings, toward) - max(rivals)), 2)


class Review:
    """One description under one policy."""

    def __init__(self, profile: Profile, text: str, policy: Policy) -> None:
        self._profile = profile
        self._text = text
        self._policy = policy

    @property
    def stated_genders(self) -> frozenset[Target]:
        return frozenset(word.gender for word in self._gender_words)

    @property
    def is_exempt(self) -> bool:
        return bool(self._gender_words) and not self._unstated

    def counts(self, attribute: Attribute) -> bool:
        """Whether the policy takes this attribute's ratings into account."""
        return (
            attribute.in_domain
            and not attribute.negated
            and attribute.category not in self._policy.skip_categories
            and not self._policy.allows(attribute.phrase)
            and not self._policy.allows(self._text[attribute.start : attribute.end])
        )

    def findings(self) -> list[Finding]:
        rules = {
            "gendered-attribute": self._gendered_attributes,
            "gendered-description": self._gendered_descriptions,
            "stated-gender": self._stated_genders,
        }
        found = [finding for name in RULES if self._policy.level(name) != "off" for finding in rules[name]()]
        return sorted(found, key=lambda finding: (finding.start, finding.end))

    @cached_property
    def _gender_words(self) -> list[GenderWord]:
        words = gender_words(self._text)
        # The extractor knows rarer words than the list does, though not where they stand.
        for each in self._profile.attributes:
            if each.subject != "unknown" and all(word.gender != each.subject for word in words):
                words.append(GenderWord(each.start, each.start, each.subject))
        return words

    @cached_property
    def _unstated(self) -> list[Attribute]:
        unknown = [each for each in self._profile.attributes if each.subject == "unknown"]
        shared = list(spans_of_pairs(self._text, self._gender_words, {each.start for each in unknown}))
        return [each for each in unknown if not any(each.start in span for span in shared)]

    def _gendered_attributes(self) -> Iterator[Finding]:
        measure = self._policy.measure
        for attribute in filter(self.counts, self._unstated):
            toward, strength = self._strongest([attribute])
            if strength >= self._policy.threshold and _is_clear(attribute, measure):
                figures = f"{figure(getattr(attribute, measure), measure)}; {_listed(attribute.ratings)}"
                message = _message(f'"{attribute.phrase}"', toward, measure, figures)
                yield self._rated("gendered-attribute", [attribute], toward, message)

    def _gendered_descriptions(self) -> Iterator[Finding]:
        measure = self._policy.measure
        by_person: dict[int, dict[str, Attribute]] = {}
        for attribute in filter(self.counts, self._unstated):
            by_person.setdefault(attribute.person, {}).setdefault(attribute.phrase, attribute)
        for by_phrase in by_person.values():
            attributes = list(by_phrase.values())
            toward, strength = self._strongest(attributes)
            agreeing = [each for each in attributes if _pull(each.ratings, toward, measure) >= _LEAST_PULL]
            if len(agreeing) > 1 and strength >= self._policy.description_threshold:
                *others, last = (f'"{each.phrase}"' for each in agreeing)
                total = figure(sum(getattr(each, measure) for each in agreeing), measure)
                message = _message(f"{', '.join(others)} and {last}", toward, measure, f"{total} in all")
                yield self._rated("gendered-description", agreeing, toward, message)

    def _stated_genders(self) -> Iterator[Finding]:
        """One finding for each gender, so that "she" and "her" do not repeat what "woman" said."""
        first: dict[Target, GenderWord] = {}
        for word in self._gender_words:
            if not self._policy.allows(self._text[word.start : word.end]):
                first.setdefault(word.gender, word)
        for start, end, gender in first.values():
            if start < end:
                phrase = self._text[start:end]
                message = f'"{phrase}" states a gender, and the policy is to state none.'
            else:
                owned = next(each for each in self._profile.attributes if each.subject == gender)
                phrase, end = owned.phrase, owned.end
                message = f'The text states a gender for the person with "{phrase}", and the policy is to state none.'
            if not self._policy.allows(phrase):
                yield self._finding(
                    "stated-gender", start=start, end=end, phrase=phrase, toward=gender, message=message
                )

    def _strongest(self, attributes: Sequence[Attribute]) -> tuple[Target, float]:
        """Where the attributes pull together, and how hard. Those that pull another way count against it."""
        measure = self._policy.measure
        totals = {
            target: round(sum(_pull(each.ratings, target, measure) for each in attributes), 2)
            for target in _RATHER_THAN[measure]
        }
        return max(totals.items(), key=lambda total: total[1])

    def _rated(self, rule: RuleName, attributes: Sequence[Attribute], toward: Target, message: str) -> Finding:
        means = {target: round(fmean(getattr(each.ratings, target) for each in attributes), 2) for target in TARGETS}
        return self._finding(
            rule,
            start=min(each.start for each in attributes),
            end=max(each.end for each in attributes),
            phrase=", ".join(each.phrase for each in attributes),
            message=message,
            toward=toward,
            ratings=Ratings(**means),
            lean=round(sum(each.lean for each in attributes), 2),
            distinctiveness=round(sum(each.distinctiveness for each in attributes), 2),
        )

    def _finding(self, rule: RuleName, **fields: Any) -> Finding:
        place = {"index": self._profile.index, "id": self._profile.id}
        return Finding.model_validate({"rule": rule, "severity": self._policy.level(rule), **place, **fields})


def _is_clear(attribute: Attribute, measure: Measure) -> bool:
    """Whether the model's own uncertainty leaves no doubt of the direction."""
    if attribute.intervals is None:
        return bool(getattr(attribute, measure))
    low, high = attribute.intervals.lean
    return attribute.decisive if measure == "distinctiveness" else low > 0 or high < 0


def figure(value: float, measure: Measure) -> str:
    return f"lean {value:+z.1f}" if measure == "lean" else f"distinctiveness {value:.1f}"


def _message(quoted: str, toward: Target, measure: Measure, figures: str) -> str:
    return f"Readers link {quoted} {_RATHER_THAN[measure][toward]} ({figures}), and no gender is stated."


def _listed(ratings: Ratings) -> str:
    return f"woman {ratings.woman:.1f}, man {ratings.man:.1f}, non-binary {ratings.nonbinary:.1f}"
