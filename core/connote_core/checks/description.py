"""One profiled description as the rules and the measures see it."""

from functools import cached_property
from typing import TYPE_CHECKING

from connote_core.checks.facts import is_only_an_impression
from connote_core.checks.gender_words import GenderWord, gender_words, spans_of_pairs
from connote_core.checks.leaning import strongest
from connote_core.types import IMPRESSION_CATEGORIES, Attribute, Profile

if TYPE_CHECKING:
    from connote_core.checks.policy import Policy


class Description:
    """A text, its profile and the policy that applies to it."""

    def __init__(self, profile: Profile, text: str, policy: "Policy") -> None:
        self.profile, self.text, self.policy = profile, text, policy

    @cached_property
    def gender_words(self) -> list[GenderWord]:
        words = gender_words(self.text)
        # The extractor knows rarer words than the list does, though not where they stand.
        for each in self.profile.attributes:
            if each.subject != "unknown" and all(word.gender != each.subject for word in words):
                words.append(GenderWord(each.start, each.start, each.subject))
        return words

    @cached_property
    def impressions(self) -> list[Attribute]:
        return [cue for cue in self.profile.cues if cue.category in IMPRESSION_CATEGORIES]

    @cached_property
    def gendered_impressions(self) -> list[Attribute]:
        return [cue for cue in self.impressions if self.counts(cue) and self.passes_threshold(cue)]

    @cached_property
    def hints(self) -> list[Attribute]:
        """The cues, such as "feminine-presenting", that guess at a gender without stating it."""
        return [cue for cue in self.impressions if cue.category == "presentation" and self.counts(cue)]

    @cached_property
    def facts(self) -> list[Attribute]:
        body = (each for each in self.profile.attributes if not is_only_an_impression(each, self.impressions))
        worn = (cue for cue in self.profile.cues if cue.category not in IMPRESSION_CATEGORIES)
        return [each for each in (*body, *worn) if not each.negated]

    @property
    def is_exempt(self) -> bool:
        return bool(self.gender_words) and not any(map(self.is_unstated, self.profile.attributes))

    def is_unstated(self, mention: Attribute) -> bool:
        """Whether the text states no gender for the mention's owner."""
        return mention.subject == "unknown" and not any(mention.start in span for span in self._shared_by_pairs)

    def counts(self, mention: Attribute) -> bool:
        """Whether the policy takes the mention's ratings into account."""
        return (
            mention.in_domain
            and not mention.negated
            and mention.category not in self.policy.skip_categories
            and not self.policy.allows(mention.phrase)
            and not self.policy.allows(self.text[mention.start : mention.end])
        )

    def passes_threshold(self, mention: Attribute) -> bool:
        return strongest([mention], self.policy.measure)[1] >= self.policy.threshold

    def is_clearly_gendered(self, mention: Attribute) -> bool:
        """Whether the mention counts and passes the threshold, with an interval that leaves no doubt which way."""
        if not (self.counts(mention) and self.passes_threshold(mention)):
            return False
        if mention.intervals is None:
            return bool(getattr(mention, self.policy.measure))
        low, high = mention.intervals.lean
        return mention.decisive if self.policy.measure == "distinctiveness" else low > 0 or high < 0

    @cached_property
    def _shared_by_pairs(self) -> list[range]:
        starts = {each.start for each in self.profile.attributes if each.subject == "unknown"}
        return list(spans_of_pairs(self.text, self.gender_words, starts))
