import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote.output.csv_format import CsvFormat
from connote.output.json_formats import JsonFormat, JsonLinesFormat
from connote.output.table import TableFormat
from connote_core.escaping import for_spreadsheet, for_terminal

ESCAPES = "\x1b[2J\x9b31m\x07\u202e"


def written(output, outcomes, text=""):
    body = output.separator.join(output.render(outcome, text) for outcome in outcomes)
    return (output.opening + body if body else "") + output.closing(is_empty=not body, has_ratings=True)


def table(kind):
    return TableFormat(io.StringIO(), kind)


def csv_rows(kind, outcomes, **options):
    return list(csv.DictReader(io.StringIO(written(CsvFormat(kind, **options), outcomes))))


@pytest.mark.parametrize("cell", ["=1+1", "+1", "-1", "@SUM(A1)", "  =1", "\t=1", "＝1", '"=1'])
def test_a_formula_is_defused(cell):
    assert for_spreadsheet(cell).startswith("'")


def test_a_formula_after_another_locales_separator_is_defused():
    assert for_spreadsheet("a;=1") == "a;'=1"


def test_ordinary_text_is_left_alone():
    assert (
        for_spreadsheet("wide-set eyes, café 😀") == for_terminal("wide-set eyes, café 😀") == "wide-set eyes, café 😀"
    )


@given(st.text(st.characters(max_codepoint=0x2100) | st.characters(categories=["Cs"])))
def test_no_control_code_reaches_a_terminal(text):
    assert not re.search(rb"[\x00-\x1f\x7f]|\xc2[\x80-\x9f]", for_terminal(text).encode())


@pytest.mark.parametrize(
    "output_format",
    [table(connote.Score), JsonLinesFormat(), JsonFormat("scores"), CsvFormat(connote.Score)],
)
def test_no_format_carries_escape_codes(output_format):
    scores = connote.score_many([{"id": ESCAPES, "phrase": f"long hair{ESCAPES}"}, {"id": ESCAPES}])
    output = written(output_format, [*scores, *connote.profile_many([{"id": ESCAPES, "text": ""}])], ESCAPES)
    assert "long hair" in output
    assert not set(output) & set("\x1b\x9b\x07\u202e")


def test_csv_has_a_row_for_every_input_and_keeps_numbers_numeric():
    rated, empty, failed = csv_rows(
        connote.Profile, connote.profile_many([{"id": "=A1", "text": "He has a firm jaw."}, "", 5])
    )
    assert (rated["id"], rated["phrase"], rated["lean"], rated["top"], rated["man_high"]) == (
        "'=A1",
        "a firm jaw",
        "-2.9",
        "man",
        "6.66",
    )
    assert (empty["index"], empty["phrase"], empty["error_code"]) == ("1", "", "")
    assert (failed["index"], failed["error_code"]) == ("2", "invalid_type")


def test_no_winner_is_shown_unless_it_is_decisive():
    score = connote.score("gray hair")
    assert (score.top, score.decisive) == ("woman", False)
    assert csv_rows(connote.Score, [score])[0]["top"] == ""
    assert written(table(connote.Score), [score]).splitlines()[1].split()[-2] == "unclear"


def test_the_table_keeps_people_apart_and_shows_markup_as_text():
    text = "[bold]A man with a firm jaw hugs a woman with long hair and no freckles."
    lines = [
        " ".join(line.split()[:5])
        for line in written(table(connote.Profile), [connote.profile(text)], text).splitlines()
    ]
    assert lines[0].startswith("[0] [bold]A man")
    assert lines[2:5] == ["Person 1 (the text says", "a firm jaw 3.2 ██▊", "Person 2 (the text says"]
    assert lines[6].startswith("freckles (negated)")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_json_is_whole_for_any_count(count):
    scores = [connote.score("long hair")] * count
    assert json.loads(written(JsonFormat("scores"), scores)) == {"scores": [s.model_dump(mode="json") for s in scores]}


DRESSED = "Alex has freckles, and wears an elegant black dress."


def test_csv_has_rows_for_cues_only_when_asked():
    profile = connote.profile(DRESSED)
    [released] = csv_rows(connote.Profile, [profile])
    rows = csv_rows(connote.Profile, [profile], cue_rows=True)
    assert list(rows[0]) == [*released, "label", "overall_lean", "signal"]
    assert sorted(row["category"] for row in rows[1:]) == ["clothing", "impression"]
    assert {(row["label"], float(row["signal"])) for row in rows} == {("Alex", profile.signal)}


def test_the_table_tells_facts_from_impressions_and_gives_the_overall_lean():
    profile = connote.profile(DRESSED)
    lines = written(table(connote.Profile), [profile], DRESSED).splitlines()
    last_words = {" ".join(line.split()[:2]): line.split()[-1] for line in lines if line}
    assert (last_words["a black"], last_words["an elegant"]) == ("worn", "impression")
    assert last_words["overall lean"] == f"{profile.people[0].overall_lean:+.1f}"
