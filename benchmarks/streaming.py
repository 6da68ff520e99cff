"""How soon the first profile arrives, and whether the command line's memory grows with its input."""

import argparse
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import connote
from benchmarks.common import machine, peak_mebibytes, phrases
from benchmarks.servers import CONNOTE, started


def _descriptions(count: int) -> list[str]:
    sample = islice(cycle(phrases(5_000)), count)
    return [
        f"Photo {number} shows a person with {phrase}. They stand by a window." for number, phrase in enumerate(sample)
    ]


def _first_and_last(descriptions: list[str]) -> None:
    with started([*CONNOTE, "serve"]) as server, connote.Client(server.url) as client:
        client.profile("A tall person.")
        begun = time.perf_counter()
        arrivals = [time.perf_counter() - begun for _ in client.profile_many(descriptions)]
    first, last = arrivals[0], arrivals[-1]
    print(
        f"{len(arrivals):,} streamed: first at {first * 1e3:.0f} ms, last at {last * 1e3:.0f} ms ({first / last:.1%})"
    )


def _peak_memory(lines: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "descriptions.txt")
        path.write_text("\n".join(_descriptions(lines)), encoding="utf-8")
        process = subprocess.Popen(
            [*CONNOTE, "profile", "--file", path, "--format", "jsonl"], stdout=subprocess.DEVNULL
        )
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, peak_mebibytes(process.pid))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--descriptions", type=Path, help="a text file, one a line, to stream in place of made-up ones")
    path = parser.parse_args().descriptions
    print(machine())
    _first_and_last(path.read_text(encoding="utf-8").splitlines() if path else _descriptions(1_000))
    small, large = _peak_memory(10_000), _peak_memory(100_000)
    print(f"peak memory: {small:.0f} MiB for 10,000 lines, {large:.0f} MiB for 100,000 ({large / small:.2f}x)")


if __name__ == "__main__":
    main()
