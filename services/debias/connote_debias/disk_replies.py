"""The reply store on disk, which lets a resumed run pay for no call twice."""

import sqlite3
from pathlib import Path

from connote_core.errors import InputError

_FORMAT_VERSION = 1


class DiskReplies:
    """Replies in one SQLite file. Each is committed as it comes, so a kill loses only the calls in flight."""

    def __init__(self, path: Path) -> None:
        self.added = 0
        """Replies that were put since the file was opened."""
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot keep replies in {path}: {error}") from error
        try:
            [(version,)] = self._run("PRAGMA user_version")
            if int(version) > _FORMAT_VERSION:
                raise InputError(f"{path} has format version {version}, which this Connote cannot read; upgrade it")
            if int(version) < _FORMAT_VERSION:
                self._run(f"PRAGMA user_version = {_FORMAT_VERSION}")
            self._run("PRAGMA journal_mode = WAL")
            self._run("PRAGMA synchronous = NORMAL")
            self._run("CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    async def get(self, key: str) -> str | None:
        rows = self._run("SELECT reply FROM replies WHERE key = ?", key)
        return rows[0][0] if rows else None

    async def put(self, key: str, reply: str) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, reply)
        self.added += 1

    def _run(self, statement: str, *values: str) -> list[tuple[str]]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise InputError(f"cannot keep replies in {self._path}: {error}") from error
