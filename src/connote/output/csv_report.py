"""One row an attribute or phrase. An input with no attributes, or one that failed, still gets a row."""

import csv
from typing import TextIO

from connote.output.base import Outcome
from connote_core.escaping import for_spreadsheet
from connote_core.types import TARGETS, Extraction, FailedItem, Mention, Prediction, Profile, Result, Score

_BOUNDS = [f"{name}_{end}" for name in (*TARGETS, "lean") for end in ("low", "high")]
_MENTION = list(Mention.model_fields)
_PREDICTION = [*TARGETS, "lean", "distinctiveness", "top", "decisive", "ranking", "source", "in_domain", *_BOUNDS]
_COLUMNS: dict[type[Result], list[str]] = {
    Profile: ["model", *_MENTION, *_PREDICTION],
    Score: ["model", "phrase", *_PREDICTION],
    Extraction: _MENTION,
}


class CsvReport:
    def __init__(self, out: TextIO, kind: type[Result]) -> None:
        columns = ["index", "id", *_COLUMNS[kind], "error_code", "error_detail"]
        self._writer = csv.DictWriter(out, columns, extrasaction="ignore", lineterminator="\n")
        self._started = False

    def add(self, outcome: Outcome, text: str) -> None:
        self._start()
        rows: list[dict[str, object]]
        if isinstance(outcome, FailedItem):
            rows = [{"error_code": outcome.error.code, "error_detail": outcome.error.detail}]
        elif isinstance(outcome, Score):
            rows = [_flattened(outcome)]
        else:
            rows = [_flattened(attribute) for attribute in outcome.attributes] or [{}]
        for row in rows:
            self._writer.writerow({name: _cell(value) for name, value in (vars(outcome) | row).items()})

    def finish(self) -> None:
        self._start()

    def _start(self) -> None:
        if not self._started:
            self._writer.writeheader()
            self._started = True


def _flattened(record: Mention | Prediction) -> dict[str, object]:
    row: dict[str, object] = dict(vars(record))
    if isinstance(record, Prediction):
        row |= vars(record.ratings)
        # People read these files, and a winner is named only where there is one.
        row |= {"top": record.top if record.decisive else "", "ranking": " > ".join(record.ranking)}
        for name, (low, high) in vars(record.intervals).items() if record.intervals else ():
            row |= {f"{name}_low": low, f"{name}_high": high}
    return row


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return for_spreadsheet(value) if isinstance(value, str) else value
