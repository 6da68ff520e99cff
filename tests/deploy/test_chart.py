"""What the chart renders, and what it refuses to."""

import re
import tomllib

import kubernetes_validate
import pytest
import yaml

from connote_debias.endpoints import read_endpoints
from tests.deploy.chart import (
    CHART,
    EVERYTHING,
    GPU,
    ROOT,
    SMALL,
    each_profile,
    render,
    require_known_settings,
    run,
    template,
)

KEDA = {"serviceMonitor": True, "prometheusUrl": "http://prometheus.example.com"}
INGRESS = {"enabled": True, "host": "connote.example.com"}
ONE_POD = {"singlePod": {"enabled": True}, "gateway": {"replicas": 1}}
BY_ENDPOINT = {"env": {"CONNOTE_EXTRACTOR": "llm", "CONNOTE_LLM_ENDPOINT": "mine"}}
OWN_KEYS = {"apiKeys": {"name": "mine"}}


@each_profile
def test_it_passes_lint(profile):
    assert "WARNING" not in run("helm", "lint", "--strict", CHART, "--values", profile).stdout


@each_profile
@pytest.mark.filterwarnings("ignore::DeprecationWarning:kubernetes_validate")
def test_it_passes_strict_schema_validation(profile):
    for manifest in render(profile):
        if manifest["kind"] not in ("ServiceMonitor", "PrometheusRule", "ScaledObject"):
            kubernetes_validate.validate(manifest, "1.34", strict=True)


@each_profile
def test_every_container_is_locked_down_and_sets_only_real_settings(profile):
    for pod in render(profile).pods.values():
        assert pod["spec"]["enableServiceLinks"] is pod["spec"]["automountServiceAccountToken"] is False
        for container in pod["spec"]["containers"] + pod["spec"].get("initContainers", []):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert container["resources"]["limits"]["memory"]
            require_known_settings(variable["name"] for variable in container["env"])


def test_the_chart_has_the_projects_version():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert chart["version"] == chart["appVersion"] == project["version"]


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"ingress": INGRESS}, "needs API keys"),
        ({"ingress": INGRESS, "secrets": OWN_KEYS, "gateway": {"allowUnauthenticated": True}}, "needs API keys"),
        ({"ingress": {"enabled": True}, "secrets": OWN_KEYS}, "needs ingress.host"),
        ({"gateway": {"env": {"CONNOTE_API_KEYS": ""}}}, "the chart sets CONNOTE_API_KEYS"),
        ({"gateway": {"replica": 3}}, "'replica'"),
        ({"gatway": {}}, "'gatway'"),
        ({"predictor": {"backend": "onnx"}}, "/predictor/backend"),
        ({"predictor": {"model": {"merge": True}}}, "merge needs"),
        ({"predictor": {"backend": "vllm", "cache": {"size": "80Gi"}}}, "ReadWriteMany"),
        ({"predictor": {"autoscaling": {"mode": "keda"}}}, "monitoring.prometheusUrl"),
        ({"predictor": {"autoscaling": {"mode": "keda", "minReplicas": 0}}, "monitoring": KEDA}, "only the worker"),
        ({"predictor": {"autoscaling": {"mode": "hpa", "maxReplicas": 1}}}, "above its maxReplicas"),
        ({"extractor": {"useBundledLlm": True}}, "needs llm.enabled"),
        ({"monitoring": {"alerts": True}}, "needs monitoring.serviceMonitor"),
        ({"redis": {"maxMemory": "256Mi"}}, "/redis/maxMemory"),
        ({"singlePod": {"enabled": True}}, "cannot be scaled"),
        (ONE_POD | {"defaults": {"autoscaling": {"mode": "hpa"}}}, "cannot be scaled"),
        (ONE_POD | {"secrets": {"redisUrl": {"name": "mine"}}}, "keeps its state on a volume"),
        (ONE_POD | {"predictor": {"backend": "transformers"}}, "serves the embedded model"),
        (ONE_POD | {"debias": {"env": {"CONNOTE_STATE_DIR": "/tmp"}}}, "the chart sets CONNOTE_STATE_DIR"),
    ],
)
def test_values_that_cannot_work_are_refused(values, complaint):
    refused = template(check=False, **values)
    assert refused.returncode
    assert complaint in refused.stderr


