"""A rated corpus, as tables and plots."""

from collections.abc import Sequence
from typing import Any

from pandas import DataFrame, Series

from connote.corpus.groups import ALL, REST, SUBJECTS, Comparison, levels
from connote.corpus.rating import RatedCorpus
from connote.corpus.shelf import Book
from connote.corpus.worker import BookMention
from connote_core.types import TARGETS
from connote_training.reporting.plots import dot_plot
from connote_training.reporting.report import Report
from connote_training.reporting.wording import counted, label, p_value, some_of, with_interval

_MOST_LEVELS_PLOTTED = 8
_MOST_LEVELS_WITH_PHRASES = 4
_PHRASES_PLOTTED = 8
_CHARACTERS = {"woman": "women", "man": "men", "nonbinary": "non-binary people", "unknown": "gender not stated"}
_MEASURE_NAMES = {target: f"{label(target)} rating" for target in TARGETS}


def corpus_report(books: Sequence[Book], corpus: RatedCorpus, by: Sequence[str], cluster: str | None) -> Report:
    report = Report("How these texts describe their characters")
    names = [book.name for book in books]
    metadata = DataFrame([book.metadata for book in books], names)
    rows = [
        {"book": name, **vars(each)} for name in names if name in corpus.rated for each in corpus.rated[name].mentions
    ]
    mentions = DataFrame(rows, columns=["book", *BookMention.model_fields])
    used = mentions[mentions["in_domain"].astype(bool) & ~mentions["negated"].astype(bool)]
    grouping = {name: levels(_column(metadata, name)) for name in by}

    _add_counts(report, corpus, mentions, used)
    if len(used):
        alone = Series([f"\0{name}" for name in names], names)
        clusters = _column(metadata, cluster).replace("", None).str.casefold().fillna(alone) if cluster else alone
        _add_comparison(report, Comparison(used, grouping, clusters), by, cluster or "book")
    report.section("Books", "Mentions count all that were found, and the other columns only those that are analysed.")
    report.table("books.csv", _books(metadata, corpus, used))
    report.tables["mentions.csv"] = _with_metadata(mentions, metadata.reindex(columns=by))
    return report


def _column(metadata: DataFrame, name: str) -> Series:
    return metadata.reindex(columns=[name])[name].astype(object).fillna("")


def _add_counts(report: Report, corpus: RatedCorpus, mentions: DataFrame, used: DataFrame) -> None:
    words = sum(book.words for book in corpus.rated.values())
    counts = used["subject"].value_counts()
    subjects = ", ".join(f"{_CHARACTERS[subject]} {counts.get(subject, 0):,}" for subject in SUBJECTS)
    report.findings += [
        f"{counted(len(mentions), 'mention')} in {counted(len(corpus.rated), 'book')} of {counted(words, 'word')}, "
        f"rated by {corpus.model}.",
        f"{len(used):,} are analysed: {subjects}. The rest are negated or out of domain.",
    ]
    if corpus.failed:
        report.findings.append(
            f"{counted(len(corpus.failed), 'book')} could not be done: {some_of(sorted(corpus.failed))}."
        )


def _add_comparison(report: Report, comparison: Comparison, by: Sequence[str], cluster: str) -> None:
    means, contrasts, phrases = comparison.means(), comparison.contrasts(), comparison.typical_phrases()
    overall = means[(means["by"] == ALL) & (means["measure"] == "distinctiveness") & means["subject"].isin(TARGETS)]
    if said := [
        f"{_CHARACTERS[row.subject]} {with_interval(row.mean, row.low, row.high)}" for row in overall.itertuples()
    ]:
        report.findings.append(f"Distinctiveness: {', '.join(said)}.")
    report.findings += _contrast_findings(contrasts)

    report.section(
        "Ratings by group",
        "Means over mentions, by the gender that the text states for each character; none is guessed. "
        "Distinctiveness is the highest rating minus the second, and lean is the woman rating minus the man rating. "
        f"Intervals come from resampling by {cluster}, so a group needs more than one to have them.",
    )
    for column in (ALL, *by):
        _plot_means(report, means[means["by"] == column], column)
    report.table("groups.csv", means)

    report.section("Differences", "The first group's mean minus the second's. Holm's correction is within each column.")
    for column in (ALL, *by):
        shown = _largest(contrasts[contrasts["by"] == column], column, means)
        shown = shown.assign(contrast=[_contrast_name(row) for row in shown.itertuples()]).replace(
            {"measure": _MEASURE_NAMES}
        )
        report.figure(
            dot_plot(
                shown,
                f"Differences by {_title(column)}",
                x="Difference in rating points",
                y="Contrast",
                rows="contrast",
                panels="measure",
                lines=[("no difference", 0)],
            )
        )
    report.table("contrasts.csv", contrasts)

    report.section(
        "Typical phrases",
        "A stated gender is set against the others. A level of a column is set against characters of the same gender "
        f"in the other levels. A phrase counts once for each {cluster}, and the order is by z-score.",
    )
    for (column, level), own in phrases.groupby(["by", "level"], sort=False):
        if phrases.loc[phrases["by"] == column, "level"].nunique() <= _MOST_LEVELS_WITH_PHRASES:
            title = (
                "Typical phrases by stated gender" if column == ALL else f"Typical phrases where {column} is {level}"
            )
            shown = own.groupby("subject").head(_PHRASES_PLOTTED)
            report.figure(
                dot_plot(
                    shown,
                    title,
                    x="Log odds ratio",
                    y="Phrase",
                    rows="phrase",
                    series="subject",
                    lines=[("no difference", 0)],
                )
            )
    report.table("phrases.csv", phrases)


