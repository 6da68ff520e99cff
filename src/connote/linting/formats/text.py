"""A check's findings for a terminal, and the wording that the other formats share."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from unicodedata import combining, east_asian_width

from connote.linting.records import Context, FileCheckResult, FileFailure, FileFinding, FileSummary
from connote_core.escaping import for_terminal

_MOST_KINDS = 6
_BOLD, _DIM = "1", "2"
_COLOURS = {"note": "1;36", "warning": "1;33", "error": "1;31"}
# Up to 100 characters, ending at a space where there is one.
_LINE = re.compile(r"\S(?:.{0,99}(?=\s|$)|.{99})")


def as_text(result: FileCheckResult, *, colour: bool = False) -> str:
    """Each description once, with its findings' words marked, and then a line for each finding."""

    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    blocks = []
    for _, group in groupby(result.findings_and_notes(), key=lambda each: (each.path, each.context[:2])):
        findings = list(group)
        lines = [f"{styled('|', _DIM)} {line}" for line in _marked([each.context for each in findings])]
        lines += [
            f"{styled(place_of(each), _BOLD)}: {styled(each.severity, _COLOURS[each.severity])} [{each.rule}] "
            f"{for_a_log(each.message)}"
            for each in findings
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join([*blocks, summary_line(result.summary)])


def _marked(contexts: Sequence[Context]) -> Iterator[str]:
    """A description's lines, with carets under the spans. Lines with no span give way to an ellipsis."""
    text = re.sub(r"\s", " ", contexts[0].text)
    marked = {place for each in contexts for place in range(each.start, each.end)}
    for has_marks, lines in groupby(_LINE.finditer(text), key=lambda line: not marked.isdisjoint(range(*line.span()))):
        if not has_marks:
            yield "..."
            continue
        for line in lines:
            yield for_a_log(line[0]).rstrip()
            letters = enumerate(line[0], line.start())
            yield "".join(" ^"[place in marked] * _width(for_terminal(letter)) for place, letter in letters).rstrip()


def summary_line(summary: FileSummary) -> str:
    found = [
        counted(count, noun) for count, noun in ((summary.errors, "error"), (summary.warnings, "warning")) if count
    ]
    others = {"turned off by comments": summary.disabled, "in the baseline": summary.baselined}
    aside = ", ".join(f"{count:,} {what}" for what, count in others.items() if count)
    return (
        f"{' and '.join(found) or 'No findings'}{f' (besides {aside})' if aside else ''}. "
        f"Read {counted(summary.descriptions, 'description')} in {counted(summary.files, 'file')}; "
        f"{summary.exempt:,} exempt for stating a gender."
        + (
            f" {counted(summary.notes, 'note')}, which never fail{'s' * (summary.notes == 1)} a check."
            if summary.notes
            else ""
        )
        + (f" {counted(summary.failed, 'input')} could not be checked." if summary.failed else "")
        + (f" Could not read {counted(summary.computed, 'computed description')}." if summary.computed else "")
        + (_skipped(summary) if summary.skipped else "")
    )


def _skipped(summary: FileSummary) -> str:
    shown = list(summary.skipped_by_kind.items())[:_MOST_KINDS]
    others = summary.skipped - sum(count for _, count in shown)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in [*shown, ("more", others)] if count)
    return f" Skipped {counted(summary.skipped, 'path')} ({for_a_log(kinds)}); --show-skipped lists them."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def place_of(finding: FileFinding) -> str:
    # A CI runner takes a line that starts with "::" for a command.
    path = f"./{finding.path}" if finding.path.lstrip().startswith("::") else finding.path
    return f"{for_a_log(path)}:{finding.line}:{finding.column}"


def failure_line(failure: FileFailure) -> str:
    return for_a_log(f"{failure.path}{f':{failure.line}' if failure.line else ''}: {failure.detail}")


def for_a_log(text: str) -> str:
    """GitHub and Azure runners obey "##[" and "##vso[" anywhere in a line."""
    return for_terminal(text).replace("##[", "##\\[").replace("##vso[", "##vso\\[")


def from_here(path: str, root: str | None = None) -> Path:
    """Code hosts match a finding to a file by its path from the top of the checkout."""
    absolute, top = Path(os.path.abspath(path)), Path(root or Path.cwd())  # noqa: PTH100 (links stay as they are)
    return absolute.relative_to(top) if absolute.is_relative_to(top) else Path(path)


def _width(text: str) -> int:
    return sum(2 if east_asian_width(character) in ("W", "F") else not combining(character) for character in text)
