"""`/v1/descriptions`, which reads an uploaded file with the reader that the commands use. Nothing of it is kept."""

import asyncio
from itertools import islice
from pathlib import PurePath
from typing import Annotated, Literal

from fastapi import FastAPI, Query, Request, Response

from connote.records.reader import FORMAT_BY_SUFFIX, RecordReader
from connote.records.types import BadRecord, InputFormat, ReadOptions, Split
from connote.records.types import Record as FileRecord
from connote_core import wire
from connote_core.errors import InputError
from connote_core.service.problems import RefusalError, documented_problems
from connote_core.service.replies import unless_caller_leaves
from connote_core.types import Failure, Limits, Record

_MARKUP_SUFFIXES = {".htm", ".html", ".xml", ".svg", ".jsx", ".tsx", ".vue", ".svelte"}
_MOST_SEPARATORS = 500_000
_MOST_FIELDS = 200
_MOST_WARNINGS = 20
_LONGEST_LABEL = 2_000

_Name = Annotated[str | None, Query(max_length=500)]
_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
_PROBLEMS = documented_problems(
    {
        408: "The body stopped arriving.",
        413: "The file is too large, or has too many descriptions.",
        422: "The file cannot be read, or a parameter is not valid.",
    }
)


class FileDescription(Record):
    """One record of a file. It has either `text` or `error`."""

    id: str | None
    text: str | None = None
    gender: str | None = None
    scene: str | None = None
    """This and `gender` are the record's fields of those names."""
    error: Failure | None = None


class FileContents(Record):
    """The descriptions in a file, and how they were found."""

    descriptions: list[FileDescription]
    needs_field: bool
    """True when it is not clear which field holds the text. There are then no descriptions: choose from `fields`."""
    fields: list[str]
    """The file's columns, or the dotted paths of its JSON, starting with those that hold text."""
    field: str | None
    """The field that the texts are from. It is null for plain text, and for a list of strings."""
    id_field: str | None
    is_plain_text: bool
    """Whether `split` applies."""
    warnings: list[str]


def add_files_route(app: FastAPI, limits: Limits) -> None:
    @app.post(
        "/v1/descriptions", response_model=FileContents, responses=_PROBLEMS, openapi_extra={"requestBody": _BODY}
    )
    async def read_descriptions(
        request: Request,
        name: _Name = None,
        field: _Name = None,
        id_field: _Name = None,
        split: Literal["line", "paragraph", "whole"] = "line",
    ) -> Response:
        """Read the descriptions in a text, CSV or JSON file, sent as the body. The file is not kept.

        The ending of `name` suggests the format. `field` and `id_field` choose the columns, and an empty `id_field`
        reads no ids. `split` says what one description of a plain text is.
        """
        by = Split.LINE if split == "line" else Split.PARAGRAPH
        options, content = ReadOptions(field=field or None, id_field=id_field, split=by), await request.body()

        def read() -> str:
            contents = _contents(content, name or "", options, limits)
            return (_as_one_text(contents) if split == "whole" else contents).to_json()

        return Response(await unless_caller_leaves(request, asyncio.to_thread(read)), media_type="application/json")


def _contents(content: bytes, name: str, options: ReadOptions, limits: Limits) -> FileContents:
    _refuse_other_formats(content, PurePath(name).suffix.lower())
    _refuse_too_many_parts(content)
    warnings: list[str] = []
    reader = RecordReader(content, name, options, warnings.append)
    columns, needs_field = reader.columns, False
    try:
        descriptions = _within_limits(reader, limits)
    except InputError as error:
        descriptions, needs_field = [], error.code == "unclear_field" and bool(columns.usable) and not options.field
        if not needs_field or columns.text:
            raise InputError(f"the file {error.detail}", code=error.code) from error
    if not descriptions and not needs_field:
        raise InputError("the file holds no descriptions")
    return FileContents(
        descriptions=descriptions,
        needs_field=needs_field,
        fields=list(dict.fromkeys([*columns.usable, *columns.names]))[:_MOST_FIELDS],
        field=next(filter(None, columns.text), None),
        id_field=columns.id,
        is_plain_text=reader.format is InputFormat.TEXT,
        warnings=warnings[:_MOST_WARNINGS],
    )


def _refuse_other_formats(content: bytes, suffix: str) -> None:
    if suffix in _MARKUP_SUFFIXES:
        raise InputError("the file is markup; the command connote check reads its alt text")
    # It is compressed, so the limit on the body would not bound the memory that it takes.
    if FORMAT_BY_SUFFIX.get(suffix) is InputFormat.PARQUET or content.startswith(b"PAR1"):
        raise InputError("the file is Parquet, which only the commands read; use connote report, or save it as CSV")


def _refuse_too_many_parts(content: bytes) -> None:
    """Each line, cell or JSON value takes many times its size once it is read."""
    if sum(map(content.count, (*b"\n\r,;\t|[{", b'""'))) - content.count(b"\r\n") > _MOST_SEPARATORS:
        detail = (
            f"the file has over {_MOST_SEPARATORS:,} lines, cells and values; drop some columns, or use connote report"
        )
        raise RefusalError(wire.CONTENT_TOO_LARGE, wire.BODY_TOO_LARGE, detail)


def _within_limits(reader: RecordReader, limits: Limits) -> list[FileDescription]:
    descriptions, size = [], 0
    for position, record in enumerate(islice(reader, limits.max_items + 1), start=1):
        descriptions.append(each := _description(record, reader.id_of(record, position)))
        # Records inherit fields from the objects around them, so they can add up to more than the file.
        size += sum(len(value or "") for value in (each.id, each.text, each.gender, each.scene))
        if size > 2 * limits.max_body_bytes:
            raise RefusalError(wire.CONTENT_TOO_LARGE, wire.BODY_TOO_LARGE, "the file's records are too large in all")
    if len(descriptions) > limits.max_items:
        detail = f"the file has more descriptions than the limit of {limits.max_items:,}"
        raise RefusalError(wire.CONTENT_TOO_LARGE, wire.TOO_MANY_ITEMS, detail)
    return descriptions


def _description(record: FileRecord | BadRecord, id_: str | None) -> FileDescription:
    id_ = id_ and _encodable(id_)
    if isinstance(record, BadRecord):
        return FileDescription(id=id_, error=Failure(code="unreadable_record", detail=_encodable(record.message)))
    if _encodable(record.text) != record.text:
        detail = f"line {record.line} holds half of a surrogate pair"
        return FileDescription(id=id_, error=Failure(code="invalid_unicode", detail=detail))
    gender, scene = ((value := record.get(name)) and _encodable(value[:_LONGEST_LABEL]) for name in ("gender", "scene"))
    return FileDescription(id=id_, text=record.text, gender=gender, scene=scene)


def _encodable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no reply can carry."""
    return text.encode("utf-8", "backslashreplace").decode()


def _as_one_text(contents: FileContents) -> FileContents:
    if not contents.is_plain_text or any(each.error for each in contents.descriptions):
        return contents
    text = "\n\n".join(each.text or "" for each in contents.descriptions)
    return contents.model_copy(update={"descriptions": [FileDescription(id=None, text=text)]})
