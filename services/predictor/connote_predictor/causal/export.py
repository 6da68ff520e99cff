"""Writes a model with its adapters merged in, which is what vLLM loads."""

import json
import shutil
from pathlib import Path

import torch

from connote_predictor.causal.release import FORMAT_VERSION, HEAD_FILE, INFO_FILE, Release


def write_merged(release: Release, folder: Path, dtype: torch.dtype) -> None:
    release.head()  # A bad head should fail now, not after gigabytes have been written.
    release.tokenizer().save_pretrained(folder)
    release.merged_model(dtype).save_pretrained(folder)
    shutil.copyfile(release.folder / HEAD_FILE, folder / HEAD_FILE)
    info = {**release.info, "format_version": FORMAT_VERSION, "merged": True}
    (folder / INFO_FILE).write_text(json.dumps(info, indent=2) + "\n", encoding="utf-8")
