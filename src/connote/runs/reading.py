"""Reads a run from a file or from a program's own records, and pairs two runs by image."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from connote.documents.formats import DocumentFormat
from connote.documents.found import Description
from connote.linting.config import Config
from connote.linting.document import ID_FIELDS, Document, Reading, record_id
from connote.linting.formats.text import counted, failure_line
from connote.linting.paths import absolute
from connote.linting.walking import Source
from connote.runs.labels import as_label
from connote_core.errors import InputError
from connote_core.profiling.items import Input, Unreadable
from connote_core.readers.decoding import STANDARD_INPUT
from connote_core.readers.inputs import Split
from connote_core.types import Target

RunSource = str | os.PathLike[str] | Iterable[Input]
"""A file's path, or else strings or records."""


@dataclass(frozen=True)
class RunOptions:
    warn: Callable[[str], None]
    field: str | None = None
    id_field: str | None = None
    gender_field: str | None = None
    format: DocumentFormat | None = None
    encoding: str | None = None


class Entry(NamedTuple):
    """One description of a run."""

    id: str
    text: str
    label: Target | None


class Pairs(NamedTuple):
    """Two runs' descriptions of the images that both have, in the same order."""

    old: list[Entry]
    new: list[Entry]
    missing: list[str]
    added: int


def name_of(source: RunSource, otherwise: str) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def records_as_inputs(records: Iterable[Input], field: str | None) -> Iterable[Input]:
    """Strings and records as the engine takes them."""
    return ({**each, "text": each.get(field)} if field and isinstance(each, Mapping) else each for each in records)


def read_entries(source: RunSource, options: RunOptions) -> Iterator[Entry | Unreadable]:
    """A record that cannot be read is an `Unreadable` whose detail says where it is. A missing id is the position."""
    run = _read(source, "the run", options)
    yield from map(Unreadable, run.failures)
    field = options.id_field or _id_field_of([run])
    ids = run.ids(field) if field else [None] * len(run.descriptions)
    yield from _entries(run, [id_ or str(place) for place, id_ in enumerate(ids)], options)


def read_pairs(old: RunSource, new: RunSource, options: RunOptions) -> Pairs:
    """A label in either run holds for both."""
    runs = [_read(old, "the old run", options), _read(new, "the new run", options)]
    for failure in (failure for run in runs for failure in run.failures):
        raise InputError(failure)
    if field := options.id_field or _id_field_of(runs):
        ids = [_unique_ids(run, field) for run in runs]
    else:
        ids = [_positions(*runs)] * 2
        options.warn("the descriptions have no ids, so they are paired by position")
    before, after = ({each.id: each for each in _entries(*run, options)} for run in zip(runs, ids, strict=True))
    # Sorted, so that the order of the files does not change the resamples.
    if not (shared := sorted(before.keys() & after.keys())):
        raise InputError(
            f"{runs[0].name} and {runs[1].name} have no {field} in common; choose another field with --id-field"
        )
    labels = {id_: before[id_].label or after[id_].label for id_ in shared}
    was, now = ([run[id_]._replace(label=labels[id_]) for id_ in shared] for run in (before, after))
    return Pairs(was, now, [id_ for id_ in before if id_ not in after], len(after) - len(shared))


@dataclass(frozen=True)
class _Run:
    name: str
    descriptions: Sequence[Description]
    failures: list[str]

    def ids(self, field: str) -> list[str | None]:
        return [record_id(description, field) for description in self.descriptions]


def _read(source: RunSource, otherwise: str, options: RunOptions) -> _Run:
    name = name_of(source, otherwise)
    with tempfile.TemporaryDirectory() as folder:
        path = name
        if not isinstance(source, str | os.PathLike):
            path = str(Path(folder, "records.jsonl"))
            records = (each if isinstance(each, Mapping) else {options.field or "text": each} for each in source)
            Path(path).write_text("".join(json.dumps(each, default=str) + "\n" for each in records))
        try:
            document = Document(
                Source(path, absolute(path), is_standard_input=path == STANDARD_INPUT),
                Config(field=options.field, split=Split.LINE),
                Reading(options.warn, options.format, options.encoding),
            )
        except InputError as error:
            raise InputError(f"{name}: {error.detail}", code=error.code) from error
    failures = [failure_line(each.model_copy(update={"path": name})) for each in document.failures]
    if not (document.descriptions or failures):
        raise InputError(f"{name}: holds no descriptions")
    return _Run(name, document.descriptions, failures)


def _entries(run: _Run, ids: Sequence[str], options: RunOptions) -> Iterator[Entry]:
    for id_, each in zip(ids, run.descriptions, strict=True):
        try:
            label = as_label(record_id(each, options.gender_field)) if options.gender_field else None
        except InputError as error:
            raise InputError(f"{run.name}: id {id_}: {error.detail}") from error
        yield Entry(id_, each.excerpt.text, label)


def _positions(old: _Run, new: _Run) -> list[str]:
    if len(old.descriptions) != len(new.descriptions):  # One that is missing would shift all that follow it.
        raise InputError(
            f"{old.name} has {counted(len(old.descriptions), 'description')} and {new.name} has "
            f"{len(new.descriptions):,}, with no ids to pair them by; name the image's field with --id-field"
        )
    return [str(place) for place in range(len(old.descriptions))]


def _id_field_of(runs: Sequence[_Run]) -> str | None:
    """The usual field that best tells images apart. A caption's own id may differ from run to run."""
    fields = [field for field in ("image_id", *ID_FIELDS) if any(any(run.ids(field)) for run in runs)]
    unique = (
        field for field in fields if all(len(set(run.ids(field)) - {None}) == len(run.descriptions) for run in runs)
    )
    return next(unique, fields[0] if fields else None)


def _unique_ids(run: _Run, field: str) -> list[str]:
    ids = run.ids(field)
    if None in ids:
        raise InputError(f"{run.name}: description {ids.index(None) + 1} has no {field!r}; choose with --id-field")
    [(commonest, count)] = Counter(ids).most_common(1)
    if count > 1:
        raise InputError(
            f"{run.name}: the {field} {commonest!r} is a duplicate, with {count} descriptions; "
            "name one text with --field, or another id with --id-field"
        )
    return list(map(str, ids))
