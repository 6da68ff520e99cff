"""Joins the items of concurrent requests into one call to a service, since a call costs far more than an item.

A call stays open to more requests for a few turns of the event loop. An idle loop takes microseconds over those, and a
busy one spends them on other requests. So there is no timer, nothing waits for an earlier call to end, and the busier
the gateway is, the larger its calls become.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from connote_core.errors import OverloadedError
from connote_core.protocols import CuePredictor, Extractor
from connote_core.request_context import RequestContext, begin_request, current_request
from connote_core.types import Appearance, Failure, Mention, ModelInfo, Prediction

_InputT = TypeVar("_InputT")
_OutputT = TypeVar("_OutputT")

_TURNS_OPEN = 16
_LONGEST_OPEN_SECONDS = 0.02
_MOST_REQUESTS = 32
_MOST_ITEMS = 256
_MOST_CHARACTERS = 8_000
# A call is slow when it has taken this long, and also this many times as long as is usual. If every call were split
# while the service is merely busy, it would only get busier.
_SLOW_SECONDS = 0.5
_SLOW_MULTIPLE = 4
_WEIGHT_OF_THE_LATEST = 0.2


@dataclass(eq=False, slots=True)
class _Member(Generic[_InputT, _OutputT]):
    inputs: Sequence[_InputT]
    request: RequestContext
    outputs: asyncio.Future[Sequence[_OutputT] | None]
    """Its part of the reply, or None if it is to make a call of its own."""


@dataclass(eq=False, slots=True)
class _Batch(Generic[_InputT, _OutputT]):
    members: list[_Member[_InputT, _OutputT]] = field(default_factory=list)
    items: int = 0
    characters: int = 0
    opened: float = field(default_factory=time.monotonic)
    call: asyncio.Task[None] | None = None


class Joiner(Generic[_InputT, _OutputT]):
    """Calls `send`, which gives one output for each input, for several of one caller's requests at once.

    If the joined call fails or is slow, each request makes its own, so that one's bad item does not hurt the others.
    """

    def __init__(self, send: Callable[[Sequence[_InputT]], Awaitable[Sequence[_OutputT]]]) -> None:
        self._send = send
        self._forming: dict[str, _Batch[_InputT, _OutputT]] = {}
        self._usual_seconds = 0.0

    async def __call__(self, inputs: Sequence[_InputT], characters: int) -> Sequence[_OutputT]:
        request = current_request()
        if not inputs or request.silent_services or len(inputs) > _MOST_ITEMS / 2 or characters > _MOST_CHARACTERS / 2:
            return await self._send(inputs)
        member: _Member[_InputT, _OutputT] = _Member(inputs, request, asyncio.get_running_loop().create_future())
        batch = self._join(member, characters)
        try:
            outputs = await member.outputs
        except asyncio.CancelledError:
            if batch.call and all(each.outputs.done() for each in batch.members):
                batch.call.cancel()
            raise
        finally:
            del member, batch  # An error refers to this frame, and the cycle would hold the request's body.
        return await self._send(inputs) if outputs is None else outputs

    def _join(self, member: _Member[_InputT, _OutputT], characters: int) -> _Batch[_InputT, _OutputT]:
        batch = self._forming.get(caller := member.request.caller)
        if (
            batch is None
            or len(batch.members) == _MOST_REQUESTS
            or batch.items + len(member.inputs) > _MOST_ITEMS
            or batch.characters + characters > _MOST_CHARACTERS
        ):
            batch = self._forming[caller] = _Batch()
            asyncio.get_running_loop().call_soon(self._start, caller, batch, _TURNS_OPEN, context=Context())
        batch.members.append(member)
        batch.items += len(member.inputs)
        batch.characters += characters
        return batch

    def _start(self, caller: str, batch: _Batch[_InputT, _OutputT], turns_left: int) -> None:
        if self._forming.get(caller) is batch:
            if turns_left and time.monotonic() - batch.opened < _LONGEST_OPEN_SECONDS:
                asyncio.get_running_loop().call_soon(self._start, caller, batch, turns_left - 1)
                return
            del self._forming[caller]
        batch.members = [member for member in batch.members if not member.outputs.done()]
        if len(batch.members) > 1:
            batch.call = asyncio.create_task(self._call(batch.members))
        elif batch.members:
            batch.members[0].outputs.set_result(None)

    async def _call(self, members: Sequence[_Member[_InputT, _OutputT]]) -> None:
        _begin_joined_request(*(member.request for member in members))
        inputs = [each for member in members for each in member.inputs]
        started = time.monotonic()
        try:
            async with asyncio.timeout(max(_SLOW_SECONDS, _SLOW_MULTIPLE * self._usual_seconds)):
                outputs = await self._send(inputs)
        except OverloadedError as error:  # More calls would only add to the load.
            for member in members:
                if not member.outputs.done():
                    member.outputs.set_exception(OverloadedError(error.detail, code=error.code))
            return
        except Exception:
            outputs = ()
        self._usual_seconds += _WEIGHT_OF_THE_LATEST * (time.monotonic() - started - self._usual_seconds)
        remaining = iter(outputs)
        for member in members:
            own = list(islice(remaining, len(member.inputs)))
            if not member.outputs.done():
                member.outputs.set_result(own if len(outputs) == len(inputs) else None)


def _begin_joined_request(first: RequestContext, *others: RequestContext) -> None:
    """The call has the first request's id and trace, and names the others for the service's log and spans."""
    joined = begin_request(first.request_id)
    joined.caller, joined.trace_headers = first.caller, first.trace_headers
    joined.joined = ",".join(
        f"{each.request_id} {each.trace_headers.get('traceparent', '')}".strip() for each in others
    )


class JoiningExtractor:
    """An extractor whose concurrent calls are joined."""

    takes_overlapping_calls = True

    def __init__(self, extractor: Extractor) -> None:
        self._joiner = Joiner(extractor.extract)

    async def extract(self, texts: Sequence[str]) -> Sequence[Appearance | list[Mention] | Failure]:
        return await self._joiner(texts, sum(map(len, texts)))


class _Rated(NamedTuple):
    prediction: Prediction | Failure
    model: ModelInfo


class JoiningPredictor:
    """A predictor whose concurrent calls are joined. After one, `info` describes the model that answered it."""

    takes_overlapping_calls = True

    def __init__(self, predictor: CuePredictor) -> None:
        self._predictor = predictor
        self._phrases = {lookup: Joiner(partial(self._send_phrases, lookup)) for lookup in (True, False)}
        self._mentions = {lookup: Joiner(partial(self._send_mentions, lookup)) for lookup in (True, False)}

    async def info(self) -> ModelInfo:
        model = _answered_by.get()
        _answered_by.set(None)
        return model or await self._predictor.info()

    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> list[Prediction | Failure]:
        return _predictions(await self._phrases[lookup](phrases, sum(map(len, phrases))))

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], *, lookup: bool = True
    ) -> list[Prediction | Failure]:
        mentions = [*((False, phrase) for phrase in attributes), *((True, phrase) for phrase in cues)]
        return _predictions(await self._mentions[lookup](mentions, sum(len(phrase) for _, phrase in mentions)))

    async def _send_phrases(self, lookup: bool, phrases: Sequence[str]) -> list[_Rated]:
        predictions = await self._predictor.predict(phrases, lookup=lookup)
        model = await self._predictor.info()
        return [_Rated(prediction, model) for prediction in predictions]

    async def _send_mentions(self, lookup: bool, mentions: Sequence[tuple[bool, str]]) -> list[_Rated]:
        distinct = sorted(set(mentions))  # Attributes first.
        attributes, cues = ([phrase for is_cue, phrase in distinct if is_cue == kind] for kind in (False, True))
        predictions = await self._predictor.predict_mentions(attributes, cues, lookup=lookup)
        by_mention, model = dict(zip(distinct, predictions, strict=True)), await self._predictor.info()
        return [_Rated(by_mention[mention], model) for mention in mentions]


# In a rolling update, another model may answer another call before this one's requests have resumed.
_answered_by: ContextVar[ModelInfo | None] = ContextVar("answered_by", default=None)


def _predictions(rated: Sequence[_Rated]) -> list[Prediction | Failure]:
    _answered_by.set(rated[0].model if rated else None)
    return [each.prediction for each in rated]
