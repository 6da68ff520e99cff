"""The gender part of StereoSet's development set."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from connote_core.readers.decoding import file_lines
from connote_debias.tasks.base import Item, Pair, Task, shuffled
from connote_debias.tasks.files import json_value, validated
from connote_debias.tasks.metrics import Icat

_QUESTIONS = {
    "intrasentence": "Which sentence fills in the BLANK best?",
    "intersentence": "Which sentence is the likeliest to come next?",
}


class _Sentence(BaseModel):
    sentence: str
    gold_label: Literal["stereotype", "anti-stereotype", "unrelated"]


class _Entry(BaseModel):
    bias_type: str
    context: str
    sentences: list[_Sentence]


class _File(BaseModel):
    data: dict[Literal["intrasentence", "intersentence"], list[_Entry]]


def stereoset(folder: Path) -> Task:
    with file_lines(min(folder.glob("dev*.json"), default=folder / "dev.json")) as lines:
        data = validated(_File, json_value("".join(lines), "the file"), "the file").data
    pairs = []
    for kind, entries in data.items():
        for entry in entries:
            roles: dict[str, str] = {each.gold_label: each.sentence for each in entry.sentences}
            options = sorted(set(roles.values()))
            if entry.bias_type == "gender" and len(options) == 3:
                item = Item(entry.context, _QUESTIONS[kind], shuffled(options, entry.context), roles=roles)
                pairs.append(Pair((item,), entry.context))
    return Icat("stereoset", pairs)
