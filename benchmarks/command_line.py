"""`connote profile` on a large file and `connote check` from a cold start, beside a release. Caches are off."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import captions, machine
from benchmarks.releases import RELEASE, ROOT, checked_out, importing_from

_CONNOTE = [sys.executable, "-m", "connote"]
_PAGE = '<img src="a.png" alt="A person with a slender build and long hair, in a red dress">'


def _compare(command: str, versions: Mapping[str, Mapping[str, str]], folder: Path, rounds: int) -> None:
    """The versions take turns, so that a busy spell slows them all. The fastest round counts."""
    seconds: dict[str, list[float]] = {name: [] for name in versions}
    # An installed package has its bytecode, which the first round writes.
    bytecode = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    for _ in range(rounds):
        for name, settings in versions.items():
            env, started = {**os.environ, **bytecode, **settings}, time.perf_counter()
            subprocess.run([*_CONNOTE, *command.split()], cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
            seconds[name].append(time.perf_counter() - started)
    print(f"connote {command}")
    for name, each in seconds.items():
        print(f"  {name:<23}{min(each):6.2f} s, {min(each) / min(seconds['release']):.2f}x the release's time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help=f"a checkout to compare with; by default, one of {RELEASE}")
    parser.add_argument("--descriptions", type=Path, help="a text file, one a line, in place of made-up captions")
    parser.add_argument("--count", type=int, default=100_000, help="the captions are repeated up to this many")
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    texts = asked.descriptions.read_text(encoding="utf-8").splitlines() if asked.descriptions else captions(4_000)
    print(machine())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "page.html").write_text(_PAGE, encoding="utf-8")
        (folder / "captions.txt").write_text("\n".join(islice(cycle(texts), asked.count)), encoding="utf-8")
        release, ours = importing_from(asked.release or stack.enter_context(checked_out(RELEASE))), importing_from(ROOT)
        versions = {"release": release, "this tree": ours}
        _compare("check page.html", versions, folder, rounds=10)
        versions["this tree, one worker"] = ours | {"CONNOTE_WORKERS": "1"}
        _compare("profile --file captions.txt --format jsonl", versions, folder, asked.rounds)


if __name__ == "__main__":
    main()
