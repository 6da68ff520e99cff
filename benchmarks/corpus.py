"""`connote corpus` from start to finish with one worker and with two, and its memory over all processes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.common import machine, peak_mebibytes

_SECONDS_BETWEEN_SAMPLES = 0.25


def _family(pid: int) -> list[int]:
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    return [pid, *(member for child in children.split() for member in _family(int(child)))]


def _busy_seconds() -> float:
    """Of the whole machine, with time that its host took away."""
    user, nice, system, _, _, irq, soft_irq, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + irq + soft_irq + stolen) / os.sysconf("SC_CLK_TCK")


def _run(arguments: list[str], workers: int) -> float:
    peaks: dict[int, float] = {}
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log:
        command = [sys.executable, "-m", "connote", "corpus", *arguments, "--workers", str(workers), "--out", out]
        started, busy, ours = time.perf_counter(), _busy_seconds(), sum(os.times()[:4])
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
        while process.poll() is None:
            with suppress(OSError):  # A process may end while it is being read.
                peaks |= {pid: max(peaks.get(pid, 0), peak_mebibytes(pid)) for pid in _family(process.pid)}
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_BETWEEN_SAMPLES)
        seconds = time.perf_counter() - started
        others = (_busy_seconds() - busy - (sum(os.times()[:4]) - ours)) / seconds
        if process.returncode:
            log.seek(0)
            sys.exit(log.read())
    print(
        f"--workers {workers}: {seconds:.1f} s; the peaks of its {len(peaks)} processes sum to "
        f"{sum(peaks.values()):.0f} MiB; other programs used {max(others, 0):.2f} cores",
        flush=True,
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to `connote corpus`.")
    parser.add_argument("--runs", type=int, default=2, help="of each; the fastest counts")
    options, arguments = parser.parse_known_args()
    print(machine())
    one, two = map(min, zip(*((_run(arguments, 1), _run(arguments, 2)) for _ in range(options.runs)), strict=True))
    print(f"two workers are {one / two:.2f}x as fast as one")


if __name__ == "__main__":
    main()
