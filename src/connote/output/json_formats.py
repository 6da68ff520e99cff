"""JSON in the shape of the HTTP API's reply, and JSON Lines."""

from connote.output.base import Format, Outcome


class JsonFormat(Format):
    separator = ","

    def __init__(self, key: str) -> None:
        self.opening = f'{{"{key}": ['

    def render(self, outcome: Outcome, text: str) -> str:
        return f"\n  {outcome.to_json()}"

    def closing(self, *, is_empty: bool, has_ratings: bool) -> str:
        return f"{self.opening}]}}\n" if is_empty else "\n]}\n"


class JsonLinesFormat(Format):
    def render(self, outcome: Outcome, text: str) -> str:
        return f"{outcome.to_json()}\n"
