from pathlib import Path

import pytest

from tests.connote_debias.serving import endpoints_file
from tests.deploy.chart import render
from tests.deploy.cluster import Cluster
from tests.deploy.pods import Pods
from tests.support.processes import scripted_server
from tests.support.simulated_llm import SimulatedLlm


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def endpoints(tmp_path_factory):
    """A value for `debias.endpoints` that names simulated LLMs."""
    with scripted_server(SimulatedLlm()) as llm_url:
        yield Path(endpoints_file(tmp_path_factory.mktemp("endpoints"), llm_url)).read_text()


@pytest.fixture(scope="module")
def pods(endpoints, tmp_path_factory):
    """The chart's defaults, running, with LLMs to debias and a Redis that is soon full."""
    manifests = render(debias={"endpoints": endpoints}, redis={"maxMemory": "8mb"})
    with Pods(manifests, tmp_path_factory.mktemp("pods")) as pods:
        yield pods.start()
