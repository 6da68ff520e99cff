"""Runs `corpus`, `audit` and `study`, and reads their result folders."""

import base64
import html
import re
from xml.etree import ElementTree

import pandas as pd
from typer.testing import CliRunner

from connote.cli import build_app
from connote_analysis.reporting import plots


def run_here(command, *arguments, env=None):
    """In this process, which has imported SciPy and matplotlib already. Warnings go to `caplog`."""
    return CliRunner().invoke(build_app(command), [command, *map(str, arguments)], env=env, catch_exceptions=False)


def skip_drawing(monkeypatch):
    """Laying plots out takes most of a small run's time."""
    monkeypatch.setattr(plots, "_svg", lambda figure: b"")


def table(folder, name, **where):
    rows = pd.read_csv(folder / name)
    for column, value in where.items():
        rows = rows[rows[column] == value]
    return rows


def check_report(folder):
    """Asserts that the page stands alone and that each plot is labelled and described. Returns the plots' count."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'<script|<link|href=|src="(?!data:)|url\(', page)
    images = re.findall(r'<img alt="([^"]*)" src="data:image/svg\+xml;base64,([^"]*)">', page)
    assert len(images) == page.count("<img")
    for alternative, source in images:
        assert re.match(r"(Dot|Scatter) plots?\. .*\d", html.unescape(alternative))
        texts = ElementTree.fromstring(base64.b64decode(source)).findall(".//{*}text")
        assert any("95% interval" in text.text for text in texts)
        assert any("rotate(-90" in text.get("transform") for text in texts)
    return len(images)
