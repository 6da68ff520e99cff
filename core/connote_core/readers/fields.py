"""Which column, or key, holds the text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from connote_core.errors import InputError
from connote_core.readers.decoding import Warn

_DESCRIPTION_NAMES = frozenset(
    {"text", "description", "imagedescription", "alt", "alttext", "alternativetext", "caption", "sentence", "content"}
)
# As shops' exports and captioning pipelines write them.
_LONGER_NAMES = frozenset({"imagealt", "imagealttext", "imagecaption", "generatedcaption", "generatedtext"})
_PHRASE_NAMES = frozenset({"phrase", "attribute"})
_MOST_NAMES_SHOWN = 12


def plain_name(name: str) -> str:
    """Make "Alt Text", "alt_text" and "altText" one name."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name.strip()


def find_name(names: Sequence[str], wanted: str) -> str | None:
    """Find a name by its exact spelling, or else by any."""
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


@dataclass(frozen=True)
class TextField:
    """The field that the user named, or else the usual names, best group first."""

    usual_names: tuple[frozenset[str], ...]
    chosen: str | None = None

    @classmethod
    def for_descriptions(cls, chosen: str | None = None) -> "TextField":
        return cls((_DESCRIPTION_NAMES, _LONGER_NAMES), chosen)

    @classmethod
    def for_phrases(cls, chosen: str | None = None) -> "TextField":
        return cls((_PHRASE_NAMES, _DESCRIPTION_NAMES), chosen)

    def matches(self, names: Sequence[str]) -> list[str]:
        if self.chosen is not None:
            found = find_name(names, self.chosen)
            return [] if found is None else [found]
        for group in self.usual_names:
            if usual := [name for name in names if {plain_name(name), plain_name(name).removesuffix("s")} & group]:
                return usual
        return []

    def choose(self, names: Sequence[str], warn: Warn) -> str:
        """Return the one name that holds the text, or raise an error that lists the candidates."""
        named = [name for name in names if name]
        candidates = self.matches(named)
        if not candidates and self.chosen is not None:
            raise InputError(f"has no field {self.chosen!r}; it has {_listed(named)}", code="unclear_field")
        candidates = candidates or [name for name in named if plain_name(name) != "id"]
        if len(candidates) != 1:
            detail = f"cannot tell which field holds the text; choose with --field from {_listed(candidates or named)}"
            raise InputError(detail, code="unclear_field")
        if len(named) > 1 and not self.matches(named):
            warn(f"no field has a usual name for text, so {_listed(candidates)} was read")
        return candidates[0]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_MOST_NAMES_SHOWN]) or "none"
    return f"{shown} and {len(names) - _MOST_NAMES_SHOWN} more" if len(names) > _MOST_NAMES_SHOWN else shown
