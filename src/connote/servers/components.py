"""The parts that servers are made of, built from settings."""

import os
from functools import cached_property

from prometheus_client import Gauge

from connote.settings import Settings, revealed
from connote.wiring import build_extractor, build_predictor
from connote_core.extras import needs_extra
from connote_core.profiling.profiler import Profiler
from connote_core.protocols import Extractor, Predictor
from connote_core.service.app import Service
from connote_core.service.authentication import Authenticator, ServiceToken
from connote_core.service.lifecycle import Lifecycle
from connote_core.service.optional_redis import OptionalRedis
from connote_gateway.clients.joining import JoiningExtractor, JoiningPredictor
from connote_gateway.clients.remote import RemoteExtractor, RemotePredictor
from connote_gateway.clients.upstream import Upstream

_OTLP_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def _allowed_hosts(name: str, settings: Settings) -> list[str] | None:
    """A web page that rebinds its name to this machine has no key, so only a server with none need check."""
    is_open_by_default = not (settings.has_credentials(name) or settings.allow_unauthenticated)
    return [settings.host, *settings.allowed_hosts] if settings.allowed_hosts or is_open_by_default else None


class Components:
    """What one server is made of. Each part is counted in its metrics, and closed when it stops."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.settings = settings
        self.service = Service(
            limits=settings.limits,
            authenticator=ServiceToken(revealed(settings.service_token)),
            max_requests=settings.max_requests,
            upload_seconds=settings.upload_timeout_seconds,
            allowed_hosts=_allowed_hosts(name, settings),
            lifecycle=Lifecycle(delay_seconds=settings.shutdown_delay_seconds, drain_seconds=settings.drain_seconds),
        )
        if any(map(os.environ.get, _OTLP_VARIABLES)):
            with needs_extra("otel"):
                from connote_core.service.telemetry.tracing import Tracer

            self.service.tracer = Tracer(name)
            self.service.resources.callback(self.service.tracer.close)

    @cached_property
    def redis(self) -> OptionalRedis | None:
        if not (url := revealed(self.settings.redis_url)):
            return None
        redis = OptionalRedis(url, self.service.registry)
        self.service.resources.push_async_callback(redis.aclose)
        return redis

    def upstream(self, name: str, url: str, deadline_seconds: float | None = None) -> Upstream:
        settings = self.settings
        token, deadline = revealed(settings.service_token), deadline_seconds or settings.service_timeout_seconds
        upstream = Upstream(name, url, token=token, deadline_seconds=deadline)
        self.service.resources.push_async_callback(upstream.aclose)
        return upstream

    def profiler(self) -> Profiler:
        """Each half is a service if it has a URL, and otherwise runs in this process."""
        extractor: Extractor
        if url := self.settings.extractor_url:
            extractor = RemoteExtractor(self.upstream("extractor", url))
        else:
            extractor = self.queued(build_extractor(self.settings))
        predictor: Predictor
        if url := self.settings.predictor_url:
            predictor = JoiningPredictor(RemotePredictor(self.upstream("predictor", url)))
        else:
            predictor = self.local_predictor()
        return Profiler(JoiningExtractor(extractor), predictor, limits=self.service.limits)

    def queued(self, extractor: Extractor) -> Extractor:
        from connote_extractor.local import LocalExtractor
        from connote_extractor.queue import QueuedExtractor, ThreadedExtractor

        settings = self.settings
        at_once = settings.llm_concurrency
        if isinstance(extractor, LocalExtractor):  # It is pure Python, so more calls at once would only take turns.
            extractor, at_once = ThreadedExtractor(extractor.describe), 1
        queued = QueuedExtractor(extractor, queue_size=settings.queue_size, calls_at_once=at_once)
        depth = Gauge(
            "connote_extractor_queue_depth", "Descriptions waiting or being read.", registry=self.service.registry
        )
        depth.set_function(lambda: queued.depth)
        return queued

    def local_predictor(self) -> Predictor:
        from connote_predictor.metrics import PredictorMetrics
        from connote_predictor.shared_cache import SharedCache

        redis = self.redis  # A bad URL is named before the long load.
        predictor = build_predictor(self.settings)
        body, cues = predictor.body, predictor.cues  # A server loads both now, so that no request waits for one.
        if redis:
            body.shared_cache = SharedCache(redis, body.backend.fingerprint(), self.settings.cache_ttl_seconds)
        self.service.registry.register(PredictorMetrics(body, cues))
        self.service.health_checks += [body.batcher.check_health, cues.batcher.check_health]
        return predictor

    def key_authenticator(self) -> Authenticator | None:
        from connote_core.readers.decoding import file_lines
        from connote_gateway.keys import KeyAuthenticator, parse_keys
        from connote_gateway.rate_limits import RateLimiter

        settings, keys = self.settings, []
        if settings.api_keys:
            keys += parse_keys(settings.api_keys.get_secret_value(), "CONNOTE_API_KEYS", settings.rate_limit)
        if settings.api_keys_file:
            with file_lines(settings.api_keys_file) as lines:
                keys += parse_keys("".join(lines), "CONNOTE_API_KEYS_FILE", settings.rate_limit)
        return KeyAuthenticator(keys, RateLimiter(self.redis)) if keys else None
