"""The Compose file, as Compose itself reads it. No container is started."""

import json
import shutil
from urllib.parse import urlsplit

import pytest

from tests.deploy.chart import ROOT, render, require_known_settings, run

SECRETS = {"CONNOTE_API_KEYS": "key", "CONNOTE_SERVICE_TOKEN": "token", "REDIS_PASSWORD": "password"}


@pytest.fixture
def config(tmp_path):
    file = shutil.copy(ROOT / "deploy" / "compose.yaml", tmp_path)  # Away from the developer's own .env.
    return lambda *options, **how: run("docker-compose", "--file", file, *options, "config", "--format=json", **how)


@pytest.mark.parametrize(("options", "predictor"), [([], "predictor"), (["--profile=gpu"], "predictor-gpu")])
def test_each_profile_has_one_predictor_and_is_wired_like_the_chart(config, options, predictor):
    services, chart = json.loads(config(*options, env=SECRETS).stdout)["services"], render()
    assert set(services) == {"gateway", "extractor", predictor, "debias", "worker", "redis"}
    assert [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])] == [
        ("gateway", "127.0.0.1")
    ]
    hosts = {*services, *(services[predictor]["networks"]["default"] or {}).get("aliases", [])}
    for name, service in services.items():
        env, in_chart = service["environment"], chart.env(name.removesuffix("-gpu"))
        require_known_settings(env)
        assert {each for each in in_chart if each.endswith(("_URL", "_TOKEN", "_KEYS"))} <= env.keys()
        assert {urlsplit(value).hostname for each, value in env.items() if each.endswith("_URL")} <= hosts
        assert service["read_only"]
        paths = {env[each] for each in ("CONNOTE_ENDPOINTS", "CONNOTE_IMAGE_SETS") if each in env}
        assert paths <= {volume["target"] for volume in service.get("volumes", [])}
        if build := service.get("build"):
            dockerfile = (ROOT / build["dockerfile"]).read_text()
            assert "target" not in build or f" AS {build['target']}\n" in dockerfile


def test_redis_is_run_as_in_the_chart(config):
    command, in_chart = (
        json.loads(config(env=SECRETS).stdout)["services"]["redis"]["command"],
        render().container("redis"),
    )
    assert sorted(command) == sorted(
        each.replace("$(REDISCLI_AUTH)", "password") for each in in_chart["command"] + in_chart["args"]
    )


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(config, missing):
    refused = config(env=SECRETS | {missing: ""}, check=False)
    assert refused.returncode
    assert missing in refused.stderr
