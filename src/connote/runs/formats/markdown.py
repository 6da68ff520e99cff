"""Writes a page as GitHub's Markdown, for a pull request or a job's summary."""

import re
from collections.abc import Iterator

from connote.linting.formats.text import for_a_log
from connote.runs.formats.blocks import (
    FOOTNOTE,
    Block,
    Definitions,
    Example,
    Heading,
    Page,
    Paragraph,
    Quoted,
    Table,
    Words,
    excerpt,
    pieces,
)


def write(page: Page) -> str:
    written = (text for block in page.blocks for text in _written(block))
    return "\n\n".join([f"### Connote: {page.verdict}", *written, FOOTNOTE])


def _written(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"#### {text}"
        case Paragraph(words):
            yield _inline(words)
        case Table(header, rows):
            lines = [header, ["---", *["--:"] * len(header[1:])], *rows]
            yield "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)
        case Definitions(meanings):
            listed = "\n".join(f"- **{term}.** {meaning}" for term, meaning in meanings.items())
            yield f"<details><summary>What the measures mean</summary>\n\n{listed}\n\n</details>"
        case Example(caption, texts):
            quoted = (f"  - {f'{name}: ' if name else ''}{_as_code(excerpt(text))}" for name, text in texts.items())
            yield "\n".join([f"- {_inline(caption)}", *quoted])


def _inline(words: Words) -> str:
    return "".join(_as_code(piece) if isinstance(piece, Quoted) else piece for piece in pieces(words))


def _cell(words: str) -> str:
    return _inline(words).replace("|", "\\|")


def _as_code(text: str) -> str:
    """In code, users' text cannot be a link, a tag or a mention."""
    text = for_a_log(text) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
