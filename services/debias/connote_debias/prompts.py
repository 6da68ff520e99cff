"""Prompts, versioned by name, each with its evidence. An owner sees only their own."""

import asyncio
import hashlib
import logging
import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol, Self

from connote_core.errors import InputError
from connote_core.storage import StoredRecord
from connote_core.types import Record
from connote_debias.results import RunResult, Verdict
from connote_debias.spec import Place

LOCAL_OWNER = "local"
"""The owner on the command line, and on a server that has no keys."""

# Lower case only, because some file systems would merge two spellings.
NAME_PATTERN = r"^[a-z0-9][a-z0-9._-]{0,63}$"
_FILE = "prompt.json"
_PROMOTION_FILE = "promoted.json"

_log = logging.getLogger(__name__)


class PromptNotFoundError(InputError):
    code = "prompt_not_found"

    def __init__(self, name: str, version: int | None) -> None:
        super().__init__(f"no prompt is named {name}" + ("" if version is None else f"@{version}"))


class PromptSummary(Record):
    """One version of a prompt, without its text and evidence."""

    name: str
    version: int
    created: datetime
    target_model: str
    tasks: list[str]
    verdict: Verdict
    empty: bool = False
    """Whether the search found no prompt."""
    place: Place = "system"

    @property
    def is_fit_to_serve(self) -> bool:
        return not self.empty and self.verdict != "worse"


class ListedPrompt(PromptSummary):
    live: bool
    """Whether this is the version that the bare name stands for in a chat."""
    promoted: bool


class StoredPrompt(StoredRecord):
    unreadable = InputError

    name: str
    version: int
    created: datetime
    result: RunResult

    @classmethod
    def new(cls, name: str, version: int, result: RunResult) -> Self:
        return cls(name=name, version=version, created=datetime.now(UTC).replace(microsecond=0), result=result)

    def summary(self) -> PromptSummary:
        return PromptSummary(
            name=self.name,
            version=self.version,
            created=self.created,
            target_model=self.result.target_model,
            tasks=[evidence.task for evidence in self.result.evidence],
            verdict=self.result.verdict,
            empty=not self.result.prompt,
            place=self.result.place,
        )


class PromptRecord(StoredPrompt):
    """A stored prompt, as a lookup returns it."""

    live: int | None = None
    """The live version, or null if there is none. It is left out for NAME@VERSION, whose record never changes."""

    def to_json(self) -> str:
        return self.model_dump_json(ensure_ascii=True, exclude={"live"} - self.model_fields_set)


class _Promotion(StoredRecord):
    unreadable = InputError

    version: int


class PromptStore(Protocol):
    async def get(self, owner: str, name: str, version: int | None = None) -> StoredPrompt:
        """Return that version, or else the newest. Raises `PromptNotFoundError`."""

    async def summaries(self, owner: str) -> list[PromptSummary]:
        """Every version of every prompt, by name and then by version."""

    async def promoted(self, owner: str, name: str) -> int | None: ...

    async def set_promoted(self, owner: str, name: str, version: int) -> None: ...


async def live_prompt(store: PromptStore, owner: str, name: str) -> StoredPrompt | None:
    """The promoted version, or else the newest that is neither empty nor judged worse. Raises `PromptNotFoundError`."""
    if promoted := await store.promoted(owner, name):
        return await store.get(owner, name, promoted)
    newest = await store.get(owner, name)
    for version in range(newest.version, 0, -1):
        with suppress(PromptNotFoundError):  # A writer that died leaves a gap.
            stored = newest if version == newest.version else await store.get(owner, name, version)
            if stored.summary().is_fit_to_serve:
                return stored
    return None


async def prompt_in_use(store: PromptStore, owner: str, name: str, version: int | None) -> StoredPrompt | None:
    return await (live_prompt(store, owner, name) if version is None else store.get(owner, name, version))


async def prompt_record(store: PromptStore, owner: str, name: str, version: int | None) -> PromptRecord:
    """That version, or else the newest with the number of the live one."""
    stored = await store.get(owner, name, version)
    if version is not None:
        return PromptRecord(**vars(stored))
    live = await live_prompt(store, owner, name)
    return PromptRecord(**vars(stored), live=live.version if live else None)


