"""The HTML page's plots, as inline SVG."""

from html import escape

from connote.runs.formats.blocks import Bar, Histogram

_BAR_WIDTH, _BAR_HEIGHT, _MARGIN = 180, 18, 4
_BIN_WIDTH, _PLOT_HEIGHT, _LABEL_HEIGHT = 44, 130, 18


def bar_plot(bar: Bar) -> str:
    """A bar from the origin to the value, with the interval as a line over it."""
    lowest, highest = bar.scale

    def x(value: float) -> float:
        share = (min(max(value, lowest), highest) - lowest) / ((highest - lowest) or 1)
        return round(_MARGIN + share * (_BAR_WIDTH - 2 * _MARGIN), 1)

    left, right = sorted([x(bar.origin), x(bar.value)])
    shapes = [
        f'<rect class="track" x="{x(lowest)}" y="3" width="{x(highest) - x(lowest)}" height="12"/>',
        f'<rect class="bar {bar.kind}" x="{left}" y="3" width="{right - left:.1f}" height="12"/>',
        f'<path class="axis" d="M{x(bar.origin)} 0v{_BAR_HEIGHT}"/>',
    ]
    if bar.interval:
        low, high = map(x, bar.interval)
        shapes.append(f'<path class="interval" d="M{low} 5v8m0-4H{high}m0-4v8"/>')
    return f'<svg width="{_BAR_WIDTH}" height="{_BAR_HEIGHT}" aria-hidden="true">{"".join(shapes)}</svg>'


def histogram_plot(histogram: Histogram) -> str:
    counts, width = histogram.counts, histogram.width
    base, tallest = _LABEL_HEIGHT + _PLOT_HEIGHT, max(*counts, 1)
    shapes = []
    for place, count in enumerate(counts):
        left, height = _BIN_WIDTH * (place + 0.5), round(_PLOT_HEIGHT * count / tallest, 1)
        shapes.append(
            f'<rect class="bar" x="{left + 1}" y="{base - height:.1f}" width="{_BIN_WIDTH - 2}" height="{height}"/>'
        )
        if count:
            shapes.append(f'<text x="{left + _BIN_WIDTH / 2}" y="{base - height - 4:.1f}">{count:,}</text>')
    shapes += (
        f'<text x="{_BIN_WIDTH * (place + 0.5)}" y="{base + _LABEL_HEIGHT}">{place * width:g}</text>'
        for place in range(0, len(counts) + 1, 2)
    )
    whole = _BIN_WIDTH * (len(counts) + 1)
    shapes.append(f'<path class="axis" d="M{_BIN_WIDTH / 2} {base}h{whole - _BIN_WIDTH}"/>')
    shapes.append(f'<text x="{whole / 2}" y="{base + 2 * _LABEL_HEIGHT}">{escape(histogram.axis)}</text>')
    bins = (f"{count:,} from {n * width:g} to {(n + 1) * width:g}" for n, count in enumerate(counts) if count)
    label = escape(f"{histogram.title} {', '.join(bins)}.")
    box = f"0 0 {whole} {base + 2.5 * _LABEL_HEIGHT}"
    return f'<svg viewBox="{box}" role="img" aria-label="{label}">{"".join(shapes)}</svg>'
