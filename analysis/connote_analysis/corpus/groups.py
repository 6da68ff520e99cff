"""Compares groups of mentions. Mentions in one book are alike, so the bootstrap resamples whole books."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from pandas import DataFrame, Series

from connote_analysis.corpus.discovery import ALL
from connote_analysis.reporting.formatting import NOT_GIVEN, one_spelling
from connote_analysis.reporting.inference import clipped_to_scale, holm, t_interval, t_test
from connote_core.bootstrap import Array, bootstrap
from connote_core.types import TARGETS
from connote_predictor.normalise import normalise

REST = "the rest"
MEASURES = [*TARGETS, "distinctiveness", "lean"]
SUBJECTS = [*TARGETS, "unknown"]

_MOST_LEVELS_PAIRED = 3
_MOST_NUMBERS_AS_LEVELS = 8
_TYPICAL_PHRASES = 20
_PRIOR_STRENGTH = 500


@dataclass(frozen=True, eq=False)
class Group:
    """The mentions that share a level of one metadata column and a stated gender."""

    by: str
    """The metadata column, or `all`."""
    level: str
    subject: str
    """The characters' stated gender, `unknown` or `all`."""
    members: Series
    """Whether each mention is in the group."""


@dataclass(frozen=True)
class _Sample:
    means: Array
    """One for each measure."""
    errors: Array
    """How far each bootstrap sample's means are from those. NaN for a group of one cluster, which can give none."""
    freedom: float
    clusters: frozenset[int]


def given(values: Series) -> Series:
    """A column of metadata without its missing values, and with one spelling for each of the rest."""
    values = values.dropna().astype(str)
    return one_spelling(values[~values.str.casefold().isin(NOT_GIVEN)])


def levels(values: Series) -> Series:
    """A column's groups. Many different numbers, such as years, are cut into quartiles."""
    values = given(values)
    numbers = pd.to_numeric(values, errors="coerce")
    if numbers.nunique() <= _MOST_NUMBERS_AS_LEVELS or np.isfinite(numbers).mean() < 0.9:
        return values
    numbers = numbers[np.isfinite(numbers)].sort_values()
    quartiles = numbers.groupby(pd.qcut(numbers, 4, labels=False, duplicates="drop"))
    named = quartiles.transform("min").map("{:.10g}".format) + " to " + quartiles.transform("max").map("{:.10g}".format)
    return named.astype(pd.CategoricalDtype(named.unique(), ordered=True))


