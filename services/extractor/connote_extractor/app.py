"""The extractor on its own: `/v1/attributes` and the probes."""

from fastapi import FastAPI

from connote_core.profiling.profiler import Extracting
from connote_core.service.app import Service, add_docs_as_home, create_service
from connote_core.service.loader import Loader
from connote_core.service.routes.attributes import add_attributes_route


def create_app(extracting: Loader[Extracting], service: Service) -> FastAPI:
    app = create_service("Connote extractor", service, extracting)
    add_attributes_route(app, lambda descriptions: extracting.get().extract_many(descriptions), service.limits)
    add_docs_as_home(app)
    return app
