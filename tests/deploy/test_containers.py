"""The images, built by buildah on a stand-in base and run with the rendered chart's commands and variables."""

import json
import tomllib

import pytest

from tests.connote_debias.serving import SEARCH, outcome, submit
from tests.deploy.chart import ROOT, SMALL, render
from tests.deploy.images import Builder, Containers

pytestmark = pytest.mark.images

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
SERVICES = ["gateway", "extractor", "predictor", "debias"]
QUICK_STOP = {"delaySeconds": 0, "drainSeconds": 3}
DESCRIPTIONS = {"descriptions": ["A person with a firm jaw and wiry arms.", "Someone with long hair."]}


def image(name):
    return f"localhost/connote-{name}:{VERSION}"


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    with Builder(tmp_path_factory.mktemp("images")) as builder:
        builder.make("images")
        yield builder


def test_the_services_stream_a_profile_run_a_job_and_stop_on_sigterm(builder, endpoints, tmp_path):
    manifests = render(debias={"endpoints": endpoints}, shutdown=QUICK_STOP)
    with Containers(manifests, tmp_path, builder) as pods:
        pods.start()
        with pods.gateway() as gateway:
            headers = {"Accept": "application/x-ndjson"}
            with gateway.stream("POST", "/v1/profiles", json=DESCRIPTIONS, headers=headers) as stream:
                *profiles, done = map(json.loads, stream.iter_lines())
            assert outcome(gateway, submit(gateway, SEARCH, name="fair"))["status"] == "succeeded"
            assert all(gateway.get(path).is_success for path in ("/", "/docs", "/static/js/main.js"))
        assert (done["event"], done["count"]) == ("done", 2)
        assert [[(each["phrase"], each["source"]) for each in profile["attributes"]] for profile in profiles] == [
            [("a firm jaw", "human"), ("wiry arms", "model")],
            [("long hair", "human")],
        ]
        assert "a firm jaw" in pods.run("test", manifests.container("test")).stdout

        running = list(manifests.of_kind("Deployment"))
        for name in running:
            assert pods.main_process(name).uids() == (10001,) * 3
            assert passes_health_check(builder, pods, name)
        for name in running:
            pods.terminate(name)
        assert {name: pods.processes[name].wait() for name in running} == dict.fromkeys(running, 0)
        assert not passes_health_check(builder, pods, "gateway")
        assert [path for name in running for path in files_written(builder, pods, name)] == []


def test_the_single_pod_keeps_a_prompt_in_a_new_container(builder, endpoints, tmp_path):
    with Containers(render(SMALL, debias={"endpoints": endpoints}, shutdown=QUICK_STOP), tmp_path, builder) as pods:
        with pods.start().gateway() as gateway:
            assert outcome(gateway, submit(gateway, SEARCH, name="fair"))["status"] == "succeeded"
        assert pods.stop("gateway") == 0
        assert files_written(builder, pods, "gateway") == []
        with pods.start().gateway() as gateway:
            assert gateway.get("/v1/prompts/fair").json()["version"] == 1


@pytest.mark.parametrize("service", SERVICES)
def test_an_image_starts_its_own_service_by_default(builder, service):
    config = builder.inspect(image(service))["config"]
    assert (config["Entrypoint"], config["Cmd"], config["User"]) == (["connote"], ["serve", service], "10001:10001")


def test_the_images_share_a_complete_set_of_dependencies(builder):
    assert len({tuple(layers(builder, service)) for service in SERVICES}) == 1
    container = builder.create_container(image("gateway"))
    builder.buildah("run", container, "/usr/local/bin/pip", "--python=/opt/connote/bin/python", "check")


def test_a_change_of_source_replaces_only_the_top_layer(builder):
    with (builder.source / "src" / "connote" / "__init__.py").open("a") as module:
        module.write("# A change.\n")
    builder.make("image-gateway", "REGISTRY=localhost/changed")
    before = layers(builder, "gateway")
    after = builder.inspect(f"localhost/changed/connote-gateway:{VERSION}")["rootfs"]["diff_ids"]
    assert after[:-1] == before[:-1]
    assert after[-1] != before[-1]


def layers(builder, service):
    return builder.inspect(image(service))["rootfs"]["diff_ids"]


def passes_health_check(builder, pods, component):
    _, *check = builder.inspect(pods.manifests.container(component)["image"])["config"]["Healthcheck"]["Test"]
    port = f"--env=CONNOTE_PORT={pods.env(component)['CONNOTE_PORT']}"
    container = builder.create_container(pods.manifests.container(component)["image"])
    return builder.buildah("run", port, container, *check, check=False).returncode == 0


def files_written(builder, pods, component):
    """The chart makes the root read-only, which buildah cannot. Only the home folder is open to the pod's user."""
    home = builder.root_of(pods.containers[component]) / "home" / "connote"
    return [path.name for path in home.iterdir() if path.name not in (".bash_logout", ".bashrc", ".profile")]
