"""A report or a comparison for people. Each is laid out once, as blocks, which are written in any of three formats."""

from importlib import import_module

from connote.runs.formats.comparison_layout import comparison_page
from connote.runs.formats.report_layout import report_page
from connote.runs.records import Comparison, Report, RunFormat


def render(result: Report | Comparison, output: RunFormat) -> str:
    if output == "json":
        return result.to_json()
    page = report_page(result) if isinstance(result, Report) else comparison_page(result)
    return str(import_module(f"{__name__}.{output}").write(page))