def test_a_workload_overrides_the_defaults_even_with_nothing():
    manifests = render(
        defaults={"env": {"CONNOTE_MAX_ITEMS": 2_000_000}, "runtimeClassName": "sandbox"},
        extractor={"replicas": 0, "disruptionBudget": {"enabled": False}, "runtimeClassName": ""},
        debias={"env": {"CONNOTE_MAX_ITEMS": 7}},
    )
    assert manifests.of_kind("Deployment")["extractor"]["spec"]["replicas"] == 0
    assert "runtimeClassName" not in manifests.pods["extractor"]["spec"]
    assert set(manifests.of_kind("PodDisruptionBudget")) == {"gateway", "predictor", "debias", "worker"}
    assert [manifests.env(name)["CONNOTE_MAX_ITEMS"] for name in ("gateway", "worker")] == ["2000000", "7"]


def test_the_documented_values_render():
    settings, offline = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "deployment.md").read_text(), re.DOTALL)
    worker = render(**yaml.safe_load(settings)).env("worker")
    require_known_settings(worker)
    assert worker["HOSTED_KEY"]["secretKeyRef"]["name"] == "llm-keys"
    predictor = render(GPU, **yaml.safe_load(offline)).env("predictor")
    assert (predictor["CONNOTE_MODEL"], predictor["HF_HUB_OFFLINE"]) == ("/models/exported", "1")


def test_optional_parts_can_be_left_out():
    manifests = render(
        debias={"enabled": False},
        gateway={"allowUnauthenticated": True},
        networkPolicy={"enabled": False},
        secrets={"serviceToken": {"name": "mine"}, "redisUrl": {"name": "mine"}},
    )
    assert set(manifests.pods) == {"gateway", "extractor", "predictor", "test"}
    assert not manifests.of_kind("Secret", "NetworkPolicy", "ConfigMap")
    assert not {"CONNOTE_DEBIAS_URL", "CONNOTE_API_KEYS"} & set(manifests.env("gateway"))


def test_inner_services_outlast_the_gateway_and_none_is_killed_while_draining():
    manifests = render(shutdown={"delaySeconds": 7, "drainSeconds": 100})
    for name in manifests.of_kind("Deployment"):
        delay, drain = (int(manifests.env(name)[f"CONNOTE_{part}_SECONDS"]) for part in ("SHUTDOWN_DELAY", "DRAIN"))
        assert (delay, drain) == ({"gateway": 7, "worker": 0}.get(name, 107), 100)
        assert manifests.pods[name]["spec"]["terminationGracePeriodSeconds"] > delay + drain + 4


def test_an_autoscaler_owns_the_replica_count():
    manifests = render(
        gateway={"autoscaling": {"mode": "hpa"}}, predictor={"autoscaling": {"mode": "keda"}}, monitoring=KEDA
    )
    unset = {name for name, each in manifests.of_kind("Deployment").items() if "replicas" not in each["spec"]}
    scalers = manifests.of_kind("HorizontalPodAutoscaler", "ScaledObject")
    assert unset == set(scalers) == {"gateway", "predictor"}
    assert all(each["spec"]["scaleTargetRef"]["name"] == f"connote-{name}" for name, each in scalers.items())


def test_the_small_profile_is_one_pod_with_a_volume_and_no_redis():
    manifests = render(SMALL)
    assert set(manifests.pods) == {"gateway", "test"}
    assert manifests.container("gateway")["args"] == ["serve", "all"]
    assert not [name for name in manifests.env("gateway") if name.endswith("_URL")]
    deployment = manifests.of_kind("Deployment")["gateway"]["spec"]
    assert (deployment["replicas"], deployment["strategy"]["rollingUpdate"]["maxSurge"]) == (1, 0)


