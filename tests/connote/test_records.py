import csv
import gzip
import io
import json
import random
from contextlib import suppress
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote.records.reader import RecordReader
from connote.records.types import InputFormat, ReadOptions, Split
from connote_core.errors import InputError
from connote_core.profiling.items import Item, as_items

FIRST, SECOND = "A café owner, who’s tall.", "She has long hair."
ROWS = [("a", FIRST), ("b", SECOND)]
NUMBERED = [("0", FIRST), ("1", SECOND)]
CSV = f'id,text\na,"{FIRST}"\nb,{SECOND}\n'
RECORDS = [{"id": "a", "text": FIRST}, {"id": "b", "text": SECOND}]
JSON_LINES = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in RECORDS)


def read(content, name="", field=None, warnings=None, **options):
    """Each item as (id, text), or as (id, "!" and the cause) if it failed."""
    content = content.encode() if isinstance(content, str) else content
    warn = ([] if warnings is None else warnings).append
    values = RecordReader(content, name, ReadOptions(field=field, **options), warn).inputs()
    return [(slot.id, slot.text if isinstance(slot, Item) else f"!{slot.error.detail}") for slot in as_items(values)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", CSV, ROWS),
        ("a.jsonl", JSON_LINES, ROWS),
        ("a.json", json.dumps(RECORDS, indent=1, ensure_ascii=False), ROWS),
        ("a.txt", f"{FIRST}\n\n  \n{SECOND}", NUMBERED),
    ],
    ids=["csv", "jsonl", "json", "text"],
)
def test_encodings_and_line_ends_with_and_without_a_file_name(name, content, expected, encoding, line_end):
    saved = content.replace("\n", line_end).encode(encoding)
    assert read(saved, name) == read(saved) == expected


@pytest.mark.parametrize(
    "content",
    [
        f"id;text\na;{FIRST}\nb;{SECOND}\n",
        f"id\ttext\na\t{FIRST}\nb\t{SECOND}\n",
        f"sep=;\nid;text\na;{FIRST}\nb;{SECOND}\n",
        f'Alt Text , ID \n"{FIRST}", a\n{SECOND}, b\n',
        f'id, caption, size\na, "{FIRST}", 1\nb, "{SECOND}"\n',
        f"Image descriptions, May\n\n{CSV}",
        f"Description\n{CSV}",
        f"Description,Export of captions\nDate,2026-05-01\n\n{CSV}",
        f'id,text,\n\na,"{FIRST}",\n,,\nb,{SECOND},\n,,\n',
        f'id,wording\na,"{FIRST}"\nb,{SECOND}\n',
        f',id,description\n0,a,"{FIRST}"\n1,b,{SECOND}\n',
    ],
)
def test_tables_as_people_save_them(content):
    assert read(content, "export.CSV") == ROWS


def test_one_column_needs_no_quotes():
    content = f"Text\n{FIRST}\n{SECOND}\n"
    assert read(content, "a.csv") == read(content) == NUMBERED
    assert read("Contents\n\nOne,\ntwo", split=Split.PARAGRAPH) == [("0", "Contents"), ("1", "One,\ntwo")]


def test_a_nameless_table_is_read_or_named():
    assert read(f"sep=,\n{CSV}") == ROWS
    warnings = []
    read(f"Export\n\n{CSV}", warnings=warnings)
    assert [each[:39] for each in warnings] == ["line 3 looks like the header of a table"]


@pytest.mark.parametrize("first", [f'"{FIRST}"', FIRST])
def test_a_missing_header_loses_no_row(first):
    warnings = []
    assert read(f"{first}\n{SECOND}\n", "a.csv", warnings=warnings) == NUMBERED
    assert "no header" in warnings[0]


def test_a_stray_quote_does_not_swallow_the_rows_below():
    content = 'id,text\na,"Tall man\nb,Bald man\nc,"Two\nlines"\nd,"Hi" she says\n'
    assert read(content, "a.csv") == [
        ("a", '"Tall man'),
        ("b", "Bald man"),
        ("c", "Two\nlines"),
        ("d", '"Hi" she says'),
    ]


def test_a_ragged_row_fails_alone_and_is_not_cut_short():
    extra, short, empty = read("id,text\na,Tall, with freckles\nb\nc,\n", "a.csv")
    assert extra[1].startswith("!line 2 has 3 cells under 2 headings")
    assert short == ("b", "!line 3 ends before the column 'text'")
    assert empty == ("c", "")


def test_a_cell_past_the_csv_modules_limit_is_read_whole():
    assert read(f'id,text\na,"{"x " * 100_000}"\n', "a.csv") == [("a", "x " * 100_000)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", JSON_LINES),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps({"descriptions": RECORDS})),
        ("a.json", json.dumps({"images": [{"id": 1}], "annotations": RECORDS}, indent=2)),
        ("a.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.jsonl", JSON_LINES.replace('"text"', '"Caption"').replace('"id"', '"ID"')),
        ("a.jsonl", "".join(f"\ufeff{line}" for line in JSON_LINES.splitlines(keepends=True))),
    ],
)
def test_json_in_its_usual_shapes(name, content):
    assert read(content, name) == ROWS


def test_json_strings_need_no_field():
    assert read(json.dumps([FIRST, SECOND]), "a.json") == NUMBERED


