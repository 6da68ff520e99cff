"""The extractor and predictor services, behind the same protocols as the in-process ones."""

import time
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pydantic import ValidationError

from connote_core import wire
from connote_core.clients.request_splitting import in_parts_that_fit
from connote_core.types import Appearance, FailedItem, Failure, ModelInfo, Prediction, Record, Score, ServerInfo
from connote_gateway.clients.upstream import Upstream

_T = TypeVar("_T")
_InputT = TypeVar("_InputT")
_RecordT = TypeVar("_RecordT", bound=Record)

_INFO_SECONDS = 2


class RemoteExtractor:
    takes_overlapping_calls = True

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream

    async def extract(self, texts: Sequence[str]) -> list[Appearance | Failure]:
        return await _in_parts_that_fit(texts, self._extract)

    async def _extract(self, texts: Sequence[str]) -> list[Appearance | Failure]:
        reply = await _ask(self._upstream, wire.AttributesResponse, "POST", "/v1/attributes", {"descriptions": texts})
        return [each.error if isinstance(each, FailedItem) else each for each in reply.results]


class RemotePredictor:
    """`info` describes the model that gave the latest ratings, so results stay rightly named in a rolling update."""

    takes_overlapping_calls = True

    def __init__(self, upstream: Upstream) -> None:
        self._upstream = upstream
        self._model: ModelInfo | None = None
        self._confirmed = 0.0

    async def info(self) -> ModelInfo:
        if self._model is None or time.monotonic() - self._confirmed > _INFO_SECONDS:
            return self._confirm(await self._fetch_model())
        return self._model

    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> list[Prediction | Failure]:
        return await self._predict(phrases, lookup, None)

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], *, lookup: bool = True
    ) -> list[Prediction | Failure]:
        return await self._predict([*attributes, *cues], lookup, len(attributes))

    async def _predict(
        self, phrases: Sequence[str], lookup: bool, attributes: int | None
    ) -> list[Prediction | Failure]:
        async def score(part: Sequence[int]) -> list[Score | Failure]:
            # In the query, which a predictor from before cues ignores.
            query = "" if attributes is None else f"?attributes={sum(index < attributes for index in part)}"
            body = {"phrases": [phrases[index] for index in part], "lookup": lookup}
            reply = await _ask(self._upstream, wire.ScoresResponse, "POST", f"/v1/scores{query}", body)
            return [each.error if isinstance(each, FailedItem) else each for each in reply.scores]

        scores = await _in_parts_that_fit(range(len(phrases)), score)
        if name := next((each.model for each in scores if isinstance(each, Score)), None):
            model = self._model
            if model is None or model.name != name:
                model = (await self._fetch_model()).model_copy(update={"name": name})
            self._confirm(model)
        return [each if isinstance(each, Failure) else Prediction(**vars(each)) for each in scores]

    async def _fetch_model(self) -> ModelInfo:
        return (await _ask(self._upstream, ServerInfo, "GET", "/v1/info")).model

    def _confirm(self, model: ModelInfo) -> ModelInfo:
        self._model, self._confirmed = model, time.monotonic()
        return model


async def _ask(upstream: Upstream, kind: type[_RecordT], method: str, path: str, body: object = None) -> _RecordT:
    try:
        return kind.model_validate_json(await upstream.fetch(method, path, body))
    except ValidationError:
        raise upstream.unavailable("is unavailable", f"its reply to {path} is not Connote's") from None


async def _in_parts_that_fit(
    inputs: Sequence[_InputT], send: Callable[[Sequence[_InputT]], Awaitable[list[_T | Failure]]]
) -> list[_T | Failure]:
    """A legal request to the gateway can hold more phrases than the predictor takes at once."""
    return await in_parts_that_fit(inputs, send, lambda _input, failure: failure)
