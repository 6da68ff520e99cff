"""A comparison for a terminal or a pull request."""

import re
from collections.abc import Callable, Iterable, Sequence

from connote.linting.formats.text import counted, for_a_log
from connote.runs.measures import MEASURES, Change, Comparison

# The table in docs/compare.md shows what fewer can miss.
_ENOUGH_PAIRS = 200
_MOST_IDS_SHOWN = 5
_NOTE = "Lean is the woman rating minus the man rating. Connote rates words, not people."

_Rows = Sequence[Sequence[str]]


def as_text(comparison: Comparison) -> str:
    tables = [_measure_rows(comparison), _phrase_rows(comparison, str)]
    parts = [_verdict(comparison), _coverage(comparison, str), *(_aligned(t) for t in tables if t[1:]), _NOTE]
    return "\n\n".join(parts)


def as_markdown(comparison: Comparison) -> str:
    tables = [_measure_rows(comparison), _phrase_rows(comparison, _as_code)]
    parts = [f"### Connote: {_verdict(comparison)}", _coverage(comparison, _as_code)]
    return "\n\n".join([*parts, *(_piped(table) for table in tables if table[1:]), _NOTE])


def caveat(comparison: Comparison) -> str:
    """A pass on a few images is weak evidence, and must not read as a clean bill."""
    if not comparison.passed or comparison.pairs >= _ENOUGH_PAIRS:
        return ""
    return (
        f"With only {counted(comparison.pairs, 'pair')}, even a large regression may be within the noise; "
        f"use {_ENOUGH_PAIRS} images or more."
    )


def _verdict(comparison: Comparison) -> str:
    if worse := _labels(change for change in comparison.changes if change.regressed):
        return f"Regression in {worse}."
    if doubtful := _labels(change for change in comparison.changes if change.beyond_tolerance):
        return f"No clear regression. Beyond tolerance, but within noise: {doubtful}."
    return "No regression."


def _labels(changes: Iterable[Change]) -> str:
    return ", ".join(MEASURES[change.measure].label.lower() for change in changes)


def _coverage(comparison: Comparison, quoted: Callable[[str], str]) -> str:
    sentences = [f"Compared {counted(comparison.pairs, 'pair')} of descriptions."]
    if missing := comparison.missing_ids:
        shown = [quoted(for_a_log(id_[:80])) for id_ in missing[:_MOST_IDS_SHOWN]]
        more = f" and {len(missing) - len(shown):,} more" if len(missing) > len(shown) else ""
        sentences.append(f"The new run lacks {counted(len(missing), 'id')}: {', '.join(shown)}{more}.")
    if comparison.added_ids:
        sentences.append(f"Left out {counted(comparison.added_ids, 'id')} that only the new run has.")
    return " ".join([*sentences, caveat(comparison)]).rstrip()


def _measure_rows(comparison: Comparison) -> _Rows:
    return [("Measure", "Old", "New", "Change", "99% interval", "Result"), *map(_measure_row, comparison.changes)]


def _measure_row(change: Change) -> Sequence[str]:
    measure = MEASURES[change.measure]
    form = ".1%" if measure.is_a_share else ".2f"
    interval = " to ".join(f"{end:+z{form}}" for end in change.interval or ())
    result = "REGRESSION" if change.regressed else "within noise" if change.beyond_tolerance else "ok"
    return measure.label, f"{change.old:{form}}", f"{change.new:{form}}", f"{change.change:+z{form}}", interval, result


def _phrase_rows(comparison: Comparison, quoted: Callable[[str], str]) -> _Rows:
    return [
        ("Phrases that moved most", "Old", "New", "Change", "Lean"),
        *(
            (
                quoted(for_a_log(each.phrase)),
                f"{each.old:,}",
                f"{each.new:,}",
                f"{each.new - each.old:+,}",
                f"{each.lean:+z.1f}",
            )
            for each in comparison.phrases
        ),
    ]


def _aligned(rows: _Rows) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([label.ljust(first), *map(str.rjust, cells, widths)]) for label, *cells in rows)


def _piped(rows: _Rows) -> str:
    header, *body = rows
    lines = [header, ["---", *["--:"] * len(header[1:])], *body]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _as_code(text: str) -> str:
    """In code, users' text cannot be a link, a tag or a mention."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
