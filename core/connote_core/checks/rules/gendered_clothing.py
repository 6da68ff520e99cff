"""`gendered-clothing`: a garment or an accessory that signals a gender."""

from collections.abc import Iterator

from connote_core.checks.description import Description
from connote_core.checks.rule import Match, Rule, match_of_one
from connote_core.types import IMPRESSION_CATEGORIES


def _matches(description: Description) -> Iterator[Match]:
    for cue in description.profile.cues:
        is_worn = cue.category not in IMPRESSION_CATEGORIES
        if is_worn and description.counts(cue) and description.passes_threshold(cue) and description.is_unstated(cue):
            match = match_of_one(cue, description.policy.measure)
            yield match | {"message": f"{match['message']} It is visible, so keep it."}


_SUMMARY = "A garment or an accessory signals a gender that the text does not state for its wearer."
_ADVICE = "Keep it. A reader who cannot see the picture is owed what is visible; this only says what it signals."
RULE = Rule("gendered-clothing", "note", _SUMMARY, _ADVICE, _matches)
