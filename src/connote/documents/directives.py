"""Images in reStructuredText and AsciiDoc, and the directives that MyST takes from the first of those."""

import re
from collections.abc import Iterator

from connote.documents.excerpt import Excerpt
from connote.documents.found import Comment, Description, Embedded, Found
from connote.documents.kinds import DocumentFormat
from connote.documents.tags import DESCRIBING_NAME
from connote.documents.templates import read_arguments

CODE_DIRECTIVES = frozenset(
    {"code", "code-block", "code-cell", "sourcecode", "parsed-literal", "literalinclude", "math", "mermaid", "graphviz"}
)

# A directive, a comment, or a paragraph that introduces a literal block.
_RST_BLOCK = re.compile(
    r"^(?P<indent>[ \t]*+(?:[-*+] +)*+)"
    r"(?:\.\. +(?:\|[^|\n]+\| +)?(?P<name>[\w:-]+) ?::(?P<argument>.*)|\.\.(?P<comment>(?: (?![_\[]).*)?$)|.*::$)",
    re.MULTILINE,
)
# MyST also takes them as a block of YAML.
_OPTIONS = re.compile(r"[ \t]*---\n(?s:.*?)\n[ \t]*---\n|(?:([ \t]*):[\w-]+:.*\n?(?:\1[ \t]+\S.*\n?)*+)*+")
_OPTION = re.compile(
    rf"^(?P<indent>[ \t]*+):?(?P<name>{DESCRIBING_NAME}):(?: +[>|]-?$)?(?P<value>.*(?:\n(?P=indent)[ \t]+\S.*)*)",
    re.MULTILINE,
)
_PARAGRAPH = re.compile(r"(?:[ \t]*\n)*+((?:[ \t]*+\S.*\n?)+)")
_INLINE_MARKUP = re.compile(r"(?::[\w-]+:|\{[\w-]+\})?`+_*|\*+| <[^<>]*>(?=`)")
_ASCIIDOC = re.compile(
    r"^(?P<fence>-{4,}|\.{4,}|/{4,})\n(?s:.*?)(?:\n(?P=fence)$|\Z)|^(?P<comment>//.*)"
    r"""|\bimage::?[^\s\[\]]{1,2000}\[(?P<list>(?:"(?P<quoted>[^"\n]*)"|(?P<plain>[^\[\],="\n]*+)(?=[,\]]))?[^\[\]\n]*+)\]""",
    re.MULTILINE,
)


def read_rst(source: Excerpt) -> Iterator[Found | Embedded]:
    position = 0
    while block := _RST_BLOCK.search(source.text, position):
        indented = re.compile(rf"(?:\n(?:[ \t]*$|(?: {{{len(block['indent'])}}}[ \t]| *\t).*))*+", re.MULTILINE)
        end = body_match.end() if (body_match := indented.match(source.text, block.end())) else block.end()
        body, name = source[block.end() + 1 : end], block["name"]
        position = end
        if block["comment"]:
            yield Comment(source[block.start("comment") : block.end()])
        elif name == "raw" and block["argument"].strip() == "html":
            yield Embedded(DocumentFormat.HTML, body)
        elif name and name not in CODE_DIRECTIVES:
            yield from read_directive(name, body, source.starts[block.end("indent")])
            position = block.end() + 1  # Its body may hold more.


def read_directive(name: str, body: Excerpt, offset: int) -> Iterator[Description]:
    """The `:alt:` among a directive's options, and a figure's caption."""
    end = options.end() if (options := _OPTIONS.match(body.text)) else 0
    for option in _OPTION.finditer(body.text, 0, end):
        if name in ("image", "figure") or option["name"] != "caption":  # A table of contents has one too.
            yield Description(body[option.start("value") : option.end("value")].as_one_line(), offset)
    if name == "figure" and (caption := _PARAGRAPH.match(body.text, end)):
        text = body[caption.start(1) : caption.end(1)].sub(_INLINE_MARKUP, lambda _: "")
        yield Description(text.as_one_line(), offset)


def read_asciidoc(source: Excerpt) -> Iterator[Found]:
    for match in _ASCIIDOC.finditer(source.text):
        if match["comment"]:
            yield Comment(source[match.start() : match.end()])
        elif match["list"]:
            offset = source.starts[match.start()]
            yield from read_arguments(source[match.start("list") : match.end("list")], offset)
            for group in filter(match.group, ("quoted", "plain")):
                yield Description(source[match.start(group) : match.end(group)].as_one_line(), offset)
