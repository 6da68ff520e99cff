"""`POST /v1/descriptions`. The reader has its own tests, so these cover what the route adds."""

import json

import httpx
import pytest

from tests.support.processes import json_lines, run_connote

JAW, HAIR = "A person, with a firm jaw.", "Zoé has long hair."


@pytest.fixture(scope="module")
def read(server_url):
    def post(content, **parameters):
        return client.post("/v1/descriptions", content=content, params=parameters)

    with httpx.Client(base_url=server_url, timeout=60) as client:
        yield post


def test_it_agrees_with_the_command(read, tmp_path):
    content = f'Export of May\n\nImage ID,Alt Text,Gender\nimg-7,"{JAW}",\n,{HAIR},f\n'.encode("utf-16")
    (tmp_path / "alt.csv").write_bytes(content)
    profiles = json_lines(run_connote("profile", "--file", tmp_path / "alt.csv", "--format", "jsonl").stdout)
    contents = read(content, name="alt.csv").json()
    ids = [each["id"] for each in contents["descriptions"]]
    assert ids == [each["id"] for each in profiles] == ["img-7", "(record 2)"]
    assert [(each["text"], each["gender"]) for each in contents["descriptions"]] == [(JAW, None), (HAIR, "f")]
    assert (contents["field"], contents["id_field"], contents["is_plain_text"]) == ("Alt Text", "Image ID", False)


def test_an_unclear_field_is_left_to_the_caller(read):
    content = json.dumps([{"id": 1, "first": JAW, "second": HAIR}])
    asked = read(content).json()
    assert (asked["needs_field"], asked["descriptions"], asked["fields"]) == (True, [], ["first", "second", "id"])
    [chosen] = read(content, field="second", id_field="").json()["descriptions"]
    assert (chosen["id"], chosen["text"]) == (None, HAIR)


def test_a_bad_record_fails_alone(read):
    lines = '{"text": "a"}\n{"text": \n{"text": "\\ud800"}\n{"id": "\\ud800", "text": "b"}\n'
    descriptions = read(lines, name="run.jsonl").json()["descriptions"]
    assert [each["text"] or each["error"]["code"] for each in descriptions] == [
        *("a", "unreadable_record", "invalid_unicode", "b")
    ]


@pytest.mark.parametrize(
    ("content", "parameters", "status", "words"),
    [
        ("", {}, 422, "holds no descriptions"),
        ("id,text\na,b\n", {"field": "alt"}, 422, "has no field 'alt'"),
        ("id,text\na,b\n", {"id_field": "key"}, 422, "has no field 'key'"),
        ("<img alt='x'>", {"name": "page.HTML"}, 422, "connote check"),
        ("PAR1", {}, 422, "Parquet"),
        ("x\n" * 10_001, {}, 413, "10,000"),
        (json.dumps({"scene": "s" * 2_000, "items": [{"text": "x"}] * 9_000}), {}, 413, "too large"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_used_is_refused_with_the_reason(read, content, parameters, status, words):
    reply = read(content, **parameters)
    assert (reply.status_code, words in reply.json()["detail"]) == (status, True)
