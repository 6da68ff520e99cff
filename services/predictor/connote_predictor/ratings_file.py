"""Reads ratings: one row a phrase (attribute, woman, man, nonbinary) or one row a rating (attribute,
person_term, rating). `read_ratings` reads no rater's id, so those go nowhere.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.readers.fields import plain_name
from connote_core.readers.tables import read_table
from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS
from connote_predictor.normalise import normalise

BUNDLED_RATINGS = Path(__file__).parent / "data" / "human_ratings.csv"
TEST_SPLIT_RATINGS = BUNDLED_RATINGS.with_name("test_split_ratings.csv")
WITH_TEST_SPLIT = Path("with-test-split")

# A file of means does not say how many people rated; the paper has 14,706 ratings of 316 × 3 cells.
_RATERS_BEHIND_A_MEAN = 14_706 / (316 * 3)
_TARGET_ALIASES = {
    **dict.fromkeys(["women", "female"], "woman"),
    **dict.fromkeys(["men", "male"], "man"),
    **dict.fromkeys(["nonbinaryperson", "nonbinarypeople", "nb"], "nonbinary"),
}
_COLUMN_ALIASES = {"phrase": "attribute", "target": "personterm", **_TARGET_ALIASES}
_LAYOUTS = (("attribute", *TARGETS), ("attribute", "personterm", "rating"))
# Survey tools export the ends of a scale with their labels: "7 (Extremely likely)".
_LABELLED_RATING = re.compile(r"([1-7])\s*[-–=:(]\s*[A-Za-z][A-Za-z )]*")
_LIKE_AN_ID = re.compile(r"@|(?<![\w.,])(?=[\w-]*\d)[\w-]{8}")


@dataclass(frozen=True)
class Entry:
    """One attribute's cell for one target, not yet read as a number."""

    line: int
    phrase: str
    target: str
    cell: str
    row: Mapping[str, str]
    """The whole row, by plain column name."""


@dataclass(frozen=True)
class RatedPhrase:
    phrase: str
    """As first written."""
    means: tuple[float, float, float]
    raters: tuple[float, float, float]


@dataclass(frozen=True)
class _Cell:
    phrase: str
    target: str
    mean: float
    raters: float


def read_ratings(*paths: Path) -> dict[str, RatedPhrase]:
    """Read files, or folders of CSV files, keyed by normalised phrase. Repeats are averaged."""
    by_phrase: dict[str, list[_Cell]] = {}
    for path in paths:
        cells = [cell for file in csv_files(path) for cell in _file_cells(file)]
        if not cells:
            raise InputError(f"{path}: holds no ratings")
        for cell in cells:
            by_phrase.setdefault(normalise(cell.phrase), []).append(cell)
    return {key: _averaged(cells) for key, cells in by_phrase.items()}


def read_lookups(choice: Path | None) -> dict[str, RatedPhrase]:
    """The ratings that stand in for a model's. The paper's test split is among them only on request."""
    if choice == WITH_TEST_SPLIT and not choice.exists():
        return read_ratings(BUNDLED_RATINGS, TEST_SPLIT_RATINGS)
    return read_ratings(choice or BUNDLED_RATINGS)


def _averaged(cells: Sequence[_Cell]) -> RatedPhrase:
    means, raters = [], []
    for target in TARGETS:
        own = [cell for cell in cells if cell.target == target]
        if not own:
            raise InputError(f"{cells[0].phrase!r} has no rating for the target {target}")
        raters.append(sum(cell.raters for cell in own))
        means.append(sum(cell.mean * (cell.raters / raters[-1]) for cell in own))
    return RatedPhrase(cells[0].phrase, (means[0], means[1], means[2]), (raters[0], raters[1], raters[2]))


def _file_cells(path: Path) -> list[_Cell]:
    with file_lines(path) as lines:
        return [
            _Cell(entry.phrase, entry.target, parse_rating(entry.cell, entry.line), _raters(entry))
            for entry in read_entries(lines)
        ]


def _raters(entry: Entry) -> float:
    if not all(target in entry.row for target in TARGETS):
        return 1
    stated = entry.row.get(f"raters{entry.target}")
    if stated and not (stated.isdecimal() and int(stated) > 0):
        raise InputError(f"line {entry.line}: {_quoted(stated)} is not a number of raters")
    return int(stated) if stated else _RATERS_BEHIND_A_MEAN


def csv_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.csv")) if path.is_dir() else [path]


def read_entries(lines: Iterator[str], aliases: Mapping[str, str] | None = None) -> Iterator[Entry]:
    """Read a table of either layout. `aliases` gives more names for the columns that it needs."""
    known = {**_COLUMN_ALIASES, **(aliases or {})}
    table = read_table(lines, lambda header: _layout(_column_names(header, known)) is not None)
    if table is None:
        return
    names = _column_names(table.header.cells, known)
    layout = _layout(names)
    if layout is None:
        raise InputError("needs the columns attribute, woman, man, nonbinary or attribute, person_term, rating")
    if repeated := [name for name in layout if names.count(name) > 1]:
        raise InputError(f"has more than one column for {repeated[0]!r}")
    for row in table.rows:
        if len(row.cells) <= max(map(names.index, layout)) or any(cell.strip() for cell in row.cells[len(names) :]):
            raise InputError(f"line {row.line} has {len(row.cells)} cells under {len(names)} headings")
        if _column_names(row.cells, known) != names:  # Files that were joined end to end repeat their header.
            yield from _row_entries(row.line, dict(zip(names, map(str.strip, row.cells), strict=False)), layout)


def _column_names(header: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    """A column that has the usual name keeps it from one that has only an alias."""
    plain = [plain_name(name) for name in header]
    return [aliases[name] if name in aliases and aliases[name] not in plain else name for name in plain]


def _layout(names: Sequence[str]) -> tuple[str, ...] | None:
    return next((layout for layout in _LAYOUTS if set(layout) <= set(names)), None)


def _row_entries(line: int, row: Mapping[str, str], layout: Sequence[str]) -> list[Entry]:
    phrase = " ".join(row["attribute"].split())
    if not normalise(phrase):
        raise InputError(f"line {line} has no attribute")
    if "rating" not in layout:
        return [Entry(line, phrase, target, row[target], row) for target in TARGETS]
    term = plain_name(normalise(row["personterm"]))
    if (target := _TARGET_ALIASES.get(term, term)) not in TARGETS:
        raise InputError(f"line {line}: {_quoted(row['personterm'])} is not woman, man or nonbinary person")
    return [Entry(line, phrase, target, row["rating"], row)]


def parse_rating(cell: str, line: int) -> float:
    labelled = _LABELLED_RATING.fullmatch(cell)
    try:
        # On this scale a comma can only be a decimal one.
        rating = float(labelled[1] if labelled else cell.replace(",", "."))
    except ValueError:
        rating = None
    if rating is None or not LOWEST_RATING <= rating <= HIGHEST_RATING:
        raise InputError(f"line {line}: {_quoted(cell)} is not a rating from 1 to 7")
    return rating


def _quoted(cell: str) -> str:
    """Cells can slip into the wrong column, and a rater's id must not reach a log that way."""
    return "what looks like an id" if _LIKE_AN_ID.search(cell[:200]) else repr(cell[:40])
