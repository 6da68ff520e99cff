"""A check's findings for a terminal, and the wording that the other formats share."""

import os
from pathlib import Path
from unicodedata import combining, east_asian_width

from connote.linting.records import FileCheckResult, FileFailure, FileFinding, FileSummary
from connote_core.escaping import for_terminal

_BOLD, _DIM = "1", "2"
_COLOURS = {"warning": "1;33", "error": "1;31"}


def as_text(result: FileCheckResult, *, colour: bool = False) -> str:
    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    blocks = []
    for finding in result.findings:
        before, span, after = (for_a_log(part.replace("\t", " ")) for part in finding.snippet)
        severity = _COLOURS[finding.severity]
        blocks.append(
            f"{styled(place_of(finding), _BOLD)}: {styled(finding.severity, severity)} [{finding.rule}] "
            f"{for_a_log(finding.message)}\n"
            f"  {styled('|', _DIM)} {for_a_log(before + span + after)}\n"
            f"  {styled('|', _DIM)} {' ' * _width(before)}{styled('^' * _width(span), severity)}"
        )
    return "\n\n".join([*blocks, summary_line(result.summary)])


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
        + (f" {counted(summary.failed, 'input')} could not be checked." if summary.failed else "")
    )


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
