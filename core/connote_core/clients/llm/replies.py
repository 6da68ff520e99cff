"""A model's reply, and the interface of a store of replies."""

from typing import Protocol

from connote_core.types import Record


class Reply(Record):
    """A model's answer to one request."""

    text: str
    finish_reason: str | None = None
    first_token: dict[str, float] | None = None
    """The likeliest first tokens and their log-probabilities. Null unless they were asked for and given."""
    reasoned: bool = False
    """Whether the model reasoned first. `text` is its answer alone."""
    adjustments: tuple[str, ...] = ()
    """The client's adjustments when the reply was stored, so that a resumed run reports them too."""


class ReplyStore(Protocol):
    """Replies as JSON, by the digest of their request."""

    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, reply: str) -> None: ...
