"""Runs the last release beside this tree, with the same Python and the same libraries."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.servers import NO_CACHE

RELEASE = "2770254"
ROOT = Path(__file__).parent.parent


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "worktree", "add", "--quiet", "--detach", folder, commit], cwd=ROOT, check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["git", "worktree", "remove", "--force", folder], cwd=ROOT, check=True)


def importing_from(tree: Path) -> dict[str, str]:
    packages = [*tree.glob("*/connote*/__init__.py"), *tree.glob("services/*/connote*/__init__.py")]
    if not packages:
        sys.exit(f"{tree} is not a checkout of Connote")
    return {**NO_CACHE, "PYTHONPATH": os.pathsep.join({str(path.parent.parent.resolve()) for path in packages})}
