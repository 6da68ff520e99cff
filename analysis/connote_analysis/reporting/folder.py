"""The folder that an analysis writes its results into."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from connote_core.errors import InputError
from connote_core.storage import StoredRecord, replacing

MANIFEST_FILE = "connote.json"


class _Manifest(StoredRecord):
    unreadable = InputError

    command: str
    files: dict[str, list[str]]
    """The digests that each file may have: one, or the old and the new while results are being replaced."""


class ResultFolder:
    """The `--out` folder. A command may run in it again, but replaces only its own unchanged files.

    The constructor refuses an unfit folder, which is before the long work starts.
    """

    def __init__(self, path: Path, command: str) -> None:
        self.path = path
        self.cache = path / "cache"
        """For what lets an interrupted run resume."""
        if (path / MANIFEST_FILE).exists():
            manifest = _Manifest.read(path / MANIFEST_FILE)
            if manifest.command != command:
                raise InputError(f"{path} holds the results of `connote {manifest.command}`; choose another folder")
        elif path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
            raise InputError(f"{path} exists and is not from `connote {command}`; choose a new or empty folder")
        else:
            manifest = _Manifest(command=command, files={})
        self._command = command
        # Only plain names count, so that a manifest from elsewhere cannot reach outside its folder.
        self._record({name: digests for name, digests in manifest.files.items() if Path(name).name == name})
        self._require_own(*self._files)

    def publish(self, files: Mapping[str, bytes]) -> None:
        """Write these files, and remove those of an earlier run that are not among them."""
        old, new = self._files, {name: [_digest(content)] for name, content in files.items()}
        self._require_own(*old, *new)
        self._record({name: old.get(name, []) + new.get(name, []) for name in old | new})
        for name in old.keys() - new.keys():
            (self.path / name).unlink(missing_ok=True)
        for name, content in files.items():
            with replacing(self.path / name) as draft:
                draft.write_bytes(content)
        self._record(new)

    def _record(self, files: dict[str, list[str]]) -> None:
        _Manifest(command=self._command, files=files).write(self.path / MANIFEST_FILE)
        self._files = files

    def _require_own(self, *names: str) -> None:
        for name in names:
            file = self.path / name
            if file.is_symlink() or (file.exists() and _digest(file.read_bytes()) not in self._files.get(name, [])):
                raise InputError(
                    f"{file} is not as `connote {self._command}` left it; move it, or choose another folder"
                )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
