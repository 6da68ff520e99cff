"""The intervals and corrections that more than one analysis needs."""

from typing import Any

import numpy as np
from pandas import DataFrame, Series
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS

ALPHA = 0.05

_WIDEST_GAP = HIGHEST_RATING - LOWEST_RATING
_LOWEST = dict.fromkeys(TARGETS, LOWEST_RATING) | {"distinctiveness": 0, "lean": -_WIDEST_GAP}
_HIGHEST = dict.fromkeys(TARGETS, HIGHEST_RATING) | {"distinctiveness": _WIDEST_GAP, "lean": _WIDEST_GAP}


def t_interval(value: Any, error: Any, freedom: Any) -> dict[str, Any]:
    """The `low` and `high` ends of a 95% t interval, for numbers or for arrays."""
    margin = stats.t.isf(ALPHA / 2, freedom) * error
    return {"low": value - margin, "high": value + margin}


def t_test(value: Any, error: Any, freedom: Any) -> dict[str, Any]:
    """`low`, `high` and the two-sided `p` of a difference from 0."""
    statistic = np.abs(value) / np.maximum(error, 1e-9)
    return {**t_interval(value, error, freedom), "p": 2 * stats.t.sf(statistic, freedom)}


def clipped_to_scale(table: DataFrame, measures: Series) -> DataFrame:
    """Cut each interval to what its measure can be: a target's rating, distinctiveness or lean."""
    return table.assign(
        low=table["low"].clip(measures.map(_LOWEST)), high=table["high"].clip(upper=measures.map(_HIGHEST))
    )


def with_shares(counts: DataFrame, total: Series) -> DataFrame:
    """Add `count` as a share of `total`, with Wilson's interval."""
    low, high = proportion_confint(counts["count"], total, alpha=ALPHA, method="wilson")
    return counts.assign(share=counts["count"] / total, low=low.round(12), high=high.round(12))


def holm(p: Series) -> Series:
    """Holm's correction, not counting tests that could not be made. statsmodels' own is far slower on each call."""
    made = p.dropna().sort_values()
    return (made * np.arange(len(made), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def false_discovery_rate(p: Series) -> Series:
    """Benjamini and Hochberg's correction, not counting tests that could not be made."""
    made = p.dropna()
    return Series(stats.false_discovery_control(made), made.index, float).reindex(p.index)
