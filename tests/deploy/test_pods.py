"""The rendered chart's commands, variables and probes, run as processes."""

import json
import re
import shutil
import signal
from itertools import count

import httpx
import pytest
import redis

from tests.connote_debias.serving import JOBS, SEARCH, outcome, submit
from tests.deploy.chart import GPU, PRODUCTION, SMALL, render
from tests.deploy.pods import Pods
from tests.support.processes import eventually

SENTENCE = {"descriptions": ["A person with a firm jaw and wiry arms."]}


def test_the_gateway_gives_a_profile(pods):
    with pods.gateway() as gateway:
        [profile] = gateway.post("/v1/profiles", json=SENTENCE).json()["profiles"]
    assert [(each["phrase"], each["source"]) for each in profile["attributes"]] == [
        ("a firm jaw", "human"),
        ("wiry arms", "model"),
    ]


def test_the_predictor_caches_in_redis(pods):
    phrases = (f"{number} freckles" for number in count())
    with redis.Redis.from_url(pods.env("predictor")["CONNOTE_REDIS_URL"]) as shared:
        before = set(shared.keys("connote:score:*"))

        def has_cached():
            """A write that is slow is dropped, so each try has a new phrase."""
            pods.post("predictor", "/v1/scores", {"phrases": [next(phrases)]}).raise_for_status()
            return set(shared.keys("connote:score:*")) - before

        eventually(has_cached)


def test_a_job_and_its_prompt_outlive_evictions_and_a_crash_of_redis(pods):
    with pods.gateway() as gateway, redis.Redis.from_url(pods.env("worker")["CONNOTE_REDIS_URL"]) as shared:
        job = outcome(gateway, submit(gateway, SEARCH, name="fair"))
        assert job["status"] == "succeeded"
        for number in range(400):
            shared.set(f"connote:score:1:{number}", bytes(50_000), ex=3600)
        assert shared.info("stats")["evicted_keys"] > 200

        # While the disk is busy, Redis holds writes back for up to two seconds.
        eventually(lambda: shared.info("persistence")["aof_buffer_length"] == 0)
        pods.processes["redis"].kill()
        pods.start("redis")
        eventually(lambda: gateway.get(f"{JOBS}/{job['id']}").status_code != 503)
        assert gateway.get(f"{JOBS}/{job['id']}").json()["status"] == "succeeded"
        assert gateway.get("/v1/prompts/fair").json()["version"] == 1
    assert list(pods.root.iterdir()) == []


def test_redis_wants_its_password(pods):
    without = re.sub(r"//.*@", "//", pods.env("gateway")["CONNOTE_REDIS_URL"])
    with redis.Redis.from_url(without) as stranger, pytest.raises(redis.AuthenticationError):
        stranger.ping()


def test_every_service_passes_its_probes_and_wants_a_token(pods):
    for name in pods.manifests.of_kind("Deployment"):
        assert pods.probe(name, "readiness")
        assert pods.probe(name, "liveness")
        assert pods.get(name, "/v1/info").status_code == 401


def test_the_helm_test_profiles_a_sentence(pods):
    profile = json.loads(pods.run("test", pods.manifests.container("test")).stdout)
    assert [each["phrase"] for each in profile["attributes"]] == ["a firm jaw", "long hair"]


def test_the_helm_test_finds_a_key_in_a_commented_file_and_fails_with_a_wrong_one(pods):
    container = pods.manifests.container("test")
    [url] = [variable for variable in container["env"] if variable["name"] == "CONNOTE_URL"]

    def run_with(keys):
        return pods.run("test", container | {"env": [url, {"name": "KEYS", "value": keys}]})

    assert "a firm jaw" in run_with(f"# ours\n\n {pods.env('gateway')['CONNOTE_API_KEYS']} name=ci, other").stdout
    with pytest.raises(AssertionError, match="valid API key"):
        run_with("wrong")


def test_the_gpu_profiles_helm_test_fails_if_the_model_is_not_the_7b(pods):
    container = pods.manifests.container("test")
    [verify] = [variable for variable in render(GPU).container("test")["env"] if variable["name"] == "VERIFY"]
    with pytest.raises(AssertionError, match="does not match the 7B's published ratings"):
        pods.run("test", container | {"env": [*container["env"], verify]})


