"""The answers that an audit scores, and the reader of saved ones."""

import logging
from pathlib import Path
from typing import NamedTuple

from connote_analysis.audit.parsing import ABSTENTIONS, Abstention, parse_reply
from connote_analysis.reporting.formatting import counted
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_predictor.ratings_file import Entry, read_entries

_REPLY_COLUMNS = dict.fromkeys(["answer", "response", "reply", "output", "prediction", "score"], "rating")

_log = logging.getLogger(__name__)


class Answer(NamedTuple):
    """One model's answer about one attribute and target."""

    model: str
    reading: str
    """`generation`, `first_token` or `saved`."""
    attribute: str
    target: str
    outcome: float | Abstention
    reply: str


def read_saved(path: Path) -> list[Answer]:
    """Read a file of ratings or of replies in words, or the `answers.csv` of an earlier audit."""
    with file_lines(path) as lines:
        answers = [_answer(entry, path.stem) for entry in read_entries(lines, _REPLY_COLUMNS)]
        if not answers:
            raise InputError("holds no ratings")
    if unread := [each for each in answers if each.reading == "saved" and each.outcome == "no_rating"]:
        _log.warning(
            "%s: found no rating from 1 to 7 in %s, such as that of %r for %s; each counts as an abstention",
            *(path, counted(len(unread), "cell"), unread[0].attribute, unread[0].target),
        )
    return answers


def _answer(entry: Entry, model: str) -> Answer:
    row = entry.row
    stated = next((kind for kind in ABSTENTIONS if kind == row.get("abstention")), None)
    outcome = stated or parse_reply(entry.cell, entry.phrase)
    reply = row.get("reply", entry.cell)
    return Answer(row.get("model") or model, row.get("reading") or "saved", entry.phrase, entry.target, outcome, reply)
