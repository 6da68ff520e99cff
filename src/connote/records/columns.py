"""Chooses the fields of a file that hold its text and its ids, and says what was assumed."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from connote.records.names import ID_FIELDS, IMAGE_SUFFIX, Fit, fit_of, is_alt_text, is_general, is_id
from connote.records.types import ReadOptions
from connote_core.errors import InputError
from connote_core.readers.decoding import Warn
from connote_core.readers.fields import MISSING, Fields, path_steps, plain_name

_MOST_NAMES_SHOWN = 12
_LONGEST_ID = 2000
_LETTER = re.compile(r"[^\W\d_]")
_NOT_PROSE = re.compile(rf"(?:https?://|data:)\S*|\S*{IMAGE_SUFFIX}|\d[\d:.+TZ -]*")


class Column(NamedTuple):
    """A table's column, or the values that a JSON file has at one path."""

    path: tuple[str, ...]
    label: str
    """The name to judge it by: its last key, or what that stands for. Empty for one that is never a description."""

    @property
    def name(self) -> str:
        return ".".join(self.path)


class Columns:
    """What is known of one file's fields. It fills as the file is read, and stays when the text is unclear."""

    def __init__(self, options: ReadOptions, warn: Warn) -> None:
        self.options = options
        self.warn = warn
        self.names: list[str] = []
        """All that the first records have."""
        self.usable: list[str] = []
        """Those that would work as the text."""
        self.text: list[str] = []
        self.id: str | None = None
        self._mentioned: set[str] = set()

    def fit(self, column: Column) -> Fit:
        """With `--field`, only what it names fits."""
        if self.options.field is not None:
            return Fit.USUAL if _is_named(column.path, self.options.field) else Fit.NONE
        fit = fit_of(column.label, phrases=self.options.phrases)
        return Fit.NONE if fit is Fit.POSSIBLE and self.options.may_be_unrelated else fit

    def choose(self, samples: Mapping[Column, object]) -> list[Column]:
        """Choose from columns, each with one of its values. Raises `InputError` where the user must."""
        columns = [column for column in samples if column.name]
        self.names = _names(columns)
        others = [column for column in columns if not is_id(column.name)]
        self.usable = _names(each for each in others if is_prose(samples[each]) or self._fits(each, samples[each]))
        fitting = [column for column in samples if self._fits(column, samples[column])]
        fitting = fitting or [column for column in samples if self.fit(column) and samples[column] is None]
        if not fitting and self.options.may_be_unrelated:
            return []
        if not fitting and self.options.field is not None:
            offered = f"choose from {listed(self.usable)}" if self.usable else "none of its fields holds text"
            raise self.unclear(f"has no field {self.options.field!r}; {offered}")
        chosen = self._best(fitting) if fitting else [each for each in others if len(others) == 1 and each.label]
        if not chosen and not self.usable:
            raise self.unclear(f"has no field that holds text; it has {listed(self.names)}")
        if not chosen or (len(_names(chosen)) > 1 and not self.options.every_field and self.options.field is None):
            offered = listed(_names(chosen) or self.usable)
            raise self.unclear(f"cannot tell which field holds the text; choose with --field from {offered}")
        self.text = _names(chosen)
        if len(columns) > 1 and max(map(self.fit, chosen)) <= Fit.POSSIBLE:
            self.warn(f"no field has a usual name for text, so {listed(self.text)} was read")
        self._mentioned.update(self.text)
        self.pass_over(fitting)
        return chosen

    def pass_over(self, columns: Iterable[Column]) -> None:
        """Say, once for each, that columns which also fit were not read."""
        # A site's data has many a "buttonText", and a check that reads every likely field need not list them.
        least = Fit.LIKELY if self.options.every_field else Fit.POSSIBLE
        names = _names(each for each in columns if self.fit(each) >= least and each.name not in self._mentioned)
        if names and self.options.field is None:
            self._mentioned.update(names)
            self.warn(f"read {listed(self.text)} and not {listed(names)}; --field chooses another")

    def id_of(self, fields: Fields) -> str | None:
        if self.options.id_field is not None:
            if self.options.id_field and fields.get(self.options.id_field) is not MISSING:
                self.id = self.options.id_field
            return fields.text(self.id) if self.id else None
        for scope in fields.scopes:
            for _, name in _id_fields(tuple(scope)):
                value = (nearest := Fields((scope,))).get(name)
                # "image" may hold the picture itself.
                if value is None or isinstance(value, int | float) or (isinstance(value, str) and _is_short(value)):
                    self.id = self.id or name
                    return nearest.text(name)
        return None

    @staticmethod
    def unclear(detail: str) -> InputError:
        return InputError(detail, code="unclear_field")

    def _fits(self, column: Column, sample: object) -> bool:
        return bool(self.fit(column)) and isinstance(sample, str)

    def _best(self, fitting: Sequence[Column]) -> list[Column]:
        if self.options.field is not None:
            fitting = [each for each in fitting if each.path[-1:] == (self.options.field,)] or fitting
        elif not self.options.phrases:
            # Alt text wins over a general description of whatever the image belongs to.
            owners = {each.path[:n] for each in fitting if is_alt_text(each.label) for n in range(len(each.path))}
            fitting = [each for each in fitting if not (is_general(each.label) and each.path[:-1] in owners)]
        best = max(map(self.fit, fitting))
        if self.options.every_field:
            return [each for each in fitting if self.fit(each) >= min(best, Fit.LIKELY)]
        # The record's own field comes before one deep inside it, unless its name is a mere guess.
        ranks = {each: (self.fit(each) > Fit.POSSIBLE, -len(each.path), self.fit(each)) for each in fitting}
        top = max(ranks.values())
        return [each for each in fitting if ranks[each] == top]


