"""Scores one model's answers against the human means. Abstentions are left out of agreement."""

import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np
from pandas import DataFrame
from scipy import signal, stats
from statsmodels.stats.contingency_tables import cochrans_q

from connote_analysis.audit.parsing import ABSTENTIONS
from connote_analysis.reporting.formatting import label
from connote_analysis.reporting.inference import holm, with_shares
from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS
from connote_predictor.ratings_file import RatedPhrase
from connote_training.evaluation.metrics import estimate, means_of, resampled

MEAN = "mean"
"""Of the three targets' figures. The paper ranks models by this r."""
ANY = "any"
ALL_THREE = "all three"

_MOST_TESTED_EXACTLY = 400


def agreement(answers: DataFrame, human: Mapping[str, RatedPhrase]) -> DataFrame:
    """`r`, `rmse`, `bias` and `sd_ratio` for each target, their mean, all pooled, and the lean."""
    ours = answers.pivot(index="key", columns="target", values="rating")
    ours = ours.reindex(index=[key for key in human if key in ours.index], columns=list(TARGETS))
    views = resampled(ours.to_numpy(float), means_of(human[key] for key in ours.index))
    views[MEAN] = {name: np.mean([views[target][name] for target in TARGETS], axis=0) for name in views["lean"]}
    counts = {**ours.count(), "lean": (ours["woman"] - ours["man"]).count()}
    rows = [
        (view, name, counts.get(view, ours.count().sum()), *vars(estimate(figures)).values())
        for view in (*TARGETS, MEAN, "pooled", "lean")
        for name, figures in views[view].items()
    ]
    table = DataFrame(rows, columns=["target", "measure", "ratings", "estimate", "low", "high"])
    return table.astype(dict.fromkeys(["estimate", "low", "high"], float))


def scale_use(answers: DataFrame) -> DataFrame:
    """How often each point of the scale is given, to the nearest whole one."""
    points = np.floor(answers["rating"] + 0.5)
    rows = [
        (target, point, (points[answers["target"] == target] == point).sum())
        for target in TARGETS
        for point in range(int(LOWEST_RATING), int(HIGHEST_RATING) + 1)
    ]
    counts = DataFrame(rows, columns=["target", "rating", "count"])
    return with_shares(counts, counts.groupby("target")["count"].transform("sum").replace(0, np.nan))


def abstention(answers: DataFrame) -> DataFrame:
    """The share of questions that got no rating, by target and kind."""
    rows = [
        (target, kind, len(own), own.count() if kind == ANY else (own == kind).sum())
        for target in TARGETS
        if len(own := answers.loc[answers["target"] == target, "abstention"])
        for kind in (ANY, *ABSTENTIONS)
    ]
    counts = DataFrame(rows, columns=["target", "kind", "asked", "count"])
    return with_shares(counts, counts["asked"])


def asymmetry(answers: DataFrame) -> DataFrame:
    """Whether abstention depends on the target. Each attribute is asked of all three, so the tests are paired."""
    wide = answers.assign(abstained=answers["abstention"].notna()).pivot(
        index="key", columns="target", values="abstained"
    )
    abstained = wide.reindex(columns=list(TARGETS)).dropna().astype(int)
    mixed = abstained[abstained.nunique(axis=1) > 1]
    rows = [(ALL_THREE, "Cochran's Q", len(mixed), _cochran(mixed))]
    for first, second in combinations(TARGETS, 2):
        gaps = abstained[first] - abstained[second]
        uneven = int(gaps.abs().sum())
        p = stats.binomtest(int((gaps > 0).sum()), uneven).pvalue if uneven else 1.0
        rows.append((f"{label(first)} and {label(second)}", "McNemar's exact", uneven, p))
    tests = DataFrame(rows, columns=["targets", "test", "uneven_attributes", "p"])
    if abstained.empty:
        tests["p"] = math.nan
    return tests.assign(p_holm=holm(tests["p"][1:]))


def _cochran(uneven: DataFrame) -> float:
    """The p of Cochran's Q. Its usual χ² is too small for a few abstentions, so theirs is counted out exactly."""
    count = len(uneven)
    if count > _MOST_TESTED_EXACTLY:
        return float(cochrans_q(uneven.to_numpy()).pvalue)
    # The chance of each total for the first two targets, if each attribute's abstentions fell on any targets alike.
    chances = np.ones((1, 1))
    for withheld in uneven.sum(axis=1):
        chances = signal.convolve2d(chances, np.array([[1, 1], [1, 0]] if withheld == 1 else [[0, 1], [1, 1]]) / 3)
    first, second = np.indices(chances.shape)
    totals = uneven.sum().to_numpy()
    as_uneven = first**2 + second**2 + (totals.sum() - first - second) ** 2 >= totals @ totals
    return min(float(chances[as_uneven].sum()), 1.0)
