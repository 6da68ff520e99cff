"""When and how LoRA adapters are merged into a model's weights.

An adapter's update is often smaller than the gap between two bfloat16 numbers, so adding it to weights that are
already in half precision rounds much of it away.
"""

from typing import Any, NamedTuple

import torch
from peft.tuners.lora import LoraLayer


class Merged(NamedTuple):
    model: Any
    update_kept: float
    """The share of the adapters' update that survived rounding."""


def serving_decoder(adapted: Any) -> Any:
    """The model without its vocabulary head. In half precision the adapters stay apart, as the paper ran them."""
    if adapted.dtype == torch.float32:
        return adapted.merge_and_unload().base_model
    return adapted.get_base_model().base_model


@torch.no_grad()
def merge(adapted: Any, dtype: torch.dtype) -> Merged:
    """Add each layer's update in float32, and round once. Load `adapted` in the precision that it is stored in."""
    kept = whole = 0.0
    layer: Any
    for layer in [module for module in adapted.modules() if isinstance(module, LoraLayer)]:
        before = layer.float().weight.clone()
        layer.merge()
        update = layer.weight - before
        kept += float(((layer.to(dtype).weight.float() - before) * update).sum())
        whole += float(update.square().sum())
    return Merged(adapted.unload().to(dtype), kept / whole if whole else 1)
