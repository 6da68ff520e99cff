"""Builds each server from settings, along with the loader of its model."""

from fastapi import FastAPI
from prometheus_client import CollectorRegistry

import connote_gateway.app
import connote_predictor.app
from connote.settings import Settings
from connote.wiring import build_predictor, build_profiler
from connote_core.protocols import Predictor
from connote_core.service.loader import Loader
from connote_predictor.metrics import PredictorMetrics


def gateway_app(settings: Settings) -> tuple[FastAPI, Loader[object]]:
    registry = CollectorRegistry()
    loader = Loader(lambda: build_profiler(settings, _measured_predictor(settings, registry)))
    return connote_gateway.app.create_app(loader, settings.limits, registry), loader


def predictor_app(settings: Settings) -> tuple[FastAPI, Loader[object]]:
    registry = CollectorRegistry()
    loader = Loader(lambda: _measured_predictor(settings, registry))
    return connote_predictor.app.create_app(loader, settings.limits, registry), loader


def _measured_predictor(settings: Settings, registry: CollectorRegistry) -> Predictor:
    predictor = build_predictor(settings)
    registry.register(PredictorMetrics(predictor))
    return predictor
