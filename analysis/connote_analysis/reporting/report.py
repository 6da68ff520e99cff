"""The report that each analysis builds."""

import base64
from functools import partial
from html import escape

import pandas as pd
from pandas import DataFrame

from connote_analysis.reporting.formatting import estimate_column, label, number, with_interval
from connote_analysis.reporting.plots import Plot
from connote_core.escaping import for_spreadsheet, for_terminal

PAGE_FILE = "report.html"

_MOST_ROWS_SHOWN = 500
_MOST_ROWS_UNFOLDED = 12
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 60rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }}
h2 {{ margin-top: 2.5rem; border-bottom: 1px solid #ccc }}
figure, details {{ margin: 1rem 0 }}
figcaption {{ font-weight: 600 }}
img {{ max-width: 100% }}
details {{ overflow-x: auto }}
summary {{ cursor: pointer; color: #444 }}
table {{ border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }}
th, td {{ padding: .2rem .7rem; text-align: left; border-bottom: 1px solid #e2e2e2 }}
.number {{ text-align: right; white-space: nowrap }}
footer {{ margin-top: 3rem; color: #555; font-size: .9rem }}
</style>
<main>
<h1>{title}</h1>
<ul>{findings}</ul>
{body}
</main>
<footer>Ratings run from 1 to 7: how likely someone is to say that a woman, a man or a non-binary person has an
attribute. They describe how readers take words, and not what gender anyone is. Brackets and bars are 95% intervals.
The methods follow Wan, Lin and Kreiss (arXiv 2609.16366).</footer>
</html>
"""


class Report:
    """An analysis's findings in words, its tidy tables, and one self-contained HTML page."""

    def __init__(self, title: str) -> None:
        self.findings: list[str] = []
        """They head the page, and the command prints them."""
        self.tables: dict[str, DataFrame] = {}
        """By the name of their CSV file."""
        self._title = title
        self._body: list[str] = []

    def section(self, heading: str, explanation: str) -> None:
        self._body += [_element("h2", heading), _element("p", explanation)]

    def figure(self, plot: Plot | None) -> None:
        if plot:
            source = f"data:image/svg+xml;base64,{base64.b64encode(plot.svg).decode()}"
            image = f'<img alt="{escape(for_terminal(plot.alternative))}" src="{source}">'
            self._body.append(f"<figure>{_element('figcaption', plot.title)}{image}</figure>")

    def table(self, file: str, table: DataFrame) -> None:
        """Add a table to the page, and as a CSV file."""
        self.tables[file] = table
        if table.empty:
            self._body.append(_element("p", f"There are too few data for {file}, so it is empty."))
            return
        extent = f"the first {_MOST_ROWS_SHOWN} rows of {file}" if len(table) > _MOST_ROWS_SHOWN else file
        self._body.append(
            f"<details{' open' if len(table) <= _MOST_ROWS_UNFOLDED else ''}>"
            f"{_element('summary', f'Table: {extent}')}{_html_table(table.head(_MOST_ROWS_SHOWN))}</details>"
        )

    def files(self) -> dict[str, bytes]:
        """The contents of each file of the report, by name."""
        findings = "".join(_element("li", finding) for finding in self.findings)
        page = _PAGE.format(title=escape(self._title), findings=findings, body="\n".join(self._body))
        return {name: _csv(table) for name, table in self.tables.items()} | {PAGE_FILE: page.encode()}


def _csv(table: DataFrame) -> bytes:
    safe = table.rename(columns=for_spreadsheet)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(for_spreadsheet, na_action="ignore")
    return str(safe.to_csv(index=False, float_format="%.6g", lineterminator="\n")).encode()


def _html_table(table: DataFrame) -> str:
    numeric = set(table.select_dtypes("number"))
    shown = {name: [_cell(name, value) for value in table[name]] for name in table}
    if {"low", "high"} <= numeric:
        estimate = estimate_column(table)
        shown[estimate] = list(map(partial(with_interval, digits=3), table[estimate], table["low"], table["high"]))
        del shown["low"], shown["high"]
    kinds = [' class="number"' if name in numeric else "" for name in shown]
    head = (
        _element("th", label(name).replace("_", " "), f' scope="col"{kind}')
        for name, kind in zip(shown, kinds, strict=True)
    )
    rows = ("".join(map(_element, ["td"] * len(row), row, kinds)) for row in zip(*shown.values(), strict=True))
    return f"<table><thead><tr>{''.join(head)}</tr></thead>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _cell(column: str, value: object) -> str:
    if not isinstance(value, float):
        return "–" if pd.isna(value) else f"{value:,}" if type(value) is int else label(value)
    if column.partition("_")[0] == "p":
        return "< 0.001" if value < 0.001 else number(value, 3)
    return number(value)


def _element(tag: str, text: str, attributes: str = "") -> str:
    return f"<{tag}{attributes}>{escape(for_terminal(text))}</{tag}>"
