"""JavaScript and TypeScript, also inside other formats. Only text that is written out in the source can be read."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from connote.documents.excerpt import Excerpt
from connote.documents.found import UNKNOWN_VALUE, Comment, Description, Embedded, Found, ParseWarning
from connote.documents.kinds import DocumentFormat
from connote.documents.tags import DESCRIBING_NAME, INLINE_TAGS, describes, holds_a_description, unescaped

_MAY_DESCRIBE = re.compile(rf"""\b{DESCRIBING_NAME}["'\]]?\s*[=:]|<(?:figcaption|title|desc)\b""")
# What comes before the template of a Lit or Angular component.
_BEFORE_A_TEMPLATE = re.compile(r"\b(?:html|svg|template:\s*)\Z")
# With one byte a character, the parser's offsets are the text's. It also stumbles on a lone "&" in JSX.
_NOT_FOR_THE_PARSER = re.compile(r"[^\x01-\x7f]|(?<!&)&(?=[ \w#])")
_ESCAPE = re.compile(r"\\(?:u\{\w{1,6}\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u\w{4}|x\w\w|.)", re.DOTALL)
_SHORT_ESCAPES = {"\n": "", "n": " ", "r": " ", "t": " "}
_WRAPPERS = frozenset(
    {"program", "statement_block", "expression_statement", "jsx_expression", "parenthesized_expression"}
    | {"as_expression", "satisfies_expression"}
)
_MOST_NESTING = 100


def read_jsx(source: Excerpt) -> Iterator[Found | Embedded]:
    if _MAY_DESCRIBE.search(source.text):  # Most scripts describe nothing, and some are megabytes long.
        yield from _Script(source).found(warns=True)


def read_expression(source: Excerpt, *, describes_at: int | None = None) -> Iterator[Found | Embedded]:
    """`describes_at` is the offset of the tag, when the expression is the value of an attribute such as `alt`."""
    script = _Script(source)
    if describes_at is not None:
        yield from script.described_by(script.root, describes_at)
    yield from script.found(warns=False)


