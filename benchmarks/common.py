"""What the benchmarks share. Only the standard library, so that the GPU check can use it too."""

import csv
import os
import platform
import random
import re
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

_LEXICON = Path(__file__).parent.parent / "training" / "connote_training" / "lexicon"


def phrases(count: int) -> list[str]:
    """Different attribute phrases, in a fixed random order."""
    found = set()
    for path in _LEXICON.glob("*.csv"):
        with path.open(encoding="utf-8") as file:
            found |= {row["attribute"] for row in csv.DictReader(file)}
    return random.Random(0).sample(sorted(found), count)


def captions(count: int) -> list[str]:
    """Different short descriptions, each with an attribute and a garment."""
    colours, garments = ("red", "black", "green", "white", "blue"), ("coat", "dress", "suit", "hat", "scarf", "shirt")
    worn = cycle(f"{colour} {garment}" for colour in colours for garment in garments)
    return [f"A person with {phrase} waits at a bus stop in a {next(worn)}." for phrase in phrases(count)]


def best_rate(work: Callable[[], object], items: int, runs: int = 3) -> float:
    """Items a second in the fastest run, which is the one least disturbed by the rest of the machine."""
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return items / min(seconds)


def peak_mebibytes(pid: int) -> float:
    """Of a running process, on Linux. `getrusage` would count the memory of the parent that started it."""
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def machine() -> str:
    return f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
