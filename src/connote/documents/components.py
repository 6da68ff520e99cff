"""Svelte and Astro, which are HTML with JavaScript in braces, and the same braces in MDX."""

import re
from collections.abc import Iterator

from connote.documents.excerpt import Excerpt
from connote.documents.found import UNKNOWN_VALUE, Embedded, Found
from connote.documents.html import read_html
from connote.documents.kinds import DocumentFormat
from connote.documents.tags import describes

_SCRIPT = re.compile(r"\A\s*---\n(.*?)\n---|<script\b[^<>]*>(.*?)(?:</script|\Z)", re.DOTALL)
_SCRIPT_TOKEN = re.compile(r"""[{}]|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""", re.DOTALL)
_ANY_BRACE = re.compile(r"\{")
# Astro nests HTML in braces, with tags left unclosed as JSX does not allow, so such braces are left to the HTML reader.
_VALUE_OR_COMMENT = re.compile(r"(?<==)\{|\{(?=/\*|[^<{}]*+\})")
_ATTRIBUTE_BEFORE = re.compile(r"""\s([\w-]+)\s*=\s*["']?\Z""")
_LONGEST_ATTRIBUTE_NAME = 40


def read_component(source: Excerpt) -> Iterator[Found | Embedded]:
    scripts = [match.span(match.lastindex or 0) for match in _SCRIPT.finditer(source.text)]
    yield from (Embedded(DocumentFormat.TSX, source[start:end]) for start, end in scripts)
    yield from read_with_expressions(source.blanked(scripts), _VALUE_OR_COMMENT)


def read_with_expressions(markup: Excerpt, opening: re.Pattern[str] = _ANY_BRACE) -> Iterator[Found | Embedded]:
    """Read HTML in which each brace that matches `opening` starts an expression."""
    expressions = list(_expressions(markup.text, opening))
    for start, end in expressions:
        yield from _read_expression(markup, start, end)
    yield from read_html(markup.blanked(expressions, UNKNOWN_VALUE))


def _expressions(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """The spans of the outermost braces."""
    end = 0
    while brace := opening.search(text, end):
        depth = 0
        for token in _SCRIPT_TOKEN.finditer(text, brace.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                end = token.end()
                break
        else:
            return
        yield brace.start(), end


def _read_expression(markup: Excerpt, start: int, end: int) -> Iterator[Found | Embedded]:
    expression = markup[start:end]
    attribute = _ATTRIBUTE_BEFORE.search(markup.text, max(0, start - _LONGEST_ATTRIBUTE_NAME), start)
    is_a_description = attribute is not None and describes(attribute[1])
    if is_a_description or any(mark in expression.text for mark in ("<", "/*", "alt:", "Alt:")):
        from connote.documents.jsx import read_expression

        tag = markup.starts[max(0, markup.text.rfind("<", 0, start))]
        yield from read_expression(expression, describes_at=tag if is_a_description else None)
