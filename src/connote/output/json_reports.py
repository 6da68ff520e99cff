"""JSON in the shape of the HTTP API's reply, and JSON Lines."""

from typing import TextIO

from connote.output.base import Outcome


class JsonReport:
    def __init__(self, out: TextIO, key: str) -> None:
        self._out = out
        self._opening = f'{{"{key}": ['
        self._started = False

    def add(self, outcome: Outcome, text: str) -> None:
        self._out.write(f"{',' if self._started else self._opening}\n  {outcome.to_json()}")
        self._started = True

    def finish(self) -> None:
        self._out.write("\n]}\n" if self._started else f"{self._opening}]}}\n")


class JsonLinesReport:
    def __init__(self, out: TextIO) -> None:
        self._out = out

    def add(self, outcome: Outcome, text: str) -> None:
        self._out.write(f"{outcome.to_json()}\n")

    def finish(self) -> None:
        """Each line is whole in itself."""
