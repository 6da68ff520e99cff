"""The transformers backend against the paper's loop, in process and over HTTP, on the CPU with caches off."""

import asyncio
import sys
import tempfile
from pathlib import Path

import torch

import connote
from benchmarks.common import best_rate, machine, phrases
from benchmarks.load import closed_loop, encoded
from benchmarks.paper_loop import paper_ratings, with_random_adapters, write_release
from benchmarks.servers import CONNOTE, started
from connote_predictor.causal.poolers import transformers_pooler
from connote_predictor.causal.release import Release, load_language_model, load_tokenizer
from connote_predictor.causal.template import as_ratings, encode, sentences

_BASE_MODEL = "HuggingFaceTB/SmolLM2-135M"
_IN_PROCESS_PHRASES = 256
_PARITY_PHRASES = 32
_REQUESTS = 384
_CLIENTS = 64


def _in_process(folder: Path) -> None:
    sample = phrases(_IN_PROCESS_PHRASES)
    release = Release(folder)
    model, head, tokenizer = release.adapted_model(torch.float32), release.head(), release.tokenizer()
    texts = [sentence for phrase in sample for sentence in sentences(phrase)]
    profiler = connote.load_profiler(model=str(folder), device="cpu", cache_size=0)

    async def score() -> None:
        async for result in profiler.score_many(sample, lookup=False):
            assert isinstance(result, connote.Score)

    plain = best_rate(lambda: paper_ratings(model, head, encode(tokenizer, texts)), len(sample), runs=2)
    tuned = best_rate(lambda: asyncio.run(score()), len(sample), runs=2)
    print(f"the paper's loop  {plain:6.1f} phrases/s")
    print(f"tuned             {tuned:6.1f} phrases/s  {tuned / plain:.1f}x")


def _bfloat16_error(folder: Path) -> None:
    """How far each way of running in bfloat16 is from the authors': unmerged, and one sentence at a time."""
    release = Release(folder)
    tokenizer, head = release.tokenizer(), release.head()
    sequences = encode(tokenizer, [sentence for phrase in phrases(_PARITY_PHRASES) for sentence in sentences(phrase)])
    expected = paper_ratings(release.adapted_model(torch.bfloat16), head, sequences, batch=1)
    exported = release.merged_model(torch.bfloat16)
    print(f"in bfloat16: ratings have an SD of {expected.std():.2f}, and merging keeps {exported.update_kept:.0%}")
    for name, decoder in {"tuned": release.decoder(torch.bfloat16), "exported": exported.model.base_model}.items():
        errors = (as_ratings(head(transformers_pooler(decoder, tokenizer)(sequences))).flatten() - expected).abs()
        print(f"{name:<17} mean error {errors.mean():.3f}  largest {errors.max():.3f}")


def _over_http(folder: Path) -> None:
    commands = {
        "plain handler": [sys.executable, "-m", "benchmarks.plain_server", str(folder)],
        "connote": [*CONNOTE, "serve", "predictor", "--model", str(folder), "--device", "cpu"],
    }
    requests = encoded("/v1/scores", ({"phrases": [phrase], "lookup": False} for phrase in phrases(_REQUESTS + 4)))
    rates = []
    for name, command in commands.items():
        with started(command, {"CONNOTE_CACHE_SIZE": "0"}) as server:
            closed_loop(server.port, iter(requests[:4]), 1)
            load, peak = closed_loop(server.port, iter(requests[4:]), _CLIENTS), server.peak_mebibytes
        assert load.statuses == {200: _REQUESTS}, load.statuses
        rates.append(load.rate())
        print(
            f"{name:<17} {rates[-1]:6.1f} requests/s  {rates[-1] / rates[0]:.1f}x  "
            f"p50 {load.percentile(50):.2f} s  p99 {load.percentile(99):.2f} s  peak {peak:,.0f} MiB"
        )


def main() -> None:
    print(f"{_BASE_MODEL} in float32; {machine()}")
    with tempfile.TemporaryDirectory() as folder:
        adapted = with_random_adapters(load_language_model(_BASE_MODEL, torch.float32))
        write_release(adapted, load_tokenizer(_BASE_MODEL), _BASE_MODEL, Path(folder))
        _over_http(Path(folder))
        _in_process(Path(folder))
        _bfloat16_error(Path(folder))


if __name__ == "__main__":
    main()
