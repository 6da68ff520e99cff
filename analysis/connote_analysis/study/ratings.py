"""Reads a study's ratings. Rater ids are personal data, so they become numbers here and go no further."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
from pandas import DataFrame

from connote_analysis.reporting.formatting import NOT_GIVEN, counted, one_spelling, some_of
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.readers.fields import plain_name
from connote_core.types import TARGETS
from connote_predictor.normalise import normalise
from connote_predictor.ratings_file import Entry, csv_files, parse_rating, read_entries

ALL = "all"
"""Stands for every source, or every target, together."""
CELL = ["attribute", "target"]
NO_RATERS = "no_raters"
"""The error code for a file that has no column of raters, such as one of means."""

_RATER_COLUMNS = [
    name + suffix
    for name in ("rater", "prolific", "participant", "worker", "annotator", "respondent", "subject", "submission")
    for suffix in ("", "id", "pid")
]

_log = logging.getLogger(__name__)


def read_study(paths: Sequence[Path], rater_column: str | None = None) -> DataFrame:
    """A row for each rating: `attribute`, `target`, `rater` (from 1, in order of appearance), `rating`, `source`."""
    files = list({file.resolve(): file for path in paths for file in csv_files(path)}.values())
    rows = [row for file in files for row in _rows(file, rater_column, file.stem if len(files) > 1 else "")]
    ratings = DataFrame(rows, columns=[*CELL, "rater", "rating", "source"]).astype({"rating": float})
    if blank := ratings["rating"].isna().sum():
        _log.warning("left out %s", counted(blank, "blank rating"))
    ratings = ratings.dropna(subset="rating")
    if ratings.empty:
        raise InputError(f"{', '.join(map(str, paths))}: holds no ratings")

    ratings["rater"] = pd.factorize(ratings["rater"])[0] + 1
    ratings["source"] = one_spelling(ratings["source"]).replace("", None)
    # An attribute keeps its first spelling and its first source.
    keys = ratings["attribute"].map({phrase: normalise(phrase) for phrase in ratings["attribute"].unique()})
    ratings[["attribute", "source"]] = ratings.groupby(keys)[["attribute", "source"]].transform("first")
    ratings["source"] = ratings["source"].fillna("unstated")
    once = ratings.groupby([*CELL, "rater"], sort=False, as_index=False).agg({"rating": "mean", "source": "first"})
    if repeats := len(ratings) - len(once):
        _log.warning("averaged %s with the same rater's earlier one", counted(repeats, "repeated rating"))
    targets = once.groupby("attribute")["target"].nunique()
    lacking = list(targets.index[targets < len(TARGETS)])
    if len(lacking) == len(targets):
        raise InputError("no attribute is rated for all three of woman, man and nonbinary person")
    if lacking:
        _log.warning("left out of the means, for want of a rating for every target: %s", some_of(lacking))
    return once


def by_source(table: DataFrame) -> Iterator[tuple[str, DataFrame]]:
    """The whole table, and then each source's part if there are several."""
    yield ALL, table
    if table["source"].nunique() > 1:
        yield from ((f"{name} (source)" if name == ALL else name, own) for name, own in table.groupby("source"))


def by_target(table: DataFrame) -> Iterator[tuple[str, DataFrame]]:
    return ((target, own) for target in TARGETS if len(own := table[table["target"] == target]))


def _rows(file: Path, rater_column: str | None, source: str) -> list[tuple[str, str, str, float | None, str]]:
    with file_lines(file) as lines:
        entries = list(read_entries(lines, {"score": "rating", "response": "rating"}))
        if not entries:
            return []
        names = {name for entry in entries for name in entry.row}
        candidates = [plain_name(rater_column)] if rater_column else _RATER_COLUMNS
        rater = next((name for name in candidates if name in names), None)
        if rater is None:
            wanted = repr(rater_column) if rater_column else "that says who gave each rating; name it with --rater"
            raise InputError(f"has no column {wanted}", code=NO_RATERS)
        return [
            (entry.phrase, entry.target, *_rating(entry, rater), entry.row.get("source") or source) for entry in entries
        ]


def _rating(entry: Entry, rater_column: str) -> tuple[str, float | None]:
    rater = entry.row.get(rater_column, "").casefold()
    if entry.cell.casefold() in NOT_GIVEN | {"none"}:
        return rater, None
    if not rater:
        raise InputError(f"line {entry.line} has no rater")
    return rater, parse_rating(entry.cell, entry.line)
