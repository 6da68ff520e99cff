"""The predictor's counts for Prometheus. They are read at scrape time, so scoring pays nothing for them."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from connote_predictor.local import LocalPredictor


class PredictorMetrics(Collector):
    def __init__(self, predictor: LocalPredictor) -> None:
        self._predictor = predictor

    def collect(self) -> Iterator[Metric]:
        batcher = self._predictor.batcher
        yield GaugeMetricFamily("connote_queue_depth", "Phrases that are waiting or in the model.", batcher.depth)
        yield CounterMetricFamily("connote_batches", "Batches that the model has run.", batcher.totals.batches)
        yield CounterMetricFamily("connote_model_phrases", "Phrases that the model has rated.", batcher.totals.phrases)
        yield CounterMetricFamily("connote_model_tokens", "Tokens that the model has read.", batcher.totals.tokens)
        yield CounterMetricFamily("connote_cache_hits", "Phrases answered from the cache.", self._predictor.cache.hits)
