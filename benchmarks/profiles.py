"""The main job, descriptions to profiles, through the library, one process and the four services, beside a release."""

import argparse
import os
import statistics
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path

from benchmarks.common import captions, machine
from benchmarks.load import Load, closed_loop, encoded
from benchmarks.releases import RELEASE, ROOT, checkout, importing_from
from benchmarks.servers import deployment

_CLIENTS = 64
# A process of its own, so that it can import either checkout.
_LIBRARY = """
import sys, time, connote
texts = sys.stdin.read().splitlines()
list(connote.profile_many(texts[:100]))
started = time.perf_counter()
print(sum(1 for _ in connote.profile_many(texts)) / (time.perf_counter() - started))
"""


def _library(versions: Mapping[str, Mapping[str, str]], texts: Sequence[str], rounds: int) -> None:
    rates: dict[str, list[float]] = {name: [] for name in versions}
    for _ in range(rounds):
        for name, env in versions.items():
            command, lines = [sys.executable, "-X", "utf8", "-c", _LIBRARY], "\n".join(texts).encode()
            rates[name].append(float(subprocess.check_output(command, input=lines, env={**os.environ, **env})))
    old, new = map(statistics.median, rates.values())
    print(f"library   release {old:6,.0f}/s, this tree {new:6,.0f}/s: {new / old:.2f}x")


def _served(
    kind: str, versions: Mapping[str, Mapping[str, str]], texts: Sequence[str], rounds: int, seconds: float
) -> None:
    requests = encoded("/v1/profiles", ({"descriptions": [text]} for text in texts))
    loads: dict[str, list[Load]] = {name: [] for name in versions}
    with ExitStack() as running:
        deployments = {name: running.enter_context(deployment(kind, env)) for name, env in versions.items()}
        # They take turns, so that a slow spell of the machine slows both. The first round warms them up.
        for duration in [1, *[seconds] * rounds]:
            for name, servers in deployments.items():
                loads[name].append(closed_loop(servers[0].port, cycle(requests), _CLIENTS, duration))
    old, new = (sorted(each[1:], key=Load.rate)[rounds // 2] for each in loads.values())
    refused = [sum(load.statuses[429] for load in each) for each in loads.values()]
    assert all(load.statuses.keys() <= {200, 429} for each in loads.values() for load in each), loads
    print(
        f"{kind:<9} release {old.rate():6,.0f}/s, this tree {new.rate():6,.0f}/s: {new.rate() / old.rate():.2f}x; "
        f"p99 {old.percentile(99) * 1e3:.0f} and {new.percentile(99) * 1e3:.0f} ms; 429s {refused[0]} and {refused[1]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help=f"a checkout to compare with; by default, one of {RELEASE}")
    parser.add_argument("--descriptions", type=Path, help="a text file, one a line, in place of made-up captions")
    parser.add_argument("--forms", nargs="+", default=["library", "all", "gateway"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=3, help="of each round against a server")
    asked = parser.parse_args()
    texts = asked.descriptions.read_text(encoding="utf-8").splitlines() if asked.descriptions else captions(4_000)
    print(machine())
    with ExitStack() as stack:
        release = asked.release or stack.enter_context(checkout(RELEASE))
        versions = {"release": importing_from(release), "this tree": importing_from(ROOT)}
        for form in asked.forms:
            if form == "library":
                _library(versions, texts, asked.rounds)
            else:
                _served(form, versions, texts, asked.rounds, asked.seconds)


if __name__ == "__main__":
    main()
