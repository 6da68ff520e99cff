"""Parity and throughput of the tuned path on a GPU, in float32 and bfloat16, and of vLLM where it is installed.

It uses the released 7B if that can be fetched, and otherwise random weights of the same shape. It needs only
torch, transformers and PEFT. The float32 pass takes about 32 GB of GPU memory; `--dtype bfloat16` leaves it out.
"""

import argparse
import gc
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from torch import Tensor
from transformers import AutoModelForCausalLM, Olmo2Config, PreTrainedTokenizerFast

from benchmarks.common import best_rate, phrases
from benchmarks.paper_loop import paper_ratings, with_random_adapters
from connote_core.errors import ModelError
from connote_predictor.causal.devices import choose_device, choose_dtype
from connote_predictor.causal.poolers import BATCH_TOKENS, Pooler, transformers_pooler, vllm_pooler
from connote_predictor.causal.release import Release, new_head
from connote_predictor.causal.template import TokenIds, as_ratings, encode, sentences
from connote_predictor.causal.tree import TreePooler
from connote_predictor.hub import RELEASED_MODEL, model_folder

_SHAPES = {
    "7b": {
        "vocab_size": 100_352,
        "hidden_size": 4096,
        "intermediate_size": 11_008,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
    },
    "tiny": {
        "vocab_size": 8192,
        "hidden_size": 128,
        "intermediate_size": 256,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    },
}
# In rating points, against one unmerged sentence at a time. bfloat16 has three significant digits.
_TOLERANCE = {"float32": 1e-3, "bfloat16": 0.15}
_PARITY_SENTENCES = 96


class Check:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.passed = True
        self._device = choose_device(arguments.device)
        self._shape = _SHAPES[arguments.random or "7b"]
        self._release = None if arguments.random else _fetched(arguments.model)
        self._phrases = arguments.phrases
        texts = [sentence for phrase in phrases(self._phrases) for sentence in sentences(phrase)]
        torch.manual_seed(0)
        self._head = self._release.head() if self._release else new_head(self._shape["hidden_size"])
        self._tokenizer = self._release.tokenizer() if self._release else _word_tokenizer(texts)
        self._sequences = encode(self._tokenizer, texts)

    def run(self, dtype_name: str, with_vllm: bool) -> None:
        dtype = choose_dtype(dtype_name, self._device)
        adapted = self._adapted(dtype)
        expected = paper_ratings(adapted, self._head, self._sequences[:_PARITY_SENTENCES], batch=1)
        baseline = best_rate(partial(paper_ratings, adapted, self._head, self._sequences), self._phrases, runs=2)
        print(f"{dtype_name:<9} the paper's loop {baseline:9,.1f} phrases/s")

        def measure(name: str, pool: Pooler, budget: int) -> None:
            ratings = self._in_batches(pool, budget)
            error = float((ratings()[:_PARITY_SENTENCES] - expected).abs().max())
            rate, close = best_rate(ratings, self._phrases, runs=2), error <= _TOLERANCE[dtype_name]
            self.passed &= close
            verdict = f"off by at most {error:.1e}: {'ok' if close else 'FAILED'}"
            print(f"{dtype_name:<9} {name:<16} {rate:9,.1f} phrases/s {rate / baseline:5.1f}x  {verdict}")

        merged = adapted.merge_and_unload()
        pool = transformers_pooler(merged.base_model, self._tokenizer)
        self.passed &= isinstance(pool, TreePooler)
        measure("tuned", pool, BATCH_TOKENS["gpu"])
        with tempfile.TemporaryDirectory() as folder:
            if with_vllm:
                merged.save_pretrained(folder)
                self._tokenizer.save_pretrained(folder)
            del adapted, merged, pool
            self._free_memory()
            if with_vllm:
                measure("vllm", vllm_pooler(Path(folder), dtype_name), BATCH_TOKENS["vllm"])

    def _adapted(self, dtype: torch.dtype) -> Any:
        if self._release:
            return self._release.adapted_model(dtype).to(self._device)
        with self._device:
            base = AutoModelForCausalLM.from_config(
                Olmo2Config(**self._shape, eos_token_id=0, pad_token_id=None), dtype=dtype
            )
        return with_random_adapters(base)

    def _in_batches(self, pool: Pooler, budget: int) -> Callable[[], Tensor]:
        size = budget * len(self._sequences) // sum(map(len, self._sequences))
        batches: list[Sequence[TokenIds]] = [
            self._sequences[start : start + size] for start in range(0, len(self._sequences), size)
        ]
        return torch.inference_mode()(
            lambda: as_ratings(self._head(torch.cat([pool(batch).cpu() for batch in batches]))).flatten()
        )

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


def _word_tokenizer(texts: Sequence[str]) -> Any:
    """Stands in for OLMo's, which has about one token for each of these words too."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(texts, trainers.WordLevelTrainer(vocab_size=8192, special_tokens=["<unk>"]))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<unk>")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=RELEASED_MODEL, help="a folder or Hub id in the release layout")
    parser.add_argument("--random", choices=_SHAPES, help="use random weights of this shape, and fetch nothing")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--dtype", choices=_TOLERANCE, help="check only this one")
    parser.add_argument("--phrases", type=int, default=1024)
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
