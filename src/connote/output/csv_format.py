"""CSV, with a row for each attribute or phrase. An input with no attributes, or one that failed, still gets a row."""

import csv
import io

from connote.output.base import ExplainedExtraction, Format, Outcome
from connote_core.escaping import for_spreadsheet
from connote_core.types import TARGETS, Extraction, FailedItem, Mention, Prediction, Profile, Result, Score

_BOUNDS = [f"{name}_{end}" for name in (*TARGETS, "lean") for end in ("low", "high")]
_MENTION = list(Mention.model_fields)
_PREDICTION = [*TARGETS, "lean", "distinctiveness", "top", "decisive", "ranking", "source", "in_domain", *_BOUNDS]
_COLUMNS: dict[type[Result], list[str]] = {
    Profile: ["model", *_MENTION, *_PREDICTION],
    Score: ["model", "phrase", *_PREDICTION],
    Extraction: _MENTION,
    ExplainedExtraction: [*_MENTION, "pattern"],
}
_WITH_CUES: dict[type[Result], list[str]] = {
    Profile: ["label", "overall_lean", "signal"],
    Extraction: ["label"],
    ExplainedExtraction: ["label"],
}


class CsvFormat(Format):
    """With `cue_rows`, cues get rows too, and a profile's rows gain their person's figures and the signal."""

    def __init__(self, kind: type[Result], *, cue_rows: bool = False) -> None:
        more = _WITH_CUES.get(kind, []) if cue_rows else []
        self._columns = ["index", "id", *_COLUMNS[kind], "error_code", "error_detail", *more]
        self._cue_rows = cue_rows
        self.opening = ",".join(self._columns) + "\n"

    def render(self, outcome: Outcome, text: str) -> str:
        out = io.StringIO()
        rows = (vars(outcome) | row for row in self._rows(outcome))
        csv.writer(out, lineterminator="\n").writerows([_cell(row.get(name)) for name in self._columns] for row in rows)
        return out.getvalue()

    def closing(self, *, is_empty: bool, has_ratings: bool) -> str:
        return self.opening if is_empty else ""

    def _rows(self, outcome: Outcome) -> list[dict[str, object]]:
        if isinstance(outcome, FailedItem):
            return [{"error_code": outcome.error.code, "error_detail": outcome.error.detail}]
        if isinstance(outcome, Score):
            return [_flattened(outcome)]
        if not self._cue_rows:
            return [_flattened(attribute) for attribute in outcome.attributes] or [{}]
        if isinstance(outcome, Profile):
            people = [{"label": each.label, "overall_lean": each.overall_lean} for each in outcome.people]
        else:
            people = [{"label": label} for label in outcome.labels]
        by_owner = dict(enumerate(people))
        return [_flattened(each) | by_owner.get(each.person, {}) for each in (*outcome.attributes, *outcome.cues)] or [
            {}
        ]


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
