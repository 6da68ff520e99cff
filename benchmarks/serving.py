"""The predictor service against Infinity and LitServe: 64 clients, each sending one new phrase a request."""

import argparse
import sys
from contextlib import ExitStack
from itertools import cycle

from benchmarks.common import machine, phrases
from benchmarks.load import Load, closed_loop, encoded
from benchmarks.servers import CONNOTE, started

_CLIENTS = 64
_ROUNDS = 5
_SECONDS = 3
_ENVIRONMENT = {"CONNOTE_CACHE_SIZE": "0", "DO_NOT_TRACK": "1"}
_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_OURS = "connote serve predictor"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--infinity", required=True, help="infinity_emb, which needs an environment of its own")
    infinity = [parser.parse_args().infinity, "v2", "--model-id", _ENCODER, "--host", "127.0.0.1"]
    infinity += ["--engine", "torch", "--no-bettertransformer", "--log-level", "warning"]
    litserve = [sys.executable, "-m", "benchmarks.litserve_server"]
    # With the cache off, a phrase that comes round again is as new as the first time.
    sample = phrases(7_000)
    scores = encoded("/v1/scores", ({"phrases": [phrase], "lookup": False} for phrase in sample))
    embeddings = encoded("/embeddings", ({"model": _ENCODER, "input": [phrase]} for phrase in sample))
    entrants = {
        _OURS: ([*CONNOTE, "serve", "predictor"], "/readyz", scores),
        "Infinity, all-MiniLM-L6-v2": (infinity, "/health", embeddings),
        "LitServe, lite, batch 32": ([*litserve, "--batch", "32"], "/health", scores),
        "LitServe, lite, batch 32, ZeroMQ": ([*litserve, "--batch", "32", "--fast-queue"], "/health", scores),
        "LitServe, lite, batch 64, ZeroMQ": ([*litserve, "--batch", "64", "--fast-queue"], "/health", scores),
    }
    print(machine())
    rounds: dict[str, list[Load]] = {name: [] for name in entrants}
    with ExitStack() as running:
        servers = {}
        for name, (command, probe, _) in entrants.items():
            servers[name] = running.enter_context(started(command, _ENVIRONMENT, probe))
            servers[name].pause()
        # They take turns, so that a slow spell of the machine slows them all.
        for _ in range(_ROUNDS):
            for name, server in servers.items():
                server.resume()
                rounds[name].append(load := closed_loop(server.port, cycle(entrants[name][2]), _CLIENTS, _SECONDS))
                assert load.statuses.keys() == {200}, load.statuses
                server.pause()
    median = {name: sorted(loads, key=Load.rate)[_ROUNDS // 2] for name, loads in rounds.items()}
    for name, load in median.items():
        print(
            f"{name:<33} {load.rate():6,.0f} requests/s  p50 {load.percentile(50) * 1000:4.0f} ms  "
            f"p99 {load.percentile(99) * 1000:4.0f} ms  Connote is {median[_OURS].rate() / load.rate():.1f}x"
        )


if __name__ == "__main__":
    main()
