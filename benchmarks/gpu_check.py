"""Parity and throughput of the tuned path on a GPU, in float32 and bfloat16, and of vLLM where it is installed.

It uses the released 7B if that can be fetched, and otherwise random weights of the same shape. It needs only
torch, transformers and PEFT. The float32 pass takes about 32 GB of GPU memory; `--dtype bfloat16` leaves it out.
"""

import argparse
import gc
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from benchmarks.common import phrases
from benchmarks.matmul_share import SHAPES, batches_of, random_adapted, seconds, word_tokenizer
from benchmarks.paper_loop import paper_ratings
from connote_core.errors import ModelError
from connote_predictor.causal.adapters import merge, serving_decoder
from connote_predictor.causal.devices import choose_device, choose_dtype
from connote_predictor.causal.export import write_merged
from connote_predictor.causal.poolers import BATCH_TOKENS, Pooler, transformers_pooler, vllm_pooler
from connote_predictor.causal.release import Release, new_head
from connote_predictor.causal.template import TokenIds, as_ratings, encode, sentences
from connote_predictor.causal.tree import TreePooler
from connote_predictor.hub import RELEASED_MODEL, model_folder

# In rating points, against one unmerged sentence at a time. bfloat16 has three significant digits.
_TOLERANCE = {"float32": 1e-3, "bfloat16": 0.15}
_PARITY_SENTENCES = 96


class Check:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.passed = True
        self._device = choose_device(arguments.device)
        self._shape = SHAPES[arguments.random or "7b"]
        self._release = None if arguments.random else _fetched(arguments.model)
        texts = [sentence for phrase in phrases(arguments.phrases) for sentence in sentences(phrase)]
        torch.manual_seed(0)
        self._head = self._release.head() if self._release else new_head(self._shape["hidden_size"])
        self._tokenizer = self._release.tokenizer() if self._release else word_tokenizer(texts)
        self._sequences = encode(self._tokenizer, texts)

    def run(self, dtype_name: str, with_vllm: bool) -> None:
        dtype = choose_dtype(dtype_name, self._device)
        if self._release:
            adapted = self._release.adapted_model(dtype).to(self._device)
        else:
            adapted = random_adapted(self._shape, dtype, self._device)
        sample = self._sequences[:_PARITY_SENTENCES]
        expected = paper_ratings(adapted, self._head, sample, batch=1)
        baseline = self._median_rate(partial(paper_ratings, adapted, self._head), BATCH_TOKENS["gpu"])
        print(f"{dtype_name:<9} the paper's loop {baseline:9,.1f} phrases/s")

        def measure(name: str, pool: Pooler, budget: int) -> None:
            rate = partial(self._ratings, pool)
            error = float((rate(sample) - expected).abs().max())
            speed, close = self._median_rate(rate, budget), error <= _TOLERANCE[dtype_name]
            self.passed &= close
            verdict = f"off by at most {error:.1e}: {'ok' if close else 'FAILED'}"
            print(f"{dtype_name:<9} {name:<16} {speed:9,.1f} phrases/s {speed / baseline:5.1f}x  {verdict}")

        with tempfile.TemporaryDirectory() as folder:
            decoder = serving_decoder(adapted)
            pool = transformers_pooler(decoder, self._tokenizer)
            self.passed &= isinstance(pool, TreePooler)
            measure("tuned", pool, BATCH_TOKENS["gpu"])
            if with_vllm and not self._release:
                merge(adapted, dtype).model.save_pretrained(folder)
                self._tokenizer.save_pretrained(folder)
            del adapted, decoder, pool
            self._free_memory()
            if with_vllm:
                if self._release:
                    write_merged(self._release, Path(folder), dtype)
                measure("vllm", vllm_pooler(Path(folder), dtype_name), BATCH_TOKENS["vllm"])

    @torch.inference_mode()
    def _ratings(self, pool: Pooler, batch: Sequence[TokenIds]) -> Tensor:
        return as_ratings(self._head(pool(batch).cpu())).flatten()

    def _median_rate(self, rate: Callable[[Sequence[TokenIds]], Any], budget: int) -> float:
        """Phrases a second. No batch runs twice, so work that a kernel does for each new length is counted."""
        batches = batches_of(self._sequences, budget)
        return statistics.median(len(batch) / 3 / seconds(partial(rate, batch), self._device) for batch in batches)

    def _free_memory(self) -> None:
        gc.collect()
        if self._device.type == "cuda":
            print(f"{'':<9} peak GPU memory {torch.cuda.max_memory_allocated(self._device) / 2**30:.1f} GiB")
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats(self._device)


def _fetched(model: str) -> Release | None:
    try:
        return Release(model_folder(model))
    except ModelError as error:
        if model != RELEASED_MODEL:
            raise
        print(f"using random 7B-shaped weights: {error.detail}")
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=RELEASED_MODEL, help="a folder or Hub id in the release layout")
    parser.add_argument("--random", choices=SHAPES, help="use random weights of this shape, and fetch nothing")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--dtype", choices=_TOLERANCE, help="check only this one")
    parser.add_argument("--phrases", type=int, default=2048)
    arguments = parser.parse_args()
    try:
        check = Check(arguments)
        dtypes = [arguments.dtype] if arguments.dtype else list(_TOLERANCE)
        for dtype in dtypes:
            # vLLM keeps the GPU until the process ends, so it goes last.
            check.run(dtype, with_vllm=dtype == dtypes[-1] and find_spec("vllm") is not None)
    except ModelError as error:
        sys.exit(f"error: {error.detail}")
    sys.exit(0 if check.passed else "FAILED")


if __name__ == "__main__":
    main()
