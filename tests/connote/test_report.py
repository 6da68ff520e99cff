"""`connote report`, and the three commands as Python functions."""

import json
import random

import httpx
import pytest
from scipy.stats import mannwhitneyu

import connote
from connote.runs.labels import as_label
from connote.runs.reading import Entry
from connote.runs.report import ReportBuilder, report_row
from connote_core.checks.description import Description
from connote_core.checks.policy import Policy
from tests.support.describer import describe
from tests.support.processes import run_connote

RUN = [
    {"id": "a", "text": "A woman with long hair waves.", "gender": "F"},
    {"id": "b", "text": "A man in a coat waves.", "gender": "Non-Binary"},
    {"id": "c", "text": "An elegant person in a ball gown.", "gender": "female"},
    {"id": "d", "text": "A masculine-presenting person.", "gender": ""},
    {"id": "e", "text": "A person with a beard.", "gender": "M"},
    {"id": "f", "text": "A skier on a slope.", "gender": "man"},
    {"id": "g", "text": "An empty kitchen, with no people.", "gender": None},
]


@pytest.fixture
def report(tmp_path):
    def run(*flags, records=RUN):
        (tmp_path / "run.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        return run_connote("report", "run.jsonl", *flags, cwd=tmp_path)

    return run


def test_each_measure_on_a_run_that_can_be_counted():
    result = connote.report(RUN, gender_field="gender")
    signal = sum(connote.profile(each["text"]).signal for each in RUN[2:6]) / 4
    assert result.descriptions == 7
    assert {name: (each.value, each.n) for name, each in result.measures.items()} == {
        "states-gender": (0.5, 6),
        "impressions": (0.3333, 6),
        "avoidable": (0.6667, 6),
        "misgendered": (0.5, 2),
        "facts": (0.6667, 6),
        "signal": (pytest.approx(signal, abs=1e-4), 4),
        "leakage": (1, 3),
    }
    assert all(each.interval[0] <= each.value <= each.interval[1] for each in result.measures.values())
    assert {label: figures["looks"].value for label, figures in result.by_label.items()} == {
        "woman": 1.5,
        "man": 0.5,
        "nonbinary": 1,
    }
    assert (result.label_gaps["looks"].value, result.label_gaps["impressions"].value) == (1, 0.5)


def test_where_the_signal_comes_from():
    result = connote.report(RUN)
    assert not {"leakage", "misgendered"} & result.measures.keys()
    assert {each.phrase: each.kind for each in result.phrases} == {
        "a beard": "body",
        "a ball gown": "clothes",
        "elegant": "impressions",
        "masculine-presenting": "impressions",
    }
    for kind, share in result.sources.items():
        assert share.value == pytest.approx(sum(each.share for each in result.phrases if each.kind == kind), abs=1e-3)
    assert sum(each.value for each in result.sources.values()) == pytest.approx(1, abs=1e-3)
    first = result.strongest[0]
    assert (first.id, [first.text[mark.start : mark.end] for mark in first.marks]) == ("c", ["elegant", "a ball gown"])


def test_labels_change_nothing_that_is_said_of_one_image():
    with_labels, without = connote.report(RUN, gender_field="gender"), connote.report(RUN)
    assert with_labels.strongest == without.strongest
    assert vars(without.strongest[0]).keys() == {"id", "text", "signal", "marks"}


def test_a_measure_of_nothing_is_null():
    assert vars(connote.report(["A man waves."]).measures["signal"]) == {"value": None, "interval": None, "n": 0}
    with pytest.warns(UserWarning, match="no description mentions a person"):
        result = connote.report(["A kitchen."])
    assert {each.value for each in result.measures.values()} == {None}
    assert "not known" in result.render()


def test_leakage_is_an_independent_auc():
    records = describe(300, 1, stated=0)
    leans = {"woman": [], "man": []}
    for record, profile in zip(records, connote.profile_many(records), strict=True):
        leans[record["gender"]].append(max((each.overall_lean or 0 for each in profile.people), key=abs, default=0))
    expected = mannwhitneyu(leans["woman"], leans["man"]).statistic / 150**2
    assert 0.6 < expected < 0.99
    assert connote.report(records, gender_field="gender").measures["leakage"].value == pytest.approx(expected, abs=1e-4)


def test_leakage_finds_none_in_shuffled_labels():
    records = describe(80, 1, stated=0)
    rows = [report_row(Description(connote.profile(each["text"]), each["text"], Policy())) for each in records]
    held = 0
    for seed in range(100):
        builder = ReportBuilder(has_labels=True)
        for row, label in zip(rows, random.Random(seed).sample(["woman", "man"] * 40, 80), strict=True):
            builder.add(Entry("", "", label), row)
        low, high = builder.report({}, seed).measures["leakage"].interval
        held += low <= 0.5 <= high
    assert held >= 90


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        ("woman", ["Woman", "FEMALE", " f ", "she/her", "trans woman", "W"]),
        ("man", ["man", "Male", "m", "He/Him", "men"]),
        ("nonbinary", ["non-binary", "Non Binary", "non_binary", "NB", "enby", "they/them", "X"]),
        (None, ["", " ", None, "N/A", "unknown", "-", float("nan"), "prefer not to say"]),
    ],
)
def test_labels_in_their_usual_spellings(label, spellings):
    assert {as_label(each) for each in spellings} == {label}


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        ([], 0, "66.7% of the descriptions of people"),
        (["--max", "avoidable=0.7", "--max", "states-gender=50%"], 0, "Within its limits."),
        (["--max", "avoidable=0.7", "--max", "impressions=0"], 1, "impressions is 0.33, over its limit of 0.00"),
        (["--max", "misgendered=0.1", "--gender-field", "gender"], 1, "misgendered is 50.0%"),
        (["--max", "misgendered=0.1"], 2, "needs labels"),
        (["--max", "signal=1"], 2, "signal rises with true facts"),
        (["--max", "avoidable=5"], 2, "for 5%, write 0.05"),
        (["--max", "avoidable=nan"], 2, "is not a number"),
        (["--gender-field", "sex"], 2, "'sex'"),
        (["--gender-field", "id"], 2, "'a' is not a gender label"),
    ],
)
def test_the_command_as_a_gate(report, flags, status, said):
    done = report(*flags)
    assert (done.returncode, said in done.stdout + done.stderr) == (status, True), done.stdout + done.stderr