class _Script:
    def __init__(self, source: Excerpt) -> None:
        self._source = source
        self.root = _parser().parse(_NOT_FOR_THE_PARSER.sub(_stand_in, source.text).encode()).root_node

    def found(self, *, warns: bool) -> Iterator[Found | Embedded]:
        pending = [(self.root, False)]
        while pending:
            node, in_svg = pending.pop()
            if node.type == "comment":
                yield Comment(self._excerpt(node))
            elif node.type in ("jsx_opening_element", "jsx_self_closing_element"):
                yield from self._described_by_attributes(node)
            elif node.type in ("pair", "variable_declarator", "template_string"):
                yield from self._described_in_data(node)
            elif node.type == "jsx_element":
                tag = self._tag(node)
                in_svg = in_svg or tag.lower() == "svg"
                if holds_a_description(tag, in_svg=in_svg):
                    yield Description(self._content(node).as_one_line(), self._source.starts[node.start_byte])
            elif warns and node.is_error and node.start_byte < len(self._source):
                warns = False
                yield ParseWarning(self._source.starts[node.start_byte], "a syntax error may hide descriptions")
            pending += [(child, in_svg) for child in reversed(node.named_children)]

    def described_by(self, value: Node, offset: int) -> Iterator[Description]:
        texts = list(self.texts(value)) or [self._unknown(value)]
        return (Description(text.as_one_line(), offset) for text in texts)

    def texts(self, node: Node, depth: int = 0) -> Iterator[Excerpt]:
        """Each text that an expression may come to."""
        operands = [child for child in node.named_children if child.type != "comment"]
        operator = node.child_by_field_name("operator")
        if node.type == "string":
            yield self._excerpt(node)[1:-1].sub(_ESCAPE, _unescape)
        elif node.type == "template_string":
            yield self._template(node)
        elif depth > _MOST_NESTING:
            return
        elif node.type == "binary_expression" and operator and operator.type == "+":
            parts = [list(islice(self.texts(each, depth + 1), 1)) or [self._unknown(each)] for each in operands]
            yield Excerpt.joined(part for [part] in parts)
        else:
            for operand in _possible_values(node.type, operator.type if operator else "", operands):
                yield from self.texts(operand, depth + 1)

    def _described_by_attributes(self, tag: Node) -> Iterator[Description]:
        for attribute in tag.children_by_field_name("attribute"):
            name, value = attribute.children[0], attribute.children[-1]
            if attribute.type == "jsx_attribute" and describes(self._excerpt(name).text) and name != value:
                offset = self._source.starts[tag.start_byte]
                if value.type == "string":
                    yield Description(unescaped(self._excerpt(value)[1:-1]).as_one_line(), offset)
                else:
                    yield from self.described_by(value, offset)

    def _described_in_data(self, node: Node) -> Iterator[Description | Embedded]:
        """`{alt: "…"}`, `const alt = "…"`, and the HTML of a component's template."""
        if node.type == "template_string":
            if _BEFORE_A_TEMPLATE.search(self._source.text, max(0, node.start_byte - 20), node.start_byte):
                yield Embedded(DocumentFormat.HTML, self._template(node))
        elif (value := node.child_by_field_name("value")) and describes(
            self._excerpt(node.children[0]).text.strip("\"'")
        ):
            yield from (
                Description(text.as_one_line(), self._source.starts[node.start_byte]) for text in self.texts(value)
            )

    def _content(self, element: Node, depth: int = 0) -> Excerpt:
        opening, *children, closing = element.children
        parts, done = [], opening.end_byte
        for child in children:
            if child.type in ("jsx_text", "html_character_reference"):
                continue
            parts.append(unescaped(self._source[done : child.start_byte]))
            done = child.end_byte
            if child.type == "jsx_expression":
                if any(inner.type != "comment" for inner in child.named_children):
                    parts.append(next(self.texts(child), self._unknown(child)))
            else:
                is_element = child.type == "jsx_element" and depth < _MOST_NESTING
                gap = self._excerpt(child).standing_for("" if is_element and self._tag(child) in INLINE_TAGS else " ")
                parts += [gap, self._content(child, depth + 1), gap] if is_element else [gap]
        return Excerpt.joined([*parts, unescaped(self._source[done : closing.start_byte])])

    def _template(self, node: Node) -> Excerpt:
        inside = node.start_byte + 1
        holes = [child for child in node.children if child.type == "template_substitution"]
        spans = ((hole.start_byte - inside, hole.end_byte - inside) for hole in holes)
        return self._excerpt(node)[1:-1].blanked(spans, UNKNOWN_VALUE).sub(_ESCAPE, _unescape)

    def _tag(self, element: Node) -> str:
        name = element.children[0].child_by_field_name("name")
        return self._excerpt(name).text if name else ""

    def _unknown(self, node: Node) -> Excerpt:
        excerpt = self._excerpt(node)
        return excerpt and excerpt.standing_for(UNKNOWN_VALUE)

    def _excerpt(self, node: Node) -> Excerpt:
        return self._source[node.start_byte : node.end_byte]


def _possible_values(kind: str, operator: str, operands: list[Node]) -> list[Node]:
    if kind in _WRAPPERS or operator == "|":  # In Angular, a bar is a pipe.
        return operands[:1]
    if kind == "ternary_expression" or operator == "&&":
        return operands[1:]
    return operands if operator in ("||", "??") else []


def _stand_in(character: re.Match[str]) -> str:
    return {"&": "|"}.get(character[0], " " if character[0].isspace() else "_")


def _unescape(escape: str) -> str:
    if len(escape) == 2:
        return _SHORT_ESCAPES.get(escape[1], escape[1])
    try:
        units = "".join(chr(int(digits.strip("{}"), 16)) for digits in re.split(r"\\[ux]", escape)[1:])
    except ValueError:
        return escape
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_typescript.language_tsx()))
