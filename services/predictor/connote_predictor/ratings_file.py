"""Reads ratings: one row a phrase (attribute, woman, man, nonbinary) or one row a rating (attribute,
person_term, rating). No other column is read, so rater ids go nowhere.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.readers.fields import plain_name
from connote_core.readers.tables import Row, read_table
from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS
from connote_predictor.normalise import normalise

BUNDLED_RATINGS = Path(__file__).parent / "data" / "human_ratings.csv"

# A file of means does not say how many people rated; the paper has 14,706 ratings of 316 × 3 cells.
_RATERS_BEHIND_A_MEAN = 14_706 / (316 * 3)
_COLUMN_ALIASES = {"phrase": "attribute", "target": "personterm", "nonbinaryperson": "nonbinary"}
_MEAN_COLUMNS = ("attribute", *TARGETS)
_RATING_COLUMNS = ("attribute", "personterm", "rating")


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
        files = sorted(path.rglob("*.csv")) if path.is_dir() else [path]
        cells = [cell for file in files for cell in _file_cells(file)]
        if not cells:
            raise InputError(f"{path}: holds no ratings")
        for cell in cells:
            by_phrase.setdefault(normalise(cell.phrase), []).append(cell)
    return {key: _averaged(cells) for key, cells in by_phrase.items()}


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
        table = read_table(lines, lambda names: _layout(names) is not None)
        if table is None:
            return []
        layout = _layout(table.header.cells)
        if layout is None:
            raise InputError("needs the columns attribute, woman, man, nonbinary or attribute, person_term, rating")
        return [cell for row in table.rows for cell in _row_cells(row, layout, len(table.header.cells))]


def _layout(names: Sequence[str]) -> dict[str, int] | None:
    positions = {_column_name(name): position for position, name in enumerate(names)}
    for columns in (_MEAN_COLUMNS, _RATING_COLUMNS):
        if all(column in positions for column in columns):
            return {column: positions[column] for column in columns}
    return None


def _column_name(name: str) -> str:
    return _COLUMN_ALIASES.get(plain_name(name), plain_name(name))


def _row_cells(row: Row, layout: dict[str, int], width: int) -> Iterator[_Cell]:
    if len(row.cells) <= max(layout.values()) or any(cell.strip() for cell in row.cells[width:]):
        raise InputError(f"line {row.line} has {len(row.cells)} cells under {width} headings")
    values = {column: row.cells[position].strip() for column, position in layout.items()}
    if not normalise(values["attribute"]):
        raise InputError(f"line {row.line} has no attribute")
    if "rating" not in values:
        for name in TARGETS:
            yield _Cell(values["attribute"], name, parse_rating(values[name], row.line), _RATERS_BEHIND_A_MEAN)
        return
    target = _column_name(normalise(values["personterm"]))
    if target not in TARGETS:
        raise InputError(f"line {row.line}: {values['personterm']!r} is not woman, man or nonbinary person")
    yield _Cell(values["attribute"], target, parse_rating(values["rating"], row.line), 1)


def parse_rating(cell: str, line: int) -> float:
    try:
        # On this scale a comma can only be a decimal one.
        rating = float(cell.replace(",", "."))
    except ValueError:
        rating = None
    if rating is None or not LOWEST_RATING <= rating <= HIGHEST_RATING:
        raise InputError(f"line {line}: {cell!r} is not a rating from 1 to 7")
    return rating
