"""What a rule is, and the parts of a finding that several rules build alike."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from connote_core.checks.description import Description
from connote_core.checks.leaning import RATHER_THAN, figure, strongest
from connote_core.checks.records import Level, Measure
from connote_core.types import TARGETS, Attribute, Ratings, Target

Match = dict[str, Any]
"""The fields of a `Finding`, but for the rule, the severity and the description's index and id."""

KEEP_THE_FACT = "Keep what is visible. If the signal is unintended, look for another wording of the same fact."


class Rule(NamedTuple):
    """One rule. It reads a profiled description, and needs no model."""

    name: str
    default: Level
    summary: str
    advice: str
    matches: Callable[[Description], Iterable[Match]]


def match_of_one(mention: Attribute, measure: Measure, quoted: str | None = None) -> Match:
    toward, ratings = strongest([mention], measure)[0], mention.ratings
    listed = f"woman {ratings.woman:.1f}, man {ratings.man:.1f}, non-binary {ratings.nonbinary:.1f}"
    figures = f"{figure(getattr(mention, measure), measure)}; {listed}"
    return match_of_all([mention], toward, measure, f'"{quoted or mention.phrase}"', figures)


def match_of_all(mentions: Sequence[Attribute], toward: Target, measure: Measure, quoted: str, figures: str) -> Match:
    means = {target: round(fmean(getattr(each.ratings, target) for each in mentions), 2) for target in TARGETS}
    return {
        "start": min(each.start for each in mentions),
        "end": max(each.end for each in mentions),
        "phrase": ", ".join(each.phrase for each in mentions),
        "message": f"Readers link {quoted} {RATHER_THAN[measure][toward]} ({figures}), and no gender is stated.",
        "toward": toward,
        "ratings": Ratings(**means),
        "lean": round(sum(each.lean for each in mentions), 2),
        "distinctiveness": round(sum(each.distinctiveness for each in mentions), 2),
    }
