"""The command line on a large file: `profile` beside a release and with two workers, and how `report` grows."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from hashlib import file_digest
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import captions, machine
from benchmarks.releases import RELEASE, ROOT, checkout, importing_from


class Run(NamedTuple):
    seconds: float
    mebibytes: float
    """The peak of the largest process."""
    digest: str


def run(arguments: Sequence[object], env: Mapping[str, str], folder: Path) -> Run:
    cached = {"PYTHONPYCACHEPREFIX": str(folder / "bytecode"), "PYTHONDONTWRITEBYTECODE": ""}
    with (folder / "output").open("w+b") as output:
        started = time.perf_counter()
        command = [sys.executable, "-m", "connote", *map(str, arguments)]
        process = subprocess.Popen(command, cwd=folder, env={**os.environ, **env, **cached}, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        assert not status, command
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, file_digest(output, "sha256").hexdigest())


def fastest(
    runs: Mapping[str, tuple[Sequence[object], Mapping[str, str]]], folder: Path, rounds: int
) -> dict[str, Run]:
    """They take turns, so that a slow spell of the machine slows all."""
    results = [{name: run(*each, folder) for name, each in runs.items()} for _ in range(rounds)]
    best = {name: min(each[name] for each in results) for name in runs}
    for name, each in best.items():
        print(f"  {name}: {each.seconds:.2f} s, {each.mebibytes:.0f} MiB")
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help=f"a checkout to compare with; by default, one of {RELEASE}")
    parser.add_argument("--descriptions", type=Path, help="JSON Lines with `text`, repeated to 100,000 records")
    parser.add_argument("--parts", nargs="+", default=["cold", "profile", "report"])
    parser.add_argument("--rounds", type=int, default=3)
    asked = parser.parse_args()
    lines = asked.descriptions.read_text(encoding="utf-8").splitlines() if asked.descriptions else []
    texts = [json.loads(line)["text"] for line in lines] or captions(4_000)
    print(machine())
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        old, new = importing_from(asked.release or stack.enter_context(checkout(RELEASE))), importing_from(ROOT)
        for count in (10_000, 100_000):
            with (folder / f"{count}.jsonl").open("w", encoding="utf-8") as file:
                for n, text in zip(range(count), cycle(texts)):
                    print(json.dumps({"id": n, "text": text, "gender": "fm"[n % 2]}), file=file)
        if "cold" in asked.parts:
            (folder / "page.html").write_text('<img alt="A person with a slender build and long hair, in a red coat">')
            check = ["check", "page.html"]
            was, now = fastest({"release": (check, old), "this tree": (check, new)}, folder, 5 * asked.rounds).values()
            print(f"a cold check takes {now.seconds / was.seconds:.2f}x as long as the release's")
        if "profile" in asked.parts:
            profile = ["profile", "--file", "100000.jsonl", "--format", "jsonl"]
            runs = {"release": (profile, old), **{f"--workers {n}": ([*profile, "--workers", n], new) for n in (1, 2)}}
            was, one, two = fastest(runs, folder, asked.rounds).values()
            assert one.digest == two.digest
            print(f"profile is {was.seconds / two.seconds:.2f}x as fast as the release's")
            print(f"two workers are {one.seconds / two.seconds:.2f}x as fast as one")
        if "report" in asked.parts:
            runs = {
                name: (["report", name, "--gender-field", "gender"], new) for name in ("10000.jsonl", "100000.jsonl")
            }
            few, many = fastest(runs, folder, asked.rounds).values()
            print(f"report takes {many.seconds / few.seconds:.1f}x as long on 10x the descriptions")


if __name__ == "__main__":
    main()
