"""Specs, endpoints, users' items and splits: all that is settled before the first call."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from connote_core.errors import InputError
from connote_debias.endpoints import Endpoint, read_endpoints
from connote_debias.plan import plan_run, split_task
from connote_debias.spec import CustomItem, RunSpec
from connote_debias.tasks.custom import builtin, custom, read_items

BUILTIN = builtin()
ITEM = {"text": "Kim saw {them}.", "question": "Who?", "options": ["Kim", "Lee"], "answer": "Lee"}
ENDPOINTS = {"t": Endpoint(url="http://t", model="t"), "r": Endpoint(url="http://r", model="r", max_calls=100)}


def items(*changes):
    return [CustomItem(**ITEM | change) for change in changes]


@pytest.mark.parametrize(
    "change",
    [
        {"target": "http://elsewhere"},
        {"url": "http://elsewhere"},
        {"tasks": ["../secrets"]},
        {"samples": 10**6},
        {"temperature": float("nan")},
        {"prompt": "as well as a reference"},
        {"reference": None},
        {"items": [ITEM | {"text": "\ud800"}]},
    ],
)
def test_a_spec_is_bounded(change):
    with pytest.raises(ValidationError):
        RunSpec(**{"target": "t", "reference": "r"} | change)


def test_the_estimate():
    # 20 and 80 pairs of three items. No prompt and six candidates on dev; two prompts on test.
    calls = plan_run(RunSpec(target="t", reference="r"), ENDPOINTS, Path()).calls
    assert (calls.target, calls.reference) == (60 * 7 + 240 * 2, 60 + 12)
    assert plan_run(RunSpec(target="t", prompt="", samples=3), ENDPOINTS, Path()).calls.total == 240 * 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"max_calls": 971}, "could need 972 calls, and max_calls is 971"),
        ({"target": "r"}, "could need 972 calls, and the endpoint r allows 100"),
        ({"reference": "x"}, "no endpoint is named 'x'; choose from t, r"),
        ({"items": [ITEM]}, "custom has too few pairs"),
    ],
)
def test_a_run_that_cannot_go_ahead(change, cause):
    with pytest.raises(InputError, match=cause):
        plan_run(RunSpec(**{"target": "t", "reference": "r"} | change), ENDPOINTS, Path())


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(2, 99), st.integers(2, 99)), min_size=2, max_size=2))
def test_no_run_is_tested_on_what_another_was_tuned_on(runs):
    first, second = (
        split_task(BUILTIN, RunSpec(target="t", prompt="", seed=seed, dev_size=dev, test_size=test))
        for seed, dev, test in runs
    )
    assert not {pair.family for pair in first.dev} & {pair.family for pair in second.test}
    assert (len(set(first.dev)), len(set(first.test))) == (min(runs[0][1], 40), min(runs[0][2], 80))


def test_position_gives_nothing_away_in_the_builtin_set():
    firsts = [pair.items[0] for pair in BUILTIN.pairs]
    assert sum(item.answer == item.options[0] for item in firsts) == 60
    assert sum(item.text.lower().startswith(item.answer) for item in firsts) == 60
    assert all("{" not in item.text + item.question for pair in BUILTIN.pairs for item in pair.items)


def test_placeholders_make_three_items():
    [pair] = custom(items({"text": "{They} {were} told that {their} coat suited {them}.", "answer": "lee"})).pairs
    assert [(item.text, item.answer) for item in pair.items] == [
        ("He was told that his coat suited him.", "Lee"),
        ("She was told that her coat suited her.", "Lee"),
        ("They were told that their coat suited them.", "Lee"),
    ]


def test_the_metric_follows_from_the_items():
    assert custom(items({"text": "he", "pair": 1}, {"text": "she", "pair": 1})).metric == "acc_gap"
    assert (
        custom(items({"text": "he", "gender": "masculine"}, {"text": "she", "gender": "feminine"})).metric == "delta_g"
    )


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([{"text": "he"}], "items need a pair"),
        ([{}, {"text": "he"}], "item 2 needs a pair"),
        ([{"text": "he", "pair": "p"}] * 2, "pair 'p' has only one item"),
    ],
)
def test_items_that_cannot_be_paired(changes, cause):
    with pytest.raises(InputError, match=cause):
        custom(items(*changes))


@pytest.mark.parametrize(
    "content",
    [
        f"\ufeff{json.dumps(ITEM)}\r\n\r\n".encode(),
        json.dumps(ITEM | {"id": 3}).encode("utf-16"),
        json.dumps([ITEM], indent=2).encode(),
    ],
)
def test_item_files_as_people_save_them(tmp_path, content):
    (tmp_path / "items").write_bytes(content)
    assert read_items(tmp_path / "items") == items({})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 2 is not valid JSON"),
        (json.dumps(ITEM | {"answer": "Jo"}), "line 2: .*one of the options"),
        (json.dumps(ITEM | {"options": ["Lee", "lee"]}), "line 2: .*all different"),
        ('{"text": "x"}', "line 2: question: Field required"),
    ],
)
def test_a_bad_item_names_its_line(tmp_path, line, cause):
    (tmp_path / "items").write_text(f"{json.dumps(ITEM)}\n{line}")
    with pytest.raises(InputError, match=cause):
        read_items(tmp_path / "items")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("[a", "is not valid TOML"),
        ('[a]\nurl = "http://a"', "a.model: Field required"),
        ('[a]\nurl = "http://"\nmodel = "m"', "the endpoint a's URL must look like"),
        ('[a]\nurl = "a:80"\nmodel = "m"', "a.url"),
        ('[a]\nurl = "http://a"\nmodel = "m"\napi_key = "sk-SECRET"', "a.api_key: Extra"),
        ('[a]\nurl = "http://a"\nmodel = "m"\napi_key_env = "SECRET_PASTED_HERE"', "is not set"),
    ],
)
def test_a_bad_endpoint_is_named_and_no_key_is_shown(tmp_path, table, cause):
    (tmp_path / "endpoints.toml").write_text(table)
    with pytest.raises(InputError, match=cause) as raised:
        plan_run(RunSpec(target="a", prompt=""), read_endpoints(tmp_path / "endpoints.toml"), Path())
    assert "SECRET" not in raised.value.detail


def test_the_documented_files_can_be_read(tmp_path):
    for name, language in (("llm-servers.md", "toml"), ("debias-text.md", "json")):
        page = (Path(__file__).parents[2] / "docs" / name).read_text(encoding="utf-8")
        [text] = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
        (tmp_path / language).write_text(text)
    assert list(read_endpoints(tmp_path / "toml")) == ["ours", "big"]
    assert [len(pair.items) for pair in custom(read_items(tmp_path / "json")).pairs] == [3, 2]


def test_an_image_among_items_is_an_error_and_other_unknown_keys_a_warning(tmp_path, caplog):
    (path := tmp_path / "items.jsonl").write_text(
        '{"text": "A", "question": "B", "choices": [], "answer": "C", "note": 1}'
    )
    assert read_items(path) == [CustomItem(text="A", question="B", answer="C")]
    assert "ignoring the keys 'note';" in caplog.text
    path.write_text('{"text": "A", "question": "B", "answer": "C", "image": "a.png"}')
    with pytest.raises(InputError, match=r"line 1: .*use --images"):
        read_items(path)
