"""The debias service and its worker, each on its own."""

from fastapi import FastAPI

from connote_core.debias.routes import DebiasRoutes
from connote_core.service.app import Service, add_docs_as_home, create_service
from connote_core.service.loader import Loader


def create_app(loader: Loader[object], service: Service, debias: DebiasRoutes) -> FastAPI:
    app = create_service("Connote debias", service, loader)
    debias.add_to(app)
    add_docs_as_home(app)
    return app


def create_worker_app(loader: Loader[object], service: Service) -> FastAPI:
    """Only probes and metrics: its work comes from the queue."""
    app = create_service("Connote worker", service, loader)
    add_docs_as_home(app)
    return app