@pytest.mark.parametrize(
    ("persistence", "volume", "claims"),
    [
        ({}, {"persistentVolumeClaim": {"claimName": "connote-state"}}, ["connote-state"]),
        ({"existingClaim": "mine"}, {"persistentVolumeClaim": {"claimName": "mine"}}, []),
        ({"size": ""}, {"emptyDir": {}}, []),
    ],
)
def test_the_single_pods_volume(persistence, volume, claims):
    manifests = render(SMALL, singlePod={"persistence": persistence})
    assert {"name": "state"} | volume in manifests.pods["gateway"]["spec"]["volumes"]
    assert [each["metadata"]["name"] for each in manifests.of_kind("PersistentVolumeClaim").values()] == claims


def test_the_single_pod_takes_the_settings_and_volumes_of_its_parts():
    debias = yaml.safe_load(EVERYTHING.read_text())["debias"]
    extractor = {"useBundledLlm": True, "env": {"CONNOTE_NARROW": True}}
    manifests = render(SMALL, debias=debias, extractor=extractor, llm={"enabled": True})
    assert {"HOSTED_KEY", "BUNDLED_LLM_API_KEY", "CONNOTE_NARROW", "CONNOTE_LLM_URL"} <= manifests.env("gateway").keys()
    assert debias["volumeMounts"][0] in manifests.container("gateway")["volumeMounts"]
    assert debias["volumes"][0] in manifests.pods["gateway"]["spec"]["volumes"]
    assert "'app.kubernetes.io/component': 'llm'" in str(
        manifests.of_kind("NetworkPolicy")["gateway"]["spec"]["egress"]
    )


def test_values_from_before_single_pod_existed_render_the_same_pods():
    secrets = {name: {"name": "mine"} for name in ("apiKeys", "serviceToken", "redisPassword")}
    assert render(singlePod=None, secrets=secrets) == render(secrets=secrets)


def test_the_gpu_profile():
    manifests = render(GPU)
    deployment, container = manifests.of_kind("Deployment")["predictor"]["spec"], manifests.container("predictor")
    pod, startup = deployment["template"]["spec"], container["startupProbe"]
    assert container["image"].startswith("localhost/connote-predictor-cuda:")
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert (pod["runtimeClassName"], pod["tolerations"][0]["key"]) == ("nvidia", "nvidia.com/gpu")
    assert deployment["strategy"]["rollingUpdate"]["maxSurge"] == 0
    assert 3600 == startup["periodSeconds"] * startup["failureThreshold"] < deployment["progressDeadlineSeconds"]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    assert volumes["shm"]["emptyDir"]["medium"] == "Memory"
    assert manifests.named("PersistentVolumeClaim", volumes["models"]["persistentVolumeClaim"]["claimName"])


@pytest.mark.parametrize(("access_mode", "surge", "unavailable"), [("ReadWriteOnce", 0, 1), ("ReadWriteMany", 1, 0)])
def test_an_update_never_waits_for_a_volume_that_the_old_pod_holds(access_mode, surge, unavailable):
    predictor = {"backend": "transformers", "replicas": 1, "cache": {"size": "8Gi", "accessMode": access_mode}}
    strategy = render(predictor=predictor).of_kind("Deployment")["predictor"]["spec"]["strategy"]
    assert strategy["rollingUpdate"] == {"maxSurge": surge, "maxUnavailable": unavailable}


@pytest.mark.parametrize(
    ("predictor", "verified"),
    [
        ({}, True),
        ({"backend": "vllm", "model": {"id": "", "merge": False, "verify": None}}, True),
        ({"model": {"verify": False}}, False),
        ({"model": {"id": "our/own-model"}}, False),
        ({"model": {"id": "/models/exported", "verify": True}}, True),
        ({"backend": "lite", "model": {"id": "", "merge": False}}, False),
    ],
)
def test_the_helm_test_verifies_only_the_released_7b(predictor, verified):
    assert ("VERIFY" in render(GPU, predictor=predictor).env("test")) == verified


