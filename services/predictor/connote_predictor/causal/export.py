"""Writes a model with its adapters merged in, which is what vLLM loads."""

import json
import logging
import shutil
from pathlib import Path

import torch

from connote_predictor.causal.release import FORMAT_VERSION, HEAD_FILE, INFO_FILE, Release

_LEAST_UPDATE_KEPT = 0.98

_log = logging.getLogger(__name__)


def write_merged(release: Release, folder: Path, dtype: torch.dtype) -> None:
    release.head()  # A bad head should fail now, not after gigabytes have been written.
    release.tokenizer().save_pretrained(folder)
    merged = release.merged_model(dtype)
    if merged.update_kept < _LEAST_UPDATE_KEPT:
        _log.warning(
            "the base model is stored in half precision, and rounding kept only %.0f%% of the adapters' update; "
            "use a finer --dtype, or the transformers backend, which does not merge them",
            100 * merged.update_kept,
        )
    merged.model.save_pretrained(folder)
    shutil.copyfile(release.folder / HEAD_FILE, folder / HEAD_FILE)
    info = {**release.info, "format_version": FORMAT_VERSION, "merged": True}
    if not release.is_merged:
        info["update_kept"] = round(merged.update_kept, 3)
    (folder / INFO_FILE).write_text(json.dumps(info, indent=2) + "\n", encoding="utf-8")
