"""Reads a run from a file or from a program's own records, and pairs two runs by image."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from connote.documents.formats import read_document, read_source
from connote.documents.found import Description, ParseError, ParseWarning
from connote.documents.kinds import DocumentFormat, format_by_name
from connote.linting.formats.text import counted
from connote.linting.paths import printable
from connote.records.columns import Columns, usual_ids
from connote.records.json import json_records
from connote.records.names import ID_FIELDS
from connote.records.reader import RecordReader, with_warnings
from connote.records.types import BadRecord, InputFormat, ReadOptions, Record
from connote.runs.labels import as_label
from connote_core.errors import InputError
from connote_core.profiling.items import Input, ItemOrError, Unreadable, as_items
from connote_core.readers.decoding import STANDARD_INPUT, open_binary, open_standard_input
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


def records_as_inputs(records: Iterable[Input], options: RunOptions) -> Sequence[Input | ItemOrError]:
    """Strings and records as the engine takes them. A record's text and id are found as in a file."""
    given = list(records)
    if not options.field and all("text" in each for each in given if isinstance(each, Mapping)):
        return given
    read = _records(given, "the descriptions", options)
    return list(as_items({"id": each.id, "text": each.text} if isinstance(each, Record) else each for each in read))


def read_entries(source: RunSource, options: RunOptions) -> Iterator[Entry | Unreadable]:
    """A record that cannot be read is an `Unreadable` whose detail says where it is. A missing id is the position."""
    for position, record in enumerate(_records(source, name := name_of(source, "the run"), options)):
        yield record if isinstance(record, Unreadable) else _entry(name, record, record.id or str(position), options)


def read_pairs(old: RunSource, new: RunSource, options: RunOptions) -> Pairs:
    """A label in either run holds for both."""
    runs = [_read(old, "the old run", options), _read(new, "the new run", options)]
    if field := options.id_field or _id_field_of(runs):
        ids = [_unique_ids(run, field) for run in runs]
    else:
        ids = [_positions(*runs)] * 2
        options.warn("the descriptions have no ids, so they are paired by position")
    before, after = (
        {id_: entry._replace(id=id_) for id_, entry in zip(own_ids, run.entries, strict=True)}
        for run, own_ids in zip(runs, ids, strict=True)
    )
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
    entries: list[Entry]
    possible_ids: list[Mapping[str, str | None]]
    """Each entry's values of the fields that could name its image."""

    def ids(self, field: str) -> list[str | None]:
        return [each.get(field) for each in self.possible_ids]


def _read(source: RunSource, otherwise: str, options: RunOptions) -> _Run:
    run = _Run(name_of(source, otherwise), [], [])
    for position, record in enumerate(_records(source, run.name, options)):
        if isinstance(record, Unreadable):
            raise InputError(record.detail)
        run.entries.append(_entry(run.name, record, record.id or str(position), options))
        run.possible_ids.append({options.id_field: record.id} if options.id_field else usual_ids(record.fields))
    return run


def _records(source: RunSource, name: str, options: RunOptions) -> Iterator[Record | Unreadable]:
    is_empty = True
    try:
        for record in _any_records(source, name, options):
            is_empty = False
            if isinstance(record, Record):
                yield record
            else:
                place = f"{name}: record {record.number}" if record.number else f"{name}:{record.line}: the record"
                yield Unreadable(f"{place} {record.fault}", record.id)
    except InputError as error:
        raise InputError(f"{name}: {error.detail}", code=error.code) from error
    if is_empty:
        raise InputError(f"{name}: holds no descriptions")


def _any_records(source: RunSource, name: str, options: RunOptions) -> Iterator[Record | BadRecord]:
    kind = options.format or format_by_name(name)
    is_data = kind is None or kind.name in InputFormat.__members__
    reading = ReadOptions(
        field=options.field,
        id_field=options.id_field,
        format=InputFormat(options.format) if options.format and is_data else None,
        encoding=options.encoding,
        relaxed_json=True,
        needed_fields=(options.gender_field,) if options.gender_field else (),
    )
    columns = Columns(reading, lambda message: options.warn(f"{name}: {message}"))
    if not isinstance(source, str | os.PathLike):
        values = (dict(each) if isinstance(each, Mapping) else each for each in source)
        yield from with_warnings(json_records(enumerate(values, start=1), columns), columns)
        return
    with open_standard_input() if name == STANDARD_INPUT else open_binary(Path(name)) as stream:
        if kind is None or is_data:
            yield from RecordReader(stream, name, reading, columns.warn)
        else:
            yield from _described_in(read_source(stream, columns.warn, options.encoding), kind, columns)


def _described_in(markup: str, kind: DocumentFormat, columns: Columns) -> Iterator[Record | BadRecord]:
    found = (each for each in read_document(markup, kind, columns) if isinstance(each, Description | ParseError))
    for each in sorted(found, key=lambda each: each.offset):
        if isinstance(each, Description):
            yield Record(each.excerpt.text, None, 0)
        elif isinstance(each, ParseWarning):
            columns.warn(each.detail)
        else:
            raise InputError(each.detail)


def _entry(name: str, record: Record, id_: str, options: RunOptions) -> Entry:
    id_ = printable(id_)
    try:
        return Entry(id_, record.text, as_label(record.get(options.gender_field)) if options.gender_field else None)
    except InputError as error:
        raise InputError(f"{name}: id {id_}: {error.detail}") from error


def _positions(old: _Run, new: _Run) -> list[str]:
    if len(old.entries) != len(new.entries):  # One that is missing would shift all that follow it.
        raise InputError(
            f"{old.name} has {counted(len(old.entries), 'description')} and {new.name} has "
            f"{len(new.entries):,}, with no ids to pair them by; name the image's field with --id-field"
        )
    return [str(place) for place in range(len(old.entries))]


def _id_field_of(runs: Sequence[_Run]) -> str | None:
    """The usual field that best tells images apart. A caption's own id may differ from run to run."""
    filled = {field for run in runs for each in run.possible_ids for field, value in each.items() if value}
    fields = [field for field in dict.fromkeys(("custom_id", "image_id", *ID_FIELDS)) if field in filled]
    unique = (field for field in fields if all(len(set(run.ids(field)) - {None}) == len(run.entries) for run in runs))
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
    return [printable(str(each)) for each in ids]
