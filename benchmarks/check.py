"""`connote check` from a cold start, and how its time grows with the number of descriptions."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import machine, phrases

SMALL_FILES = {
    "page.html": '<img src="a.png" alt="A person with a slender build and long hair">',
    "page.md": "![A person with a slender build and long hair](a.png)",
    "page.tsx": 'export const Hero = () => <img alt="A person with a slender build and long hair" />;',
}
CHECK = [sys.executable, "-m", "connote", "check"]


def fastest(commands: dict[str, list[str]], folder: Path, rounds: int) -> dict[str, float]:
    """The commands take turns, so that a busy spell slows them all."""
    # An installed package has its bytecode, which the first round writes.
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            started = time.perf_counter()
            subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
            seconds[name].append(time.perf_counter() - started)
    return {name: min(each) for name, each in seconds.items()}


def cold_start(folder: Path) -> None:
    for name, text in SMALL_FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    baseline = [sys.executable, "-c", "import numpy, onnxruntime"]
    seconds = fastest({"baseline": baseline, **{name: [*CHECK, name] for name in SMALL_FILES}}, folder, rounds=20)
    print(f"import numpy, onnxruntime: {seconds['baseline']:.3f} s")
    for name in SMALL_FILES:
        print(f"check {name}: {seconds[name]:.3f} s, {seconds[name] / seconds['baseline']:.2f}x (at most 4x)")


def growth(folder: Path) -> None:
    known = phrases(5_000)
    for count in (1_000, 10_000):
        texts = (
            f"A person with {known[n % 5_000]} and {known[n * 7 % 4_999]} waits at gate {n}." for n in range(count)
        )
        records = (json.dumps({"id": n, "text": text}) for n, text in enumerate(texts))
        (folder / f"{count}.jsonl").write_text("\n".join(records), encoding="utf-8")
    few, many = fastest({name: [*CHECK, name] for name in ("1000.jsonl", "10000.jsonl")}, folder, rounds=3).values()
    print(f"1,000 descriptions: {few:.2f} s; 10,000: {many:.2f} s, {many / few:.1f}x (at most 12x)")


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        cold_start(Path(scratch))
        growth(Path(scratch))
