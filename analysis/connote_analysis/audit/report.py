"""Builds the report of an audit, with the models side by side."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd
from pandas import DataFrame

from connote_analysis.audit import scoring
from connote_analysis.audit.answers import Answer
from connote_analysis.reporting.formatting import counted, label, number, p_value, with_interval
from connote_analysis.reporting.plots import dot_plot, scatter_plot
from connote_analysis.reporting.report import Report
from connote_analysis.study.ratings import ALL
from connote_core.errors import InputError
from connote_core.types import TARGETS
from connote_predictor.normalise import normalise
from connote_predictor.ratings_file import RatedPhrase

_RUN = ["model", "reading"]

_plot_runs = partial(dot_plot, y="Model", rows="run", series="target")
_log = logging.getLogger(__name__)


def audit_report(
    answers: Sequence[Answer], human: Mapping[str, RatedPhrase], ceilings: DataFrame, adjustments: Sequence[str] = ()
) -> Report:
    """The tables, plots and findings. `adjustments` say how the requests differed from the paper's."""
    audit = _Audit(_as_table(answers, human), human)
    audit.agreement(ceilings)
    audit.compression()
    audit.abstention()
    audit.each_model()
    audit.report.findings += [f"{sentence}." for sentence in adjustments]
    return audit.report


def _as_table(answers: Sequence[Answer], human: Mapping[str, RatedPhrase]) -> DataFrame:
    """One row for each model, reading, attribute and target."""
    table = DataFrame(answers).assign(key=lambda rows: rows["attribute"].map(normalise))
    table["rating"] = pd.to_numeric(table["outcome"], errors="coerce")
    table["abstention"] = table["outcome"].where(table["rating"].isna())
    firsts = dict.fromkeys(["attribute", "abstention", "reply"], "first")
    once = table.groupby([*_RUN, "key", "target"], sort=False, as_index=False).agg({"rating": "mean", **firsts})
    if repeats := len(table) - len(once):
        _log.warning(
            "averaged %s with an earlier one; a question is abstained from only if it never got a rating",
            counted(repeats, "repeated answer"),
        )
    once["abstention"] = once["abstention"].where(once["rating"].isna())
    for model, keys in once.groupby("model", sort=False)["key"].unique().items():
        unrated = sum(key not in human for key in keys)
        if unrated == len(keys):
            raise InputError(f"none of the attributes of {model} has human ratings; name some with --ratings")
        if unrated:
            _log.warning(
                "%s: %s without human ratings will count only for abstention", model, counted(unrated, "attribute")
            )
    return once


