"""The word lists of `data/words.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word.strip() for word in _stored()[name].split(","))


@cache
def word_groups(name: str) -> dict[str, str]:
    """Each word of a list of groups, mapped to the first word of its group."""
    return {word: group.split()[0] for group in _stored()[name] for word in group.split()}


@cache
def _stored() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "data" / "words.toml").read_text(encoding="utf-8"))