class Comparison:
    """The means, contrasts and typical phrases of every group in a corpus."""

    def __init__(self, mentions: DataFrame, by: Mapping[str, Series], clusters: Series) -> None:
        """`by` gives each book's level of each column, and `clusters` what each book is resampled with."""
        self._mentions = mentions
        self._clusters, names = pd.factorize(mentions["book"].map(clusters))
        # Every group is measured on the same resamples, so that their differences are paired.
        self._weights = bootstrap(lambda counts: counts, len(names))
        self._phrases = mentions["phrase"].map({phrase: normalise(phrase) for phrase in mentions["phrase"].unique()})
        self._by = {ALL: Series(ALL, mentions.index)} | {name: mentions["book"].map(each) for name, each in by.items()}
        self._groups = [
            Group(name, level, subject, members)
            for name, column in self._by.items()
            for level in column.dropna().drop_duplicates().sort_values()
            for subject in (*SUBJECTS, ALL)
            if (members := (column == level) & self._having(subject)).any()
        ]

    def means(self) -> DataFrame:
        """Each group's mean of each measure, with its interval."""
        tables = []
        for group in self._groups:
            sample = self._resampled(group.members)
            counts = {"books": self._mentions["book"][group.members].nunique(), "mentions": group.members.sum()}
            interval = t_interval(sample.means, np.sqrt(_variance(sample.errors)), sample.freedom)
            tables.append(DataFrame({**_key(group), "measure": MEASURES, **counts, "mean": sample.means, **interval}))
        table = pd.concat(tables, ignore_index=True)
        return clipped_to_scale(table, table["measure"])

    def contrasts(self) -> DataFrame:
        """Differences between stated genders within each level, and between levels for each stated gender."""
        rows = []
        for key, first, second in self._pairs():
            ours, theirs = self._resampled(first), self._resampled(second)
            differences, errors = ours.means - theirs.means, np.sqrt(_variance(ours.errors - theirs.errors))
            test = t_test(differences, errors, _freedom(ours, theirs))
            rows += [(*key, *row) for row in zip(MEASURES, differences, *test.values(), strict=True)]
        table = DataFrame(
            rows, columns=["by", "between", "within", "first", "second", "measure", "difference", "low", "high", "p"]
        )
        return table.assign(p_holm=table.groupby("by")["p"].transform(holm))

    def typical_phrases(self) -> DataFrame:
        """Each group's typical phrases, by a log odds ratio with the corpus as prior (Monroe, Colaresi and Quinn 2008).

        A phrase counts once for each book, so one much-described character cannot make it typical. It must be in two
        books, because the many that are in one all tie.
        """
        overall = self._uses(Series(True, self._mentions.index))
        prior = overall / overall.sum() * min(_PRIOR_STRENGTH, overall.sum())
        spellings = self._mentions["phrase"].groupby(self._phrases).first()
        tables = []
        for group in self._groups:
            if group.subject == "unknown" or not (others := self._others(group)).any():
                continue
            ours, theirs = (self._uses(each).reindex(prior.index, fill_value=0) for each in (group.members, others))
            table = DataFrame({**_key(group), "phrase": spellings, "books": ours, "other_books": theirs})
            odds = [(uses + prior) / np.maximum((uses + prior).sum() - uses - prior, 1e-9) for uses in (ours, theirs)]
            ratio, error = np.log(odds[0] / odds[1]), np.sqrt(1 / (ours + prior) + 1 / (theirs + prior))
            table = table.assign(log_odds=ratio, **t_interval(ratio, error, math.inf), z=ratio / error)
            tables.append(table[(ratio > 0) & (ours > 1)].nlargest(_TYPICAL_PHRASES, "z"))
        columns = ["by", "level", "subject", "phrase", "books", "other_books", "log_odds", "low", "high", "z"]
        return pd.concat(tables, ignore_index=True) if tables else DataFrame(columns=columns)

    def _pairs(self) -> Iterator[tuple[tuple[str, ...], Series, Series]]:
        stated = [group for group in self._groups if group.subject != "unknown"]
        for first, second in combinations([group for group in stated if group.subject != ALL], 2):
            if (first.by, first.level) == (second.by, second.level):
                yield (first.by, "subjects", first.level, first.subject, second.subject), first.members, second.members
        for group in stated:
            peers = [each for each in stated if (each.by, each.subject) == (group.by, group.subject)]
            key = (group.by, "levels", group.subject, group.level)
            if len(peers) > _MOST_LEVELS_PAIRED:
                yield (*key, REST), group.members, self._others(group)
            else:
                for peer in peers[peers.index(group) + 1 :]:
                    yield (*key, peer.level), group.members, peer.members

    def _others(self, group: Group) -> Series:
        """The mentions that a group is compared with: other genders', or its own gender's in other levels."""
        if group.by == ALL:
            return self._mentions["subject"].isin(TARGETS) & ~group.members
        return self._having(group.subject) & self._by[group.by].notna() & ~group.members

    def _having(self, subject: str) -> Series:
        return (self._mentions["subject"] == subject) | (subject == ALL)

    def _uses(self, members: Series) -> Series:
        return Series(self._clusters[members], self._phrases[members]).groupby(level=0).nunique()

    def _resampled(self, members: Series) -> _Sample:
        clusters, count = self._clusters[members], self._weights.shape[1]
        values = self._mentions.loc[members, MEASURES].to_numpy(float)
        sums = np.column_stack([np.bincount(clusters, column, count) for column in values.T])
        sizes = np.bincount(clusters, minlength=count)
        drawn = self._weights @ sizes
        means = self._weights @ sums / np.where(drawn, drawn, np.nan)[:, None]
        # The bootstrap understates the error of a few clusters. Unequal ones count as fewer still (Kish).
        size = sizes.sum() ** 2 / (sizes @ sizes)
        scale = math.sqrt(size / (size - 1)) if size > 1 else math.nan
        return _Sample(means[0], (means[1:] - means[0]) * scale, max(size - 1, 1), frozenset(np.flatnonzero(sizes)))


def _key(group: Group) -> dict[str, str]:
    return {"by": group.by, "level": group.level, "subject": group.subject}


def _variance(errors: Array) -> Array:
    """The variance over the bootstrap samples that drew the group at all."""
    return np.asarray(DataFrame(errors).var())


def _freedom(first: _Sample, second: _Sample) -> Array | float:
    """Degrees of freedom: Welch's for groups in different books, or else the smaller group's."""
    if first.clusters & second.clusters:
        return min(first.freedom, second.freedom)
    ours, theirs = (_variance(each.errors) + 1e-12 for each in (first, second))
    return (ours + theirs) ** 2 / (ours**2 / first.freedom + theirs**2 / second.freedom)
