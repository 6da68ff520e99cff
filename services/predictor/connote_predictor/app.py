"""The predictor on its own: `/v1/scores` and the probes."""

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

from connote_core.profiler import score_phrases
from connote_core.protocols import Predictor
from connote_core.service.app import create_service
from connote_core.service.loader import Loader
from connote_core.service.scores import add_scores_route
from connote_core.types import Limits


def create_app(predictor: Loader[Predictor], limits: Limits, registry: CollectorRegistry) -> FastAPI:
    app = create_service("Connote predictor", predictor, limits, registry)
    add_scores_route(
        app, lambda phrases, lookup: score_phrases(predictor.get(), phrases, lookup=lookup, limits=limits), limits
    )
    return app
