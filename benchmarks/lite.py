"""The embedded model, through the whole `Profiler`, against sentence-transformers on all-MiniLM-L6-v2."""

import asyncio
from functools import partial

from sentence_transformers import SentenceTransformer

import connote
from benchmarks.common import best_rate, machine, phrases

_PHRASES = 5_000


def main() -> None:
    sample = phrases(_PHRASES)
    profiler = connote.load_profiler(cache_size=0)

    async def score() -> None:
        async for result in profiler.score_many(sample, lookup=False):
            assert isinstance(result, connote.Score)

    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    # The peer gets whichever batch size suits it best, and every core.
    peer_rate = max(best_rate(partial(peer.encode, sample, batch_size=size), _PHRASES) for size in (32, 256))
    rate = best_rate(lambda: asyncio.run(score()), _PHRASES)
    print(f"{_PHRASES:,} phrases, caches and lookups off; {machine()}")
    print(f"sentence-transformers  {peer_rate:8,.0f} phrases/s")
    print(f"lite                   {rate:8,.0f} phrases/s  {rate / peer_rate:.1f}x")


if __name__ == "__main__":
    main()