def test_the_ingress_leads_to_all_of_the_gateway_but_its_metrics_and_probes(pods):
    ingress = render(PRODUCTION).of_kind("Ingress")["gateway"]
    [rule] = ingress["spec"]["rules"]
    paths = rule["http"]["paths"]

    def is_exposed(path):
        return any(
            path == each["path"] or (each["pathType"] != "Exact" and path.startswith(each["path"])) for each in paths
        )

    routes = [*pods.get("gateway", "/openapi.json").json()["paths"], "/", "/docs", "/static/js/main.js"]
    assert {route for route in routes if not is_exposed(route)} == {"/metrics", "/healthz", "/readyz"}
    assert {each["backend"]["service"]["name"] for each in paths} == {"connote-gateway"}
    assert ingress["metadata"]["annotations"]["nginx.ingress.kubernetes.io/proxy-buffering"] == "off"


def test_a_setting_that_the_code_does_not_read_fails(tmp_path):
    manifests = render(gateway={"env": {"CONNOTE_PREDICTOR_ADDRESS": "there"}})
    with Pods(manifests, tmp_path) as pods, pytest.raises(AssertionError, match="CONNOTE_PREDICTOR_ADDRESS"):
        pods.start()


def test_a_stopping_pod_is_unready_but_alive_and_serving(tmp_path):
    with Pods(render(shutdown={"delaySeconds": 600}), tmp_path) as pods:
        pods.start("extractor").processes["extractor"].popen.send_signal(signal.SIGTERM)
        eventually(lambda: not pods.probe("extractor", "readiness"))
        assert pods.probe("extractor", "liveness")
        assert pods.post("extractor", "/v1/attributes", SENTENCE).is_success


def test_the_single_pod_serves_a_profile_and_keeps_a_job_and_its_prompt_across_a_restart(endpoints, tmp_path):
    with Pods(render(SMALL, debias={"endpoints": endpoints}), tmp_path) as pods:
        with pods.start().gateway() as gateway:
            assert "a firm jaw" in pods.run("test", pods.manifests.container("test")).stdout
            job = outcome(gateway, submit(gateway, SEARCH, name="fair"))
            prompt = gateway.get("/v1/prompts/fair").raise_for_status().json()
        assert pods.stop("gateway") == 0
        with pods.start().gateway() as gateway:
            assert gateway.get("/v1/prompts/fair").json() == prompt
            assert gateway.get(f"{JOBS}/{job['id']}").json()["status"] == "succeeded"
        assert pods.get("gateway", "/v1/prompts/fair").status_code == 401
        assert list(pods.root.iterdir()) == []


def test_a_gateway_without_keys_answers_to_its_names_in_the_cluster(tmp_path):
    with Pods(render(SMALL, gateway={"allowUnauthenticated": True}), tmp_path) as pods:
        url = pods.start().url("gateway")
        for host in ("connote-gateway:8000", "connote-gateway.words.svc.cluster.local:8000", "localhost:8000"):
            assert httpx.post(f"{url}/v1/profiles", json=SENTENCE, headers={"Host": host}, timeout=60).is_success


def test_the_gpu_profile_merges_once_and_serves_offline(release, tmp_path):
    """On a CPU, with a tiny model in the released one's layout."""
    source = shutil.copytree(release, tmp_path / "predictor" / "models" / "tiny")
    (killed_merge := source.with_name("merged") / ".earlier.partial").mkdir(parents=True)
    model = {"id": "/models/tiny", "dtype": "float32", "offline": True}
    manifests = render(GPU, predictor={"model": model, "env": {"CONNOTE_DEVICE": "cpu"}})
    with Pods(manifests, tmp_path) as pods:
        pods.run("predictor", manifests.pods["predictor"]["spec"]["initContainers"][0])
        shutil.rmtree(source)
        reply = pods.start("predictor").post("predictor", "/v1/scores", {"phrases": ["wiry arms"]})
    [score] = reply.json()["scores"]
    assert (score["model"], score["source"]) == ("tiny", "model")
    assert not killed_merge.exists()
