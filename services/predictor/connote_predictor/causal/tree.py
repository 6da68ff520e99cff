"""The tuned way to pool: a batch as one tree of tokens.

In a causal model a token's state depends only on the tokens before it. Sentences that begin alike
can therefore share those tokens, and the whole batch runs as a single row with no padding, in which
each token attends to its ancestors. The three prefixes are the tree's trunk, computed once.

Sentences are tokenised whole and then matched against the trunk token by token, so a tokenizer that
merges across the end of a prefix only shares a little less.
"""

from collections.abc import Sequence
from copy import copy
from inspect import signature
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import DynamicCache

from connote_predictor.causal.devices import without_cudnn_attention
from connote_predictor.causal.template import TokenIds

_ROOT = -1


class TokenTree:
    def __init__(self, trunk: "TokenTree | None" = None) -> None:
        self.tokens: list[int] = copy(trunk.tokens) if trunk else []
        self.depths: list[int] = copy(trunk.depths) if trunk else []
        self._parents: list[int] = copy(trunk._parents) if trunk else []
        self._children: dict[tuple[int, int], int] = copy(trunk._children) if trunk else {}

    def add(self, sequence: TokenIds) -> int:
        """Return the node of the sequence's last token."""
        node = _ROOT
        for depth, token in enumerate(sequence):
            parent, node = node, self._children.setdefault((node, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.depths.append(depth)
                self._parents.append(parent)
        return node

    def ancestry(self) -> NDArray[np.bool_]:
        """Row i marks node i and its ancestors: what it attends to, and what a sentence that ends there averages."""
        marks = np.eye(len(self.tokens), dtype=bool)
        for node, parent in enumerate(self._parents):
            if parent != _ROOT:
                marks[node] |= marks[parent]
        return marks


class TreePooler:
    @torch.inference_mode()
    def __init__(self, decoder: Any, prefixes: Sequence[TokenIds]) -> None:
        self._decoder = decoder
        # transformers renamed this argument after the releases that vLLM allows.
        self._cache_argument = "cache" if "cache" in signature(decoder.forward).parameters else "past_key_values"
        self._trunk = TokenTree()
        for prefix in prefixes:
            self._trunk.add(prefix)
        cache: Any = DynamicCache()
        self._trunk_hidden = self._run(self._trunk, self._ancestry(self._trunk), 0, cache)
        self._trunk_keys_values = [(layer.keys, layer.values) for layer in cache.layers]

    @torch.inference_mode()
    def __call__(self, sequences: Sequence[TokenIds]) -> Tensor:
        """The mean of each sequence's last hidden states, in float32."""
        tree = TokenTree(self._trunk)
        ends = [tree.add(sequence) for sequence in sequences]
        ancestry, hidden = self._ancestry(tree), self._trunk_hidden
        if len(tree.tokens) > len(hidden):
            hidden = torch.cat([hidden, self._run(tree, ancestry, len(hidden), _TrunkCache(self._trunk_keys_values))])
        paths = ancestry[ends].float()
        return paths @ hidden / paths.sum(dim=1, keepdim=True)

    def _ancestry(self, tree: TokenTree) -> Tensor:
        return torch.from_numpy(tree.ancestry()).to(self._decoder.device)

    def _run(self, tree: TokenTree, ancestry: Tensor, first: int, cache: DynamicCache) -> Tensor:
        """Run the nodes from `first` on. `cache` holds the keys and values of those before."""
        device, dtype = self._decoder.device, self._decoder.dtype
        visible = ancestry[None, None, first:]
        mask = torch.zeros(visible.shape, device=device, dtype=dtype).masked_fill_(~visible, torch.finfo(dtype).min)
        with without_cudnn_attention():
            hidden: Tensor = self._decoder(
                input_ids=torch.tensor([tree.tokens[first:]], device=device),
                position_ids=torch.tensor([tree.depths[first:]], device=device),
                attention_mask=mask,
                use_cache=True,
                **{self._cache_argument: cache},
            ).last_hidden_state
        return hidden[0].float()


class _TrunkCache(DynamicCache):
    """Lends each layer the trunk's keys and values, and keeps none of the batch's: nothing is generated from them."""

    def __init__(self, keys_values: Sequence[tuple[Any, Any]]) -> None:
        super().__init__()
        self._keys_values = keys_values

    def update(
        self, key_states: Tensor, value_states: Tensor, layer_idx: int, *_args: Any, **_kwargs: Any
    ) -> tuple[Tensor, Tensor]:
        keys, values = self._keys_values[layer_idx]
        return torch.cat([keys, key_states], dim=-2), torch.cat([values, value_states], dim=-2)
