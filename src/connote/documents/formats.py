"""Chooses the reader for a file. A slow parser is imported only when a file needs it."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from connote.documents import components, data, directives, html, metadata, prose, subtitles, templates
from connote.documents.excerpt import Excerpt
from connote.documents.found import Embedded, Found, ParseError, ParseWarning
from connote.documents.kinds import DocumentFormat, format_by_name
from connote.records.columns import Columns
from connote.records.parquet import parquet_lines
from connote.records.tables import heads_one_column, starts_table
from connote_core.readers.decoding import Warn, read_lines
from connote_core.readers.json_values import starts_json

_MOST_NESTING = 10
_SAMPLE_CHARACTERS = 100_000
_LINES_OF_A_PART = 10_000

_RST = re.compile(r"^ *\.\. (?:\|.*\| )?(?:image|figure):: ", re.MULTILINE)
_NOTEBOOK = re.compile(r'\s*\{\s*"cells":\s*\[\s*\{[^\[]{0,500}"cell_type"')
_MARKDOWN = re.compile(r"!\[[^\[\]]*\]|\{\{<|\A---\n\w+:|^:::|^ {0,3}(?:```|~~~)|`<[A-Za-z]", re.MULTILINE)
_SCRIPT = re.compile(
    r"""[\w-]=\{(?![{%])|^(?:import\b.*["'];?$|export (?:default|const|function) )|\{/\*""", re.MULTILINE
)
# Under the heading of some prose comes a blank line or a rule.
_CELL = re.compile(r".*?\w|\Z")
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
_TAG = re.compile(r"<(?:!doctype|[a-z][\w.-]*+(?:\s[^<>]*)?/?>)", re.IGNORECASE)


def read_source(stream: io.BufferedReader, warn: Warn, encoding: str | None = None, *, is_parquet: bool = False) -> str:
    """All of a file, with line feeds for line ends."""
    lines = parquet_lines(stream) if is_parquet else read_lines(stream, warn=warn, encoding=encoding)
    # Joined a part at a time, since a list of short lines takes many times the memory of their text.
    parts = iter(lambda: "".join(islice(lines, _LINES_OF_A_PART)), "")
    return "".join(part.replace("\r\n", "\n").replace("\r", "\n") for part in parts)


def format_of(name: str, source: str, columns: Columns) -> DocumentFormat:
    """By the file's name, or else by its content."""
    named = format_by_name(name)
    if named not in (None, DocumentFormat.TEXT):  # Spreadsheets save tables as ".txt".
        return named
    first_line, _, below = source[:_SAMPLE_CHARACTERS].lstrip().partition("\n")
    if starts_json(first_line):
        return DocumentFormat.NOTEBOOK if _NOTEBOOK.match(source) else DocumentFormat.JSON
    if first_line.startswith("WEBVTT"):
        return DocumentFormat.VTT
    if starts_table(first_line, columns) or (heads_one_column(first_line, columns) and _CELL.match(below)):
        return DocumentFormat.CSV
    return named or _markup_format(source)


def read_document(source: str, kind: DocumentFormat, columns: Columns) -> Iterator[Found]:
    pending = [(Embedded(kind, Excerpt.whole(source)), 0)]
    while pending:
        part, depth = pending.pop()
        if depth > _MOST_NESTING and part.excerpt:
            yield ParseWarning(part.excerpt.starts[0], "this is nested too deeply, and was not read")
        elif part.excerpt:
            for each in _read(part.excerpt, part.format, columns, field=None if depth else columns.options.field):
                if isinstance(each, Embedded):
                    pending.append((each, depth + 1))
                elif depth and isinstance(each, ParseError):  # The rest of the file can still be checked.
                    yield ParseWarning(each.offset, each.detail)
                else:
                    yield each


def _read(source: Excerpt, kind: DocumentFormat, columns: Columns, field: str | None) -> Iterator[Found | Embedded]:  # noqa: C901
    match kind:
        case DocumentFormat.HTML | DocumentFormat.VUE:
            return html.read_html(source)
        case DocumentFormat.SVELTE | DocumentFormat.ASTRO:
            return components.read_component(source)
        case DocumentFormat.PUG:
            return templates.read_arguments(source)
        case DocumentFormat.MARKDOWN | DocumentFormat.MDX:
            from connote.documents.markdown import read_markdown, read_mdx

            return read_mdx(source) if kind is DocumentFormat.MDX else read_markdown(source)
        case DocumentFormat.NOTEBOOK:
            return data.read_notebook(source)
        case DocumentFormat.RST:
            return directives.read_rst(source)
        case DocumentFormat.ASCIIDOC:
            return directives.read_asciidoc(source)
        case DocumentFormat.JSX | DocumentFormat.TSX:
            from connote.documents.jsx import read_jsx

            return read_jsx(source)
        case DocumentFormat.VTT:
            return subtitles.read_cues(source)
        case DocumentFormat.YAML:
            return metadata.read_yaml(source, field)
        case DocumentFormat.TOML:
            return metadata.read_toml(source, field)
        case DocumentFormat.JSON | DocumentFormat.JSONL | DocumentFormat.PARQUET:
            return data.read_json(source, columns)
        case DocumentFormat.CSV | DocumentFormat.TSV:
            return data.read_csv(source, columns)
        case DocumentFormat.TEXT:
            return prose.read_prose(source, columns)


def _markup_format(source: str) -> DocumentFormat:
    has_tags = _TAG.search(source) is not None
    is_a_page = source.lstrip()[:9].lower().startswith(("<!doctype", "<html", "<template", "<script", "<?xml", "<svg"))
    if is_a_page:
        return DocumentFormat.HTML
    if _RST.search(source) and "```" not in source:
        return DocumentFormat.RST
    if _MARKDOWN.search(source) or (has_tags and _HEADING.search(source)):
        return DocumentFormat.MDX if _SCRIPT.search(source) else DocumentFormat.MARKDOWN
    if _SCRIPT.search(source):
        return DocumentFormat.JSX
    return DocumentFormat.HTML if has_tags else DocumentFormat.TEXT