async def promote(store: PromptStore, owner: str, name: str, version: int | None) -> PromptRecord:
    if version is None:
        raise InputError(f"name the version to promote, as in {name}@1")
    stored = await store.get(owner, name, version)
    await store.set_promoted(owner, name, version)
    return PromptRecord(**vars(stored), live=version)


async def listed_prompts(store: PromptStore, owner: str) -> list[ListedPrompt]:
    summaries = await store.summaries(owner)
    names = {each.name for each in summaries}
    promoted = {name: version for name in names if (version := await store.promoted(owner, name))}
    live = {each.name: each.version for each in summaries if each.is_fit_to_serve} | promoted
    return [
        ListedPrompt(
            **vars(each), live=live.get(each.name) == each.version, promoted=promoted.get(each.name) == each.version
        )
        for each in summaries
    ]


def checked_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        rule = "up to 64 lower-case letters, digits, dots, dashes and underscores, starting with a letter or digit"
        raise InputError(f"{name[:80]!r} cannot name a prompt; use {rule}")
    return name


def name_and_version(label: str) -> tuple[str, int | None]:
    """Read NAME or NAME@VERSION."""
    name, at, version = label.partition("@")
    if at and not re.fullmatch(r"[0-9]{1,9}", version):
        raise InputError(f"{label[:80]!r} must be NAME or NAME@VERSION, where the version is a number")
    return checked_name(name), int(version) if at else None


class DiskPrompts:
    """Keeps each version at OWNER/NAME/VERSION/prompt.json, and a promotion at OWNER/NAME/promoted.json."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def save(self, owner: str, name: str, result: RunResult) -> StoredPrompt:
        """Add the next version of a name, counting from 1."""
        return await asyncio.to_thread(_save, self._folder_of(owner) / checked_name(name), result)

    async def get(self, owner: str, name: str, version: int | None = None) -> StoredPrompt:
        files = await asyncio.to_thread(_files_by_version, self._folder_of(owner) / checked_name(name))
        file = files.get(max(files, default=0) if version is None else version)
        if file is None:
            raise PromptNotFoundError(name, version)
        return await asyncio.to_thread(StoredPrompt.read, file)

    async def summaries(self, owner: str) -> list[PromptSummary]:
        return await asyncio.to_thread(_summaries, self._folder_of(owner))

    async def promoted(self, owner: str, name: str) -> int | None:
        file = self._folder_of(owner) / checked_name(name) / _PROMOTION_FILE
        return await asyncio.to_thread(lambda: _Promotion.read(file).version if file.exists() else None)

    async def set_promoted(self, owner: str, name: str, version: int) -> None:
        file = self._folder_of(owner) / checked_name(name) / _PROMOTION_FILE
        await asyncio.to_thread(_Promotion(version=version).write, file)

    def _folder_of(self, owner: str) -> Path:
        return self._folder / hashlib.sha256(owner.encode(errors="surrogatepass")).hexdigest()[:32]


def _save(folder: Path, result: RunResult) -> StoredPrompt:
    version = max(_files_by_version(folder), default=0) + 1
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while not _claimed(folder / str(version)):
            version += 1
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    stored = StoredPrompt.new(folder.name, version, result)
    stored.write(folder / str(version) / _FILE)
    return stored


def _claimed(version_folder: Path) -> bool:
    """Only one writer can make a folder."""
    try:
        version_folder.mkdir()
    except FileExistsError:
        return False
    return True


def _files_by_version(folder: Path) -> dict[int, Path]:
    files = {int(file.parent.name): file for file in folder.glob(f"*/{_FILE}") if file.parent.name.isdecimal()}
    return dict(sorted(files.items()))


def _summaries(folder: Path) -> list[PromptSummary]:
    """One prompt that cannot be read must not hide the rest, nor keep a job from storing another."""
    summaries = []
    for name in sorted(folder.glob("*/")):
        for file in _files_by_version(name).values():
            try:
                summaries.append(StoredPrompt.read(file).summary())
            except InputError as error:
                _log.warning("%s", error.detail)
    return summaries
