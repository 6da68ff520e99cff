import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.processes import RedisServer, running_server

pytest_plugins = ["tests.support.tiny_models"]

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")

for name in [name for name in os.environ if name.startswith("CONNOTE_")]:
    del os.environ[name]

# A test run that was started in the background ignores SIGINT, and the commands that tests interrupt would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def server_url():
    """`connote serve`, as a user would start it."""
    with running_server() as url:
        yield url


@pytest.fixture(scope="module")
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI everything is installed, so a skip would hide a broken setup."""
    report = yield
    if (
        report.skipped
        and os.environ.get("CI")
        and not (item.get_closest_marker("gpu") or item.get_closest_marker("vllm"))
    ):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report
