"""A model whose timing and faults a test controls."""

import asyncio
import threading

from connote_predictor.backends.base import RawRating, too_many_tokens
from connote_predictor.local import LocalPredictor


class FakeBackend:
    """A token is a word. A phrase's woman rating is 1 plus a tenth of its length, so mix-ups show."""

    kind = name = "fake"

    def __init__(self, batch_tokens=100, fault=lambda phrases: None):
        self.batch_tokens = batch_tokens
        self.batches = []
        self.fault = fault
        self.may_run = threading.Event()
        self.may_run.set()

    def canonical(self, phrase):
        return phrase

    def tokenise(self, phrases):
        return [words if len(words) <= 20 else too_many_tokens(len(words), 20) for words in map(str.split, phrases)]

    def rate(self, batch):
        phrases = [" ".join(words) for words in batch]
        self.batches.append(phrases)
        self.may_run.wait()
        self.fault(phrases)
        return [rating_of(phrase) for phrase in phrases]

    @property
    def rated(self):
        return [phrase for batch in self.batches for phrase in batch]


def rating_of(phrase):
    return RawRating((1 + len(phrase) / 10, 4.0, 3.0))


def predictor_on(backend, **options):
    defaults = {"margins": None, "human_ratings": {}, "cache_size": 0, "queue_size": 1000, "stall_seconds": 60}
    return LocalPredictor(backend, **(defaults | options))


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (the condition is another thread's)
            await asyncio.sleep(0.001)
