"""The chart on a real API server, in namespaces that enforce the "restricted" standard."""

import json

import pytest

from tests.deploy.chart import CHART, SMALL, Manifests, component_of, each_profile


@pytest.fixture(scope="module", autouse=True)
def _classes(cluster):
    cluster.create(
        {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "nvidia"}, "handler": "nvidia"},
        {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 1},
    )


class Release:
    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, cluster.restricted_namespace()

    def helm(self, *arguments, **options):
        return self.cluster.helm(*arguments, "--namespace", self.namespace, **options)

    def apply(self, *arguments, **values):
        done = self.helm("upgrade", "--install", "connote", CHART, *arguments, "--values=-", stdin=json.dumps(values))
        return done.stderr

    def pod_templates(self):
        """With the volume that a StatefulSet's controller would add."""
        workloads = self.cluster.get(self.namespace, "deployments,statefulsets")["items"]
        for spec in (each["spec"] for each in workloads):
            for name in (claim["metadata"]["name"] for claim in spec.get("volumeClaimTemplates", [])):
                spec["template"]["spec"]["volumes"] = [{"name": name, "persistentVolumeClaim": {"claimName": name}}]
        return {component_of(each): each["spec"]["template"] for each in workloads}

    def generated_secrets(self):
        return self.cluster.get(self.namespace, "secret/connote-generated")["data"]

    def put_secret(self, **data):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "mine"}, "stringData": data}
        self.cluster.kubectl("apply", "--namespace", self.namespace, "--filename=-", stdin=json.dumps(secret))

    def admit(self, templates, check=True):
        """Enforcement applies to pods, which no controller is here to make."""
        pods = [
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": template["spec"]}
            for name, template in templates.items()
        ]
        return self.cluster.create(*pods, options=["--dry-run=server", "--namespace", self.namespace], check=check)


@pytest.fixture
def release(cluster):
    return Release(cluster)


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


@each_profile
def test_it_installs_upgrades_and_rolls_back_with_no_warnings(release, profile):
    assert release.apply("--values", profile) == ""
    installed, secrets = release.pod_templates(), release.generated_secrets()
    test_pod = Manifests(release.helm("get", "hooks", "connote").stdout).pods
    assert release.admit(installed | test_pod).stderr == ""

    assert release.apply("--values", profile, extractor={"env": {"CONNOTE_QUEUE_SIZE": 9}}) == ""
    assert changed(installed, release.pod_templates()) == {"gateway" if profile == SMALL else "extractor"}
    assert release.generated_secrets() == secrets

    assert release.helm("rollback", "connote", "1").stderr == ""
    assert (release.pod_templates(), release.generated_secrets()) == (installed, secrets)


def test_the_namespace_does_object_to_a_pod_that_may_run_as_root(release):
    assert "PodSecurity" in release.apply(podSecurityContext={"runAsNonRoot": False})
    assert "violates PodSecurity" in release.admit(release.pod_templates(), check=False).stderr


def test_an_upgrade_restarts_the_pods_whose_secrets_or_endpoints_changed(release):
    secrets = {"apiKeys": {"name": "mine", "key": "keys"}}
    release.put_secret(keys="first")
    release.apply(secrets=secrets)
    installed = release.pod_templates()

    release.put_secret(keys="second")
    release.apply(secrets=secrets, debias={"endpoints": "# none yet"})
    assert changed(installed, release.pod_templates()) == {"gateway", "debias", "worker"}


def test_a_redis_password_that_would_break_its_url_is_refused(release):
    release.put_secret(**{"redis-password": "p@ss/word"})
    refused = release.helm("install", "connote", CHART, "--set=secrets.redisPassword.name=mine", check=False)
    assert "goes into a URL" in refused.stderr
    assert "p@ss" not in refused.stderr
