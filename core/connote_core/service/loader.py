"""Loads a server's model in the background, so that the server is alive before it is ready."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from connote_core.errors import UnavailableError

LoadedT_co = TypeVar("LoadedT_co", covariant=True)


class Loader(Generic[LoadedT_co]):
    def __init__(self, load: Callable[[], LoadedT_co]) -> None:
        self.outcome: Future[LoadedT_co] = Future()
        self._load = load

    def start(self) -> None:
        # A daemon, so that a long download does not hold up Ctrl-C.
        threading.Thread(target=self._run, name="connote-loader", daemon=True).start()

    def get(self) -> LoadedT_co:
        if not self.outcome.done():
            raise UnavailableError("the model is still loading", code="loading")
        if self.outcome.exception():
            raise UnavailableError("the model failed to load; the server's log has the cause")
        return self.outcome.result()

    def _run(self) -> None:
        try:
            self.outcome.set_result(self._load())
        except Exception as error:
            self.outcome.set_exception(error)
