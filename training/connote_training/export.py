"""A self-contained copy of a model, with its adapters merged in."""

import shutil
from pathlib import Path

import torch

from connote_core.storage import replacing, require_unused
from connote_predictor.causal.devices import choose_dtype
from connote_predictor.causal.export import write_merged
from connote_predictor.causal.release import Release
from connote_predictor.hub import model_folder, model_name
from connote_predictor.margins import CALIBRATION_FILE


def export(model: str, revision: str | None, out: Path, dtype: str) -> None:
    require_unused(out)
    release = Release(model_folder(model, revision))
    release.info.setdefault("name", model_name(model))
    with replacing(out) as draft:
        # The merge runs on the CPU, but its result is meant for a GPU.
        write_merged(release, draft, choose_dtype(dtype, torch.device("cuda")))
        for name in (CALIBRATION_FILE, "README.md", "LICENSE"):
            if (release.folder / name).exists():
                shutil.copyfile(release.folder / name, draft / name)
