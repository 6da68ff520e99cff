"""The report's sections on groups: their means, their differences and their typical phrases."""

from functools import partial
from typing import Any

from pandas import DataFrame

from connote_analysis.corpus.discovery import ALL
from connote_analysis.corpus.groups import REST
from connote_analysis.reporting.formatting import counted, p_value, with_interval
from connote_analysis.reporting.inference import ALPHA
from connote_analysis.reporting.plots import dot_plot
from connote_analysis.reporting.report import Report
from connote_core.types import TARGETS

CHARACTERS = {
    "woman": "women",
    "man": "men",
    "nonbinary": "non-binary people",
    "unknown": "gender not stated",
    ALL: "everyone",
}

_MOST_LEVELS_PLOTTED = 6
_MOST_LEVELS_WITH_PHRASES = 4
_PHRASES_PLOTTED = 8
_HEADLINE_MEASURES = {"woman": "the woman rating", "man": "the man rating", "distinctiveness": "distinctiveness"}

_plot_against_zero = partial(dot_plot, lines=[("no difference", 0)])


def add_means(report: Report, means: DataFrame, cluster: str) -> None:
    overall = means[(means["by"] == ALL) & (means["measure"] == "distinctiveness") & (means["subject"] != "unknown")]
    said = (f"{CHARACTERS[row.subject]} {with_interval(row.mean, row.low, row.high)}" for row in overall.itertuples())
    report.findings.append(f"Distinctiveness: {', '.join(said)}.")
    report.section(
        "Ratings by group",
        "Means over mentions, by the gender that the text states for each character; none is guessed. "
        "Distinctiveness is the highest rating minus the second, and lean is the woman rating minus the man rating. "
        f"Intervals come from resampling by {cluster}, so a group needs more than one to have them.",
    )
    plot = partial(dot_plot, y="Characters", rows="group")
    for column, own in means.groupby("by", sort=False):
        shown = own[own["level"].isin(_main_levels(own)) & ((own["subject"] != "unknown") | (column == ALL))]
        shown = shown.iloc[shown["subject"].map(list(CHARACTERS).index).argsort(kind="stable")]
        group = shown["subject"].map(CHARACTERS) + ("" if column == ALL else f" ({column}: " + shown["level"] + ")")
        shown = shown.assign(group=group, target=shown["measure"])
        by = _by(column, own)
        report.figure(plot(shown[shown["measure"].isin(TARGETS)], f"Ratings {by}", x="Mean rating", series="target"))
        report.figure(plot(shown[shown["measure"] == "distinctiveness"], f"Distinctiveness {by}", x="Distinctiveness"))
    report.table("groups.csv", means)


def add_differences(report: Report, contrasts: DataFrame, means: DataFrame) -> None:
    report.section("Differences", "The first group's mean minus the second's. Holm's correction is within each column.")
    plot = partial(_plot_against_zero, x="Difference in rating points", y="Contrast", rows="contrast", series="measure")
    for column, groups in means.groupby("by", sort=False):
        shown = contrasts[contrasts["by"] == column]
        if column != ALL:
            shown = shown[(shown["between"] == "levels") & shown["first"].isin(_main_levels(groups))]
        shown = shown.assign(contrast=[_contrast_name(row) for row in shown.itertuples()])
        report.figure(plot(shown, f"Differences {_by(column, groups)}"))
        headlines = shown[shown["measure"].isin(_HEADLINE_MEASURES) & (shown["second"] != REST)]
        report.findings += [
            f"{'By stated gender' if column == ALL else f'By {column}'}, {row.contrast}, in "
            f"{_HEADLINE_MEASURES[row.measure]}: {with_interval(row.difference, row.low, row.high, 3)}, "
            f"{p_value(row.p, row.p_holm)}."
            for row in headlines[headlines["within"].isin(TARGETS) | (column == ALL)].itertuples()
        ]
        if len(against_rest := shown[shown["second"] == REST]):
            report.findings.append(
                f"By {column}, each level against the rest: {(against_rest['p_holm'] < ALPHA).sum():,} of "
                f"{counted(against_rest['p'].count(), 'tested difference')} with a corrected p < {ALPHA}."
            )
    report.table("contrasts.csv", contrasts)


def add_phrases(report: Report, phrases: DataFrame, cluster: str) -> None:
    report.section(
        "Typical phrases",
        "A stated gender is set against the others. A level of a column is set against the same characters in the "
        f"other levels. A phrase counts once for each {cluster}, and needs a count of two. These are the highest "
        "z-scores of many, so some are high by chance.",
    )
    plot = partial(_plot_against_zero, x="Log odds ratio", y="Phrase", rows="phrase", series="character")
    for (column, level), own in phrases.groupby(["by", "level"], sort=False):
        if phrases.loc[phrases["by"] == column, "level"].nunique() <= _MOST_LEVELS_WITH_PHRASES:
            stated = own[own["subject"] != ALL]
            shown = (stated if len(stated) else own).groupby("subject").head(_PHRASES_PLOTTED)
            title = "by the character's stated gender" if column == ALL else f"where {column} is {level}"
            report.figure(plot(shown.assign(character=shown["subject"]), f"Typical phrases {title}"))
    report.table("phrases.csv", phrases)


def _main_levels(means: DataFrame) -> list[str]:
    return list(means.groupby("level")["mentions"].max().nlargest(_MOST_LEVELS_PLOTTED).index)


def _by(column: str, means: DataFrame) -> str:
    if column == ALL:
        return "by the character's stated gender"
    is_cut = means["level"].nunique() > _MOST_LEVELS_PLOTTED
    return f"by {column}" + (f" (its {_MOST_LEVELS_PLOTTED} largest levels)" if is_cut else "")


def _contrast_name(row: Any) -> str:
    if row.between == "subjects":
        return f"{CHARACTERS[row.first]} − {CHARACTERS[row.second]}"
    return f"{row.first} − {row.second}, for {CHARACTERS[row.within]}"
