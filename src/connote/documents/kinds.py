"""The table of formats: which reader a file's name calls for."""

from enum import StrEnum
from pathlib import PurePath


class DocumentFormat(StrEnum):
    HTML = "html"
    VUE = "vue"
    SVELTE = "svelte"
    ASTRO = "astro"
    PUG = "pug"
    MARKDOWN = "markdown"
    MDX = "mdx"
    NOTEBOOK = "notebook"
    RST = "rst"
    ASCIIDOC = "asciidoc"
    JSX = "jsx"
    TSX = "tsx"
    VTT = "vtt"
    YAML = "yaml"
    TOML = "toml"
    JSON = "json"
    JSONL = "jsonl"
    PARQUET = "parquet"
    CSV = "csv"
    TSV = "tsv"
    TEXT = "text"


_TEMPLATES = (
    "njk nunjucks liquid jinja jinja2 j2 djhtml twig hbs handlebars mustache ejs eta erb eex heex leex php phtml"
    " cshtml razor aspx ascx jsp ftl vm gohtml tmpl tpl webc"
)
_SUFFIXES = {
    DocumentFormat.HTML: f"html htm xhtml shtml svg {_TEMPLATES}",
    DocumentFormat.VUE: "vue",
    DocumentFormat.SVELTE: "svelte",
    DocumentFormat.ASTRO: "astro",
    DocumentFormat.PUG: "pug jade haml slim",
    DocumentFormat.MARKDOWN: "md markdown mdown mkd qmd rmd myst mdoc svx",
    DocumentFormat.MDX: "mdx",
    DocumentFormat.NOTEBOOK: "ipynb",
    DocumentFormat.RST: "rst rest",
    DocumentFormat.ASCIIDOC: "adoc asciidoc",
    DocumentFormat.JSX: "jsx js mjs cjs",
    DocumentFormat.TSX: "tsx ts mts",
    DocumentFormat.VTT: "vtt srt",
    DocumentFormat.YAML: "yaml yml",
    DocumentFormat.TOML: "toml",
    DocumentFormat.JSON: "json",
    DocumentFormat.JSONL: "jsonl ndjson",
    DocumentFormat.PARQUET: "parquet",
    DocumentFormat.CSV: "csv",
    DocumentFormat.TSV: "tsv tab",
    DocumentFormat.TEXT: "txt text",
}
FORMAT_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}

DATA_FORMATS = frozenset(map(DocumentFormat, ("json", "jsonl", "parquet", "csv", "tsv", "yaml", "toml")))
"""Most files in these formats are about something else, so one that gives no description does not count as read."""


def format_by_name(name: str) -> DocumentFormat | None:
    path = PurePath(name.lower())
    if path.suffix[1:] in _TEMPLATES.split() and format_by_name(path.stem) is DocumentFormat.MARKDOWN:
        return DocumentFormat.MARKDOWN  # Such as "index.md.njk".
    return FORMAT_BY_SUFFIX.get(path.suffix)
