"""What the gateway shows at `/`."""

from fastapi import FastAPI

from connote_core.service.app import add_docs_as_home


def add_page_routes(app: FastAPI) -> None:
    add_docs_as_home(app)
