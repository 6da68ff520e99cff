"""A hash of a model's weights and settings, so that two models never share a cached rating."""

import hashlib
from pathlib import Path

# A model is calibrated and measured after it is made, and neither changes a raw rating.
_NOT_THE_MODEL = {"calibration.json", "evaluation.json"}
_MODEL_SUFFIXES = {".bin", ".json", ".model", ".onnx", ".pt", ".safetensors", ".txt"}


def fingerprint(*parts: str | Path) -> str:
    """A folder stands for the contents of its weights, configuration and tokenizer."""
    described = [_contents(part) if isinstance(part, Path) else part for part in parts]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _contents(folder: Path) -> list[tuple[str, str]]:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in _MODEL_SUFFIXES and path.is_file())
    return [(path.relative_to(folder).as_posix(), _digest(path)) for path in paths if path.name not in _NOT_THE_MODEL]


def _digest(path: Path) -> str:
    # The Hub's cache names each file by its hash, which spares reading 15 GB.
    if path.is_symlink() and path.resolve().parent.name == "blobs":
        return path.resolve().name
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
