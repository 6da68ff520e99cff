"""The user's own gender labels, in their usual spellings. They only measure, and only in aggregate."""

import re

from connote_core.errors import InputError
from connote_core.types import Target

_SPELLINGS: dict[Target | None, str] = {
    "woman": "woman, women, female, females, f, w, fem, feminine, girl, lady, she, her, she her, she her hers",
    "man": "man, men, male, males, m, masc, masculine, boy, he, him, he him, he him his",
    "nonbinary": "nonbinary, non binary, nb, enby, x, genderqueer, genderfluid, gender fluid, agender, they, they them",
    None: "none, null, nan, na, n a, unknown, unspecified, unlabelled, unlabeled, unsure, unclear, other, u, "
    "not stated, not specified, undisclosed, prefer not to say",
}
_LABELS = {spelling: label for label, spellings in _SPELLINGS.items() for spelling in spellings.split(", ")}
_QUALIFIER = re.compile(r"^(?:a|trans|cis|transgender|cisgender) | (?:person|people)$")


def as_label(value: object) -> Target | None:
    """None is a blank. A code such as 0 or 1 is refused, since data sets disagree on what it means."""
    words = "" if value is None else _QUALIFIER.sub("", " ".join(re.findall(r"[^\W_]+", str(value)[:100].casefold())))
    if words and words not in _LABELS:
        raise InputError(f"{str(value)[:40]!r} is not a gender label; use woman, man, non-binary or a blank")
    return _LABELS.get(words)
