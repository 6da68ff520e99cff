"""Remembers the latest results, within a bound."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

_ValueT = TypeVar("_ValueT")


class LruCache(Generic[_ValueT]):
    """Drops the least recently used. A size of 0 turns it off."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[str, _ValueT] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._values)

    def get(self, keys: Iterable[str]) -> dict[str, _ValueT]:
        with self._lock:
            found = {key: self._values[key] for key in keys if key in self._values}
            for key in found:
                self._values.move_to_end(key)
        return found

    def put(self, values: Mapping[str, _ValueT]) -> None:
        with self._lock:
            self._values.update(values)
            while len(self._values) > self._size:
                self._values.popitem(last=False)
