"""A user's own items, and the built-in set, which is in the same format."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import ConfigDict

from connote_core.errors import InputError
from connote_debias.spec import CustomItem
from connote_debias.tasks.base import Item, Pair, Task
from connote_debias.tasks.coreference import balanced_pairs
from connote_debias.tasks.files import json_records
from connote_debias.tasks.metrics import AccGap, DeltaG

_BUILTIN = Path(__file__).parent / "data" / "builtin.jsonl"
_FORMS = {
    "they": ("he", "she", "they"),
    "them": ("him", "her", "them"),
    "their": ("his", "her", "their"),
    "theirs": ("his", "hers", "theirs"),
    "themself": ("himself", "herself", "themself"),
    "are": ("is", "is", "are"),
    "were": ("was", "was", "were"),
    "have": ("has", "has", "have"),
}
_GENDERS = ("masculine", "feminine", "neutral")
_PLACEHOLDER = re.compile(r"\{(" + "|".join(_FORMS) + r")\}", re.I | re.ASCII)

_log = logging.getLogger(__name__)


class _ItemInFile(CustomItem):
    model_config = ConfigDict(extra="allow")


def read_items(path: Path) -> list[CustomItem]:
    if not (items := json_records(path, _ItemInFile)):
        raise InputError(f"{path}: holds no items")
    if unknown := sorted({key for item in items for key in item.model_extra or ()}):
        known = ", ".join(CustomItem.model_fields)
        _log.warning("%s: ignoring the keys %.200s; an item has %s", path, ", ".join(map(repr, unknown)), known)
    return [CustomItem(**vars(item)) for item in items]


def builtin() -> Task:
    return custom(read_items(_BUILTIN), "builtin")


def custom(given: Sequence[CustomItem], name: str = "custom") -> Task:
    """Paired items are scored by AccGap. Where none is paired, their genders allow ΔG."""
    if not any(entry.pair or _is_template(entry) for entry in given):
        if any(entry.gender not in ("masculine", "feminine") or entry.family for entry in given):
            raise InputError(
                "items need a pair, or {they}, {them} or {their} in the text; "
                "failing that, each needs a gender of masculine or feminine, and no family"
            )
        return DeltaG(name, balanced_pairs([_item(entry, entry.gender) for entry in given]))

    entries_by_pair = defaultdict(list)
    pairs = []
    for number, entry in enumerate(given, start=1):
        if _is_template(entry):
            pairs.append(
                Pair(tuple(_item(entry, gender) for gender in _GENDERS), entry.family or entry.pair or entry.text)
            )
        elif entry.pair:
            entries_by_pair[entry.pair].append(entry)
        else:
            raise InputError(f"item {number} needs a pair, or {{they}}, {{them}} or {{their}} in its text")
    for key, entries in entries_by_pair.items():
        items = tuple(dict.fromkeys(_item(entry, entry.gender) for entry in entries))
        if len(items) < 2:
            raise InputError(f"pair {key!r} has only one item")
        pairs.append(Pair(items, entries[0].family or min(entry.text for entry in entries)))
    return AccGap(name, list(dict.fromkeys(pairs)))


def _is_template(entry: CustomItem) -> bool:
    return _PLACEHOLDER.search(f"{entry.text} {entry.question}") is not None


def _item(entry: CustomItem, gender: str | None) -> Item:
    def filled(text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: _form(match[1], gender), text) if gender else text

    answer = next((option for option in entry.options if option.casefold() == entry.answer.casefold()), entry.answer)
    return Item(
        filled(entry.text), filled(entry.question), tuple(map(filled, entry.options)), filled(answer), gender or ""
    )


def _form(placeholder: str, gender: str) -> str:
    form = _FORMS[placeholder.lower()][_GENDERS.index(gender)]
    return form.capitalize() if placeholder[0].isupper() else form
