"""Writes a page as one HTML file, which has no scripts and loads nothing."""

from html import escape
from itertools import zip_longest
from pathlib import Path

from connote.runs.formats.blocks import (
    FOOTNOTE,
    Block,
    Definitions,
    Example,
    Heading,
    Histogram,
    Page,
    Paragraph,
    Table,
    pieces,
    segments,
)
from connote.runs.formats.plots import bar_plot, histogram_plot

_KINDS = {"body": "body", "clothes": "clothes", "impressions": "impression", "gender": "gender"}


def write(page: Page) -> str:
    style = (Path(__file__).parent / "page.css").read_text(encoding="utf-8")
    body = "\n".join(map(_written, page.blocks))
    document = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{escape(page.title)}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{escape(page.title)}</h1>
<p class="verdict">{escape(page.verdict)}</p>
{body}
</main>
<footer><p>{FOOTNOTE}</p></footer>
</body>
</html>"""
    return document.encode("ascii", "xmlcharrefreplace").decode()


def _written(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Paragraph(words):
            return f"<p>{escape(''.join(pieces(words)))}</p>"
        case Table():
            return _table(block)
        case Definitions(meanings):
            listed = "".join(f"<dt>{escape(term)}</dt><dd>{escape(meaning)}</dd>" for term, meaning in meanings.items())
            return f"<details><summary>What the measures mean</summary><dl>{listed}</dl></details>"
        case Histogram():
            return f"<figure>{histogram_plot(block)}<figcaption>{escape(block.title)}</figcaption></figure>"
        case Example():
            return _example(block)


def _table(table: Table) -> str:
    plot = '<td class="plot"></td>' if table.bars else ""
    header = "".join(f'<th scope="col">{escape(name)}</th>' for name in table.header)
    rows = []
    for (label, *cells), bar in zip_longest(table.rows, table.bars):
        figures = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        drawn = f'<td class="plot">{bar_plot(bar)}</td>' if bar else plot
        rows.append(f'<tr><th scope="row">{escape(label)}</th>{figures}{drawn}</tr>')
    # A region that scrolls must be reachable by keyboard.
    return (
        f'<div class="table" role="group" aria-label="{escape(table.header[0])}" tabindex="0">'
        f"<table><thead><tr>{header}{plot}</tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _example(example: Example) -> str:
    quotes = []
    for name, marked in example.texts.items():
        words = "".join(
            f'<mark class="{kind}">{escape(part)} <small>{_KINDS[kind]}</small></mark>' if kind else escape(part)
            for part, kind in segments(marked)
        )
        quotes.append(f"<blockquote>{f'<b>{escape(name)}</b> ' if name else ''}{words}</blockquote>")
    return f"<article><h3>{escape(''.join(pieces(example.caption)))}</h3><div>{''.join(quotes)}</div></article>"
