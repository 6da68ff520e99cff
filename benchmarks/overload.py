"""What a server does with five times the load that it can take."""

import argparse
from collections.abc import Sequence
from itertools import cycle

from benchmarks.common import captions, machine, phrases
from benchmarks.load import closed_loop, encoded, open_loop
from benchmarks.servers import NO_CACHE, Server, deployment

_EXCESS = 5
_ROUNDS = 3
_SECONDS = 7


def _requests(kind: str, items: int) -> list[bytes]:
    sample = phrases(7_680) if kind == "predictor" else captions(7_680)
    groups = [sample[start : start + items] for start in range(0, len(sample), items)]
    if kind == "predictor":
        return encoded("/v1/scores", ({"phrases": group, "lookup": False} for group in groups))
    return encoded("/v1/profiles", ({"descriptions": group, "lookup": False} for group in groups))


def _measure(kind: str, items: int, servers: Sequence[Server]) -> None:
    port, requests = servers[0].port, cycle(_requests(kind, items))
    rounds, memory = [], []
    # The peak is measured afresh before each flood, so that a slow spell of the machine slows both.
    for _ in range(_ROUNDS):
        peak = max(closed_loop(port, requests, clients, 2).rate() for clients in (16, 64))
        rounds.append((peak, open_loop(port, requests, _EXCESS * peak, _SECONDS)))
        memory.append(sum(server.peak_mebibytes for server in servers))
    assert all(load.statuses.keys() == {200, 429} for _, load in rounds), [load.statuses for _, load in rounds]
    peak, load = sorted(rounds, key=lambda each: each[1].rate() / each[0])[_ROUNDS // 2]
    print(
        f"{kind:<9} {items:3} a request: peak {peak:6,.0f} requests/s; offered {load.rate() + load.rate(429):6,.0f}, "
        f"served {load.rate() / peak:.0%} of peak, p99 {load.percentile(99):.2f} s; "
        f"refused in p50 {load.percentile(50, 429) * 1000:.0f} ms, p99 {load.percentile(99, 429) * 1000:.0f} ms; "
        f"memory {memory[0]:.0f} then {memory[-1]:.0f} MiB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--servers", nargs="+", default=["predictor", "all", "gateway"])
    parser.add_argument("--items", nargs="+", type=int, default=[64, 1], help="phrases or descriptions a request")
    asked = parser.parse_args()
    print(machine())
    for kind in asked.servers:
        for items in asked.items:
            with deployment(kind, NO_CACHE) as servers:
                _measure(kind, items, servers)


if __name__ == "__main__":
    main()
