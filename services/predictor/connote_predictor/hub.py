"""A model's files, from a folder or from the Hugging Face Hub."""

import re
from pathlib import Path

from connote_core.errors import ModelError, one_line

RELEASED_MODEL = "alisa-yingjia-wan/gapa-predictor-olmo2-7b"

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def model_folder(model: str, revision: str | None = None) -> Path:
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder
    if not _HUB_ID.fullmatch(model):
        raise ModelError(f"the model {model!r} is neither a folder nor a Hugging Face id")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, revision=revision))
    except Exception as error:  # The Hub client lets through whatever its HTTP library raises.
        raise ModelError(f"{model!r} is not a folder, and cannot be fetched from the Hub: {one_line(error)}") from error


def loaded_folder(model: str) -> Path:
    """Where the files are of a model that transformers has loaded by name."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(model, "config.json")
    if not isinstance(config, str):
        raise ModelError(f"the files of {model} are not in the Hugging Face cache")
    return Path(config).parent


def model_name(model: str) -> str:
    """A Hub id whole, but only the last part of a path, which is no business of a server's callers."""
    folder = Path(model).expanduser()
    return folder.resolve().name if folder.is_dir() else model
