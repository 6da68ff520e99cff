"""CommonMark with the HTML inside it, as site generators extend it, and MDX."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from connote.documents.components import read_with_expressions
from connote.documents.directives import CODE_DIRECTIVES, read_directive
from connote.documents.excerpt import Excerpt
from connote.documents.found import UNKNOWN_VALUE, Description, Embedded, Found
from connote.documents.html import read_html, uncommented
from connote.documents.kinds import DocumentFormat
from connote.documents.tags import unescaped
from connote.documents.templates import TEMPLATE_CODE, read_arguments, read_shortcodes

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\"'#\[\w.-]+ ?[:= \]])(.*?)\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
# MkDocs indents what a tab or an admonition holds, as Markdown does under a list item.
_MKDOCS_BLOCK = re.compile(r"""^([ \t]*)(?:!!!|\?\?\?|===)[+!]? +(?=["\w])""", re.MULTILINE)
_ATTRIBUTE_LIST = re.compile(r"\{[^{}]{0,5000}+\}")
_NOT_MARKDOWN_INSIDE = re.compile(r"<(?:!--|(?:pre|code|script|style|textarea)\b)", re.IGNORECASE)
_COLON_DIRECTIVE = re.compile(r"^[ \t]*:{3,} ?\{([\w-]+)\}.*", re.MULTILINE)
_END_OF_A_COLON_DIRECTIVE = re.compile(r"^[ \t]*:{3,}|\Z", re.MULTILINE)
_DIRECTIVE_NAME = re.compile(r"\{(=?[\w-]+)")
_NOT_A_CELL_OPTION = re.compile(r"^(?:(?:#|//|%%)\| ?|.+)", re.MULTILINE)
_CELL_LANGUAGES = frozenset({"r", "python", "julia", "ojs", "bash", "sh", "sql", "js", "dot", "stan"})
_FORMAT_OF_DIRECTIVE = {"eval-rst": DocumentFormat.RST, "raw": DocumentFormat.HTML, "=html": DocumentFormat.HTML}
_INLINE_SYNTAX = re.compile(
    r"\\[!-/:-@\[-`{-~\n]|[*`]+|(?<![^\W_])_+|_+(?![^\W_])|!?\[|\](?:\([^()]{0,2000}\))?|</?[A-Za-z][^<>]{0,500}>"
)
_ESCAPED_MARK = re.compile(r"(?<!\\)\\[<{]")
_BRACE = re.compile(r"(?<!\\)[{}]")
_ANGLE_BRACKET = re.compile("<")

_InlineRule = Callable[[StateInline, bool], bool]


def read_markdown(source: Excerpt) -> Iterator[Found | Embedded]:
    front_matter, source = _split(source)
    # Filled with no spaces, so that "![…]({{ site.url }}/a.png)" is an image, as it will be when the site is built.
    text = TEMPLATE_CODE.sub(lambda code: UNKNOWN_VALUE * len(code[0]), source.text)
    text = _MKDOCS_BLOCK.sub(lambda block: f"{block[1]}-   ".ljust(len(block[0]), "x"), text)
    found, markup = _blocks_and_markup(replace(source, text=text), is_mdx=False)
    found += [*front_matter, *read_html(markup)]
    yield from found
    outside_code = {markup.starts[mark.start()] for mark in re.finditer(UNKNOWN_VALUE, markup.text)}
    yield from uncommented((each for each in read_shortcodes(source) if each.offset in outside_code), found)
    attribute_lists = (markup[match.start() : match.end()] for match in _ATTRIBUTE_LIST.finditer(markup.text))
    yield from uncommented((each for code in attribute_lists for each in read_arguments(code)), found)


def read_mdx(source: Excerpt) -> Iterator[Found | Embedded]:
    front_matter, source = _split(source)
    blocks, markup = _blocks_and_markup(source, is_mdx=True)
    found = [*front_matter, *read_with_expressions(markup)]
    yield from found
    yield from uncommented((each for each in blocks if isinstance(each, Description)), found)


def _split(source: Excerpt) -> tuple[list[Embedded], Excerpt]:
    """The front matter, if there is any, and the rest."""
    if not (match := _FRONT_MATTER.match(source.text)):
        return [], source
    kind = DocumentFormat.YAML if match[1] == "---" else DocumentFormat.TOML
    return [Embedded(kind, source[match.start(2) : match.end(2)])], source[match.end() :]


def _blocks_and_markup(source: Excerpt, *, is_mdx: bool) -> tuple[list[Found | Embedded], Excerpt]:
    """What Markdown's own syntax holds, and the rest for a reader of tags: no code, images or "<" that is only text."""
    source = replace(source, text=source.text.replace("\0", "\ufffd").replace("\r", " "))  # The parser would do so.
    parser = _parser(is_mdx=is_mdx)
    references: dict[str, object] = {}
    line_starts = list(accumulate((len(line) + 1 for line in source.text.split("\n")), initial=0))
    found: list[Found | Embedded] = []
    markup: list[Excerpt] = []
    for block in parser.parse(source.text, references):
        if block.map is None:
            continue
        start, end = (line_starts[line] for line in block.map)
        if block.type == "fence" and (directive := _DIRECTIVE_NAME.match(block.info.strip())):
            body = line_starts[block.map[0] + 1]
            body_end = line_starts[min(block.map[0] + 1 + block.content.count("\n"), len(line_starts) - 1)]
            found += _read_fence(directive[1], source[start:body], source[body:body_end])
        elif block.type in ("inline", "html_block"):
            content = _located(block.content, source, start)
            is_markdown = block.type == "inline" or not _NOT_MARKDOWN_INSIDE.search(content.text)
            has_marks = any(mark in content.text for mark in (("![", "<", "{") if block.type == "inline" else ("![",)))
            tokens = parser.inline.parse(content.text, parser, references, []) if is_markdown and has_marks else []
            found += (_image(content, token) for token in tokens if token.type == "image")
            if block.type == "inline":
                found += _read_colon_directives(source, start, end)
                content = content.blanked(_not_markup(content.text, tokens, is_mdx=is_mdx))
            markup.append(content)
    return found, Excerpt.joined(markup)


def _image(content: Excerpt, token: Token) -> Description:
    start = token.meta["span"][0]
    label = content[start + 2 : start + 2 + len(token.content)].sub(_INLINE_SYNTAX, _as_shown)
    return Description(unescaped(label).as_one_line(), content.starts[start])


def _read_fence(name: str, opening: Excerpt, body: Excerpt) -> Iterator[Description | Embedded]:
    """A MyST directive, or a code cell of Quarto or R Markdown, whose options may describe the figure that it draws."""
    if name.lower() in _CELL_LANGUAGES or name in CODE_DIRECTIVES:
        yield from read_arguments(opening)
        yield Embedded(DocumentFormat.YAML, body.sub(_NOT_A_CELL_OPTION, lambda _: ""))
    else:
        yield from read_directive(name, body, opening.starts[0])
        indent = re.compile(rf"^ {{1,{len(opening) - len(opening.text.lstrip()) or 1}}}", re.MULTILINE)
        kind = _FORMAT_OF_DIRECTIVE.get(name, DocumentFormat.MARKDOWN)
        if name != "figure":
            yield Embedded(kind, body.sub(indent, lambda _: "") if opening.text[0] == " " else body)


def _read_colon_directives(source: Excerpt, start: int, end: int) -> Iterator[Description]:
    """To CommonMark these are paragraphs, so only their options and captions need reading."""
    for opening in _COLON_DIRECTIVE.finditer(source.text, start, end):
        closing = _END_OF_A_COLON_DIRECTIVE.search(source.text, opening.end())
        body = source[opening.end() + 1 : closing.start() if closing else None]
        yield from read_directive(opening[1], body, source.starts[opening.start()])


def _located(content: str, source: Excerpt, cursor: int) -> Excerpt:
    """The parser drops each line's indentation and quote marks, and does not say how much it dropped."""
    lines = []
    for line in filter(None, map(str.strip, content.split("\n"))):
        if (start := source.text.find(line, cursor)) >= 0:
            cursor = start + len(line)
            lines += [source[start:cursor], source[cursor - 1 : cursor].standing_for("\n")]
    return Excerpt.joined(lines)


def _not_markup(text: str, tokens: list[Token], *, is_mdx: bool) -> Iterator[tuple[int, int]]:
    no_tag = _ESCAPED_MARK if is_mdx else _ANGLE_BRACKET
    done = open_braces = 0
    for token in (token for token in tokens if "span" in token.meta):
        start, end = token.meta["span"]
        yield from (mark.span() for mark in no_tag.finditer(text, done, start))
        open_braces += sum(1 if brace == "{" else -1 for brace in _BRACE.findall(text, done, start))
        is_a_template_string = is_mdx and open_braces > 0 and token.type == "code_inline"
        if token.type != "html_inline" and not is_a_template_string:
            yield start, end
        done = end
    yield from (mark.span() for mark in no_tag.finditer(text, done))


def _as_shown(syntax: str) -> str:
    return syntax[1] if syntax[0] == "\\" else ""


def _noting_its_span(rule: _InlineRule) -> _InlineRule:
    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count:
            state.tokens[-1].meta["span"] = start, state.pos
        return matched

    return noting


@cache
def _parser(*, is_mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 50})
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.core.ruler.disable("inline")  # Most paragraphs hold no image, and need no parsing.
    parser.inline.ruler.at("image", _noting_its_span(rules_inline.image))
    parser.inline.ruler.at("backticks", _noting_its_span(rules_inline.backtick))
    parser.inline.ruler.at("html_inline", _noting_its_span(rules_inline.html_inline))
    # MDX has no indented code, and reads Markdown inside its tags.
    return parser.disable(["code", "html_block", "html_inline"]) if is_mdx else parser
