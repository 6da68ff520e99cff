"""A file's name, for finding it and for showing it."""

import os
from pathlib import Path


def absolute(name: str | Path) -> Path:
    return Path(os.path.abspath(name))  # noqa: PTH100 (`resolve` would follow links out of the repository)


def printable(text: str) -> str:
    """A file's name may be any bytes, and a JSON string any code points."""
    return text.encode("utf-8", "backslashreplace").decode()
