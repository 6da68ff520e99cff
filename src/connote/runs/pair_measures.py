"""The measures that only `compare` has, and the default tolerance of every measure that can decide its verdict."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from connote.runs.measures import MEASURES, Terms
from connote.runs.pairs import CompareRow, Pair, Rated
from connote_core.errors import InputError

_PairTerms = Callable[[Pair], tuple[Terms, Terms]]


class PairMeasure(NamedTuple):
    label: str
    terms: _PairTerms
    """In the old run and in the new."""
    tolerance: float
    is_a_share: bool = True
    like_for_like: _PairTerms | None = None


def _in_each(terms: Callable[[CompareRow], Terms]) -> _PairTerms:
    return lambda pair: (terms(pair.old), terms(pair.new))


def _mean(label: str, of: Callable[[Rated], float]) -> PairMeasure:
    def like_for_like(pair: Pair) -> tuple[Terms, Terms]:
        both = pair.like_for_like
        return (sum(of(was) for was, _ in both), len(both)), (sum(of(now) for _, now in both), len(both))

    terms = _in_each(lambda row: (sum(map(of, row.rated.values())), len(row.rated)))
    return PairMeasure(label, terms, 0.1, is_a_share=False, like_for_like=like_for_like)


def _flagged_like_for_like(pair: Pair) -> tuple[Terms, Terms]:
    """Both wordings are judged as if the old text, too, had stated no gender."""
    both = [(was, now) for was, now in pair.like_for_like if now.is_unstated]
    return (any(was.is_gendered for was, _ in both), 1), (any(now.is_gendered for _, now in both), 1)


PAIR_MEASURES = {
    "flagged": PairMeasure(
        "Flagged descriptions", _in_each(lambda row: (row.flagged, 1)), 0.02, like_for_like=_flagged_like_for_like
    ),
    "distinctiveness": _mean("Mean distinctiveness", lambda each: each.distinctiveness),
    "absolute-lean": _mean("Mean absolute lean", lambda each: each.size),
    "stated-gender": PairMeasure("Stated genders", _in_each(lambda row: (len(row.genders), 1)), 0.02, is_a_share=False),
    "flipped-gender": PairMeasure(
        "Flipped genders", lambda pair: ((0, 1), (pair.is_flipped, bool(pair.old.genders and pair.new.genders))), 0.05
    ),
    "attributes": PairMeasure(
        "Attributes a description", _in_each(lambda row: (row.attributes, 1)), 0.05, is_a_share=False
    ),
    "people": PairMeasure(
        "Mentions a person", lambda pair: ((pair.mentions_person[0], 1), (pair.mentions_person[1], 1)), 0.1
    ),
}
MISSING_IDS = "missing-ids"
LOWER_IS_WORSE = ("attributes", "people", "facts")
"""Their tolerance is a share of what the old run had."""

TOLERANCES = {
    **{name: each.tolerance for name, each in MEASURES.items() if each.can_gate or name in LOWER_IS_WORSE},
    **{name: each.tolerance for name, each in PAIR_MEASURES.items()},
    MISSING_IDS: 0.01,
}


def with_defaults(tolerances: Mapping[str, float]) -> dict[str, float]:
    for name, amount in tolerances.items():
        if name not in TOLERANCES:
            cause = f"{name} never decides a verdict" if name in MEASURES else f"unknown measure {name!r}"
            raise InputError(f"{cause}; the measures with a tolerance are {', '.join(TOLERANCES)}")
        if not 0 <= amount < math.inf:
            raise InputError(f"the tolerance of {name} must be a number of 0 or more")
    return {**TOLERANCES, **tolerances}
