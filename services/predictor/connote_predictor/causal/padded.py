"""The plain way to pool: one padded row a sentence. Training uses it, and so does a model that cannot run as a tree."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from connote_predictor.causal.devices import without_cudnn_attention
from connote_predictor.causal.template import TokenIds


def padded_means(decoder: Any, sequences: Sequence[TokenIds]) -> Tensor:
    """The masked mean of the last hidden state, in float32. Padding is on the right, where no real token sees it."""
    rows = [torch.tensor(ids) for ids in sequences]
    token_ids = pad_sequence(rows, batch_first=True).to(decoder.device)
    mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(decoder.device)
    with without_cudnn_attention():
        hidden: Tensor = decoder(input_ids=token_ids, attention_mask=mask, use_cache=False).last_hidden_state
    return (hidden.float() * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
