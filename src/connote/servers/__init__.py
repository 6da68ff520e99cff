"""Builds each server from settings, along with the loader of its model."""

import logging
from collections.abc import Callable

from fastapi import FastAPI

from connote.servers.components import Components
from connote.settings import Settings
from connote.wiring import build_extractor
from connote_core.errors import InputError
from connote_core.profiling.profiler import Extracting, Scoring
from connote_core.service.loader import Loader

Built = tuple[FastAPI, Loader[object]]

_log = logging.getLogger(__name__)


def _all(components: Components, *, debias_here: bool = True) -> Built:
    from connote.servers.debiasing import Debiasing
    from connote.servers.files import add_files_route
    from connote.servers.reports import add_reports_route
    from connote_gateway.app import create_app

    components.service.authenticator = components.key_authenticator()
    components.service.cors_origins = components.settings.cors_origins
    loader, debiasing = Loader(components.profiler), Debiasing(components)
    if debias_here and not components.settings.debias_url:
        routes = debiasing.local_routes()
        debiasing.add_worker(loader)
    else:
        routes = debiasing.remote_routes()
    app = create_app(loader, components.service, routes)
    add_reports_route(app, loader.get, components.service.limits)
    add_files_route(app, components.service.limits)
    return debiasing.with_background_tasks(app), loader


def _gateway(components: Components) -> Built:
    if not (components.settings.predictor_url and components.settings.extractor_url):
        raise InputError("the gateway needs CONNOTE_PREDICTOR_URL and CONNOTE_EXTRACTOR_URL; `serve all` needs neither")
    return _all(components, debias_here=False)


def _predictor(components: Components) -> Built:
    from connote_predictor.app import create_app

    loader = Loader(lambda: Scoring(components.local_predictor(), components.service.limits))
    return create_app(loader, components.service), loader


def _extractor(components: Components) -> Built:
    from connote_extractor.app import create_app

    loader = Loader(
        lambda: Extracting(components.queued(build_extractor(components.settings)), components.service.limits)
    )
    return create_app(loader, components.service), loader


def _debias(components: Components) -> Built:
    from connote.servers.debiasing import Debiasing
    from connote_debias.app import create_app

    debiasing = Debiasing(components)
    loader: Loader[object] = Loader(lambda: None)
    if not debiasing.redis_url:  # No worker could reach the jobs.
        loader = profiler = Loader(components.profiler)
        debiasing.add_worker(profiler)
    return debiasing.with_background_tasks(create_app(loader, components.service, debiasing.local_routes())), loader


def _worker(components: Components) -> Built:
    from connote.servers.debiasing import Debiasing
    from connote_debias.app import create_worker_app

    loader, debiasing = Loader(components.profiler), Debiasing(components)
    if not debiasing.redis_url:
        raise InputError(
            "a worker needs CONNOTE_JOBS_REDIS_URL or CONNOTE_REDIS_URL; with neither, `serve debias` runs its own jobs"
        )
    if not components.settings.endpoints:
        _log.warning("this worker will take no jobs, as CONNOTE_ENDPOINTS is not set")
    debiasing.add_worker(loader)
    return debiasing.with_background_tasks(create_worker_app(loader, components.service)), loader


_BUILDERS: dict[str, Callable[[Components], Built]] = {
    "all": _all,
    "gateway": _gateway,
    "predictor": _predictor,
    "extractor": _extractor,
    "debias": _debias,
    "worker": _worker,
}


def build_server(name: str, settings: Settings) -> Built:
    return _BUILDERS[name](Components(name, settings))
