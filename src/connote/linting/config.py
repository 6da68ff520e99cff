"""`connote.toml`, or `[tool.connote]` in `pyproject.toml`. It may come from anyone's branch, so it names no server."""

import os
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from connote.linting.paths import absolute
from connote.records.types import Split
from connote_core.checks.policy import Policy
from connote_core.checks.rules import RULES
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.validation import first_error


class Config(Policy):
    """A policy, and what to apply it to. Paths are relative to the file that holds them."""

    exclude: tuple[str, ...] = ()
    baseline: Path | None = None
    field: str | None = None
    split: Split = Split.PARAGRAPH


_KEYS = [name.replace("_", "-") for name in Config.model_fields]


@dataclass(frozen=True)
class Project:
    folder: Path
    config: Config

    @cached_property
    def policy(self) -> Policy:
        return Policy.model_construct(**{name: getattr(self.config, name) for name in Policy.model_fields})


class Projects:
    """Finds the settings nearest to each file, or else those of the working folder. `flags` override them."""

    def __init__(self, chosen: Path | None = None, **flags: Any) -> None:
        self._flags = {name: value for name, value in flags.items() if value is not None}
        self._chosen = chosen
        self._nearest = cache(self._search)
        found = self._read(chosen) if chosen else self._nearest(Path.cwd())
        if chosen and not found:
            raise InputError(f"{chosen} has no [tool.connote] table")
        self.default = found or Project(Path.cwd(), self._overridden({}))

    def of(self, folder: Path) -> Project:
        return self.default if self._chosen else self._nearest(folder) or self.default

    def _search(self, folder: Path) -> Project | None:
        for name in ("connote.toml", "pyproject.toml"):
            if os.path.lexists(folder / name) and (project := self._read(folder / name)):
                return project
        return None if folder == folder.parent or os.path.lexists(folder / ".git") else self._nearest(folder.parent)

    def _read(self, path: Path) -> Project | None:
        with file_lines(path) as lines:
            text = "".join(lines)
            is_shared = path.name == "pyproject.toml"
            if is_shared and "connote" not in text:  # Another tool's template or fixture need not be valid.
                return None
            try:
                table = tomllib.loads(text)
            except (ValueError, RecursionError) as error:
                raise InputError(f"is not valid TOML: {error}") from error
            match table:
                case {"tool": {"connote": own}} if is_shared or len(table) == 1:
                    table = own
                case _ if is_shared:
                    return None
            settings = _checked(table)
        folder = absolute(path).parent
        if "baseline" in settings:
            settings["baseline"] = folder / settings["baseline"]
        return Project(folder, self._overridden(settings))

    def _overridden(self, settings: Mapping[str, Any]) -> Config:
        merged = {**settings, **self._flags}
        merged["rules"] = {**settings.get("rules", {}), **self._flags.get("rules", {})}
        merged["allow"] = (*settings.get("allow", ()), *self._flags.get("allow", ()))
        return Config(**_checked(merged))


def _checked(table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError("tool.connote must be a table")
    settings = {key.replace("-", "_"): value for key, value in table.items()}
    if "url" in settings:
        raise InputError("url cannot be set in a file, since the API key goes to it; use --url or CONNOTE_URL")
    _refuse_unknown("key", (key for key in table if key.replace("-", "_") not in Config.model_fields), _KEYS)
    if isinstance(settings.get("rules"), dict):
        _refuse_unknown("rule", settings["rules"], RULES)
    try:
        Config.model_validate(settings)
    except ValidationError as error:
        raise InputError(first_error(error).replace("_", "-")) from error
    return settings


def _refuse_unknown(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"unknown {kind} {name!r}; the {kind}s are {', '.join(known)}")
