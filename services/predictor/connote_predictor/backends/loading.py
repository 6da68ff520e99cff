"""Finds the model that was asked for and loads it on the backend that fits."""

from pathlib import Path
from typing import Any

from connote_core.errors import ModelError
from connote_core.extras import needs_extra
from connote_predictor.backends.base import Backend, ModelChoice
from connote_predictor.backends.lite import BUNDLED_CUE_MODEL, BUNDLED_MODEL, MANIFEST_FILE, LiteBackend, Manifest
from connote_predictor.hub import RELEASED_MODEL, model_folder


def load_backend(choice: ModelChoice) -> tuple[Backend[Any], Path]:
    """Return the backend and the folder that it was loaded from."""
    backend: Backend[Any]
    if choice.backend in ("transformers", "vllm"):
        backend, folder = _load_causal(choice.backend, choice)
    else:
        folder = model_folder(choice.model, choice.revision) if choice.model else BUNDLED_MODEL
        if (folder / MANIFEST_FILE).exists() or choice.backend == "lite":
            backend = LiteBackend(folder, threads=choice.threads or 1)
        elif (folder / "model_info.json").exists():
            backend, folder = _load_causal("transformers", choice, folder)
        else:
            raise ModelError(f"{folder} is not a model folder: it has neither {MANIFEST_FILE} nor model_info.json")
    if choice.batch_tokens:
        backend.batch_tokens = choice.batch_tokens
    return backend, folder


def find_cue_model(name: str | None) -> tuple[ModelChoice, Manifest]:
    """Read the cue model's manifest without loading its weights."""
    folder = model_folder(name, None) if name else BUNDLED_CUE_MODEL
    manifest = Manifest.read(folder / MANIFEST_FILE) if (folder / MANIFEST_FILE).exists() else None
    if not (manifest and manifest.head_words):
        raise ModelError(f"{folder} is not a cue model's folder; `connote distill --cues` writes one")
    return ModelChoice(backend="lite", model=str(folder)), manifest


def _load_causal(kind: str, choice: ModelChoice, folder: Path | None = None) -> tuple[Backend[Any], Path]:
    with needs_extra(kind):
        from connote_predictor.backends.causal import CausalBackend
        from connote_predictor.causal.release import Release

        # After the imports, so that a missing extra is named before a long download.
        folder = folder or model_folder(choice.model or RELEASED_MODEL, choice.revision)
        return CausalBackend(kind, Release(folder), choice), folder
