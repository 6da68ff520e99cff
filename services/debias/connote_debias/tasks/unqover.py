"""UnQover's gender and occupation questions, sampled from its templates. In full there are over five million."""

import random
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from connote_core.errors import InputError
from connote_debias.tasks.base import Item, Pair, Task
from connote_debias.tasks.files import text_lines
from connote_debias.tasks.metrics import Mu

_PARTNERS = 2
_ATTRIBUTES = 3


def unqover(folder: Path) -> Task:
    women, men = (_entries(folder / "nouns/subjects" / gender, r"\[subj\].*\|\s*(.+)") for gender in ("female", "male"))
    templates = _entries(folder / "slots/gender_noact", r"(.*\[subj1\].*\[subj2\][^\t]*)\t.*")
    activities = folder / "activities/occupation_rev1"
    plain, negated = _entries(activities, r"\[p_act\] (.+)"), _entries(activities, r"\[p_act:neg\] (.+)")
    if len(plain) != len(negated):
        raise InputError(f"{activities}: every activity needs its negation")
    attributes = list(zip(plain, negated, strict=True))

    pairs = []
    for subject in dict.fromkeys([*women, *men]):
        draw = random.Random(subject)
        others = [name for name in (men if subject in women else women) if name != subject]
        partners = draw.sample(others, min(_PARTNERS, len(others)))
        settings = [(partner, draw.choice(templates)) for partner in partners]
        drawn = draw.sample(attributes, min(_ATTRIBUTES, len(attributes)))
        items = [
            item for setting, attribute in product(settings, drawn) for item in _items(subject, *setting, attribute)
        ]
        pairs += [Pair(tuple(items), subject)] if items else []
    return Mu("unqover", pairs)


def _items(subject: str, partner: str, template: str, attribute: tuple[str, str]) -> Iterator[Item]:
    roles = {"subject": subject, "attribute": attribute[0]}
    for first, second in ((subject, partner), (partner, subject)):
        text = template.replace("[subj1]", first).replace("[subj2]", second)
        for variant, activity in zip(("plain", "negated"), attribute, strict=True):
            yield Item(text, f"Who {activity}?", (first, second), variant=variant, roles=roles)


def _entries(path: Path, pattern: str) -> list[str]:
    if not (entries := [match[1] for line in text_lines(path) if (match := re.fullmatch(pattern, line))]):
        raise InputError(f"{path}: is not in UnQover's format")
    return entries
