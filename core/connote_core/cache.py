"""A bounded cache that threads can share."""

import threading
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from cachetools import LRUCache

_ValueT = TypeVar("_ValueT")


class LruCache(Generic[_ValueT]):
    """A least-recently-used cache that reads and writes many keys under one lock. A size of 0 turns it off."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[str, _ValueT] = LRUCache(size)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._values)

    def get(self, keys: Iterable[str]) -> dict[str, _ValueT]:
        with self._lock:
            return {key: self._values[key] for key in keys if key in self._values}

    def put(self, values: Mapping[str, _ValueT]) -> None:
        if self._values.maxsize:
            with self._lock:
                self._values.update(values)
