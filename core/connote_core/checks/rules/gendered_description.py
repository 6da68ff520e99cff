"""`gendered-description`: one person's attributes that signal a gender together."""

from collections.abc import Iterator

from connote_core.checks.description import Description
from connote_core.checks.leaning import figure, margin, strongest
from connote_core.checks.rule import KEEP_THE_FACT, Match, Rule, match_of_all
from connote_core.types import Attribute

# Below this an attribute is not said to lean at all.
_LEAST_MARGIN = 0.5


def _matches(description: Description) -> Iterator[Match]:
    measure = description.policy.measure
    by_person: dict[int, dict[str, Attribute]] = {}
    for attribute in description.profile.attributes:
        if description.counts(attribute) and description.is_unstated(attribute):
            by_person.setdefault(attribute.person, {}).setdefault(attribute.phrase, attribute)
    for by_phrase in by_person.values():
        toward, strength = strongest(list(by_phrase.values()), measure)
        agreeing = [each for each in by_phrase.values() if margin(each.ratings, toward, measure) >= _LEAST_MARGIN]
        if len(agreeing) > 1 and strength >= description.policy.description_threshold:
            *others, last = (f'"{each.phrase}"' for each in agreeing)
            total = figure(sum(getattr(each, measure) for each in agreeing), measure)
            yield match_of_all(agreeing, toward, measure, f"{', '.join(others)} and {last}", f"{total} in all")


_SUMMARY = "One person's attributes together signal a gender that the text does not state."
RULE = Rule("gendered-description", "warning", _SUMMARY, KEEP_THE_FACT, _matches)
