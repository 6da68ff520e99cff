"""The Dockerfiles, their locks and the workflows that build them."""

import re
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from tests.deploy.chart import ROOT, each_profile, render, require_known_settings, run
from tests.deploy.dockerfiles import Replay, instructions
from tests.support.processes import Process, free_port

SERVICES = ["gateway", "extractor", "predictor", "debias"]
GPU_TARGETS = ["cuda", "vllm"]
IMAGES = [*((service, None) for service in SERVICES), *(("predictor", target) for target in GPU_TARGETS)]
RELEASE = yaml.safe_load((ROOT / ".github" / "workflows" / "release.yaml").read_text())
PUBLISHED = RELEASE["jobs"]["images"]["strategy"]["matrix"]["image"]


def pins(text):
    return {re.sub(r"[_.]", "-", name.lower()): version for name, version in re.findall(r"^(\S+)==(\S+)", text, re.M)}


@pytest.mark.parametrize(("service", "target"), IMAGES)
def test_each_image_has_a_pinned_base_and_is_not_root(service, target):
    steps = instructions(service, target)
    assert re.fullmatch(r"python:3\.11\.\d+-slim-\w+", dict(steps)["FROM"])
    assert dict(steps)["USER"] == "10001:10001"
    require_known_settings(name for word, rest in steps if word == "ENV" for name in re.findall(r"(\w+)=", rest))


@each_profile
def test_the_chart_names_only_images_that_are_built_and_published(profile):
    built = run("make", "--dry-run", "--file=deploy/images.mk", "images", "images-gpu", cwd=ROOT)
    assert sorted(re.findall(r"--tag localhost/connote-(\S+):\d", built.stdout)) == sorted(PUBLISHED)
    manifests = render(profile)
    named = [re.search(r"/connote-(\S+):", manifests.container(name)["image"]) for name in manifests.pods]
    assert {found[1] for found in named if found} <= set(PUBLISHED)


def test_the_workflows_pass_actionlint():
    assert run("actionlint", *(ROOT / ".github" / "workflows").iterdir(), cwd=ROOT).stdout == ""


@pytest.mark.pypi
@pytest.mark.parametrize("target", GPU_TARGETS)
def test_a_gpu_images_lock_resolves_and_pins_everything(target):
    install = dict(instructions("predictor", f"build-{target}"))["RUN"]
    lock = ROOT / "deploy" / "locks" / re.search(r"PIP_CONSTRAINT=/build/(\S+)", install)[1]
    extras = [f"--extra={extra}" for extra in re.search(r"\[(.*)\]", install)[1].split(",")]
    options = ["--system-certs", "--python-version=3.11", "--python-platform=x86_64-manylinux_2_36"]
    uv = Path(sys.executable).with_name("uv")
    resolved = run(uv, "pip", "compile", *options, *extras, "--constraint", lock, ROOT / "pyproject.toml").stdout
    assert pins(resolved) == pins(lock.read_text()), "run `make lock-images`"
    assert "torch" in pins(resolved)


@pytest.fixture(scope="module")
def base_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.pypi
@pytest.mark.parametrize("service", SERVICES)
def test_a_cpu_images_install_step_gives_a_service_that_starts(service, base_python, tmp_path):
    image = Replay(service, None, tmp_path, base_python)
    programs = image.root / "opt" / "connote" / "bin"
    installed = pins(run(base_python / "bin" / "pip", "--python", programs / "python", "freeze", env=image.env).stdout)
    assert installed.items() <= pins((ROOT / "constraints.txt").read_text()).items()
    assert "opentelemetry-sdk" in installed
    assert "torch" not in installed

    port, [name], arguments = str(free_port()), image.settings["ENTRYPOINT"], image.settings["CMD"]
    assert arguments == ["serve", service]
    nowhere = f"127.0.0.1:{free_port()}"
    env = image.env | {
        "HOME": str(tmp_path / "missing"),
        "CONNOTE_HOST": "127.0.0.1",
        "CONNOTE_PORT": port,
        "CONNOTE_EXTRACTOR_URL": f"http://{nowhere}",
        "CONNOTE_PREDICTOR_URL": f"http://{nowhere}",
        "CONNOTE_REDIS_URL": f"redis://{nowhere}",
    }
    _, *health_check = (each.replace("8000", port) for each in image.settings["HEALTHCHECK"])
    for each in [arguments, ["serve", "worker"]] if service == "debias" else [arguments]:
        assert run(programs / "python", *health_check, check=False).returncode == 1
        with Process([programs / name, *each], '"message": "ready"', env):
            run(programs / "python", *health_check)
            assert httpx.get(f"http://127.0.0.1:{port}/", follow_redirects=True, timeout=60).is_success
    assert not (tmp_path / "missing").exists()
