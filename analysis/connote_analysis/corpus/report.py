"""Builds the report of a rated corpus."""

import logging
from collections.abc import Sequence

from pandas import DataFrame, Series

from connote_analysis.corpus.discovery import Book
from connote_analysis.corpus.groups import SUBJECTS, Comparison, given, levels
from connote_analysis.corpus.rating import RatedCorpus
from connote_analysis.corpus.sections import CHARACTERS, add_differences, add_means, add_phrases
from connote_analysis.corpus.worker import BookMention
from connote_analysis.reporting.formatting import counted, some_of
from connote_analysis.reporting.report import Report

_log = logging.getLogger(__name__)


def corpus_report(books: Sequence[Book], corpus: RatedCorpus, by: Sequence[str], cluster: str | None) -> Report:
    report = Report("How these texts describe their characters")
    names = [book.name for book in books]
    metadata = DataFrame([book.metadata for book in books], names)
    rows = [{"book": name, **vars(each)} for name, book in sorted(corpus.rated.items()) for each in book.mentions]
    mentions = DataFrame(rows, columns=["book", *BookMention.model_fields])
    used = mentions[mentions["in_domain"].astype(bool) & ~mentions["negated"].astype(bool)]

    _add_counts(report, corpus, mentions, used)
    if len(used):
        alone = Series([f"\0{name}" for name in names], names)
        clusters = given(_column(metadata, cluster)).combine_first(alone) if cluster else alone
        comparison = Comparison(used, {name: _levels(metadata, name) for name in by}, clusters)
        add_means(report, means := comparison.means(), cluster or "book")
        add_differences(report, comparison.contrasts(), means)
        add_phrases(report, comparison.typical_phrases(), cluster or "book")
    report.section("Books", "Mentions count all that were found, and the other columns only those that are analysed.")
    report.table("books.csv", _books(metadata, corpus, used))
    report.tables["mentions.csv"] = _with_metadata(mentions, metadata.reindex(columns=by))
    return report


def _column(metadata: DataFrame, name: str) -> Series:
    return metadata.reindex(columns=[name])[name]


def _levels(metadata: DataFrame, name: str) -> Series:
    found = levels(_column(metadata, name))
    # A book with no row at all has been named already.
    if lacking := list(metadata.dropna(how="all").index.difference(found.index)):
        _log.warning(
            "%s in no group by %s, for want of a value: %s", counted(len(lacking), "book"), name, some_of(lacking)
        )
    return found


def _add_counts(report: Report, corpus: RatedCorpus, mentions: DataFrame, used: DataFrame) -> None:
    words = sum(book.words for book in corpus.rated.values())
    counts = used["subject"].value_counts()
    subjects = ", ".join(f"{CHARACTERS[subject]} {counts.get(subject, 0):,}" for subject in SUBJECTS)
    report.findings += [
        f"{counted(len(mentions), 'mention')} in {counted(len(corpus.rated), 'book')} of {counted(words, 'word')}, "
        f"rated by {corpus.model}.",
        f"Analysed: {subjects}. Left out as negated or out of domain: {len(mentions) - len(used):,}.",
    ]
    if corpus.failed:
        report.findings.append(
            f"{counted(len(corpus.failed), 'book')} could not be done: {some_of(sorted(corpus.failed))}."
        )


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
