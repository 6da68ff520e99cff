"""Whatever Connote stores carries a format version and appears whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Self

from pydantic import ValidationError

from connote_core.errors import ConnoteError, InputError, ModelError
from connote_core.types import Record
from connote_core.validation import first_error


class StoredRecord(Record):
    """A stored JSON document. A subclass that changes its layout raises the default version."""

    unreadable: ClassVar[type[ConnoteError]] = ModelError

    format_version: int = 1

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.parse(path.read_bytes(), str(path))
        except OSError as error:
            raise cls.unreadable(f"cannot read {path}: {error.strerror}") from error

    @classmethod
    def parse(cls, document: bytes | str, name: str) -> Self:
        """`name` says in an error where the document came from."""
        try:
            stored = json.loads(document)
        except (ValueError, RecursionError) as error:
            raise cls.unreadable(f"cannot read {name}: {error}") from error
        newest = cls.model_fields["format_version"].default
        version = stored.get("format_version") if isinstance(stored, dict) else None
        if isinstance(version, int) and version > newest:
            raise cls.unreadable(
                f"{name} has format version {version}, and this Connote reads up to {newest}; upgrade it"
            )
        try:
            return cls.model_validate(stored)
        except ValidationError as error:
            raise cls.unreadable(f"{name} is not valid: {first_error(error)}") from error

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, which takes the place of `path` if all goes well."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if path.is_dir():
            path.rmdir()  # Only an empty one gives way.
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def require_unused(folder: Path) -> None:
    """Refuse an output folder that holds anything or cannot be written, before long work starts."""
    nearest = next((parent for parent in folder.resolve().parents if parent.exists()), folder)
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"cannot write {folder}: {nearest} is not a writable folder")
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already exists; choose a new or empty folder")
