"""Chooses the reader for a file. A parser is imported only when a file needs it."""

import io
import re
from collections.abc import Iterator
from enum import StrEnum
from pathlib import PurePath

from connote.documents.excerpt import Excerpt
from connote.documents.found import DataOptions, Found
from connote_core.readers.decoding import Warn, read_lines
from connote_core.readers.fields import TextField
from connote_core.readers.inputs import Split
from connote_core.readers.json_records import starts_json
from connote_core.readers.tables import heads_one_column, starts_table


class DocumentFormat(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"
    MDX = "mdx"
    JSX = "jsx"
    TSX = "tsx"
    VUE = "vue"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    TEXT = "text"


FORMAT_BY_SUFFIX = {f".{each}": each for each in DocumentFormat} | {
    ".htm": DocumentFormat.HTML,
    ".xhtml": DocumentFormat.HTML,
    ".svg": DocumentFormat.HTML,
    ".md": DocumentFormat.MARKDOWN,
    ".js": DocumentFormat.JSX,
    ".ndjson": DocumentFormat.JSONL,
    ".txt": DocumentFormat.TEXT,
}

_MARKDOWN = re.compile(r"!\[[^\[\]]*\]|^ {0,3}(?:```|~~~)|`<[A-Za-z]", re.MULTILINE)
_SCRIPT = re.compile(
    r"""[\w-]=\{(?![{%])|^(?:import\b.*["'];?$|export (?:default|const|function) )|\{/\*""", re.MULTILINE
)
# Under the heading of some prose comes a blank line or a rule.
_CELL = re.compile(r".*?\w|\Z")
_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
_TAG = re.compile(r"<(?:!doctype|[a-z][\w.-]*+(?:\s[^<>]*)?/?>)", re.IGNORECASE)


def read_source(stream: io.BufferedReader, warn: Warn, encoding: str | None = None) -> str:
    """All of a file, with line feeds for line ends."""
    return "".join(read_lines(stream, warn=warn, encoding=encoding)).replace("\r\n", "\n").replace("\r", "\n")


def format_of(name: str, source: str, field: TextField) -> DocumentFormat:
    """By the file's name, or else by its content."""
    named = FORMAT_BY_SUFFIX.get(PurePath(name).suffix.lower())
    if named not in (None, DocumentFormat.TEXT):  # Spreadsheets save tables as ".txt".
        return named
    first_line, _, below = source.lstrip().partition("\n")
    if starts_json(first_line):
        return DocumentFormat.JSON
    if starts_table(first_line, field) or (heads_one_column(first_line, field) and _CELL.match(below)):
        return DocumentFormat.CSV
    return named or _markup_format(source)


def read_document(source: str, kind: DocumentFormat, options: DataOptions, split: Split) -> Iterator[Found]:
    whole = Excerpt.whole(source)
    match kind:
        case DocumentFormat.HTML | DocumentFormat.VUE:
            from connote.documents.html import read_html

            return read_html(whole)
        case DocumentFormat.MARKDOWN | DocumentFormat.MDX:
            from connote.documents.markdown import read_markdown, read_mdx

            return read_mdx(whole) if kind is DocumentFormat.MDX else read_markdown(whole)
        case DocumentFormat.JSX | DocumentFormat.TSX:
            from connote.documents.jsx import read_jsx

            return read_jsx(whole)
        case DocumentFormat.JSON | DocumentFormat.JSONL:
            from connote.documents.json import read_json

            return read_json(whole, options)
        case DocumentFormat.CSV | DocumentFormat.TSV:
            from connote.documents.csv import read_csv

            return read_csv(whole, options)
        case DocumentFormat.TEXT:
            from connote.documents.prose import read_prose

            return read_prose(whole, options, split)


def _markup_format(source: str) -> DocumentFormat:
    has_tags = _TAG.search(source) is not None
    is_a_page = source.lstrip()[:9].lower().startswith(("<!doctype", "<html", "<template", "<script", "<?xml", "<svg"))
    if is_a_page:
        return DocumentFormat.HTML
    if _MARKDOWN.search(source) or (has_tags and _HEADING.search(source)):
        return DocumentFormat.MDX if _SCRIPT.search(source) else DocumentFormat.MARKDOWN
    if _SCRIPT.search(source):
        return DocumentFormat.JSX
    return DocumentFormat.HTML if has_tags else DocumentFormat.TEXT
