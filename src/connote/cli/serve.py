"""`serve`."""

import ipaddress
import logging
from enum import StrEnum
from typing import Annotated

from typer import Argument

from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.settings import Settings
from connote_core.errors import InputError


class Service(StrEnum):
    ALL = "all"
    PREDICTOR = "predictor"


@with_settings("host", "port", "allow_unauthenticated", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def serve(
    settings: Settings,
    service: Annotated[Service, Argument(help="Everything, or only /v1/scores.")] = Service.ALL,
) -> None:
    """Serve the HTTP API."""
    if not (_is_loopback(settings.host) or settings.allow_unauthenticated):
        raise InputError(f"anyone who can reach {settings.host} could use this server; add --allow-unauthenticated")

    from connote.apps import gateway_app, predictor_app
    from connote_core.service.server import run_server

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    logging.getLogger("connote_core").setLevel(logging.INFO)
    app, loader = gateway_app(settings) if service is Service.ALL else predictor_app(settings)
    run_server(app, loader, settings.host, settings.port)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
