"""The model's exact input and output."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

PREFIXES = ("A woman has", "A man has", "A nonbinary person has")
MAX_TOKENS = 128

TokenIds = Sequence[int]


def sentences(phrase: str) -> list[str]:
    """One for each target, in the order woman, man, non-binary."""
    return [f"{prefix} {phrase}." for prefix in PREFIXES]


def encode(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    """With the tokenizer's default special tokens, and never truncated."""
    token_ids: list[list[int]] = tokenizer(list(texts), truncation=False, return_attention_mask=False)["input_ids"]
    return token_ids


def as_ratings(logits: Tensor) -> Tensor:
    return 6 * torch.sigmoid(logits) + 1
