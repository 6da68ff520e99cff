"""The embedded models, through the whole `Profiler`, against sentence-transformers on all-MiniLM-L6-v2."""

import asyncio
from functools import partial

from sentence_transformers import SentenceTransformer

import connote
from benchmarks.common import best_rate, machine, phrases
from connote_predictor.ratings_file import read_ratings
from connote_training.distill.sources import CUE_LEXICON

_PHRASES = 4_000


def main() -> None:
    profiler = connote.load_profiler(cache_size=0)
    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")

    async def score(sample: list[str]) -> None:
        async for result in profiler.score_many(sample, lookup=False):
            assert isinstance(result, connote.Score)

    def compare(name: str, sample: list[str]) -> None:
        # The peer gets whichever batch size suits it best, and every core.
        peer_rate = max(best_rate(partial(peer.encode, sample, batch_size=size), _PHRASES) for size in (32, 256))
        rate = best_rate(lambda: asyncio.run(score(sample)), _PHRASES)
        print(f"{name:<11}{rate:8,.0f} phrases/s; sentence-transformers {peer_rate:6,.0f}: {rate / peer_rate:.1f}x")

    print(f"{_PHRASES:,} phrases, caches and lookups off; {machine()}")
    compare("attributes", phrases(_PHRASES))
    compare("cues", [each.phrase for each in read_ratings(CUE_LEXICON).values()][:_PHRASES])


if __name__ == "__main__":
    main()