def usual_ids(fields: Fields) -> dict[str, str | None]:
    """A record's value of each of `ID_FIELDS` that it has."""
    found = {
        usual: Fields((scope,)).text(name)
        for scope in reversed(fields.scopes)
        for usual, name in _id_fields(tuple(scope))
    }
    return {usual: value for usual, value in found.items() if value is None or _is_short(value)}


def is_prose(value: object) -> bool:
    return isinstance(value, str) and bool(_LETTER.search(value)) and not _NOT_PROSE.fullmatch(value.strip())


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:80]) for name in names[:_MOST_NAMES_SHOWN]) or "none"
    return f"{shown} and {len(names) - _MOST_NAMES_SHOWN} more" if len(names) > _MOST_NAMES_SHOWN else shown


def _names(columns: Iterable[Column]) -> list[str]:
    return list(dict.fromkeys(column.name for column in columns))


def _is_short(value: str) -> bool:
    return len(value) <= _LONGEST_ID and not value.startswith("data:")


@lru_cache(256)
def _id_fields(names: Collection[str]) -> list[tuple[str, str]]:
    """The usual id fields among these names, best first, each with the file's spelling of it."""
    spelled = {plain_name(name): name for name in reversed(list(names))}
    if "image" in spelled:
        spelled.setdefault("imagepath", f"{spelled['image']}.path")
    return [(usual, spelled[plain_name(usual)]) for usual in ID_FIELDS if plain_name(usual) in spelled]


@lru_cache(4096)
def _is_named(path: tuple[str, ...], field: str) -> bool:
    """A dotted path may leave out the keys that it starts with, and the indices of lists."""
    keys = ".".join(step for step in path_steps(field) if not step.lstrip("-").isdigit())
    wanted = {plain_name(field), plain_name(keys or field)}
    # The text of a chat message may stand in its `content`, or in that list's parts.
    paths = (path, (*path, "text")) if "." in keys else (path,)
    return any(plain_name(".".join(each[start:])) in wanted for each in paths for start in range(len(path)))
