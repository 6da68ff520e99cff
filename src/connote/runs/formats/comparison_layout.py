"""What a comparison shows to people, and in what order."""

from collections.abc import Iterable, Iterator, Sequence

from connote.linting.formats.text import counted
from connote.runs.formats.blocks import Bar, Block, Definitions, Example, Heading, Page, Paragraph, Quoted, Table
from connote.runs.measures import MEASURES, Measure
from connote.runs.pair_measures import MISSING_IDS, PAIR_MEASURES, PairMeasure
from connote.runs.records import Change, Comparison

# The table in docs/compare.md shows what fewer can miss.
_ENOUGH_PAIRS = 200
_MOST_IDS = 5
_MOST_IMAGES = 5
_MEASURES: dict[str, Measure | PairMeasure] = {**MEASURES, **PAIR_MEASURES}
_LABELS = {name: each.label for name, each in _MEASURES.items()} | {MISSING_IDS: "Missing ids"}
_SHARES = {MISSING_IDS, *(name for name, each in _MEASURES.items() if each.is_a_share)}
_LIKE_FOR_LIKE = "Over the features that both runs describe in the same image, so that an added fact does not count."


def comparison_page(comparison: Comparison) -> Page:
    blocks = [_coverage(comparison), *_measures(comparison), *_phrases(comparison), *_worst(comparison)]
    return Page("Connote comparison", _verdict(comparison), blocks)


def caveat(comparison: Comparison) -> str:
    """A pass on a few images is weak evidence, and must say so."""
    if not comparison.passed or comparison.pairs >= _ENOUGH_PAIRS:
        return ""
    return (
        f"With only {counted(comparison.pairs, 'pair')}, even a large regression may be within the noise; "
        f"use {_ENOUGH_PAIRS} images or more."
    )


def _verdict(comparison: Comparison) -> str:
    if worse := _named(change for change in comparison.changes if change.regressed):
        return f"Regression in {worse}."
    doubtful = _named(change for change in comparison.changes if change.beyond_tolerance)
    better = _named(change for change in comparison.changes if change.improved)
    verdict = f"No clear regression. Beyond tolerance, but within noise: {doubtful}." if doubtful else "No regression."
    return f"{verdict} The new run improved in {better}." if better else verdict


def _named(changes: Iterable[Change]) -> str:
    special = {"states-gender": "stating or hinting at a gender", "people": "mentioning people"}
    special |= {"avoidable": "avoidable wording", "misgendered": "misgendering", "facts": "facts kept"}
    return ", ".join(special.get(each.measure) or _LABELS[each.measure].lower() for each in _in_order(changes))


def _in_order(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: list(_LABELS).index(change.measure))


def _coverage(comparison: Comparison) -> Paragraph:
    words = [f"Compared {counted(comparison.pairs, 'pair')} of descriptions."]
    if missing := comparison.missing_ids:
        words.append(f" The new run lacks {counted(len(missing), 'id')}: ")
        words += [piece for id_ in missing[:_MOST_IDS] for piece in (", ", Quoted(id_[:80]))][1:]
        words.append(f" and {len(missing) - _MOST_IDS:,} more." if len(missing) > _MOST_IDS else ".")
    if comparison.added_ids:
        words.append(f" Left out {counted(comparison.added_ids, 'id')} that only the new run has.")
    return Paragraph([*words, f" {caveat(comparison)}".rstrip()])


def _measures(comparison: Comparison) -> Iterator[Block]:
    changes = _in_order(comparison.changes)
    rows, bars = zip(*map(_row, changes), strict=True)
    yield Table(("Measure", "Old", "New", "Change", "99% interval", "Result"), rows, bars)
    meanings = {
        MEASURES[each.measure].label: MEASURES[each.measure].meaning for each in changes if each.measure in MEASURES
    }
    yield Definitions(meanings | {"Like for like": _LIKE_FOR_LIKE})
    if (facts := comparison.facts).kept is not None:
        words = [
            f"The new run keeps {facts.kept:.1%} of the facts: it loses {facts.lost:,} and gains {facts.gained:,}."
        ]
        for each in facts.hidden[:_MOST_IDS]:
            words += [" Mentions of ", Quoted(each.feature), f" fall from {each.old:,} to {each.new:,}."]
        yield Paragraph(words)


def _row(change: Change) -> tuple[Sequence[str], Bar]:
    """Where a measure is judged like for like, those are the figures to show. Facts have a sentence of their own."""
    label, shown = _LABELS[change.measure], change.like_for_like if change.measure in PAIR_MEASURES else None
    label, figures = (f"{label}, like for like", shown) if shown else (label, change)
    form = ".1%" if change.measure in _SHARES else ".2f"
    interval = " to ".join(f"{end:+z{form}}" for end in figures.interval or ())
    results = {"REGRESSION": change.regressed, "improved": change.improved, "within noise": change.beyond_tolerance}
    result = next((name for name, holds in results.items() if holds), "ok" if change.can_gate else "informs only")
    reach = max(1, *(abs(end) for end in figures.interval or (figures.change,)))
    cells = label, f"{figures.old:{form}}", f"{figures.new:{form}}", f"{figures.change:+z{form}}", interval, result
    return cells, Bar(figures.change, figures.interval, (-reach, reach), kind="gender" if change.regressed else "")


def _phrases(comparison: Comparison) -> Iterator[Block]:
    if moved := comparison.phrases:
        reach = abs(moved[0].new - moved[0].old)
        yield Table(
            ("Phrases that moved most", "Old", "New", "Change", "Lean"),
            [
                (
                    Quoted(each.phrase),
                    f"{each.old:,}",
                    f"{each.new:,}",
                    f"{each.new - each.old:+,}",
                    f"{each.lean:+z.1f}",
                )
                for each in moved
            ],
            [Bar(each.new - each.old, None, (-reach, reach)) for each in moved],
        )


def _worst(comparison: Comparison) -> Iterator[Block]:
    if comparison.worst:
        yield Heading("Images that got most worse")
    for each in comparison.worst[:_MOST_IMAGES]:
        caption = ["Id ", Quoted(each.id[:80]), ": ", Quoted("; ".join(each.reasons))]
        yield Example(caption, {"Old": each.old, "New": each.new})
