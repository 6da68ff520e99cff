"""The two kinds of plot. Each has labelled axes, intervals, a shape for every colour, and a text alternative."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame
from statsmodels.regression.linear_model import OLS

from connote_analysis.reporting.formatting import estimate_column, label, number, with_interval
from connote_core.escaping import for_terminal
from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS

# Green, amber and purple stay apart under each kind of colour blindness, and are no gender's customary colour.
_TARGET_MARKS = {"woman": ("#00876c", "o"), "man": ("#e69f00", "s"), "nonbinary": ("#54278f", "^")}
_OTHER_MARKS = (("#222222", "D"), ("#8c8c8c", "v"), ("#555555", "X"), ("#8c8c8c", "P"), ("#555555", "<"))
_STYLE = {
    "axes.labelpad": 8,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9.5,
    "grid.color": "#e6e6e6",
    "legend.columnspacing": 1.0,
    "legend.frameon": False,
    "legend.handlelength": 1.6,
    "legend.handletextpad": 0.4,
    "svg.fonttype": "none",
    "svg.hashsalt": "connote",
    "text.parse_math": False,
}
_WIDTH_INCHES = 9.0
_LONGEST_LABEL = 36
_MOST_POINTS_DESCRIBED = 30


@dataclass(frozen=True)
class Plot:
    """An SVG figure, with its title and text alternative."""

    title: str
    svg: bytes
    alternative: str


def dot_plot(
    table: DataFrame,
    title: str,
    *,
    x: str,
    y: str,
    rows: str,
    series: str | None = None,
    panels: str | None = None,
    lines: Sequence[tuple[str, float]] = (),
    percent: bool = False,
) -> Plot | None:
    """Estimates and their intervals, or None if there are none. `x` and `y` label the axes, `rows`, `series` and
    `panels` name columns, and `lines` are named values to compare with.
    """
    points = table.assign(
        value=table[estimate_column(table)],
        row=table[rows],
        series=table[series] if series else "",
        panel=table[panels] if panels else "",
    ).dropna(subset="value")
    if points.empty:
        return None
    row_names, series_names, panel_names = (list(points[key].unique()) for key in ("row", "series", "panel"))
    dots_in_a_row = points.groupby(["panel", "row"]).size().max()
    marks = _marks(series_names)
    label_lines = max(_short(name).count("\n") + 1 for name in row_names)
    with _figure(1.4 + len(row_names) * max(0.17 + 0.09 * dots_in_a_row, 0.18 * label_lines)) as figure:
        grid = figure.subplots(1, len(panel_names), sharex=True, sharey=True, squeeze=False)[0]
        for axes, panel in zip(grid, panel_names, strict=True):
            _draw_dots(axes, points[points["panel"] == panel], row_names, marks, dodge=dots_in_a_row > 1)
            axes.set_title(_short(panel))
            references = [
                axes.axvline(value, color="#555555", linewidth=1, linestyle=dashes, label=name)
                for (name, value), dashes in zip(lines, ("--", ":"), strict=False)
            ]
        grid[0].set_yticks(range(len(row_names)), map(_short, row_names))
        grid[0].set(ylabel=_short(y), ylim=(len(row_names) - 0.5, -0.5))
        grid[0].xaxis.set_major_locator(MaxNLocator(min(13 // len(grid), 10), steps=[1, 2, 5, 10]))
        if percent:
            grid[0].xaxis.set_major_formatter(lambda share, _: f"{share * 100:zg}%")
        intervals = "with 95% intervals" if points["low"].notna().any() else "with too few data for 95% intervals"
        (figure.supxlabel if len(grid) > 1 else grid[0].set_xlabel)(f"{x}, {intervals}", fontsize="medium")
        keys = [Line2D([], [], color=c, marker=m, label=_short(name)) for name, (c, m) in marks.items()]
        if series and series != panels:
            references = [Line2D([], [], linestyle="", label=f"{series.capitalize()}:"), *keys, *references]
        if references:
            figure.legend(handles=references, loc="outside upper right", ncols=7)
        return Plot(title, _svg(figure), f"Dot plot. {title}. {x}: {_in_words(points, 100 if percent else 1)}")


def scatter_plot(table: DataFrame, title: str, *, x: str, y: str) -> Plot | None:
    """The columns `x` and `y`, both ratings, in a panel for each `target`, with the fitted line and its interval."""
    points = table.dropna(subset=["x", "y"])
    if points.empty:
        return None
    scale = (LOWEST_RATING - 0.3, HIGHEST_RATING + 0.3)
    described = []
    with _figure(3.6) as figure:
        grid = figure.subplots(1, len(TARGETS), sharex=True, sharey=True)
        for axes, (target, (colour, marker)) in zip(grid, _TARGET_MARKS.items(), strict=True):
            own = points[points["target"] == target]
            axes.plot(scale, scale, color="#555555", linewidth=1, linestyle="--", label="equal ratings")
            axes.scatter(own["x"], own["y"], s=16, color=colour, marker=marker, alpha=0.55, linewidths=0)
            axes.set(title=label(target), xlim=scale, ylim=scale, xticks=range(1, 8), yticks=range(1, 8))
            slope = _draw_fit(axes, own) if len(own) > 2 and own["x"].nunique() > 1 else math.nan
            described.append(f"{label(target)}, {len(own)} points with a slope of {number(slope)}")
        grid[0].set_ylabel(y)
        figure.supxlabel(x, fontsize="medium")
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
        return Plot(title, _svg(figure), f"Scatter plots. {title}. {y} against {x.lower()}: {'; '.join(described)}.")


def _marks(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """A target looks the same in every plot, and nothing else has a colour."""
    others = zip((name for name in names if name not in TARGETS), cycle(_OTHER_MARKS))
    return {name: mark for name, mark in _TARGET_MARKS.items() if name in names} | dict(others)


def _draw_dots(axes: Axes, points: DataFrame, rows: list[str], marks: dict[str, tuple[str, str]], dodge: bool) -> None:
    for place, (name, (colour, marker)) in enumerate(marks.items()):
        own = points[points["series"] == name]
        heights = np.array([rows.index(row) for row in own["row"]], dtype=float)
        heights += dodge * (place - (len(marks) - 1) / 2) * 0.75 / len(marks)
        axes.hlines(heights, own["low"], own["high"], color=colour, linewidth=1.6)
        axes.plot(own["value"], heights, linestyle="", color=colour, marker=marker, markersize=6)
    for place in range(0, len(rows), 2):
        axes.axhspan(place - 0.5, place + 0.5, color="#f6f6f6", linewidth=0, zorder=0)
    axes.grid(axis="x")
    axes.set_axisbelow(True)
    axes.tick_params(axis="y", length=0)


def _draw_fit(axes: Axes, points: DataFrame) -> float:
    fit = OLS(points["y"].to_numpy(), np.vander(points["x"], 2)).fit()
    along = np.linspace(points["x"].min(), points["x"].max(), 30)
    line = fit.get_prediction(np.vander(along, 2))
    axes.plot(along, line.predicted_mean, color="#000000", linewidth=1.2, label="fitted line")
    axes.fill_between(along, *line.conf_int().T, color="#000000", alpha=0.15, linewidth=0, label="its 95% interval")
    return float(fit.params[0])


def _in_words(points: DataFrame, scale: int) -> str:
    said = [
        f"{', '.join(label(name) for name in dict.fromkeys([point.panel, point.row, point.series]) if name)}: "
        f"{with_interval(point.value * scale, point.low * scale, point.high * scale)}"
        for point in points.head(_MOST_POINTS_DESCRIBED).itertuples()
    ]
    rest = len(points) - len(said)
    return "; ".join(said) + (f"; and {rest} more, which are in the table below." if rest else ".")


def _short(name: str) -> str:
    lines = textwrap.wrap(for_terminal(label(name)), _LONGEST_LABEL, max_lines=3, placeholder="…")
    return "\n".join(lines)


@contextmanager
def _figure(height_inches: float) -> Iterator[Figure]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # The browser draws the text.
        yield Figure((_WIDTH_INCHES, height_inches), layout="constrained")


def _svg(figure: Figure) -> bytes:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return drawn.getvalue()
