"""CommonMark, with the HTML inside it, and MDX."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from connote.documents.excerpt import Excerpt
from connote.documents.found import UNKNOWN_VALUE, Comment, Description, Found
from connote.documents.html import DESCRIBING_ATTRIBUTES, TEMPLATE_CODE, read_html, unescaped

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\"'#\w-]+ ?[:= ]).*?\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_INLINE_SYNTAX = re.compile(
    r"\\[!-/:-@\[-`{-~\n]|[*`]+|(?<![^\W_])_+|_+(?![^\W_])|!?\[|\](?:\([^()]{0,2000}\))?|</?[A-Za-z][^<>]{0,500}>"
)
_ESCAPED_MARK = re.compile(r"(?<!\\)\\[<{]")
_BRACE = re.compile(r"(?<!\\)[{}]")
_ANGLE_BRACKET = re.compile("<")
_SCRIPT_TOKEN = re.compile(r"""[{}]|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'""", re.DOTALL)
_ATTRIBUTE_BEFORE = re.compile(r"\s([\w-]+)\s*=\s*\Z")
_LONGEST_ATTRIBUTE_NAME = 40

_InlineRule = Callable[[StateInline, bool], bool]


def read_markdown(source: Excerpt) -> Iterator[Found]:
    # Filled with no spaces, so that "![…]({{ site.url }}/a.png)" is an image, as it will be when the site is built.
    source = replace(source, text=TEMPLATE_CODE.sub(lambda code: UNKNOWN_VALUE * len(code[0]), source.text))
    images, markup = _images_and_markup(source, is_mdx=False)
    yield from images
    yield from read_html(markup)


def read_mdx(source: Excerpt) -> Iterator[Found]:
    images, markup = _images_and_markup(source, is_mdx=True)
    expressions = list(_expressions(markup.text))
    found = [each for start, end in expressions for each in _read_expression(markup, start, end)]
    found += read_html(markup.blanked(expressions, UNKNOWN_VALUE))
    yield from found
    commented = {offset for each in found if isinstance(each, Comment) for offset in each.excerpt.starts}
    yield from (image for image in images if image.offset not in commented)


def _images_and_markup(source: Excerpt, *, is_mdx: bool) -> tuple[list[Description], Excerpt]:
    """The second is the document for a reader of tags: it has no code, no images, and no "<" that is only text."""
    if front_matter := _FRONT_MATTER.match(source.text):
        source = source[front_matter.end() :]
    source = replace(source, text=source.text.replace("\0", "\ufffd"))  # As the parser will.
    parser = _parser(is_mdx=is_mdx)
    references: dict[str, object] = {}
    line_starts = list(accumulate((len(line) + 1 for line in source.text.split("\n")), initial=0))
    images: list[Description] = []
    markup: list[Excerpt] = []
    for block in parser.parse(source.text, references):
        if block.type not in ("inline", "html_block") or block.map is None:
            continue
        content = _located(block.content, source, line_starts[block.map[0]])
        if block.type == "inline":
            tokens = parser.inline.parse(content.text, parser, references, []) if _may_hold_markup(content) else []
            for image in (token for token in tokens if token.type == "image"):
                start = image.meta["span"][0]
                label = content[start + 2 : start + 2 + len(image.content)].sub(_INLINE_SYNTAX, _as_shown)
                images.append(Description(unescaped(label).as_one_line(), content.starts[start]))
            content = content.blanked(_not_markup(content.text, tokens, is_mdx=is_mdx))
        markup.append(content)
    return images, Excerpt.joined(markup)


def _located(content: str, source: Excerpt, cursor: int) -> Excerpt:
    """The parser drops each line's indentation and quote marks, and does not say how much it dropped."""
    lines = []
    for line in filter(None, map(str.strip, content.split("\n"))):
        if (start := source.text.find(line, cursor)) >= 0:
            cursor = start + len(line)
            lines += [source[start:cursor], source[cursor - 1 : cursor].standing_for("\n")]
    return Excerpt.joined(lines)


def _may_hold_markup(content: Excerpt) -> bool:
    return any(mark in content.text for mark in ("![", "<", "{"))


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


def _expressions(text: str) -> Iterator[tuple[int, int]]:
    """The spans of the outermost braces."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        depth = 0
        for token in _SCRIPT_TOKEN.finditer(text, start):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                end = token.end()
                break
        else:
            return
        yield start, end


def _read_expression(markup: Excerpt, start: int, end: int) -> Iterator[Found]:
    expression = markup[start:end]
    attribute = _ATTRIBUTE_BEFORE.search(markup.text, max(0, start - _LONGEST_ATTRIBUTE_NAME), start)
    describes = attribute is not None and attribute[1] in DESCRIBING_ATTRIBUTES
    if describes or "<" in expression.text or "/*" in expression.text:
        from connote.documents.jsx import read_expression

        tag = markup.starts[max(0, markup.text.rfind("<", 0, start))]
        yield from read_expression(expression, describes_at=tag if describes else None)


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
