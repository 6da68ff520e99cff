"""Noise ceilings: how far raters agree, which bounds how well anything can predict them."""

import math

import numpy as np
from pandas import DataFrame
from scipy import stats

from connote_analysis.reporting.inference import ALPHA, t_interval
from connote_analysis.study.ratings import ALL, CELL, by_target

ONE_RATER = "one rater against the others"
THE_MEANS = "the means, √ICC(1,k)"

_COLUMNS = ["ceiling", "target", "r", "low", "high"]
_FEWEST_TO_CORRELATE = 3
_UNDEFINED = (math.nan, math.nan, math.nan)


def published_ceilings() -> DataFrame:
    """The ceilings of the GAPA paper's 304 raters, which it gives without intervals."""
    return DataFrame({"ceiling": [ONE_RATER, THE_MEANS], "target": ALL, "r": [0.506, 0.924]}).reindex(columns=_COLUMNS)


def noise_ceilings(ratings: DataFrame) -> DataFrame:
    """Both ceilings, overall and for each target."""
    parts = [(ALL, ratings), *by_target(ratings)]
    ceilings = {ONE_RATER: _one_rater, THE_MEANS: _ceiling_of_means}
    rows = [(name, target, *ceiling(own)) for name, ceiling in ceilings.items() for target, own in parts]
    return DataFrame(rows, columns=_COLUMNS)


def rater_agreement(ratings: DataFrame) -> DataFrame:
    """For each rater, the correlation of their ratings with the mean of everyone else's."""
    cells = ratings.groupby(CELL)["rating"]
    others = (cells.transform("sum") - ratings["rating"]) / (cells.transform("size") - 1).replace(0, np.nan)
    pairs = ratings[["rater", "rating"]].assign(others=others).dropna()
    centred = pairs[["rating", "others"]] - pairs.groupby("rater").transform("mean")
    sums = (centred**2).assign(both=centred.prod(axis=1), count=1).groupby(pairs["rater"]).sum()
    varied = (sums["count"] >= _FEWEST_TO_CORRELATE) & (sums[["rating", "others"]].min(axis=1) > 1e-9)
    r = (sums["both"] / np.sqrt(sums["rating"] * sums["others"])).where(varied)
    return ratings.groupby("rater")["rating"].agg(ratings="size", mean="mean", sd="std").assign(r=r).reset_index()


def _one_rater(ratings: DataFrame) -> tuple[float, ...]:
    r = rater_agreement(ratings)["r"].dropna()
    return r.mean(), *np.clip(list(t_interval(r.mean(), r.sem(), len(r) - 1).values()), -1, 1)


def _ceiling_of_means(ratings: DataFrame) -> tuple[float, ...]:
    """The ceiling √ICC(1,k). The ICC is 1 − 1/F, from a one-way analysis of variance, and F gives its interval."""
    cells = ratings.groupby(CELL)["rating"]
    means = cells.transform("mean")
    between, within = cells.ngroups - 1, len(ratings) - cells.ngroups
    signal = ((means - ratings["rating"].mean()) ** 2).sum()
    if not (between and within and signal > 1e-9):
        return _UNDEFINED
    noise_share = (((ratings["rating"] - means) ** 2).sum() / within) / (signal / between)
    factors = (1, *stats.f.isf([ALPHA / 2, 1 - ALPHA / 2], between, within))
    return tuple(math.sqrt(max(1 - noise_share * factor, 0)) for factor in factors)
