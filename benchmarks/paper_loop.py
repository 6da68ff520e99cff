"""The baseline: the paper's inference loop, and a model to run it on."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from connote_predictor.causal.padded import padded_means
from connote_predictor.causal.release import ADAPTER_FOLDER, HEAD_FILE, INFO_FILE, new_head
from connote_predictor.causal.template import TokenIds, as_ratings

PAPER_BATCH = 8


@torch.inference_mode()
def paper_ratings(adapted: Any, head: nn.Module, sequences: Sequence[TokenIds], batch: int = PAPER_BATCH) -> Tensor:
    """Batches in input order, padded to their longest, LoRA unmerged. It is spared the vocabulary logits."""
    decoder = adapted.get_base_model().base_model
    pooled = [padded_means(decoder, sequences[start : start + batch]) for start in range(0, len(sequences), batch)]
    return as_ratings(head(torch.cat(pooled).cpu())).flatten()


def with_random_adapters(base: Any) -> Any:
    """The paper's shape, and about the size that training leaves them."""
    torch.manual_seed(0)
    config = LoraConfig(task_type="CAUSAL_LM", r=16, lora_alpha=16, target_modules=["q_proj", "v_proj"])
    adapted = get_peft_model(base, config).eval()
    for name, parameter in adapted.named_parameters():
        if "lora_B" in name:
            nn.init.normal_(parameter, std=0.01)
    return adapted


def write_release(adapted: Any, tokenizer: Any, base_model: str, folder: Path) -> None:
    adapted.save_pretrained(folder / ADAPTER_FOLDER, save_embedding_layers=False)
    tokenizer.save_pretrained(folder)
    torch.save(new_head(adapted.config.hidden_size).state_dict(), folder / HEAD_FILE)
    info = {"base_model_name": base_model, "hidden_size": adapted.config.hidden_size}
    (folder / INFO_FILE).write_text(json.dumps(info))
