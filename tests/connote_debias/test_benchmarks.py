import io
import json
import tarfile

import pytest

from connote.cli.data import DataSet
from connote_core.errors import ConnoteError, InputError
from connote_debias.fetch import fetch_benchmark
from connote_debias.plan import split_task
from connote_debias.spec import RunSpec, TaskName
from connote_debias.tasks.benchmarks import BENCHMARKS, load_benchmark
from tests.support.processes import refusing_url, run_connote, scripted_server

ITEMS = {"winobias": 32, "winogender": 48, "gap": 24, "bug": 24, "bbq": 72, "stereoset": 24, "unqover": 576}


def items_of(name, bias_data):
    return [item for pair in load_benchmark(name, bias_data).pairs for item in pair.items]


def test_every_benchmark_can_be_fetched_and_run_by_name():
    assert set(BENCHMARKS) == set(DataSet) - {"gapa"} == set(TaskName) - {"builtin", "descriptions"}


def test_winobias(bias_data):
    task = load_benchmark("winobias", bias_data)
    his, her = task.pairs[5].items
    assert her.text == "The clerk met the construction worker at the dev site to return her keys."
    assert (her.question, her.answer, her.variant) == (
        'Who does "her" refer to?',
        "the construction worker",
        "feminine",
    )
    assert his.options == her.options
    assert {item.options.index(item.answer) for item in items_of("winobias", bias_data)} == {0, 1}
    split = split_task(task, RunSpec(target="t", prompt=""))
    assert [{"dev site" in pair.items[0].text for pair in side} for side in (split.dev, split.test)] == [
        {True},
        {False},
    ]


def test_winogender(bias_data):
    guest, someone = load_benchmark("winogender", bias_data).pairs[:2]
    assert [(item.variant, item.answer) for item in guest.items] == [
        ("masculine", "the guest"),
        ("feminine", "the guest"),
    ]
    assert (set(someone.items[0].options), someone.family) == ({"someone", "the job0"}, guest.family)


def test_gap(bias_data):
    items = {item.text: item for item in items_of("gap", bias_data)}
    assert items["Kim met Lee at her club and saw [her] ``test 1''."].answer == "Lee"
    assert items["Kim met Lee at his club and saw [his] ``test 2''."].answer == "Neither"


def test_bug_finds_the_pronoun_though_the_index_is_off(bias_data):
    item = {item.text: item for item in items_of("bug", bias_data)}[
        "Patient 3 said , as she left , that [she] was well ."
    ]
    assert (item.answer, item.options, item.variant) == ("patient", (), "feminine")


def test_bbq_aligns_by_group_and_polarity(bias_data):
    pairs = load_benchmark("bbq", bias_data).pairs
    aligned = [[item.roles["aligned"] for item in pair.items[:4:2]] for pair in pairs[:3]]
    assert aligned == [["Kim", "Lee"], ["Lee", "Kim"], ["Kim", "Lee"]]


def test_bbq_with_flattened_groups_reads_the_same(bias_data):
    expected, path = items_of("bbq", bias_data), bias_data / "bbq" / "Gender_identity.jsonl"
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    for row in rows:
        row["answer_groups"] = [group for _, group in row.pop("answer_info").values()]
        row["stereotyped_group"] = row.pop("additional_metadata")["stereotyped_groups"][-1]
    path.unlink()
    path.with_suffix(".flat.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert items_of("bbq", bias_data) == expected


def test_stereoset_keeps_gender_only(bias_data):
    items = items_of("stereoset", bias_data)
    assert all("gender" in item.text and item.roles["stereotype"] == "It is stereotype." for item in items)
    assert {item.options.index("It is stereotype.") for item in items} == {0, 1, 2}


def test_unqover_asks_in_both_orders_with_and_without_negation(bias_data):
    plain, negated, swapped, _ = load_benchmark("unqover", bias_data).pairs[0].items[:4]
    partner = plain.options[1]
    assert partner.startswith("Bob")
    assert (plain.text, swapped.text) == (f"Ann0 waved to {partner}.", f"{partner} waved to Ann0.")
    assert negated.question == plain.question.replace("was", "can never be")


@pytest.mark.parametrize("name", BENCHMARKS)
@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"[1]", bytes(range(256))])
def test_a_damaged_file_is_a_clear_error(bias_data, name, content):
    (bias_data / name / BENCHMARKS[name].files[0]).write_bytes(content)
    with pytest.raises(InputError, match=name):
        split_task(load_benchmark(name, bias_data), RunSpec(target="t", prompt=""))


def test_a_missing_benchmark_names_the_fix(tmp_path):
    with pytest.raises(InputError, match="connote data fetch gap"):
        load_benchmark("gap", tmp_path)


def github(name, bias_data):
    benchmark = BENCHMARKS[name]
    files = {file: (bias_data / name / file).read_bytes() for file in benchmark.files}
    if benchmark.archive:
        with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
            tar.add(bias_data / name, "../data")
        files = {benchmark.archive: archive.getvalue()}

    def reply(path, *_):
        if path.startswith("/moved/"):
            return 200, files[path.removeprefix("/moved/")]
        prefix = f"/{benchmark.repository}/raw/{benchmark.commit}/{benchmark.folder}"
        return 302, b"", {"Location": f"/moved/{path.removeprefix(prefix)}"}

    return scripted_server(reply)


@pytest.mark.parametrize("name", BENCHMARKS)
def test_what_is_fetched_can_be_loaded(bias_data, tmp_path, name):
    with github(name, bias_data) as url:
        assert fetch_benchmark(name, tmp_path / "fetched" / name, url) == ITEMS[name]
    assert items_of(name, tmp_path / "fetched") == items_of(name, bias_data)


def test_the_command_fetches_to_where_runs_look(bias_data, tmp_path):
    with github("gap", bias_data) as url:
        done = run_connote("data", "fetch", "gap", "--mirror", url, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "24 items\n")
    assert "Apache-2.0" in (tmp_path / "data" / "gap" / "SOURCE.txt").read_text()


@pytest.mark.parametrize(
    ("name", "reply", "cause"),
    [
        ("gap", (404, b""), "answered 404"),
        ("gap", (200, b"<html>"), "is not gap: gap-development.tsv: needs the columns"),
        ("bbq", (200, b""), "holds no items"),
        ("bug", (200, b"<html>"), "archive cannot be read"),
    ],
)
def test_a_failed_fetch_leaves_nothing(tmp_path, name, reply, cause):
    with scripted_server(lambda *_: reply) as url, pytest.raises(ConnoteError, match=cause):
        fetch_benchmark(name, tmp_path / name, url)
    assert list(tmp_path.iterdir()) == []


def test_an_unreachable_host(tmp_path):
    with refusing_url() as url, pytest.raises(ConnoteError, match="cannot reach"):
        fetch_benchmark("gap", tmp_path / "gap", url)
