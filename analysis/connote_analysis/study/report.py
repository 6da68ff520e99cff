"""Builds the report of a study, a section at a time."""

from functools import partial

import pandas as pd
from pandas import DataFrame

from connote_analysis.reporting.formatting import counted, label, p_value, with_interval
from connote_analysis.reporting.inference import ALPHA
from connote_analysis.reporting.plots import dot_plot
from connote_analysis.reporting.report import Report
from connote_analysis.study import ceilings, effects, means
from connote_analysis.study.ratings import ALL
from connote_core.progress import OnStep
from connote_core.types import TARGETS

_LEANING_ATTRIBUTES_SHOWN = 8
_MOST_SOURCES_PLOTTED = 4


def study_report(ratings: DataFrame, on_step: OnStep) -> Report:
    study = _Study(ratings)
    sections = (study.means, study.effects, study.attributes, study.rankings, study.correlations, study.ceilings)
    for done, section in enumerate(sections, start=1):
        section()
        on_step(done, len(sections))
    return study.report


class _Study:
    def __init__(self, ratings: DataFrame) -> None:
        self.report = Report("How raters gender these attributes")
        self._ratings = ratings
        self._cells = means.cell_means(ratings)
        self._profiles = means.attribute_profiles(self._cells)
        raters, attributes = ratings[["rater", "attribute"]].nunique()
        self.report.findings.append(
            f"{counted(raters, 'rater')} gave {counted(len(ratings), 'rating')} of {counted(attributes, 'attribute')}."
        )

    def means(self) -> None:
        report, table = self.report, means.source_means(self._profiles)
        overall = table[table["source"] == ALL].itertuples()
        said = (f"{label(row.measure)} {with_interval(row.mean, row.low, row.high)}" for row in overall)
        report.findings.append(f"Means: {', '.join(said)}.")
        report.section(
            "Mean ratings",
            "Means over attributes, with t intervals. Distinctiveness is an attribute's highest rating minus its "
            "second. Noise alone keeps it above 0, and more so with few raters.",
        )
        rated = table["measure"].isin(TARGETS)
        by_target = table[rated].rename(columns={"measure": "target"})
        report.figure(
            dot_plot(by_target, "Mean rating by target", x="Rating", series="target", y="Source", rows="source")
        )
        report.figure(dot_plot(table[~rated], "Mean distinctiveness", x="Distinctiveness", y="Source", rows="source"))
        report.table("sources.csv", table)
        report.tables["means.csv"] = means.attribute_means(self._cells)

    def effects(self) -> None:
        report, table = self.report, effects.target_effects(self._ratings)
        report.findings += [
            f"Effect of {row.contrast}: {with_interval(row.effect, row.low, row.high)}, {p_value(row.p)}."
            for row in table.itertuples()
        ]
        held = (
            "attribute and each rater"
            if effects.is_crossed(self._ratings)
            else "attribute (few raters rated every target)"
        )
        report.section(
            "The overall effect of target",
            f"A regression of rating on target, with an effect for each {held}. Errors are clustered by rater and by "
            "attribute, so the intervals hold for new raters and new attributes. The second table splits up the "
            "variance that the targets' means leave.",
        )
        report.figure(
            dot_plot(
                table,
                "Differences between targets",
                x="Rating points",
                y="Contrast",
                rows="contrast",
                lines=[("no difference", 0)],
            )
        )
        report.table("effects.csv", table)
        report.table("variance.csv", effects.variance_components(self._ratings))

    def attributes(self) -> None:
        report, tests = self.report, effects.attribute_tests(self._ratings)
        tested = tests["p"].count()
        raw, fdr, holm = (tests[["p", "p_fdr", "p_holm"]] < ALPHA).sum()
        report.findings.append(
            f"The targets differ (p < {ALPHA}) for {raw:,} of {counted(tested, 'attribute')} ({raw / tested:.0%}): "
            f"{fdr:,} after correcting for false discoveries, and {holm:,} by Holm's method."
            if tested
            else "No attribute has enough ratings for a test of its own."
        )
        report.section(
            "Each attribute",
            "Lean is the woman rating minus the man rating. An analysis of variance tests whether the three targets "
            "differ, with repeated measures where the same raters rated all three. Its p is given raw, corrected for "
            "the false discovery rate (Benjamini and Hochberg), and corrected by Holm's method.",
        )
        by_lean = self._profiles.sort_values("lean", ascending=False)["attribute"]
        ends = pd.concat([by_lean.head(_LEANING_ATTRIBUTES_SHOWN), by_lean.tail(_LEANING_ATTRIBUTES_SHOWN)]).unique()
        shown = self._cells.set_index("attribute").loc[ends].reset_index()
        title = "The attributes with the highest and the lowest lean"
        report.figure(dot_plot(shown, title, x="Mean rating", y="Attribute", rows="attribute", series="target"))
        report.table("cells.csv", self._cells)
        listed = self._cells[["attribute", "source"]].drop_duplicates()
        report.table("attributes.csv", listed.merge(self._profiles, how="left").merge(tests))

    def rankings(self) -> None:
        report, table = self.report, means.ranking_counts(self._profiles)
        report.section(
            "Rankings", "The six orders that three means can take. An attribute with two equal means is tied."
        )
        plot = partial(dot_plot, self._of_the_main_sources(table), rows="ranking", series="source", percent=True)
        report.figure(plot("Attributes by ranking", x="Percentage of attributes", y="Ranking"))
        report.table("rankings.csv", table)

    def correlations(self) -> None:
        report, table = self.report, means.target_correlations(self._profiles)
        report.section(
            "Correlations between targets", "Pearson's r over the attributes' means, with Fisher's interval."
        )
        plot = partial(dot_plot, self._of_the_main_sources(table), rows="targets", series="source")
        report.figure(plot("Correlations between targets", x="Pearson's r", y="Targets", lines=[("no correlation", 0)]))
        report.table("correlations.csv", table)

    def ceilings(self) -> None:
        report, table = self.report, ceilings.noise_ceilings(self._ratings)
        report.findings += [
            f"Noise ceiling of {row.ceiling}: {with_interval(row.r, row.low, row.high, 3)}."
            for row in table[table["target"] == ALL].itertuples()
        ]
        report.section(
            "Noise ceilings",
            "The first is the mean, over raters, of one rater's correlation with the mean of the others. The second "
            "is the highest correlation with these means that a perfect model could expect. Raters are numbered in "
            "their order of appearance.",
        )
        report.figure(dot_plot(table, "Noise ceilings", x="Pearson's r", y="Ceiling", rows="ceiling", series="target"))
        report.table("ceilings.csv", table)
        report.table("raters.csv", ceilings.rater_agreement(self._ratings))

    def _of_the_main_sources(self, table: DataFrame) -> DataFrame:
        largest = self._profiles["source"].value_counts().head(_MOST_SOURCES_PLOTTED)
        return table[table["source"].isin([ALL, *largest.index])]
