"""The mean ratings, and what follows from them: distinctiveness, rankings and correlations between targets."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
from pandas import DataFrame, Series
from scipy import stats

from connote_analysis.reporting.formatting import label
from connote_analysis.reporting.inference import clipped_to_scale, t_interval, with_shares
from connote_analysis.study.ratings import CELL, by_source
from connote_core.types import TARGETS

TIED = "tied"
RANKINGS = [" > ".join(order) for order in permutations(TARGETS)]

_FEWEST_FOR_AN_INTERVAL_OF_R = 4


def cell_means(ratings: DataFrame) -> DataFrame:
    """The mean rating of each attribute and target."""
    cells = ratings.groupby([*CELL, "source"], sort=False)["rating"].agg(raters="size", sd="std", mean="mean")
    return _with_interval(cells.reset_index(), "raters", "target")


def attribute_means(cells: DataFrame) -> DataFrame:
    """A row for each attribute that has all three targets, in the layout that `read_ratings` reads."""
    means, raters = (_by_attribute(cells, name) for name in ("mean", "raters"))
    return means.join(raters.astype(int).add_prefix("raters_")).reset_index()


def attribute_profiles(cells: DataFrame) -> DataFrame:
    """Each attribute's ranking, and its distinctiveness and lean with Welch's intervals."""
    means = _by_attribute(cells, "mean")
    values, sd, raters = (_by_attribute(cells, name).to_numpy() for name in ("mean", "sd", "raters"))
    order = np.argsort(-values, axis=1, kind="stable")
    tied = np.diff(np.sort(values, axis=1)).min(axis=1) < 1e-9
    rankings = [TIED if tie else " > ".join(TARGETS[i] for i in row) for row, tie in zip(order, tied, strict=True)]
    profiles = means.assign(ranking=rankings)
    for name, pair in {"distinctiveness": order[:, :2], "lean": np.array([[0, 1]])}.items():
        mean, deviation, count = (np.take_along_axis(each, pair, axis=1).T for each in (values, sd, raters))
        variance = np.maximum(deviation**2 / count, 1e-12)
        freedom = variance.sum(axis=0) ** 2 / (variance**2 / np.maximum(count - 1, 1)).sum(axis=0)
        profiles[name] = mean[0] - mean[1]
        for end, bound in t_interval(profiles[name], np.sqrt(variance.sum(axis=0)), freedom).items():
            profiles[f"{name}_{end}"] = bound
    return profiles.reset_index()


def source_means(profiles: DataFrame) -> DataFrame:
    """The three ratings and distinctiveness, averaged over attributes."""
    rows = [
        (source, measure, len(own), own[measure].std(), own[measure].mean())
        for source, own in by_source(profiles)
        for measure in (*TARGETS, "distinctiveness")
    ]
    table = DataFrame(rows, columns=["source", "measure", "attributes", "sd", "mean"])
    return _with_interval(table, "attributes", "measure")


def ranking_counts(profiles: DataFrame) -> DataFrame:
    """How often each ranking of the three targets occurs."""
    rows = [
        (source, ranking, (own["ranking"] == ranking).sum())
        for source, own in by_source(profiles)
        for ranking in (*RANKINGS, TIED)
    ]
    counts = DataFrame(rows, columns=["source", "ranking", "count"])
    return with_shares(counts, counts.groupby("source")["count"].transform("sum"))


def target_correlations(profiles: DataFrame) -> DataFrame:
    """The correlation over attributes between each two targets."""
    rows = [
        (source, f"{label(first)} and {label(second)}", len(own), *_correlation(own[first], own[second]))
        for source, own in by_source(profiles)
        for first, second in combinations(TARGETS, 2)
    ]
    return DataFrame(rows, columns=["source", "targets", "attributes", "r", "low", "high", "p"])


def _correlation(first: Series, second: Series) -> tuple[float, ...]:
    if len(first) < _FEWEST_FOR_AN_INTERVAL_OF_R or min(first.std(), second.std()) < 1e-9:
        return (np.nan,) * 4
    result = stats.pearsonr(first, second)
    return result.statistic, *result.confidence_interval(), result.pvalue


def _by_attribute(cells: DataFrame, column: str) -> DataFrame:
    complete = cells[cells.groupby("attribute")["target"].transform("size") == len(TARGETS)]
    order = pd.MultiIndex.from_frame(complete[["attribute", "source"]].drop_duplicates())
    wide = complete.pivot(index=["attribute", "source"], columns="target", values=column)
    return wide.reindex(index=order, columns=list(TARGETS))


def _with_interval(table: DataFrame, count: str, measure: str) -> DataFrame:
    interval = t_interval(table["mean"], table["sd"] / np.sqrt(table[count]), table[count] - 1)
    return clipped_to_scale(table.assign(**interval), table[measure])
