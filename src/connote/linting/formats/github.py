"""A check's findings as GitHub Actions annotations."""

import os

from connote.linting.formats.text import counted, for_a_log, from_here, summary_line
from connote.linting.records import FileCheckResult

# GitHub drops a step's further annotations of each severity without a word.
_MOST_OF_A_SEVERITY = 10
_IN_A_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_A_PROPERTY = _IN_A_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(result: FileCheckResult) -> str:
    lines: dict[str, list[str]] = {"error": [], "warning": [], "notice": []}
    for failure in result.failures:
        lines["error"].append(_command("error", failure.detail, file=_file(failure.path), line=failure.line))
    for each in result.findings_and_notes():
        # Columns are allowed only on an annotation of one line.
        columns = {"col": each.column, "endColumn": each.end_column} if each.line == each.end_line else {}
        place = {"file": _file(each.path), "line": each.line, "endLine": each.end_line, **columns}
        level = "notice" if each.severity == "note" else each.severity
        lines[level].append(_command(level, each.message, **place, title=f"connote ({each.rule})"))
    # One notice is kept for the count of the rest.
    shown = [line for level, found in lines.items() for line in found[: _MOST_OF_A_SEVERITY - (level == "notice")]]
    if rest := sum(map(len, lines.values())) - len(shown):
        more = f"{counted(rest, 'more finding')} not annotated. Use --format text or sarif to see all."
        shown.append(_command("notice", more, title="connote"))
    return "\n".join([*shown, summary_line(result.summary)])


def _command(name: str, message: str, **properties: object) -> str:
    listed = ",".join(f"{key}={_escaped(value, _IN_A_PROPERTY)}" for key, value in properties.items() if value)
    return f"::{name} {listed}::{_escaped(message, _IN_A_MESSAGE)}"


def _escaped(value: object, escapes: dict[int, str]) -> str:
    return for_a_log(str(value).translate(escapes))


def _file(path: str) -> str:
    return from_here(path, os.environ.get("GITHUB_WORKSPACE")).as_posix()
