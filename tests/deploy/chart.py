"""The chart, rendered."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from connote.settings import Settings

ROOT = Path(__file__).parents[2]
CHART = ROOT / "deploy" / "helm" / "connote"
# The last one turns on whatever the chart's own files leave off.
PROFILES = [*sorted(CHART.glob("values*.yaml")), Path(__file__).with_name("values-everything.yaml")]
EVERYTHING = PROFILES[-1]
GPU, PRODUCTION, SMALL = (CHART / f"values-{name}.yaml" for name in ("gpu", "production", "small"))

each_profile = pytest.mark.parametrize("profile", PROFILES, ids=lambda path: path.stem)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed; .ci/run shows how to get it")


def run(name, *arguments, stdin="", env=None, cwd=None, check=True):
    done = subprocess.run(
        [program(name), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        # No test may reach a cluster of the developer's.
        env={**os.environ, "KUBECONFIG": os.devnull, **(env or {})},
        cwd=cwd,
        timeout=600,
        check=False,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def template(profile=CHART / "values.yaml", *, check=True, **values):
    arguments = ["connote", CHART, "--namespace", "words", "--values", profile, "--values", "-"]
    return run("helm", "template", *arguments, stdin=json.dumps(values), check=check)


def render(*profile, **values):
    return Manifests(template(*profile, **values).stdout)


class Manifests(list):
    def __init__(self, text):
        super().__init__(filter(None, yaml.safe_load_all(text)))

    def of_kind(self, *kinds):
        """By component."""
        return {component_of(each): each for each in self if each["kind"] in kinds}

    def named(self, kind, name):
        [found] = [each for each in self if (each["kind"], each["metadata"]["name"]) == (kind, name)]
        return found

    @property
    def pods(self):
        workloads = self.of_kind("Deployment", "StatefulSet")
        return {name: workload["spec"]["template"] for name, workload in workloads.items()} | self.of_kind("Pod")

    def container(self, component):
        return self.pods[component]["spec"]["containers"][0]

    def env(self, component):
        return {each["name"]: each.get("value", each.get("valueFrom")) for each in self.container(component)["env"]}

    def selected_by(self, labels):
        return [name for name, pod in self.pods.items() if labels.items() <= pod["metadata"]["labels"].items()]


def component_of(manifest):
    return manifest["metadata"]["labels"].get("app.kubernetes.io/component")


def require_known_settings(variables):
    known = {f"CONNOTE_{name.upper()}" for name in Settings.model_fields}
    unread = sorted(name for name in variables if name.startswith("CONNOTE_") and name not in known)
    assert not unread, f"the code does not read {unread}"
