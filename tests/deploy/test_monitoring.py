"""The alerts, the dashboard and KEDA's queries, against promtool and real scrapes."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.chart import EVERYTHING, PRODUCTION, ROOT, SMALL, render, run

ALERT_TESTS = Path(__file__).with_name("alerts_test.yaml")


@pytest.fixture(scope="module")
def production():
    return render(PRODUCTION)


@pytest.fixture(scope="module")
def rules(production):
    return production.named("PrometheusRule", "connote")["spec"]


@pytest.fixture(scope="module")
def queries(production, rules):
    dashboard = json.loads(production.of_kind("ConfigMap")["dashboard"]["data"]["connote.json"])
    variables = {"$namespace": "words", "$release": "connote", "$__rate_interval": "1m"}
    panels = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    scalers = render(EVERYTHING).of_kind("ScaledObject").values()
    return [
        *(rule["expr"] for rule in rules["groups"][0]["rules"]),
        *(re.sub(r"\$\w+", lambda found: variables[found[0]], query) for query in panels),
        *(scaler["spec"]["triggers"][0]["metadata"]["query"] for scaler in scalers),
    ]


@pytest.fixture(scope="module")
def scraped(pods, production):
    """Each series, with the labels that Prometheus would give it."""
    with pods.gateway() as gateway:
        gateway.post("/v1/profiles", json={"descriptions": ["A person with wiry arms."]}).raise_for_status()
    series = []
    for monitor in production.of_kind("ServiceMonitor").values():
        [endpoint] = monitor["spec"]["endpoints"]
        [component] = production.selected_by(monitor["spec"]["selector"]["matchLabels"])
        assert endpoint["port"] == production.of_kind("Service")[component]["spec"]["ports"][0]["name"]
        target = {"namespace": "words"} | {each["targetLabel"]: each["replacement"] for each in endpoint["relabelings"]}
        families = text_string_to_metric_families(pods.get(component, endpoint["path"]).text)
        series += [(each.name, each.labels | target) for family in families for each in family.samples]
        series.append(("up", target))
    return series


def test_promtool_passes_the_rules_and_their_unit_tests(rules, tmp_path):
    (tmp_path / "alerts.yaml").write_text(yaml.safe_dump(rules))
    run("promtool", "check", "rules", "--lint-fatal", tmp_path / "alerts.yaml")
    run("promtool", "test", "rules", shutil.copy(ALERT_TESTS, tmp_path))


def test_every_alert_is_seen_to_fire_and_not_to_and_has_a_runbook(rules):
    names = {rule["alert"] for rule in rules["groups"][0]["rules"]}
    cases = [case for test in yaml.safe_load(ALERT_TESTS.read_text())["tests"] for case in test["alert_rule_test"]]
    assert {(case["alertname"], "exp_alerts" in case) for case in cases} == {
        (name, fires) for name in names for fires in (True, False)
    }
    assert set(re.findall(r"^### (Connote\w+)", (ROOT / "docs" / "operations.md").read_text(), re.MULTILINE)) == names


def test_the_single_pods_alerts_look_for_the_model_in_that_pod():
    manifests = render(SMALL, monitoring={"serviceMonitor": True, "alerts": True})
    [group] = manifests.named("PrometheusRule", "connote")["spec"]["groups"]
    assert {name for rule in group["rules"] for name in re.findall(r'component="(.*?)"', rule["expr"])} == {"gateway"}


def test_every_query_parses(queries, tmp_path):
    recorded = [{"record": f"query:{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "queries.yaml").write_text(yaml.safe_dump({"groups": [{"name": "all", "rules": recorded}]}))
    run("promtool", "check", "rules", tmp_path / "queries.yaml")


def test_every_metric_and_label_that_a_query_names_is_in_a_real_scrape(queries, scraped):
    for query in queries:
        selectors = re.findall(r"([\w:]+)\{(.*?)\}", query)
        assert selectors
        assert not re.search(r"\b(connote|process)_\w+\b(?!\{)", query), "it would mix releases"
        for metric, matchers in selectors:
            wanted = dict(re.findall(r'(\w+)[=!~]+"(.*?)"', matchers))
            target = {name: value for name, value in wanted.items() if name in ("namespace", "release", "component")}
            assert {"namespace", "release"} <= target.keys()
            assert any(
                name == metric and wanted.keys() <= labels.keys() and target.items() <= labels.items()
                for name, labels in scraped
            ), f"no series like {metric}{wanted}"
