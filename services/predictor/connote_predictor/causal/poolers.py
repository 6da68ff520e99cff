"""The engines that turn sentences into mean hidden states: transformers and vLLM."""

import logging
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from connote_predictor.causal.padded import padded_means
from connote_predictor.causal.template import MAX_TOKENS, PREFIXES, TokenIds, encode, sentences
from connote_predictor.causal.tree import TreePooler

Pooler = Callable[[Sequence[TokenIds]], Tensor]

# Attention over a tree grows with the square of its size, so a narrow model on a CPU wants small ones.
BATCH_TOKENS = {"cpu": 1024, "gpu": 4096, "vllm": 16_384}

_PROBE_PHRASES = ("a firm jaw", "a long thin face with a pointed chin")
# Relative to the size of the states. Half precision differs this much by rounding alone.
_PROBE_TOLERANCE = {torch.float32: 1e-4, torch.bfloat16: 5e-2, torch.float16: 1e-2}

_log = logging.getLogger(__name__)


def transformers_pooler(decoder: Any, tokenizer: Any) -> Pooler:
    """The tree, for a model that is seen to give the plain answer with it.

    That is any model with ordinary attention. One with recurrent state, or with positions that it
    derives from the mask, gets padded batches.
    """
    plain: Pooler = torch.inference_mode()(partial(padded_means, decoder))
    probe = encode(tokenizer, [sentence for phrase in _PROBE_PHRASES for sentence in sentences(phrase)])
    expected = plain(probe)
    try:
        tree = TreePooler(decoder, encode(tokenizer, PREFIXES))
        if (tree(probe) - expected).norm() <= _PROBE_TOLERANCE[decoder.dtype] * expected.norm():
            return tree
    except Exception:  # How a model rejects the tree's mask or cache is up to the model.
        _log.debug("the token tree raised", exc_info=True)
    _log.warning(
        "%s cannot share tokens between sentences, so it runs on slower padded batches", type(decoder).__name__
    )
    return plain


def vllm_pooler(merged_folder: Path, dtype: str) -> Pooler:
    os.environ.setdefault("VLLM_NO_USAGE_STATS", "1")
    # Connote has threads running by now, and a forked engine would inherit their locks.
    os.environ.setdefault("VLLM_WORKER_MULTIPROC_METHOD", "spawn")
    os.environ.setdefault("VLLM_LOGGING_STREAM", "ext://sys.stderr")  # Standard output is for results.
    from vllm import LLM
    from vllm.config import PoolerConfig

    engine = LLM(
        str(merged_folder),
        runner="pooling",
        convert="embed",
        pooler_config=PoolerConfig(pooling_type="MEAN", use_activation=False),
        dtype=dtype,
        max_model_len=MAX_TOKENS,
        trust_remote_code=False,
        # A mean needs the state of every token, and vLLM's prefix cache keeps only keys and values.
        enable_prefix_caching=False,
    )

    def pool(sequences: Sequence[TokenIds]) -> Tensor:
        prompts = [{"prompt_token_ids": list(ids)} for ids in sequences]
        outputs = engine.encode(prompts, pooling_task="embed", use_tqdm=False)
        return torch.stack([output.outputs.data for output in outputs]).float()

    return pool
