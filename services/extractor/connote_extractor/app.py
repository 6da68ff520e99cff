"""The extractor on its own: `/v1/attributes` and the probes."""

from fastapi import FastAPI

from connote_core.profiler import Extracting
from connote_core.service.app import Service, add_docs_as_home, create_service
from connote_core.service.attributes import add_attributes_route
from connote_core.service.loader import Loader


def create_app(extracting: Loader[Extracting], service: Service) -> FastAPI:
    app = create_service("Connote extractor", service, extracting)
    add_attributes_route(app, lambda descriptions: extracting.get().extract_many(descriptions), service.limits)
    add_docs_as_home(app)
    return app
