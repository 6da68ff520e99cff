"""Builds each server from settings, along with the loader of its model."""

import logging
from collections.abc import Callable

from fastapi import FastAPI

from connote.apps.parts import Parts
from connote.settings import Settings
from connote.wiring import build_extractor
from connote_core.errors import InputError
from connote_core.profiler import Extracting, Scoring
from connote_core.service.loader import Loader

Built = tuple[FastAPI, Loader[object]]

_log = logging.getLogger(__name__)


def _all(parts: Parts, *, debias_here: bool = True) -> Built:
    from connote.apps.debiasing import Debiasing
    from connote_gateway.app import create_app

    parts.service.guard = parts.key_guard()
    parts.service.cors_origins = parts.settings.cors_origins
    loader, debiasing = Loader(parts.profiler), Debiasing(parts)
    if debias_here and not parts.settings.debias_url:
        routes = debiasing.local_routes()
        debiasing.add_worker(loader)
    else:
        routes = debiasing.remote_routes()
    return debiasing.with_chores(create_app(loader, parts.service, routes)), loader


def _gateway(parts: Parts) -> Built:
    if not (parts.settings.predictor_url and parts.settings.extractor_url):
        raise InputError("the gateway needs CONNOTE_PREDICTOR_URL and CONNOTE_EXTRACTOR_URL; `serve all` needs neither")
    return _all(parts, debias_here=False)


def _predictor(parts: Parts) -> Built:
    from connote_predictor.app import create_app

    loader = Loader(lambda: Scoring(parts.local_predictor(), parts.service.limits))
    return create_app(loader, parts.service), loader


def _extractor(parts: Parts) -> Built:
    from connote_extractor.app import create_app

    loader = Loader(lambda: Extracting(parts.queued(build_extractor(parts.settings)), parts.service.limits))
    return create_app(loader, parts.service), loader


def _debias(parts: Parts) -> Built:
    from connote.apps.debiasing import Debiasing
    from connote_debias.app import create_app

    debiasing = Debiasing(parts)
    loader: Loader[object] = Loader(lambda: None)
    if not debiasing.redis_url:  # No worker could reach the jobs.
        loader = profiler = Loader(parts.profiler)
        debiasing.add_worker(profiler)
    return debiasing.with_chores(create_app(loader, parts.service, debiasing.local_routes())), loader


def _worker(parts: Parts) -> Built:
    from connote.apps.debiasing import Debiasing
    from connote_debias.app import create_worker_app

    loader, debiasing = Loader(parts.profiler), Debiasing(parts)
    if not debiasing.redis_url:
        raise InputError(
            "a worker needs CONNOTE_JOBS_REDIS_URL or CONNOTE_REDIS_URL; with neither, `serve debias` runs its own jobs"
        )
    if not parts.settings.endpoints:
        _log.warning("this worker will take no jobs, as CONNOTE_ENDPOINTS is not set")
    debiasing.add_worker(loader)
    return debiasing.with_chores(create_worker_app(loader, parts.service)), loader


_BUILDERS: dict[str, Callable[[Parts], Built]] = {
    "all": _all,
    "gateway": _gateway,
    "predictor": _predictor,
    "extractor": _extractor,
    "debias": _debias,
    "worker": _worker,
}


def build_server(name: str, settings: Settings) -> Built:
    return _BUILDERS[name](Parts(name, settings))
