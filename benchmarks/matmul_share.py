"""How near the tuned path comes to the device's limit: its rate as a share of a plain matrix product's, in bfloat16.

The model is random layers of the 7B's shape, with adapters. Only the products of those layers' weights with the
batch's new tokens count as work; attention, norms, adapters and building the tree are all overhead. It needs only
torch, transformers and PEFT.
"""

import argparse
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, Olmo2Config, PreTrainedTokenizerFast

from benchmarks.common import machine, phrases
from benchmarks.paper_loop import with_random_adapters
from connote_predictor.causal.adapters import serving_decoder
from connote_predictor.causal.devices import choose_device
from connote_predictor.causal.poolers import BATCH_TOKENS, transformers_pooler
from connote_predictor.causal.template import PREFIXES, TokenIds, encode, sentences
from connote_predictor.causal.tree import TokenTree

_SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
SHAPES = {
    "7b": dict(zip(_SIZES, (4096, 11_008, 32, 32), strict=True)),
    "tiny": dict(zip(_SIZES, (128, 256, 2, 2), strict=True)),
}
_VOCABULARY = 8192
_PHRASES = 5000
# Enough rows for each kind of device to reach its highest rate.
_PRODUCT_ROWS = {"cpu": 2048, "gpu": 16_384}


def random_adapted(shape: Mapping[str, int], dtype: torch.dtype, device: torch.device) -> Any:
    config = Olmo2Config(**shape, vocab_size=_VOCABULARY, eos_token_id=0, pad_token_id=None)
    with device:
        return with_random_adapters(AutoModelForCausalLM.from_config(config, dtype=dtype))


def word_tokenizer(texts: Sequence[str]) -> Any:
    """Stands in for OLMo's, which has about one token for each of these words too."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(texts, trainers.WordLevelTrainer(vocab_size=_VOCABULARY, special_tokens=["<unk>"]))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<unk>")


def batches_of(sequences: Sequence[TokenIds], budget: int) -> list[Sequence[TokenIds]]:
    """Whole phrases, of three sentences each, in batches of about `budget` tokens."""
    size = 3 * max(budget * len(sequences) // sum(map(len, sequences)) // 3, 1)
    return [sequences[start : start + size] for start in range(0, len(sequences), size)]


def seconds(work: Callable[[], object], device: torch.device) -> float:
    started = time.perf_counter()
    work()
    if device.type != "cpu":
        torch.accelerator.synchronize(device)
    return time.perf_counter() - started


def _new_tokens(prefixes: Sequence[TokenIds], batch: Sequence[TokenIds]) -> int:
    tree = TokenTree()
    for prefix in prefixes:
        tree.add(prefix)
    shared = len(tree.tokens)
    for sequence in batch:
        tree.add(sequence)
    return len(tree.tokens) - shared


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--shape", choices=SHAPES, default="7b")
    parser.add_argument("--layers", type=int, help="by default, 2 on a CPU and all 32 on a GPU")
    parser.add_argument("--batch-tokens", type=int, nargs="+", help="the sizes to try; by default, the backend's own")
    parser.add_argument("--batches", type=int, default=7)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    device = choose_device(arguments.device)
    kind = "cpu" if device.type == "cpu" else "gpu"
    shape = SHAPES[arguments.shape]
    layers = arguments.layers or (2 if kind == "cpu" else shape["num_hidden_layers"])
    texts = [sentence for phrase in phrases(_PHRASES) for sentence in sentences(phrase)]
    tokenizer = word_tokenizer(texts)
    sequences, prefixes = encode(tokenizer, texts), encode(tokenizer, PREFIXES)
    decoder = serving_decoder(random_adapted({**shape, "num_hidden_layers": layers}, torch.bfloat16, device))
    pool = transformers_pooler(decoder, tokenizer)

    width, inner = shape["hidden_size"], shape["intermediate_size"]
    operations_a_token = 2 * layers * (4 * width * width + 3 * width * inner)
    rows = torch.randn(_PRODUCT_ROWS[kind], width, device=device, dtype=torch.bfloat16)
    product = partial(torch.nn.functional.linear, rows, decoder.layers[0].mlp.up_proj.weight)
    seconds(product, device)

    print(f"{layers} {arguments.shape} layers in bfloat16 on {device}, {arguments.threads} threads; {machine()}")
    print("batch tokens  tuned GFLOP/s  product GFLOP/s  share  phrases/s a layer")
    for budget in arguments.batch_tokens or [BATCH_TOKENS[kind]]:
        runs = []
        # Each batch is new, and has a product timed beside it, so that a busy machine slows both alike.
        for batch in batches_of(sequences, budget)[: arguments.batches]:
            taken = seconds(partial(pool, batch), device)
            tuned = operations_a_token * _new_tokens(prefixes, batch) / taken / 1e9
            limit = 2 * rows.numel() * inner / seconds(product, device) / 1e9
            runs.append((tuned, limit, tuned / limit, layers * len(batch) / 3 / taken))
        tuned, limit, share, rate = map(statistics.median, zip(*runs, strict=True))
        print(f"{budget:>12,}  {tuned:>13,.0f}  {limit:>15,.0f}  {share:>5.0%}  {rate:>17,.0f}")


if __name__ == "__main__":
    main()
