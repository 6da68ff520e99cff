"""A Connote server, behind the same interface as the in-process `Profiler`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import aclosing, contextmanager
from typing import Self

import httpx
from pydantic import ValidationError

from connote_core import wire
from connote_core.clients.connection import Connection, describe
from connote_core.clients.events import whole_lines
from connote_core.clients.request_splitting import stream_in_parts_that_fit
from connote_core.errors import ResponseError, StreamCutOffError
from connote_core.profiling.blocking import BlockingEngine, wait_for
from connote_core.profiling.engine import Engine, Inputs, Results, ResultT
from connote_core.profiling.items import Item, ItemOrError, as_items, usable, windows
from connote_core.types import Extraction, FailedItem, Profile, Score, ServerInfo
from connote_core.validation import first_error

_REQUEST_ITEMS = 1_000
_REQUEST_CHARACTERS = 1_000_000

_Send = Callable[[Sequence[Item]], Results[ResultT]]


class AsyncClient(Engine):
    """A client of a Connote server. It sends any number of inputs, in as many requests as the server's limits need.

    `timeout` is how many seconds to wait for the next byte. Connection faults, timeouts and the statuses 429, 502,
    503 and 504 are retried up to `retries` times, honouring `Retry-After`; after that, a `RemoteError` is raised.
    """

    _connection_type: Callable[..., Connection] = Connection

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        timeout: float | None = 60.0,
        retries: int = 3,
        headers: Mapping[str, str] | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._connection = self._connection_type(
            url, timeout=timeout, retries=retries, headers=headers, transport=transport
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def info(self) -> ServerInfo:
        """Describe the server's version, model and limits."""
        with self._expecting_the_api():
            return ServerInfo.model_validate_json(await self._connection.fetch("/v1/info"))

    def profile_many(self, descriptions: Inputs, *, lookup: bool = True) -> Results[Profile]:
        return self._in_requests(as_items(descriptions), lambda items: self._stream_profiles(items, lookup))

    def score_many(self, phrases: Inputs, *, lookup: bool = True) -> Results[Score]:
        async def send(items: Sequence[Item]) -> Results[Score]:
            reply = await self._connection.fetch("/v1/scores", {"phrases": _texts(items), "lookup": lookup})
            for score in wire.ScoresResponse.model_validate_json(reply).scores:
                yield score

        return self._in_requests(as_items(phrases, "phrase"), send)

    def extract_many(self, descriptions: Inputs) -> Results[Extraction]:
        async def send(items: Sequence[Item]) -> Results[Extraction]:
            reply = await self._connection.fetch("/v1/attributes", {"descriptions": _texts(items)})
            for extraction in wire.AttributesResponse.model_validate_json(reply).results:
                yield extraction

        return self._in_requests(as_items(descriptions), send)

    async def _stream_profiles(self, items: Sequence[Item], lookup: bool) -> Results[Profile]:
        body = {"descriptions": _texts(items), "lookup": lookup}
        received, cause = 0, None
        async with self._connection.stream("/v1/profiles", body, accept=wire.NDJSON) as response:
            try:
                async for line in whole_lines(response.aiter_bytes()):
                    if not line.strip():
                        continue
                    match wire.EVENTS.validate_json(line):
                        case wire.DoneEvent():
                            return
                        case event:
                            received += 1
                            yield (Profile if isinstance(event, Profile) else FailedItem)(**vars(event))
            except httpx.RequestError as error:
                cause = error
        why = f" ({describe(cause)})" if cause else ""
        detail = f"the stream from {self._connection.name} was cut off after {received} of {len(items)} items{why}"
        raise StreamCutOffError(detail) from cause

    async def _in_requests(self, slots: Iterator[ItemOrError], send: _Send[ResultT]) -> Results[ResultT]:
        miscounted = ResponseError(f"{self._connection.name} did not answer each item once")
        for window in windows(slots, max_items=_REQUEST_ITEMS, max_characters=_REQUEST_CHARACTERS):
            with self._expecting_the_api():
                async with aclosing(stream_in_parts_that_fit(usable(window), send, Item.failed)) as results:
                    for slot in window:
                        if isinstance(slot, FailedItem):
                            yield slot
                        elif (result := await anext(results, None)) is None:
                            raise miscounted
                        else:
                            yield result.model_copy(update={"index": slot.index, "id": slot.id})
                    # This also reads a stream as far as its `done`.
                    if await anext(results, None) is not None:
                        raise miscounted

    @contextmanager
    def _expecting_the_api(self) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            raise ResponseError(f"{self._connection.name} is not a Connote server: {first_error(error)}") from error


class Client(BlockingEngine):
    """`AsyncClient` for callers that do not use asyncio. It may be shared between threads."""

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        timeout: float | None = 60.0,
        retries: int = 3,
        headers: Mapping[str, str] | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._client = AsyncClient(url, timeout=timeout, retries=retries, headers=headers, transport=transport)
        super().__init__(self._client)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        wait_for(self._client.aclose())

    def info(self) -> ServerInfo:
        """Describe the server's version, model and limits."""
        return wait_for(self._client.info())


def _texts(items: Sequence[Item]) -> list[str]:
    return [item.text for item in items]
