"""`serve`."""

import ipaddress
import logging
import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument, Exit

from connote.cli.messages import COULD_NOT_FINISH
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.settings import Settings
from connote_core.errors import ConnoteError, InputError

_log = logging.getLogger(__name__)


class ServiceName(StrEnum):
    ALL = "all"
    GATEWAY = "gateway"
    PREDICTOR = "predictor"
    EXTRACTOR = "extractor"
    DEBIAS = "debias"
    WORKER = "worker"


@with_settings("host", "port", "allow_unauthenticated", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS, "bias_data", "state_dir")
def serve(
    settings: Settings,
    service: Annotated[ServiceName, Argument(help="Everything in one process, or one service.")] = ServiceName.ALL,
) -> None:
    """Serve the HTTP API."""
    if not (_is_loopback(settings.host) or settings.allow_unauthenticated or settings.has_credentials(service)):
        variable = "CONNOTE_API_KEYS" if service in (ServiceName.ALL, ServiceName.GATEWAY) else "CONNOTE_SERVICE_TOKEN"
        raise InputError(
            f"anyone who can reach {settings.host} could call; set {variable}, or add --allow-unauthenticated"
        )

    from connote.servers import build_server
    from connote.servers.process.logs import start_logging
    from connote.servers.process.server import run_server

    as_json = settings.log_format == "json" or (settings.log_format == "auto" and not sys.stderr.isatty())
    start_logging(service, level=settings.log_level, as_json=as_json)
    try:
        run_server(*build_server(service, settings), settings)
    except ConnoteError as error:
        _log.error("%s", error.detail)
        raise Exit(COULD_NOT_FINISH) from error


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
