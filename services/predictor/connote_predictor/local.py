"""The in-process predictor of one model: human ratings first, then the caches, then the model."""

import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from connote_core.cache import LruCache
from connote_core.types import Failure, ModelInfo, Prediction
from connote_predictor.backends.base import Backend, RawRating
from connote_predictor.batcher import Batcher, Outcome
from connote_predictor.margins import Margins, sampling_margins
from connote_predictor.normalise import normalise
from connote_predictor.prediction import as_prediction
from connote_predictor.ratings_file import RatedPhrase

if TYPE_CHECKING:
    from connote_predictor.shared_cache import SharedCache

_EMPTY_PHRASE = Failure(code="empty_phrase", detail="phrase is empty")


class LocalPredictor:
    takes_overlapping_calls = True

    def __init__(
        self,
        backend: Backend[Any],
        *,
        margins: Margins | None,
        human_ratings: Mapping[str, RatedPhrase],
        cache_size: int,
        queue_size: int,
        stall_seconds: float,
    ) -> None:
        self.cache = LruCache[RawRating](cache_size)
        self.shared_cache: SharedCache | None = None
        self.cache_hits = self.shared_cache_hits = self.cache_misses = 0
        self.batcher = Batcher(backend, queue_size=queue_size, stall_seconds=stall_seconds)
        weakref.finalize(self, self.batcher.close)  # Or its thread would keep the model in memory for good.
        self.backend = backend
        self._margins = margins
        self._human_ratings = human_ratings
        self.model_info = ModelInfo(
            name=backend.name,
            backend=backend.kind,
            calibrated=margins is not None,
            human_rated_phrases=len(human_ratings),
        )

    async def info(self) -> ModelInfo:
        self.batcher.check_health()
        return self.model_info

    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> list[Prediction | Failure]:
        answers: dict[str, Prediction | Failure] = {}
        for_model: dict[str, str] = {}
        for phrase in dict.fromkeys(phrases):
            if not phrase.strip():
                answers[phrase] = _EMPTY_PHRASE
            elif lookup and (rated := self._human_ratings.get(normalise(phrase))):
                answers[phrase] = as_prediction(RawRating(rated.means), sampling_margins(rated), "human")
            else:
                for_model[phrase] = self.backend.canonical(phrase)

        outcomes = await self._rate(list(dict.fromkeys(for_model.values())))
        for phrase, canonical in for_model.items():
            outcome = outcomes[canonical]
            answers[phrase] = (
                outcome if isinstance(outcome, Failure) else as_prediction(outcome, self._margins, "model")
            )
        return [answers[phrase] for phrase in phrases]

    async def _rate(self, phrases: Sequence[str]) -> dict[str, Outcome]:
        known, shared = self.cache.get(phrases), {}
        if self.shared_cache and len(known) < len(phrases):
            shared = await self.shared_cache.get([phrase for phrase in phrases if phrase not in known])
            self.cache.put(shared)
            known |= shared
        fresh = await self.batcher.rate([phrase for phrase in phrases if phrase not in known])
        # Only now, as a call that the queue refuses is made again.
        self.cache_hits += len(known)
        self.shared_cache_hits += len(shared)
        self.cache_misses += len(fresh)
        if rated := {phrase: outcome for phrase, outcome in fresh.items() if isinstance(outcome, RawRating)}:
            self.cache.put(rated)
            if self.shared_cache:
                await self.shared_cache.put(rated)
        return {**known, **fresh}
