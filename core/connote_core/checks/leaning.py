"""Which gender some ratings point to, and how strongly, by either measure."""

from collections.abc import Sequence

from connote_core.checks.records import Measure
from connote_core.types import Attribute, Ratings, Target

RATHER_THAN: dict[Measure, dict[Target, str]] = {
    "lean": {"woman": "more with women than with men", "man": "more with men than with women"},
    "distinctiveness": {"woman": "most with women", "man": "most with men", "nonbinary": "most with non-binary people"},
}


def margin(ratings: Ratings, toward: Target, measure: Measure) -> float:
    """How far one rating stands above the best of those that the measure sets it against."""
    rivals = (getattr(ratings, target) for target in RATHER_THAN[measure] if target != toward)
    return round(float(getattr(ratings, toward) - max(rivals)), 2)


def strongest(mentions: Sequence[Attribute], measure: Measure) -> tuple[Target, float]:
    """The gender with the largest sum of margins, and that sum. Mentions that point another way count against it."""
    totals = {
        target: round(sum(margin(each.ratings, target, measure) for each in mentions), 2)
        for target in RATHER_THAN[measure]
    }
    return max(totals.items(), key=lambda total: total[1])


def figure(value: float, measure: Measure) -> str:
    return f"lean {value:+z.1f}" if measure == "lean" else f"distinctiveness {value:.1f}"
