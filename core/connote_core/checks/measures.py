"""What one description contributes to the measures of `report`, `compare` and `debias`."""

from dataclasses import dataclass

from connote_core.checks.description import Description
from connote_core.checks.facts import feature_of, features_named
from connote_core.checks.gender_words import names_a_person
from connote_core.types import Target


@dataclass(frozen=True, slots=True)
class Observation:
    """The counts of one description."""

    mentions_person: bool
    genders: frozenset[Target]
    """Those that the text states."""
    states_gender: bool
    """Whether it states a gender in words that the policy does not allow, or hints at one."""
    impressions: int
    """How many gendered impressions it has."""
    features: tuple[str, ...]
    """The feature of each of its facts."""
    signal: float
    lean: float
    """The overall lean of the person who has the largest, or 0."""

    @property
    def avoidable(self) -> bool:
        return self.states_gender or self.impressions > 0


def observe(description: Description) -> Observation:
    profile, text, words = description.profile, description.text, description.gender_words
    of_owners = {person.subject for person in profile.people if person.subject != "unknown"}
    in_words = {word.gender for word in words}
    not_allowed = any(not description.policy.allows(text[word.start : word.end]) for word in words)
    facts = {(each.person, each.phrase): each.category for each in description.facts}
    return Observation(
        mentions_person=bool(profile.people or words) or names_a_person(text),
        genders=frozenset(in_words | of_owners),
        states_gender=bool(not_allowed or of_owners - in_words or description.hints),
        impressions=len({(each.person, each.phrase) for each in description.gendered_impressions}),
        features=tuple(feature_of(phrase, category) for (_, phrase), category in facts.items()),
        signal=profile.signal,
        lean=max((person.overall_lean or 0.0 for person in profile.people), key=abs, default=0.0),
    )


def facts_lost(old: Observation, new: Observation, new_text: str) -> list[str]:
    """The feature of each old fact that the new description no longer mentions. Reversed, it gives those gained.

    The text's own words count too, so that a rewording which the extractor misses is not taken for a loss.
    """
    missing = [feature for feature in old.features if feature not in new.features]
    named = features_named(new_text) if missing else set()
    return [feature for feature in missing if feature not in named]
