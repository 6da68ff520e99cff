"""The code in templates: Jinja, Liquid, Go, ERB, PHP and the like, and the shortcodes of site generators."""

import re
from collections.abc import Iterator

from connote.documents.excerpt import Excerpt
from connote.documents.found import UNKNOWN_VALUE, Description
from connote.documents.tags import DESCRIBING_NAME, unescaped
from connote.records.names import IMAGE_SUFFIX

TEMPLATE_CODE = re.compile(
    r"\{\{<[^{}]{0,5000}>\}\}|\{\{[^<{}]{0,5000}+\}\}|\{%(?:[^{}%]|%(?!\})|\{\{[^{}]{0,500}+\}\}){0,5000}+%\}"
    r"|<\?[^<]{0,5000}?\?>|<%[^<]{0,5000}?%>"
)

_STRING = (
    r"""(?:"(?P<double>(?:\\.|[^"\\]){0,5000}+)"|'(?P<single>(?:\\.|[^'\\]){0,5000}+)'|`(?P<raw>[^`]{0,5000}+)`)"""
)
_ARGUMENT = re.compile(rf"""(?<![\w.-]){DESCRIBING_NAME}["']?\s*(?:=>|[=:]|(?<=")\s)\s*{_STRING}""")
_POSITIONAL_ARGUMENT = re.compile(rf"(?P<name>[=:]\s*)?{_STRING}")
_IMAGE_SHORTCODE = re.compile(r"\{(?:%|\{[<%])-?\s*[\w-]{0,30}(?:image|img|figure|picture|photo)", re.IGNORECASE)
_WORDS = re.compile(r"[^\W\d_] +[^\W\d_]")
_SIZES_OR_PATH = re.compile(rf"\((?:min|max)-|\d(?:vw|px)\b|{IMAGE_SUFFIX}$")
# Code whose result is a literal, or a translation of one that is written in English.
_LITERAL = re.compile(
    r"[{<][{%?][-=]?\s*(?:php\s+)?(?:echo\s+)?(?:(?:trans(?:late)?|gettext|_[_e]?|esc_(?:attr|html)_[_e])\s*\(?\s*)?"
    r"""(["'])(?P<text>[^"'\\<>]+)\1(?:\s*,\s*["'][\w-]+["'])?\s*\)?;?\s*(?:\|\s*(?:e|escape|safe|trans)\s*)?-?[}%?][}>]"""
)
_ESCAPE = re.compile(r"""\\["'\\]""")


def without_code(source: Excerpt) -> Excerpt:
    """Blank out template code, but for the literal text that it prints."""

    def printed(code: re.Match[str]) -> str:
        if literal := _LITERAL.fullmatch(code[0]):
            return (" " * literal.start("text") + literal["text"]).ljust(len(code[0]))
        return UNKNOWN_VALUE.ljust(len(code[0]))

    return Excerpt(TEMPLATE_CODE.sub(printed, source.text), source.starts, source.ends)


def read_shortcodes(source: Excerpt) -> Iterator[Description]:
    """The descriptions that are passed to shortcodes, includes and helpers."""
    for match in TEMPLATE_CODE.finditer(source.text):
        if match[0][3:5] == "/*":  # Hugo shows such a shortcode, and does not run it.
            continue
        code = source[match.start() : match.end()]
        yield from read_arguments(code, code.starts[0])
        if _IMAGE_SHORTCODE.match(code.text):  # Eleventy's take the alt text by position.
            for argument in _POSITIONAL_ARGUMENT.finditer(code.text):
                text = _value(code, argument)
                is_words = _WORDS.search(text.text) and not _SIZES_OR_PATH.search(text.text)
                if is_words and not argument["name"]:
                    yield Description(text, code.starts[0])


def read_arguments(code: Excerpt, offset: int | None = None) -> Iterator[Description]:
    """Quoted values that are named as descriptions, as in `alt="…"`, `alt: "…"` and `'alt' => '…'`."""
    for argument in _ARGUMENT.finditer(code.text):
        yield Description(_value(code, argument), code.starts[argument.start()] if offset is None else offset)


def _value(code: Excerpt, argument: re.Match[str]) -> Excerpt:
    start, end = argument.span(argument.lastgroup or 0)
    return unescaped(without_code(code[start:end]).sub(_ESCAPE, lambda escape: escape[1])).as_one_line()