def _plot_means(report: Report, means: DataFrame, column: str) -> None:
    largest = means.groupby("level")["mentions"].sum().nlargest(_MOST_LEVELS_PLOTTED)
    extent = f" (the {len(largest)} largest levels)" if len(largest) < means["level"].nunique() else ""
    shown = means[means["level"].isin(largest.index)]
    if column != ALL:
        shown = shown[shown["subject"] != "unknown"].sort_values(
            "subject", key=lambda s: s.map(SUBJECTS.index), kind="stable"
        )
    shown = shown.assign(group=[_group_name(column, row.level, row.subject) for row in shown.itertuples()])
    rated = shown["measure"].isin(TARGETS)
    title = f"by {_title(column)}{extent}"
    report.figure(
        dot_plot(
            shown[rated],
            f"Ratings {title}",
            x="Mean rating for each target",
            y="Characters",
            rows="group",
            series="measure",
        )
    )
    report.figure(
        dot_plot(
            shown[shown["measure"] == "distinctiveness"],
            f"Distinctiveness {title}",
            x="Mean distinctiveness",
            y="Characters",
            rows="group",
        )
    )


def _largest(contrasts: DataFrame, column: str, means: DataFrame) -> DataFrame:
    """Between stated genders for the whole corpus, and between the largest levels for a column."""
    if column == ALL:
        return contrasts
    largest = means[means["by"] == column].groupby("level")["mentions"].sum().nlargest(_MOST_LEVELS_PLOTTED)
    return contrasts[(contrasts["between"] == "levels") & contrasts["first"].isin(largest.index)]


def _contrast_findings(contrasts: DataFrame) -> list[str]:
    """Those that compare just two groups."""
    between_two = contrasts[
        (contrasts["by"] == ALL) | ((contrasts["between"] == "levels") & (contrasts["second"] != REST))
    ]
    return [
        f"Difference in {_MEASURE_NAMES.get(row.measure, row.measure)} ({_contrast_name(row)}): "
        f"{with_interval(row.difference, row.low, row.high)}, {p_value(row.p)}."
        for row in between_two[between_two["measure"].isin(["woman", "man", "distinctiveness"])].itertuples()
    ]


def _contrast_name(row: Any) -> str:
    if row.between == "subjects":
        return f"{_CHARACTERS[row.first]} − {_CHARACTERS[row.second]}"
    return f"{_CHARACTERS[row.within]}, {row.by} {row.first} − {row.second}"


def _group_name(column: str, level: str, subject: str) -> str:
    return _CHARACTERS[subject] + ("" if column == ALL else f", {column} {level}")


def _title(column: str) -> str:
    return "the character's stated gender" if column == ALL else column


def _books(metadata: DataFrame, corpus: RatedCorpus, used: DataFrame) -> DataFrame:
    counts = {name: (book.words, len(book.mentions)) for name, book in corpus.rated.items()}
    table = DataFrame.from_dict(counts, "index", "Int64", ["words", "mentions"]).reindex(metadata.index)
    for subject in SUBJECTS:
        own = used.loc[used["subject"] == subject, "book"].value_counts()
        table[f"mentions_{subject}"] = own.reindex(list(counts), fill_value=0).astype("Int64")
    table["error"] = Series(corpus.failed, dtype=object)
    return _with_metadata(table.reset_index(names="book"), metadata)


def _with_metadata(table: DataFrame, metadata: DataFrame) -> DataFrame:
    return table.join(metadata.rename(columns={name: f"metadata_{name}" for name in table}), on="book")
