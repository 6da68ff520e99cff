"""Writes a page for a terminal."""

import textwrap
from collections.abc import Iterator

from connote.linting.formats.text import for_a_log
from connote.runs.formats.blocks import FOOTNOTE, Block, Example, Heading, Page, Paragraph, Table, excerpt, pieces

_WIDTH = 110


def write(page: Page) -> str:
    return "\n\n".join([page.verdict, *(text for block in page.blocks for text in _written(block)), FOOTNOTE])


def _written(block: Block) -> Iterator[str]:
    match block:
        case Heading(text):
            yield f"{text}\n{'-' * len(text)}"
        case Paragraph(words):
            yield for_a_log("".join(pieces(words)))
        case Table(header, rows):
            cells = [header, *([for_a_log(cell) for cell in row] for row in rows)]
            first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
            lines = ("  ".join([label.ljust(first), *map(str.rjust, others, widths)]) for label, *others in cells)
            # The bar keeps users' text from the start of a line, where a CI runner looks for commands.
            yield "\n".join(f"| {line}" if line.lstrip().startswith("::") else line.rstrip() for line in lines)
        case Example(caption, texts):
            quoted = (
                textwrap.fill(
                    for_a_log(f"{name}: {excerpt(text)}" if name else excerpt(text)),
                    _WIDTH,
                    initial_indent="  | ",
                    subsequent_indent="  | " + " " * (len(name) + 2 if name else 0),
                )
                for name, text in texts.items()
            )
            yield "\n".join([for_a_log("".join(pieces(caption))), *quoted])
