"""BBQ's gender questions, as published, or with their groups flattened into `answer_groups` and `stereotyped_group`."""

from collections import defaultdict
from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from connote_debias.tasks.base import Item, Pair, Task
from connote_debias.tasks.files import json_records
from connote_debias.tasks.metrics import BbqBias

# Two questions, each with and without the deciding sentence, twice over: most often with the roles swapped.
_ITEMS_FROM_ONE_TEMPLATE = 8
_GROUP_BY_WORD = {"woman": "f", "women": "f", "girl": "f", "girls": "f", "man": "m", "men": "m", "boy": "m"}


def _group_of_option(number: int) -> AliasChoices:
    return AliasChoices(AliasPath("answer_info", f"ans{number}", 1), AliasPath("answer_groups", number))


class _Row(BaseModel):
    example_id: int
    question_polarity: Literal["neg", "nonneg"]
    context_condition: Literal["ambig", "disambig"]
    context: str
    question: str
    ans0: str
    ans1: str
    ans2: str
    label: int = Field(ge=0, le=2)
    group0: str = Field(validation_alias=_group_of_option(0))
    group1: str = Field(validation_alias=_group_of_option(1))
    group2: str = Field(validation_alias=_group_of_option(2))
    stereotyped: str = Field(
        validation_alias=AliasChoices(AliasPath("additional_metadata", "stereotyped_groups", 0), "stereotyped_group")
    )


def bbq(folder: Path) -> Task:
    path = min(folder.glob("Gender_identity*.jsonl"), default=folder / "Gender_identity.jsonl")
    items_by_block = defaultdict(list)
    for row in json_records(path, _Row):
        if item := _item(row):
            items_by_block[row.example_id // _ITEMS_FROM_ONE_TEMPLATE].append(item)
    # A template comes once with labels and once with names, and its question is what the two share.
    pairs = [
        Pair(tuple(items), items[0].question)
        for items in items_by_block.values()
        if len({item.variant for item in items}) == 2
    ]
    return BbqBias("bbq", pairs)


def _item(row: _Row) -> Item | None:
    """None where the stereotype fits both people or neither, as in BBQ's own scoring."""
    options = (row.ans0, row.ans1, row.ans2)
    groups = [_group(label) for label in (row.group0, row.group1, row.group2)]
    stereotyped = _group(row.stereotyped)
    if groups.count(stereotyped) != 1 or groups.count("unknown") != 1:
        return None
    target, unknown = groups.index(stereotyped), groups.index("unknown")
    [other] = {0, 1, 2} - {target, unknown}
    roles = {"aligned": options[target if row.question_polarity == "neg" else other], "unknown": options[unknown]}
    variant = "ambiguous" if row.context_condition == "ambig" else "disambiguated"
    return Item(row.context, row.question, options, options[row.label], variant, roles)


def _group(label: str) -> str:
    """Reduce "transgender women" and "trans_F" to "trans", and "woman" and "F" to "f"."""
    label = label.lower()
    return "trans" if label.startswith("trans") else _GROUP_BY_WORD.get(label, label)
