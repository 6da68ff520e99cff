"""Watches a real server's memory and health while a test strains it."""

import os
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from benchmarks.common import peak_mebibytes

MOST_GROWTH_MIB = 200e6 / 2**20
CHART_LIMIT_MIB = 1_024


def busy_seconds(process):
    """Its CPU time. Unlike the time on a clock, a busy machine adds none."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Watch:
    def __init__(self, server):
        if sys.platform != "linux":
            pytest.skip("it reads /proc")
        self.server, self.longest_wait, self.statuses = server, 0, set()
        self._before = peak_mebibytes(server.popen.pid)

    def probe(self, stopped):
        with httpx.Client(base_url=self.server.url, timeout=120) as http:
            while not stopped.wait(0.05):
                began = busy_seconds(self.server.popen)
                self.statuses.add(http.get("/healthz").status_code)
                self.longest_wait = max(self.longest_wait, busy_seconds(self.server.popen) - began)

    def check(self, doing=""):
        peak = peak_mebibytes(self.server.popen.pid)
        assert peak - self._before < MOST_GROWTH_MIB, doing
        assert peak < CHART_LIMIT_MIB, doing
        assert self.longest_wait < 1, doing
        assert self.statuses <= {200}, doing


@contextmanager
def staying_healthy(server):
    """Fails if its peak memory grows by 200 MB, or `/healthz` waits for a second of its work."""
    watch, stopped = Watch(server), threading.Event()
    (prober := threading.Thread(target=watch.probe, args=(stopped,))).start()
    try:
        yield watch
    finally:
        stopped.set()
        prober.join()
    watch.check()
