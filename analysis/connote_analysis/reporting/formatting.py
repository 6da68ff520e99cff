"""Formats figures and names for people to read."""

import math
from collections.abc import Sequence

from pandas import DataFrame, Series

NOT_GIVEN = frozenset({"", "-", "–", ".", "?", "na", "n/a", "#n/a", "nan", "null"})
"""How people and their programs write a missing value, in lower case."""

_MOST_NAMED = 5
_LABELS = {
    "nonbinary": "non-binary",
    "p_holm": "p (Holm)",
    "p_fdr": "p (FDR)",
    "rmse": "RMSE",
    "sd": "SD",
    "sd_ratio": "SD ratio",
    "first_token": "first token",
    "no_rating": "no rating",
}


def label(name: object) -> str:
    return _LABELS.get(str(name), str(name))


def number(value: float, digits: int = 2) -> str:
    return "–" if math.isnan(value) else f"{value:z,.{digits}f}"


def with_interval(value: float, low: float, high: float, digits: int = 2) -> str:
    if math.isnan(value):
        return "undefined"
    interval = "no interval" if math.isnan(low) else f"{number(low, digits)} to {number(high, digits)}"
    return f"{number(value, digits)} ({interval})"


def p_value(p: float, corrected: float | None = None) -> str:
    if math.isnan(p):
        return "not tested"
    said = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
    return said if corrected is None else f"{said} (corrected, {p_value(corrected)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def one_spelling(names: Series) -> Series:
    """Names that people typed, with "Novel" and "novel." both spelled as the first of them is."""
    keys = names.astype(object).str.normalize("NFKC").str.casefold().str.replace(r"\.0*$", "", regex=True)
    return names.groupby(keys).transform("first")


def estimate_column(table: DataFrame) -> str:
    """The name of the column that `low` and `high` belong to."""
    return str(table.columns[table.columns.get_loc("low") - 1])