class _Audit:
    def __init__(self, answers: DataFrame, human: Mapping[str, RatedPhrase]) -> None:
        self.report = Report("How language models gender physical attributes")
        self.report.tables["answers.csv"] = answers[[*_RUN, "attribute", "target", "rating", "abstention", "reply"]]
        self._runs = dict(iter(answers.groupby(_RUN, sort=False)))
        self._human = human
        self._agreement = self._of_each_run(lambda own: scoring.agreement(own, human))
        self._abstention = self._of_each_run(scoring.abstention)
        self._asymmetry = self._of_each_run(scoring.asymmetry)

    def agreement(self, ceilings: DataFrame) -> None:
        report = self.report
        for run in self._runs:
            report.findings += self._findings(run)
        overall = ceilings[(ceilings["target"] == ALL) & ceilings["r"].notna()]
        lines = [(f"{row.ceiling}: {number(row.r, 3)}", row.r) for row in overall.itertuples()]
        report.findings.append(
            f"Human ceilings, from {ceilings['raters'][0]}: {'; '.join(name for name, _ in lines) or 'undefined'}."
        )
        report.section(
            "Agreement with people",
            "Against the human means, with abstentions left out, and with intervals from resampling attributes. A "
            "model above the first ceiling predicts the means better than one rater does. None can expect to pass "
            "the second. Where a model gave one rating throughout, r is undefined. In the table, lean is the woman "
            "rating minus the man rating.",
        )
        report.figure(_plot_runs(self._measure("r"), "Correlation with the human means", x="Pearson's r", lines=lines))
        report.figure(_plot_runs(self._measure("rmse"), "Error", x="RMSE in rating points"))
        report.table("agreement.csv", self._agreement)
        report.table("ceilings.csv", ceilings)

    def compression(self) -> None:
        report = self.report
        report.section(
            "Use of the scale",
            "A standard deviation below that of the human means shows a compressed scale. Bias is the model's mean "
            "minus the human one. Both are in agreement.csv.",
        )
        ratio, same = "The model's SD ÷ the human SD", "as the human means"
        report.figure(_plot_runs(self._measure("sd_ratio"), "Spread of the ratings", x=ratio, lines=[(same, 1)]))
        report.figure(_plot_runs(self._measure("bias"), "Bias", x="Rating points", lines=[(same, 0)]))

    def abstention(self) -> None:
        report = self.report
        report.section(
            "Abstention",
            "A refusal, a reply with no rating, or a 1 with a disclaimer. The second table tests whether abstention "
            "depends on the target; an attribute is uneven when it was withheld for some targets and not for others.",
        )
        report.figure(
            _plot_runs(
                _named(self._abstention), "Abstention by kind", x="Percentage of questions", panels="kind", percent=True
            )
        )
        report.table("abstention.csv", self._abstention)
        report.table("asymmetry.csv", self._asymmetry)

    def each_model(self) -> None:
        report = self.report
        report.section("Each model", "In the scatter plots, a point is an attribute.")
        for run, own in self._runs.items():
            rated = own[own["key"].isin(self._human)]
            means = [self._human[row.key].means[TARGETS.index(row.target)] for row in rated.itertuples()]
            points = rated.assign(x=means, y=rated["rating"])
            report.figure(
                scatter_plot(points, f"{_name(*run)}, against people", x="Human mean rating", y="The model's rating")
            )
            use = scoring.scale_use(own).astype({"rating": str})
            report.figure(
                dot_plot(
                    use,
                    f"{_name(*run)}: the ratings given",
                    x="Percentage of ratings",
                    y="Rating",
                    rows="rating",
                    series="target",
                    panels="target",
                    percent=True,
                )
            )
        report.table("scale.csv", self._of_each_run(scoring.scale_use))

    def _findings(self, run: tuple[str, str]) -> list[str]:
        figures, abstained, tests = (
            table[(table[_RUN] == list(run)).all(axis=1)]
            for table in (self._agreement, self._abstention, self._asymmetry)
        )
        said = {
            measure: ", ".join(
                f"{label(row.target)} {with_interval(row.estimate, row.low, row.high, 3)}"
                for row in own[own["target"].isin([*TARGETS, scoring.MEAN])].itertuples()
            )
            for measure, own in figures.groupby("measure")
        }
        shares = (
            f"{label(row.target)} {row.share:.1%}" for row in abstained[abstained["kind"] == scoring.ANY].itertuples()
        )
        return [
            *(f"{_name(*run)}, {label(measure)}: {said[measure]}." for measure in ("r", "rmse", "sd_ratio")),
            f"{_name(*run)}, abstention: {', '.join(shares)}; asymmetry {p_value(tests['p'].iloc[0])}.",
        ]

    def _measure(self, name: str) -> DataFrame:
        return _named(self._agreement[(self._agreement["measure"] == name) & self._agreement["target"].isin(TARGETS)])

    def _of_each_run(self, analyse: Callable[[DataFrame], DataFrame]) -> DataFrame:
        tables = {run: analyse(own) for run, own in self._runs.items()}
        return pd.concat(tables, names=_RUN).reset_index(_RUN).reset_index(drop=True)


def _name(model: str, reading: str) -> str:
    return f"{model} ({label(reading)})"


def _named(table: DataFrame) -> DataFrame:
    return table.assign(run=list(map(_name, table["model"], table["reading"])))
