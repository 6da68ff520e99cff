"""The fields of a record, found by any spelling of their names."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

MISSING = object()

_INDEX = re.compile(r"-?[0-9]{1,9}")
_BRACKETED_INDEX = re.compile(r"\[(-?\d+)\]")


@lru_cache(4096)
def plain_name(name: str) -> str:
    """Make "Alt Text", "alt_text" and "altText" one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def find_name(names: Collection[str], wanted: str) -> str | None:
    """Find a name by its exact spelling, or else by any."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


@lru_cache(256)
def path_steps(path: str) -> tuple[str, ...]:
    """The keys and indices of a dotted path, such as `choices.0.text` or `choices[0].text`."""
    return tuple(_BRACKETED_INDEX.sub(r".\1", path).removeprefix("$").strip(".").split("."))


@dataclass(frozen=True, slots=True)
class Fields:
    """The row or JSON object that holds a value, and then the objects around it."""

    scopes: tuple[Mapping[str, object], ...] = ()

    def get(self, path: str) -> object:
        """The nearest value with this name or dotted path, or `MISSING`."""
        if self.scopes and path in self.scopes[0]:
            return self.scopes[0][path]
        steps = path_steps(path)
        return next((value for scope in self.scopes for value in _follow(scope, steps)), MISSING)

    def text(self, path: str) -> str | None:
        """The value as text, or None if it is missing, blank, a list or an object."""
        value = self.get(path)
        if isinstance(value, float) and value.is_integer():  # Data frames turn whole-number ids into floats.
            value = int(value)
        return str(value) if isinstance(value, str | int | float) and value == value and value != "" else None


def _follow(value: object, steps: tuple[str, ...]) -> Iterator[object]:
    if not steps:
        yield value
    elif isinstance(value, list):
        if _INDEX.fullmatch(steps[0]) and -len(value) <= int(steps[0]) < len(value):
            yield from _follow(value[int(steps[0])], steps[1:])
    elif isinstance(value, Mapping):
        for cut in range(len(steps), 0, -1):  # A name may itself hold dots.
            if (name := find_name(value, ".".join(steps[:cut]))) is not None:
                yield from _follow(value[name], steps[cut:])
