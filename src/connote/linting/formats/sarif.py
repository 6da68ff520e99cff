"""A check's findings as SARIF 2.1.0, for code scanning."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from connote.linting.formats.text import from_here
from connote.linting.records import FileCheckResult, FileFinding
from connote_core.checks.rules import RULES

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LINK_SYNTAX = re.compile(r"[\\\[\]]")
_PROPERTIES = {"phrase", "toward", "ratings", "lean", "distinctiveness", "suggestions", "rewrite"}


def as_sarif(result: FileCheckResult, version: str) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": f"{rule.summary} Connote rates words, not people."},
            "help": {"text": rule.advice},
            "defaultConfiguration": {"enabled": rule.default != "off", "level": rule.default.replace("off", "warning")},
        }
        for name, rule in RULES.items()
    ]
    notifications = [
        {"level": "error", "message": _message(failure.detail), "locations": [_location(failure.path)]}
        for failure in result.failures
    ]
    run = {
        "tool": {"driver": {"name": "connote", "version": version, "rules": rules}},
        "invocations": [{"executionSuccessful": not result.failures, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": list(_results(result.findings_and_notes())),
        "properties": {"summary": result.summary.model_dump()},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _results(findings: Sequence[FileFinding]) -> Iterator[dict[str, Any]]:
    seen: Counter[tuple[str, str]] = Counter()
    for each in findings:
        seen[each.path, each.fingerprint] += 1
        region = {"startLine": each.line, "startColumn": each.column}
        region |= {"endLine": each.end_line, "endColumn": each.end_column}
        yield {
            "ruleId": each.rule,
            "ruleIndex": list(RULES).index(each.rule),
            "level": each.severity,
            "message": _message(each.message),
            "locations": [_location(each.path, region=region)],
            "partialFingerprints": {"connote/v1": f"{each.fingerprint}:{seen[each.path, each.fingerprint]}"},
            "properties": each.model_dump(mode="json", include=_PROPERTIES),
        }


def _location(name: str, **more: object) -> dict[str, Any]:
    path = from_here(name)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **more}}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets make links and braces make placeholders."""
    return {"text": _LINK_SYNTAX.sub(r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