@pytest.mark.parametrize(("layout", "pod"), [({}, "extractor"), (ONE_POD, "gateway")])
def test_an_extractor_that_names_an_endpoint_gets_the_endpoints_file(layout, pod):
    manifests = render(**layout, extractor=BY_ENDPOINT, debias={"enabled": False, "endpoints": "[mine]"})
    assert manifests.env(pod)["CONNOTE_ENDPOINTS"] == "/etc/connote/endpoints.toml"
    assert "/etc/connote" in [mount["mountPath"] for mount in manifests.container(pod)["volumeMounts"]]
    assert manifests.named("ConfigMap", "connote-debias")["data"]["endpoints.toml"].strip() == "[mine]"


def test_another_revision_is_merged_afresh():
    first, second = (render(GPU, predictor={"model": {"revision": each}}).env("predictor") for each in ("a", "b"))
    assert (first["CONNOTE_REVISION"], second["CONNOTE_REVISION"]) == ("a", "b")
    assert first["CONNOTE_MODEL"] != second["CONNOTE_MODEL"]


def test_the_bundled_llm_is_an_endpoint_beside_the_operators(tmp_path):
    manifests, file = render(EVERYTHING), tmp_path / "endpoints.toml"
    file.write_text(manifests.of_kind("ConfigMap")["debias"]["data"][file.name])
    endpoints, extractor = read_endpoints(file), manifests.env("extractor")
    assert set(endpoints) == {"hosted", "bundled"}
    assert endpoints["bundled"].url == extractor["CONNOTE_LLM_URL"]
    assert endpoints["bundled"].model == extractor["CONNOTE_LLM_MODEL"] == manifests.container("llm")["args"][0]
    worker_key = manifests.env("worker")[endpoints["bundled"].api_key_env]
    assert worker_key == extractor["CONNOTE_LLM_API_KEY"] == manifests.env("llm")["VLLM_API_KEY"]


@each_profile
def test_network_policies_allow_the_calls_that_are_configured_and_no_others(profile):
    manifests = render(profile)
    policies = {name: policy["spec"] for name, policy in manifests.of_kind("NetworkPolicy").items()}
    assert all(manifests.selected_by(policies[name]["podSelector"]["matchLabels"]) == [name] for name in manifests.pods)

    def peers(name, direction, field):
        for rule in policies[name].get(direction, []):
            for peer in rule.get(field, []):
                if "podSelector" in peer:
                    [other] = manifests.selected_by(peer["podSelector"]["matchLabels"])
                    yield other, str(rule["ports"][0]["port"])

    for name in manifests.pods:
        settings = manifests.env(name)
        files = manifests.of_kind("ConfigMap")["debias"]["data"] if "CONNOTE_ENDPOINTS" in settings else ""
        called = set(re.findall(r"connote-(\w+):(\d+)", f"{settings} {files}"))
        assert set(peers(name, "egress", "to")) == called
        assert all((name, port) in peers(other, "ingress", "from") for other, port in called if other != "gateway")
        assert name == "gateway" or all(rule["from"] for rule in policies[name].get("ingress", []))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, set()),
        ({"predictor": {"backend": "transformers"}}, {"predictor"}),
        ({"predictor": {"backend": "transformers", "model": {"offline": True}}}, set()),
        ({"llm": {"enabled": True}, "extractor": {"useBundledLlm": True}}, {"llm"}),
        ({"extractor": {"env": {"CONNOTE_LLM_URL": "https://llm.example.com/v1"}}}, {"extractor"}),
        ({"debias": {"endpoints": "[mine]"}}, {"debias", "worker"}),
        ({"secrets": {"redisUrl": {"name": "mine"}}}, {"gateway", "predictor", "debias", "worker"}),
        ({"extractor": BY_ENDPOINT, "debias": {"enabled": False, "endpoints": "[mine]"}}, {"extractor"}),
        (ONE_POD, set()),
        (ONE_POD | {"debias": {"endpoints": "[mine]"}}, {"gateway"}),
        (ONE_POD | {"extractor": {"env": {"CONNOTE_LLM_URL": "https://llm.example.com/v1"}}}, {"gateway"}),
    ],
)
def test_only_pods_that_need_the_outside_reach_it(values, expected):
    policies = render(**values).of_kind("NetworkPolicy")
    assert {name for name, policy in policies.items() if {} in policy["spec"]["egress"]} == expected
