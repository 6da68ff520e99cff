"""The predictor on its own: `/v1/scores` and the probes."""

from fastapi import FastAPI, Request

from connote_core.profiling.engine import Inputs, Results
from connote_core.profiling.profiler import Scoring
from connote_core.service.app import Service, add_docs_as_home, create_service
from connote_core.service.loader import Loader
from connote_core.service.routes.scores import add_scores_route
from connote_core.types import Score


def create_app(scoring: Loader[Scoring], service: Service) -> FastAPI:
    app = create_service("Connote predictor", service, scoring, lambda: scoring.get().info())

    def score(phrases: Inputs, lookup: bool, request: Request) -> Results[Score]:
        """The gateway sends attributes and then cues, and says in the query how many are attributes."""
        count = request.query_params.get("attributes", "")[:9]
        return scoring.get().score_many(phrases, lookup=lookup, attributes=int(count) if count.isdecimal() else None)

    add_scores_route(app, score, service.limits)
    add_docs_as_home(app)
    return app
