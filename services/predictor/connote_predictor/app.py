"""The predictor on its own: `/v1/scores` and the probes."""

from fastapi import FastAPI

from connote_core.profiling.profiler import Scoring
from connote_core.service.app import Service, add_docs_as_home, create_service
from connote_core.service.loader import Loader
from connote_core.service.routes.scores import add_scores_route


def create_app(scoring: Loader[Scoring], service: Service) -> FastAPI:
    app = create_service("Connote predictor", service, scoring, lambda: scoring.get().info())
    add_scores_route(app, lambda phrases, lookup: scoring.get().score_many(phrases, lookup=lookup), service.limits)
    add_docs_as_home(app)
    return app
