"""`gendered-attribute`: one attribute of the body or voice that signals a gender."""

from collections.abc import Iterator

from connote_core.checks.description import Description
from connote_core.checks.rewriting import with_rewrite
from connote_core.checks.rule import KEEP_THE_FACT, Match, Rule, match_of_one


def _matches(description: Description) -> Iterator[Match]:
    for attribute in description.profile.attributes:
        if description.is_clearly_gendered(attribute) and description.is_unstated(attribute):
            yield with_rewrite(match_of_one(attribute, description.policy.measure), description)


_SUMMARY = "An attribute signals a gender that the text does not state for its owner."
RULE = Rule("gendered-attribute", "warning", _SUMMARY, KEEP_THE_FACT, _matches)
