"""The predictor's metrics. Counts are read at scrape time and the rest once a batch, so a phrase pays nothing."""

import threading
from collections.abc import Iterator

from prometheus_client import Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from connote_core.service.telemetry.middleware import SECONDS_BUCKETS
from connote_predictor.batcher import BatchReport
from connote_predictor.local import LocalPredictor

_SIZE_BUCKETS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


class PredictorMetrics(Collector):
    """The first predictor names the model and gives the queue's capacity. Counts are summed over all of them."""

    def __init__(self, *predictors: LocalPredictor) -> None:
        self._predictors = predictors
        self._batches = self._phrases = self._tokens = 0
        self._size = Histogram("connote_batch_size", "Phrases in a batch.", buckets=_SIZE_BUCKETS, registry=None)
        self._duration = Histogram(
            "connote_batch_duration_seconds", "The model's time on a batch.", buckets=SECONDS_BUCKETS, registry=None
        )
        self._wait = Histogram(
            "connote_queue_wait_seconds", "The wait of a batch's oldest phrase.", buckets=SECONDS_BUCKETS, registry=None
        )
        self._counting = threading.Lock()  # Each predictor reports from a thread of its own.
        for predictor in predictors:
            predictor.batcher.on_batch = self._observe

    def collect(self) -> Iterator[Metric]:
        first = self._predictors[0]
        model = {"model": first.backend.name, "backend": first.backend.kind}
        counts = [(p.batcher.depth, p.cache_hits, p.shared_cache_hits, p.cache_misses) for p in self._predictors]
        depth, hits, shared_hits, misses = map(sum, zip(*counts, strict=True))
        yield InfoMetricFamily("connote_model", "The model that is loaded.", model)
        yield GaugeMetricFamily("connote_queue_depth", "Phrases that are waiting or in the model.", depth)
        yield GaugeMetricFamily("connote_queue_capacity", "Phrases that the queue can hold.", first.batcher.capacity)
        yield CounterMetricFamily("connote_batches", "Batches that the model has run.", self._batches)
        yield CounterMetricFamily("connote_model_phrases", "Phrases that the model has rated.", self._phrases)
        yield CounterMetricFamily("connote_model_tokens", "Tokens that the model has read.", self._tokens)
        yield CounterMetricFamily("connote_cache_hits", "Phrases found in a cache.", hits)
        yield CounterMetricFamily("connote_shared_cache_hits", "Of those, in Redis.", shared_hits)
        yield CounterMetricFamily("connote_cache_misses", "Phrases found in no cache.", misses)
        for histogram in (self._size, self._duration, self._wait):
            yield from histogram.collect()

    def _observe(self, batch: BatchReport) -> None:
        with self._counting:
            self._batches += 1
            self._phrases += batch.phrases
            self._tokens += batch.tokens
        self._size.observe(batch.phrases)
        self._duration.observe(batch.seconds)
        self._wait.observe(batch.waited_seconds)
