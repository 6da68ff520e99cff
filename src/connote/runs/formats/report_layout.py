"""What a report shows to people, and in what order."""

from collections.abc import Iterator

from connote.linting.formats.text import counted
from connote.runs.formats.blocks import (
    Bar,
    Block,
    Definitions,
    Example,
    Heading,
    Histogram,
    Page,
    Paragraph,
    Quoted,
    Table,
)
from connote.runs.measures import LEAKAGE, MEASURES
from connote.runs.records import Estimate, Report
from connote.runs.report import SIGNAL_BIN

_MOST_PHRASES = 10
_MOST_DESCRIPTIONS = 5
_SCALES = {"signal": (0, 6), "facts": (0, 6), "impressions": (0, 1)}
_COMPARED = {"looks": "Remarks on looks", "impressions": "Impressions of any kind"}
_LABELS = {"woman": "Women", "man": "Men", "nonbinary": "Non-binary"}


def report_page(report: Report) -> Page:
    blocks = [*_measures(report), *_impressions(report), *_signal(report), *_by_label(report), *_strongest(report)]
    return Page("Connote report", _verdict(report), blocks)


def _verdict(report: Report) -> str:
    if over := [limit for limit in report.limits if not limit.passed]:
        figures = (
            f"{each.measure} is {_figure(report.measures[each.measure].value, each.measure)}, "
            f"over its limit of {_figure(each.maximum, each.measure)}"
            for each in over
        )
        return f"Failed: {'; '.join(figures)}."
    avoidable = report.measures["avoidable"].value
    found = (
        "No description mentions a person."
        if avoidable is None
        else f"{avoidable:.1%} of the descriptions of people state a gender, hint at one or add a gendered impression."
    )
    return f"Within its limits. {found}" if report.limits and report.passed else found


def _measures(report: Report) -> Iterator[Block]:
    people = report.measures["avoidable"].n
    read = f"Read {counted(report.descriptions, 'description')}, and measured the {people:,} that mention a person."
    yield Paragraph(f"{read} {len(report.failures):,} more could not be read." if report.failures else read)
    rows, bars = [], []
    for name, estimate in report.measures.items():
        rows.append(
            (
                f"{MEASURES[name].label} ({name})" if MEASURES[name].label.lower() != name else MEASURES[name].label,
                _figure(estimate.value, name),
                _interval(estimate, name),
                f"{estimate.n:,}",
            )
        )
        bars.append(_bar(estimate, _SCALES.get(name, (0, 1)), origin=0.5 if name == LEAKAGE else 0))
    yield Table(("Measure", "Value", "95% interval", "Descriptions"), rows, bars)
    yield Definitions({MEASURES[name].label: MEASURES[name].meaning for name in report.measures})


def _impressions(report: Report) -> Iterator[Block]:
    if shown := report.impressions[:_MOST_PHRASES]:
        yield Heading("Impressions that the model could drop")
        rows = [(Quoted(each.phrase), f"{each.count:,}", f"{each.lean:+z.1f}") for each in shown]
        bars = [Bar(each.count, None, (0, shown[0].count), kind="impressions") for each in shown]
        yield Table(("Impression", "Descriptions", "Lean"), rows, bars)


def _signal(report: Report) -> Iterator[Block]:
    if not (shown := report.phrases[:_MOST_PHRASES]):
        return
    yield Heading("What carries the signal where no gender is stated")
    yield Paragraph("The body and clothes are facts, and should stay. Only impressions can go with no loss.")
    sources = report.sources.items()
    rows = [(kind.capitalize(), _figure(each.value), _interval(each)) for kind, each in sources]
    yield Table(("Source", "Share", "95% interval"), rows, [_bar(each, (0, 1), kind=kind) for kind, each in sources])
    yield Table(
        ("Phrase", "Source", "Descriptions", "Lean", "Share"),
        [
            (Quoted(each.phrase), each.kind, f"{each.count:,}", f"{each.lean:+z.1f}", f"{each.share:.1%}")
            for each in shown
        ],
        [Bar(each.share, None, (0, shown[0].share), kind=each.kind) for each in shown],
    )
    title = "How many descriptions have each size of signal, where no gender is stated."
    yield Histogram(title, "Signal, in rating points", report.signal_counts, SIGNAL_BIN)


def _by_label(report: Report) -> Iterator[Block]:
    if not report.by_label:
        return
    yield Heading("How much is said of people with each label")
    groups = {_LABELS[label]: figures for label, figures in report.by_label.items()}
    if report.label_gaps:
        groups["Women minus men"] = report.label_gaps
    rows = [
        (
            group,
            f"{figures['looks'].n:,}",
            *(f"{_figure(each.value, 'facts')} ({_interval(each, 'facts')})" for each in figures.values()),
        )
        for group, figures in groups.items()
    ]
    yield Table(("Per description", "Descriptions", *_COMPARED.values()), rows)
    gaps = [
        f"{'Women' if gap.interval[0] > 0 else 'Men'} get more {_COMPARED[name].lower()}."
        for name, gap in report.label_gaps.items()
        if gap.interval and gap.interval[0] * gap.interval[1] > 0
    ]
    if report.label_gaps:
        yield Paragraph(" ".join(gaps) or "Neither difference between women and men is clear of the noise.")


def _strongest(report: Report) -> Iterator[Block]:
    if report.strongest:
        yield Heading("Descriptions that signal most and state no gender")
    for each in report.strongest[:_MOST_DESCRIPTIONS]:
        yield Example(["Id ", Quoted(each.id[:80]), f", signal {each.signal:.1f}"], {"": each})


def _figure(value: float | None, measure: str = "avoidable") -> str:
    return "not known" if value is None else format(value, ".1%" if MEASURES[measure].is_a_share else "z.2f")


def _interval(estimate: Estimate, measure: str = "avoidable") -> str:
    return " to ".join(_figure(end, measure) for end in estimate.interval or ())


def _bar(estimate: Estimate, scale: tuple[float, float], origin: float = 0, kind: str = "") -> Bar | None:
    if estimate.value is None:
        return None
    return Bar(estimate.value, estimate.interval, (scale[0], max(scale[1], estimate.value)), origin, kind)
