"""Builds the parts from settings. Imports are late, so that each command loads only what it uses."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from connote.settings import Settings, revealed
from connote_core.errors import InputError
from connote_core.profiling.engine import Engine
from connote_core.profiling.profiler import Profiler
from connote_core.protocols import CuePredictor, Extractor, Predictor
from connote_core.types import Failure, ModelInfo, Prediction

if TYPE_CHECKING:
    from connote_core.clients.client import AsyncClient
    from connote_debias.endpoints import Endpoint
    from connote_predictor.routing import RoutingPredictor


def build_engine(settings: Settings) -> Engine:
    """A client of the server at `url`, or else a profiler that loads its model when it first needs it."""
    if settings.url:
        return build_client(settings.url, settings)
    bulk = runs_on_embedded_parts(settings)
    return Profiler(build_extractor(settings), _PredictorOnDemand(settings), limits=settings.limits, bulk=bulk)


def runs_on_embedded_parts(settings: Settings) -> bool:
    """Whether the work is quick and bound by this process's CPU. With a server, an LLM or a large model it is not."""
    return not (settings.url or settings.model) and settings.backend in (None, "lite") and settings.extractor == "local"


def build_client(url: str, settings: Settings) -> "AsyncClient":
    from connote.connection import ReportingClient
    from connote_core.clients.connection import bearer

    return ReportingClient(url, timeout=settings.timeout or 60, headers=bearer(revealed(settings.api_key)))


def build_profiler(settings: Settings, predictor: Predictor) -> Profiler:
    return Profiler(build_extractor(settings), predictor, limits=settings.limits)


def build_extractor(settings: Settings) -> Extractor:
    if settings.extractor == "local":
        from connote_extractor.local import LocalExtractor

        return LocalExtractor(vocabulary=settings.vocabulary, narrow=settings.narrow)

    from connote_extractor.llm import LlmExtractor

    client = extractor_endpoint(settings).connect()
    return LlmExtractor(client, vocabulary=settings.vocabulary, narrow=settings.narrow, cache_size=settings.cache_size)


def extractor_endpoint(settings: Settings) -> "Endpoint":
    from connote_debias.endpoints import endpoint_named, read_endpoints

    if settings.llm_endpoint:
        return endpoint_named(read_endpoints(settings.endpoints), settings.llm_endpoint)
    if not (settings.llm_url and settings.llm_model):
        raise InputError("the llm extractor needs --llm-url and --llm-model, or --endpoints and --llm-endpoint")
    return endpoint_at_llm_url(settings, settings.llm_model)


def endpoint_at_llm_url(settings: Settings, model: str) -> "Endpoint":
    """The endpoint that the `llm_*` settings describe."""
    from connote_debias.endpoints import Endpoint

    class AtLlmUrl(Endpoint):
        def api_key(self) -> str | None:
            return revealed(settings.llm_api_key)

    return AtLlmUrl.model_construct(
        url=settings.llm_url or "",
        model=model,
        concurrency=settings.llm_concurrency,
        timeout_seconds=settings.llm_timeout_seconds,
    )


def build_predictor(settings: Settings) -> "RoutingPredictor":
    from connote_predictor.backends.base import ModelChoice
    from connote_predictor.backends.loading import find_cue_model, load_backend
    from connote_predictor.local import LocalPredictor
    from connote_predictor.margins import read_margins
    from connote_predictor.ratings_file import read_lookups
    from connote_predictor.routing import RoutingPredictor

    human_ratings = read_lookups(settings.human_ratings)

    def load(choice: ModelChoice) -> LocalPredictor:
        backend, folder = load_backend(choice)
        return LocalPredictor(
            backend,
            margins=read_margins(folder),
            human_ratings=human_ratings,
            cache_size=settings.cache_size,
            queue_size=settings.queue_size,
            stall_seconds=settings.stall_seconds,
        )

    cue_choice, cue_manifest = find_cue_model(settings.cue_model)
    body = load(ModelChoice.model_validate(settings, from_attributes=True))
    return RoutingPredictor(body, cue_manifest, lambda: load(cue_choice))


class _PredictorOnDemand:
    """Lets `extract` run without loading a model, which may be 16 GB."""

    takes_overlapping_calls = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    @cached_property
    def _predictor(self) -> CuePredictor:
        return build_predictor(self._settings)

    async def info(self) -> ModelInfo:
        return await self._predictor.info()

    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> Sequence[Prediction | Failure]:
        return await self._predictor.predict(phrases, lookup=lookup)

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], *, lookup: bool = True
    ) -> Sequence[Prediction | Failure]:
        return await self._predictor.predict_mentions(attributes, cues, lookup=lookup)
