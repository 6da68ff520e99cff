import json
import shutil

import pytest

from connote_predictor.backends.base import ModelChoice
from connote_predictor.backends.lite import BUNDLED_MODEL
from connote_predictor.backends.loading import load_backend


def fingerprint_of(folder, **choice):
    return load_backend(ModelChoice(model=str(folder), device="cpu", **choice))[0].fingerprint()


def test_the_embedded_model_is_known_by_its_files_and_not_by_its_place_or_calibration(tmp_path):
    copy = shutil.copytree(BUNDLED_MODEL, tmp_path / "copy")
    (copy / "calibration.json").unlink()
    assert fingerprint_of(copy) == fingerprint_of(BUNDLED_MODEL)
    with (copy / "tokenizer.json").open("a") as tokenizer:
        tokenizer.write(" ")
    assert fingerprint_of(copy) != fingerprint_of(BUNDLED_MODEL)


def test_a_causal_model_is_known_by_its_adapters_base_dtype_and_template(release, olmo_base, tmp_path, monkeypatch):
    safetensors = pytest.importorskip("safetensors.torch")
    copy, base = shutil.copytree(release, tmp_path / "copy"), shutil.copytree(olmo_base, tmp_path / "base")
    assert fingerprint_of(copy) == fingerprint_of(release)
    info = json.loads((copy / "model_info.json").read_text())
    (copy / "model_info.json").write_text(json.dumps(info | {"base_model_name": str(base)}))

    seen = {fingerprint_of(copy), fingerprint_of(copy, dtype="bfloat16")}
    for weights in (copy / "lora_adapters" / "adapter_model.safetensors", base / "model.safetensors"):
        doubled = {key: 2 * tensor for key, tensor in safetensors.load_file(weights).items()}
        weights.unlink()
        safetensors.save_file(doubled, weights, {"format": "pt"})
        seen.add(fingerprint_of(copy))
    monkeypatch.setattr("connote_predictor.backends.causal.PREFIXES", ("Some woman has",))
    assert len(seen | {fingerprint_of(copy)}) == 5
