"""How long-running work reports itself, without knowing who is watching."""

from collections.abc import Callable

OnStep = Callable[[int, int], None]
"""Called with the steps done and the steps in all."""

Stages = Callable[[str], OnStep]
"""Called with the name of a stage as it starts."""


def unwatched(_stage: str) -> OnStep:
    return lambda _done, _total: None