@pytest.mark.parametrize(
    ("bad_line", "cause"),
    [
        ('{"text": "torn', "is not valid JSON at column 10: Unterminated string"),
        ('{"other": 1}', "has no field 'text'"),
        ('{"text": null}', "must be a string"),
        ("[1, 2]", "must be a string"),
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "\\ud800"}', "lone surrogate"),
    ],
    ids=range(6),
)
@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_bad_json_line_fails_alone(bad_line, cause, position):
    lines = JSON_LINES.splitlines()
    lines.insert(position, bad_line)
    items = read("\n".join(lines), "a.jsonl")
    assert cause in items.pop(position)[1]
    assert items == ROWS


@pytest.mark.parametrize(
    ("name", "content", "field", "cause"),
    [
        ("a.csv", "id,alt,caption\n1,a,b\n", None, "--field from 'alt', 'caption'"),
        ("a.csv", "id,left,right\n1,a,b\n", None, "--field from 'left', 'right'"),
        ("a.csv", "a.png,A tall man\nb.png,A dog\n", None, "add a header row"),
        ("a.csv", "text,text\na,b\n", None, "more than one column named 'text'"),
        ("a.csv", CSV, "body", "has no field 'body'; choose from 'text'$"),
        ("a.jsonl", '{"left": "a", "right": "b"}\n', None, "--field from 'left', 'right'"),
        ("a.json", '[\n{"text": "a"},\n]', None, "not valid JSON at line"),
        ("a.csv", b"PK\x03\x04rest", None, "save it as CSV"),
        ("a.jsonl.gz", gzip.compress(b"{}"), None, "gunzip"),
        ("a.txt", b"\x89PNG\r\n", None, "is an image"),
        ("a.txt", random.Random(0).randbytes(500), None, "binary file"),
        ("a.txt", bytes(100), None, "binary file"),
        ("a.txt", "tall".encode("utf-16")[:-1], None, "not valid utf-16"),
    ],
    ids=range(13),
)
def test_a_bad_file_names_the_cause(name, content, field, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name, field)


@pytest.mark.parametrize(("name", "content"), [("a.csv", "id,size\n1,a\n"), ("a.json", '{"id": 1, "size": "a"}')])
def test_the_only_field_besides_the_id_is_read_with_a_warning(name, content):
    warnings = []
    assert read(content, name, warnings=warnings) == [("1", "a")]
    assert warnings == ["no field has a usual name for text, so 'size' was read"]


def test_the_field_option_settles_it():
    assert read("id,alt,Long Caption\n1,a,b\n", "a.csv", "long_caption") == [("1", "b")]


def test_phrases_prefer_their_own_column():
    assert read("text,attribute\na,b\n", "a.csv", phrases=True) == [("0", "b")]


@pytest.mark.parametrize(
    "line", ["[Image] A tall man.", "{name} is tall.", "Text.", "A tall man, text, and a dog on a lead."]
)
def test_prose_is_not_mistaken_for_data(line):
    assert read(line) == [("0", line)]


def test_the_format_and_encoding_options_override_the_guesses():
    assert read(CSV, "a.csv", format=InputFormat.TEXT)[0] == ("0", "id,text")
    assert read("высокий".encode("cp1251"), encoding="cp1251") == [("0", "высокий")]
    with pytest.raises(InputError, match="not a known text encoding"):
        read("tall", encoding="klingon")


def test_a_guessed_encoding_is_reported_once():
    warnings = []
    assert read(b"ok\ncaf\xe9\nJOS\xc9\x92S\n\xe9", warnings=warnings) == [
        ("0", "ok"),
        ("1", "café"),
        ("2", "JOSÉ’S"),
        ("3", "é"),
    ]
    assert len(warnings) == 1
    assert "line 2" in warnings[0]


def test_paragraphs():
    assert read("\nShe has\r\nlong hair.\n \n\nHe is tall.", split=Split.PARAGRAPH) == [
        ("0", "She has\nlong hair."),
        ("1", "He is tall."),
    ]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json", "a.jsonl"])
def test_an_empty_file_has_no_items(name):
    assert read(b"", name) == read("\n \n", name) == []


@pytest.mark.parametrize(
    ("name", "line"), [("a.txt", b"tall\n"), ("a.csv", b"text\n"), ("a.jsonl", b'{"text": "tall"}\n')]
)
def test_line_based_files_are_not_read_whole(name, line):
    class Endless(io.RawIOBase):
        reads = count()

        def readable(self):
            return True

        def readinto(self, buffer):
            assert next(self.reads) < 2_000
            buffer[: len(line)] = line
            return len(line)

    values = RecordReader(io.BufferedReader(Endless()), name, ReadOptions(), print)
    assert len(list(islice(values, 1_000))) == 1_000


CELLS = st.text(st.sampled_from('ab ,;\t|"\n\ré😀\u2028'), max_size=12)


@given(st.lists(CELLS, max_size=8), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16"]))
def test_any_written_table_reads_back(texts, separator, encoding):
    rows = [(f"r{number}", text) for number, text in enumerate(texts)]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([("id", "text"), *rows])
    assert read(saved.getvalue().encode(encoding), "a.csv") == rows


@given(
    st.binary(max_size=60) | st.text('{}[]":,;\n\\ 1textid', max_size=40),
    st.sampled_from(["", "a.csv", "a.json", "a.jsonl"]),
)
def test_any_bytes_give_items_or_an_input_error(content, name):
    with suppress(InputError):
        assert all(isinstance(text, str) for _, text in read(content, name))