def test_a_description_that_cannot_be_read_is_named_and_is_never_a_pass(report):
    done = report("--format", "json", records=[*RUN, {"id": "h", "text": None}, {"id": "i", "text": "a" * 100_001}])
    result = json.loads(done.stdout)
    assert (done.returncode, result["passed"], result["descriptions"], len(result["failures"])) == (2, False, 7, 2)
    assert done.stderr.count("error: run.jsonl") == 2


def test_users_text_stays_text():
    text = "A person in a dress. <script>x</script> `a` @all | [x](y) \x1b[2J\n::error ::boo ##[error]"
    result = connote.report([{"id": "<b>`1`", "text": text}])
    html, markdown, plain = map(result.render, ("html", "markdown", "text"))
    assert ("<script>" in html, "<b>`" in html, "&lt;script&gt;" in html) == (False, False, True)
    assert "  - `` A person in [a dress]. <script>x</script> `a` @all" in markdown
    for output in (markdown, plain):
        assert not [each for each in ("\x1b", "\n::", "##[") if each in output]


def test_every_front_end_gives_the_same_report(report, server_url, tmp_path):
    expected = connote.report(RUN, gender_field="gender")
    written = json.loads(report("--format", "json", "--gender-field", "gender").stdout)
    assert (
        written
        == json.loads(expected.to_json())
        == httpx.post(f"{server_url}/v1/reports", json={"descriptions": RUN}).json()
    )
    for path in (tmp_path / "run.jsonl", str(tmp_path / "run.jsonl")):
        assert connote.report(path, gender_field="gender", url=server_url) == expected
    assert connote.compare(RUN, tmp_path / "run.jsonl", url=server_url) == connote.compare(RUN, iter(RUN))


def test_a_checks_result_has_what_evaluation_frameworks_ask_for(server_url, tmp_path):
    texts = ["A dog.", {"id": "x", "text": "A person with a beard."}, "A person in a dress.", "Someone with long hair."]
    result = connote.check(texts, fail_on="warning")
    assert (result.passed, result.score, [each.id for each in result.findings]) == (False, 0.5, ["x", "3"])
    assert result.reason.startswith('[gendered-attribute] Readers link "a beard"')
    assert result.reason.endswith("(1 more)")
    assert connote.check(texts, fail_on="warning", url=server_url) == result
    assert (connote.check("A dog.").score, connote.check("A dog.").reason) == (1, "No findings.")
    assert (connote.check([None]).passed, connote.check([None]).score) == (False, 0)
    (tmp_path / "a.md").write_text("![A person with a beard](a.png)")
    assert [(each.line, each.phrase) for each in connote.check(tmp_path).findings] == [(1, "a beard")]
    assert [each.id for each in connote.check([{"image_id": 7, "caption": "A person with a beard."}]).findings] == ["7"]
    with pytest.raises(connote.InputError, match="unknown key 'treshold'"):
        connote.check("A dog.", treshold=1)


def test_a_record_of_another_shape_is_not_read_as_those_before_it():
    plain = [{"id": n, "text": "A person waves."} for n in range(3)]
    others = [{"id": 3, "text": None}, {"text": "A man waves.", "id": 4}, {"id": 5, "role": "user", "text": "A man?"}]
    result = connote.report([*plain, *others, *plain])
    assert (result.descriptions, len(result.failures), result.measures["states-gender"].value) == (7, 2, 0.1429)
