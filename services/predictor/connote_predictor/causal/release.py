"""A model folder in the layout of the GAPA release.

    model_info.json      names the base model
    lora_adapters/       PEFT's files
    regression_head.pt   a one-layer nn.Sequential
    tokenizer files

An exported folder has the merged weights in place of the adapters. PEFT only warns about a tensor that
is missing, and knows nothing of the head, so every key and shape is checked here.
"""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer, TokenizersBackend

from connote_core.errors import ModelError, one_line
from connote_predictor.causal.adapters import Merged, merge, serving_decoder

INFO_FILE = "model_info.json"
ADAPTER_FOLDER = "lora_adapters"
HEAD_FILE = "regression_head.pt"
FORMAT_VERSION = 1

Precision = torch.dtype | Literal["auto"]
"""`auto` is the precision that the weights are stored in."""

# The authors' configs use a spelling that is not the Hub's.
_BASE_ALIASES = {"allenai/OLMo2-7B-1124": "allenai/OLMo-2-1124-7B"}

_log = logging.getLogger(__name__)


class Release:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with _loading(folder / INFO_FILE):
            self.info: dict[str, Any] = dict(json.loads((folder / INFO_FILE).read_bytes()))
        match self.info:
            # The authors' own folder has no version.
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise ModelError(f"{folder} has format version {version}, which needs a newer Connote")
            case {"prompt_uses_person_term": False}:
                raise ModelError(f"{folder} was trained on a prompt with no person in it, which Connote cannot serve")
            case {"base_model_name": str(base), "hidden_size": int(hidden_size)}:
                self.base_model = _BASE_ALIASES.get(base, base)
                self.hidden_size = hidden_size
            case _:
                raise ModelError(f"{folder / INFO_FILE} needs a base_model_name and a hidden_size")
        self.is_merged = self.info.get("merged") is True
        if self.is_merged and "update_kept" not in self.info:
            _log.warning("%s is from an older `connote export`, which could change ratings; export it again", folder)

    def tokenizer(self) -> Any:
        if (self.folder / "tokenizer.json").exists():
            # AutoTokenizer would rebuild the class that the folder names, and drop the file's own pre-tokenizer.
            with _loading(f"the tokenizer of {self.folder}"):
                return TokenizersBackend.from_pretrained(str(self.folder))
        # Without its files, transformers may build an empty tokenizer and say nothing.
        if not any((self.folder / name).exists() for name in ("tokenizer.model", "vocab.json")):
            raise ModelError(f"{self.folder} has no tokenizer files")
        return load_tokenizer(str(self.folder))

    def head(self) -> nn.Sequential:
        path = self.folder / HEAD_FILE
        head = new_head(self.hidden_size)
        with _loading(path):
            stored = dict(torch.load(path, map_location="cpu", weights_only=True))
        _require_same_tensors(stored, head.state_dict(), path)
        head.load_state_dict(stored)
        return head.requires_grad_(False)

    def adapted_model(self, dtype: Precision) -> Any:
        """The base model with the adapters attached but not merged."""
        path = self.folder / ADAPTER_FOLDER
        # Checked first, or PEFT would look for the missing file on the Hub.
        if not (path / "adapter_config.json").exists() or not any(path.glob("adapter_model.*")):
            raise ModelError(f"{path} needs adapter_config.json and adapter_model.safetensors")
        base = self._checked(load_language_model(self.base_model, dtype))
        with _loading(path):
            config = LoraConfig.from_pretrained(str(path))
            config.base_model_name_or_path = None
            model = get_peft_model(base, config)
            stored = load_peft_weights(str(path), device="cpu")
        _require_same_tensors(stored, get_peft_model_state_dict(model, save_embedding_layers=False), path)
        set_peft_model_state_dict(model, stored)
        return model.eval()

    def merged_model(self, dtype: torch.dtype) -> Merged:
        if self.is_merged:
            return Merged(self._checked(load_language_model(str(self.folder), dtype)), update_kept=1)
        return merge(self.adapted_model("auto"), dtype)

    def decoder(self, dtype: torch.dtype) -> Any:
        """What the transformers backend runs."""
        return (
            self.merged_model(dtype).model.base_model if self.is_merged else serving_decoder(self.adapted_model(dtype))
        )

    def _checked(self, model: Any) -> Any:
        if model.config.hidden_size != self.hidden_size:
            raise ModelError(
                f"{self.base_model} is {model.config.hidden_size} wide, but the head is {self.hidden_size}"
            )
        return model


def new_head(hidden_size: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(hidden_size, 1))


def load_tokenizer(name: str) -> Any:
    with _loading(f"the tokenizer of {name}"):
        return AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def load_language_model(name: str, dtype: Precision) -> Any:
    """The adapters were attached to the model with its vocabulary head, so their keys match only that."""
    with _loading(f"the model {name}"):
        # By default, transformers fetches kernels from the Hub for a model that is trained on a GPU.
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, trust_remote_code=False, use_kernels=False, output_loading_info=True
        )
    model, report = loaded
    if report["missing_keys"]:
        raise ModelError(f"the model {name} lacks the tensor {min(report['missing_keys'])}")
    return model.eval()


def _require_same_tensors(stored: Mapping[str, object], expected: Mapping[str, Tensor], path: Path) -> None:
    for key, wanted in expected.items():
        tensor = stored.get(key)
        if not isinstance(tensor, Tensor):
            raise ModelError(f"{path} lacks the tensor {key}")
        if tensor.shape != wanted.shape:
            raise ModelError(f"in {path}, {key} has the shape {list(tensor.shape)}, not {list(wanted.shape)}")
        if not tensor.isfinite().all():
            raise ModelError(f"in {path}, {key} holds values that are not finite")
    if unused := sorted(stored.keys() - expected.keys()):
        raise ModelError(f"{path} has a tensor that fits nowhere in the model: {unused[0]}")


@contextmanager
def _loading(what: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each of these libraries fails on a bad file in ways of its own.
        raise ModelError(f"cannot load {what}: {one_line(error)}") from error
