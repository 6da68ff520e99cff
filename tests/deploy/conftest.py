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
def pods(tmp_path_factory):
    """The chart's defaults, running, with LLMs to debias and a Redis that is soon full."""
    folder = tmp_path_factory.mktemp("pods")
    with scripted_server(SimulatedLlm()) as llm_url:
        endpoints = Path(endpoints_file(folder, llm_url)).read_text()
        with Pods(render(debias={"endpoints": endpoints}, redis={"maxMemory": "8mb"}), folder) as pods:
            yield pods.start()
