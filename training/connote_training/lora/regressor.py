"""The model in training, and its sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from connote_core.errors import InputError
from connote_predictor.causal.padded import padded_means
from connote_predictor.causal.release import load_language_model, new_head
from connote_predictor.causal.template import MAX_TOKENS, as_ratings, encode, sentences
from connote_predictor.ratings_file import RatedPhrase
from connote_training.lora.recipe import LoraRecipe

Weights = dict[str, Tensor]

_ADAPTED = ["q_proj", "v_proj"]
_EVALUATION_BATCH = 64


@dataclass(frozen=True)
class Examples:
    """Three sentences an attribute."""

    token_ids: list[list[int]]
    ratings: Tensor

    @classmethod
    def of(cls, rated: Sequence[RatedPhrase], tokenizer: Any) -> "Examples":
        texts = [sentence for each in rated for sentence in sentences(each.phrase)]
        token_ids = encode(tokenizer, texts)
        for text, ids in zip(texts, token_ids, strict=True):
            if len(ids) > MAX_TOKENS:
                raise InputError(f"{text[:60]!r}... takes {len(ids)} tokens; the limit is {MAX_TOKENS}")
        return cls(token_ids, torch.tensor([each.means for each in rated]).flatten())


class Regressor(nn.Module):
    def __init__(self, recipe: LoraRecipe, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__()
        base = load_language_model(recipe.base_model, dtype)
        names = {name.rpartition(".")[2] for name, _ in base.named_modules()}
        config = LoraConfig(
            task_type="CAUSAL_LM",
            r=recipe.rank,
            lora_alpha=recipe.rank,
            lora_dropout=recipe.dropout,
            # A model with fused or differently named projections gets those, like its other linear layers.
            target_modules=_ADAPTED if names.issuperset(_ADAPTED) else "all-linear",
            fan_in_fan_out=any(type(module).__name__ == "Conv1D" for module in base.modules()),
        )
        self.adapted: Any = get_peft_model(base, config)
        self.head = new_head(base.config.hidden_size)
        self.to(device)

    def forward(self, token_ids: Sequence[list[int]]) -> Tensor:
        return as_ratings(self.head(padded_means(self.adapted.get_base_model().base_model, token_ids))).flatten()

    @torch.no_grad()
    def predict(self, examples: Examples) -> Tensor:
        self.eval()
        starts = range(0, len(examples.token_ids), _EVALUATION_BATCH)
        return torch.cat([self(examples.token_ids[start : start + _EVALUATION_BATCH]) for start in starts]).cpu()

    def trained_weights(self) -> Weights:
        return {name: value.detach().cpu().clone() for name, value in self.named_parameters() if value.requires_grad}


def loss(predicted: Tensor, ratings: Tensor) -> Tensor:
    """Mean squared error on the scale from 0 to 1."""
    return ((predicted - ratings.to(predicted.device)) / 6).square().mean()
