"""Raw ratings in Redis, shared by every replica of one model. No key or value holds a phrase."""

import hashlib
import struct
from collections.abc import Mapping, Sequence

from connote_core.service.optional_redis import OptionalRedis
from connote_predictor.backends.base import RawRating

_PREFIX = "connote:score:1:"
_RATING = struct.Struct("<3d?")


class SharedCache:
    def __init__(self, redis: OptionalRedis, model_fingerprint: str, ttl_seconds: int) -> None:
        self._redis = redis
        self._model = model_fingerprint
        self._ttl_seconds = ttl_seconds

    async def get(self, phrases: Sequence[str]) -> dict[str, RawRating]:
        values = await self._redis.attempt(lambda: self._redis.client.mget(list(map(self._key, phrases))))
        found = {}
        for phrase, value in zip(phrases, values or (), strict=False):
            if isinstance(value, bytes) and len(value) == _RATING.size:
                woman, man, nonbinary, in_domain = _RATING.unpack(value)
                found[phrase] = RawRating((woman, man, nonbinary), in_domain)
        return found

    async def put(self, ratings: Mapping[str, RawRating]) -> None:
        async def write() -> None:
            async with self._redis.client.pipeline(transaction=False) as pipeline:
                for phrase, raw in ratings.items():
                    pipeline.set(self._key(phrase), _RATING.pack(*raw.ratings, raw.in_domain), ex=self._ttl_seconds)
                await pipeline.execute()

        await self._redis.attempt(write)

    def _key(self, phrase: str) -> str:
        return _PREFIX + hashlib.sha256(f"{self._model}\n{phrase}".encode()).hexdigest()
