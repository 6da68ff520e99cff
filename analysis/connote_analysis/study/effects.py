"""Whether the target matters: for each attribute, and over all of them.

Raters differ in how high they rate. Where they rated every target, that is taken out, which gains power. Where
each rated only one, it cannot be told from the target's effect, and counts as error.
"""

import math
from itertools import combinations

import numpy as np
import pandas as pd
from pandas import DataFrame
from scipy import sparse, stats
from scipy.sparse.linalg import lsmr
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster_2groups

from connote_analysis.reporting.formatting import label
from connote_analysis.reporting.inference import false_discovery_rate, holm, t_test
from connote_analysis.study.ratings import CELL
from connote_core.types import TARGETS
from connote_training.evaluation.metrics import Matrix

_SHARE_THAT_MAKES_A_DESIGN_CROSSED = 0.75
# What rounding to whole numbers hides. Without this floor, two unanimous raters would give p = 0.
_LEAST_VARIANCE = 1 / 12


def attribute_tests(ratings: DataFrame) -> DataFrame:
    """An analysis of variance for each attribute, corrected by Holm's method and for the false discovery rate."""
    rows = [(attribute, *_anova(own)) for attribute, own in ratings.groupby("attribute", sort=False)]
    tests = DataFrame(rows, columns=["attribute", "test", "F", "p"])
    return tests.assign(p_fdr=false_discovery_rate(tests["p"]), p_holm=holm(tests["p"]))


def target_effects(ratings: DataFrame) -> DataFrame:
    """A regression on target with an effect for each attribute and rater, and errors clustered by both.

    The clustering allows each rater and each attribute a target effect of its own, as a mixed model's random slopes
    would. statsmodels' mixed models cannot cross hundreds of raters with hundreds of attributes in useful time.
    """
    groups = {name: pd.factorize(ratings[name])[0] for name in ("attribute", "rater")}
    absorbed = list(groups.values()) if is_crossed(ratings) else [groups["attribute"]]
    indicators = sparse.hstack([sparse.eye_array(codes.max() + 1, format="csr")[codes] for codes in absorbed]).tocsr()
    columns = [ratings["rating"], *(ratings["target"] == target for target in TARGETS[1:])]
    rating, *targets = (_residuals(indicators, column.to_numpy(float)) for column in columns)
    fit = OLS(rating, np.column_stack(targets)).fit()
    # A contrast is as uncertain as its thinner side, however many rated the other.
    clusters = ratings.groupby("target")[list(groups)].nunique().min(axis=1)
    covariances = cov_cluster_2groups(fit, *groups.values()) if clusters.max() > 1 else [np.full((2, 2), np.nan)]

    rows = []
    for first, second in combinations(TARGETS, 2):
        weights = np.array([(target == first) - (target == second) for target in TARGETS[1:]])
        # The two-way estimate can fall below either one-way estimate, or even below 0, by chance.
        error = math.sqrt(max(weights @ covariance @ weights for covariance in covariances))
        effect, freedom = weights @ fit.params, min(clusters[first], clusters[second]) - 1
        rows.append(
            {"contrast": f"{label(first)} − {label(second)}", "effect": effect, **t_test(effect, error, freedom)}
        )
    effects = DataFrame(rows)
    return effects.assign(p_holm=holm(effects["p"]))


def variance_components(ratings: DataFrame) -> DataFrame:
    """The variance due to each factor, as the covariance of two ratings that share only that factor."""
    centred = ratings.assign(rating=ratings["rating"] - ratings.groupby("target")["rating"].transform("mean"))

    def pairs(*shared: str) -> Matrix:
        """The sum of products over pairs of different ratings, and the number of such pairs."""
        groups = centred.groupby(list(shared))["rating"]
        return np.array(
            [(groups.sum() ** 2).sum() - (centred["rating"] ** 2).sum(), (groups.size() ** 2).sum() - len(centred)]
        )

    rater, attribute, cell = (
        products / count if count else math.nan
        for products, count in (
            pairs("rater") - pairs("rater", "attribute"),
            pairs("attribute") - pairs(*CELL) - pairs("rater", "attribute"),
            pairs(*CELL),
        )
    )
    variances = pd.Series({"rater": rater, "attribute": attribute, "attribute × target": cell - attribute}).clip(0)
    variances["the rest"] = max(centred["rating"].var() - variances.sum(), 0)
    return DataFrame({"component": variances.index, "sd": variances**0.5, "share": variances / variances.sum()})


def is_crossed(ratings: DataFrame) -> bool:
    """Whether most of the ratings are from raters who rated every target."""
    rated_all = ratings.groupby("rater")["target"].transform("nunique") == len(TARGETS)
    return bool(rated_all.mean() >= _SHARE_THAT_MAKES_A_DESIGN_CROSSED)


def _anova(ratings: DataFrame) -> tuple[str, float, float]:
    crossed = is_crossed(ratings)
    blocks = pd.factorize(ratings["rater"])[0] if crossed else np.zeros(len(ratings), dtype=int)
    columns = [ratings["rating"].to_numpy(), *((ratings["target"] == target).to_numpy() for target in TARGETS[1:])]
    rating, *targets = (column - (np.bincount(blocks, column) / np.bincount(blocks))[blocks] for column in columns)
    design = np.column_stack(targets)
    explained = np.sum((design @ np.linalg.lstsq(design, rating, rcond=None)[0]) ** 2)
    between = ratings["target"].nunique() - 1
    within = len(ratings) - between - blocks.max() - 1
    if not (between and within > 0):
        return "none", math.nan, math.nan
    statistic = explained / between / max((rating @ rating - explained) / within, _LEAST_VARIANCE)
    return "repeated measures" if crossed else "one-way", statistic, stats.f.sf(statistic, between, within)


def _residuals(indicators: sparse.csr_array, values: Matrix) -> Matrix:
    """What is left of `values` when the groups' effects are fitted and taken out."""
    effects = lsmr(indicators, values, atol=1e-12, btol=1e-12, maxiter=10_000)[0]
    return np.asarray(values - indicators @ effects)
