"""The files that describing models, data sets and shops produce give every command the same descriptions."""

import io
import json
import sys
import tracemalloc

import pytest

from connote.documents.formats import format_of, read_document, read_source
from connote.documents.found import Description
from connote.records.columns import Columns
from connote.records.reader import RecordReader
from connote.records.types import BadRecord, ReadOptions, Split
from connote.runs.reading import RunOptions, read_entries, read_pairs
from connote_core.errors import InputError
from connote_core.readers.decoding import LONGEST_LINE
from connote_core.readers.rows import read_rows

ONE, TWO = "A rower with a square jaw", "Someone with braids, laughing"
ROWS = [("a.jpg", ONE), ("b.jpg", TWO)]
ASKED = "Describe the picture."


def lines(record):
    return "".join(json.dumps(record(id_, text)) + "\n" for id_, text in ROWS)


def listed(record):
    return [record(id_, text) for id_, text in ROWS]


def table(header, row):
    return f"{header}\n" + "".join(row.format(id=id_, text=f'"{text}"') + "\n" for id_, text in ROWS)


def reply(content):
    return {"id": "chatcmpl-1", "choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]}


def batch_line(id_, text, run="x"):
    return {"id": f"req-{run}-{id_}", "custom_id": id_, "response": {"body": reply(text)}, "error": None}


def responses_line(id_, text):
    thought = {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": "Hmm."}]}
    said = {"type": "message", "id": "msg", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    return {"custom_id": id_, "response": {"body": {"id": "resp", "object": "response", "output": [thought, said]}}}


def anthropic_line(id_, text):
    content = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": text}]
    return {"custom_id": id_, "result": {"message": {"id": "msg", "role": "assistant", "content": content}}}


def gemini_line(id_, text):
    content = {"role": "model", "parts": [{"text": "Hmm.", "thought": True}, {"text": text}]}
    request = {"contents": [{"parts": [{"text": ASKED}]}]}
    return {"key": id_, "request": request, "response": {"candidates": [{"content": content, "finishReason": "STOP"}]}}


def messages(id_, text):
    asked = {"role": "user", "content": [{"type": "text", "text": ASKED}]}
    turns = [{"role": "system", "content": "Be brief."}, asked, {"role": "assistant", "content": text}]
    return {"id": id_, "messages": turns}


def conversation(id_, text):
    return {"image": id_, "conversations": [{"from": "human", "value": ASKED}, {"from": "gpt", "value": text}]}


def karpathy(id_, text):
    return {"filename": id_, "split": "test", "sentences": [{"tokens": text.split(), "raw": text, "sentid": 1}]}


FILES = {
    "batch.jsonl": lines(batch_line),
    "responses.jsonl": lines(responses_line),
    "anthropic.jsonl": lines(anthropic_line),
    "gemini.jsonl": lines(gemini_line),
    "messages.jsonl": lines(messages),
    "replies.jsonl": lines(lambda id_, text: {"id": id_, "prompt": {"text": ASKED}, "reply": reply(text)}),
    "conversations.json": json.dumps(listed(conversation), indent=1),
    "wrapped-chats.json": json.dumps({"data": listed(messages)}),
    "karpathy.json": json.dumps({"images": listed(karpathy), "dataset": "mine"}),
    "metadata.jsonl": lines(lambda id_, text: {"file_name": id_, "text": text}),
    "answers.jsonl": lines(lambda id_, text: {"question_id": id_, "prompt": ASKED, "response": text, "model_id": "m"}),
    "pipeline.jsonl": lines(lambda id_, text: [{"image": id_, "generated_text": text}]),
    "nested.json": json.dumps({"id": "run", "data": {"items": listed(lambda id_, text: {"src": id_, "alt": text})}}),
    "by-name.json": json.dumps(dict(ROWS)),
    "by-name-with-lists.json": json.dumps({id_: [text] for id_, text in ROWS}),
    "by-name-with-records.json": json.dumps({id_: {"caption": text, "width": 1} for id_, text in ROWS}),
    "team.json": json.dumps(listed(lambda id_, text: {"role": "developer", "text": "Hi", "src": id_, "alt": text})),
    "questions.jsonl": lines(lambda id_, text: {"id": id_, "type": "reasoning", "caption": text}),
    "products.json": json.dumps(
        listed(lambda id_, text: {"description": "A cap", "images": [{"src": id_, "alt": text}]})
    ),
    "pandas.json": json.dumps({"image": {"0": "a.jpg", "1": "b.jpg"}, "caption": {"0": ONE, "1": TWO}}),
    "pandas-split.json": json.dumps({"columns": ["image", "caption"], "index": [0, 1], "data": ROWS}),
    "metadata.csv": table("file_name,caption", "{id},{text}"),
    "shop.csv": table("Title,Description,Product image URL,Image alt text", "Cap,A wool cap.,{id},{text}"),
    "library.csv": table("Image ID,Alt text (English),Description", "{id},{text},Staff photo"),
    "odd-heading.csv": table("Handle,Image Src,2024,Image Alt Text", "cap,{id},1,{text}"),
    "altitude.csv": table("file,alt,description", "{id},1200,{text}"),
    "cms.csv": table("filename,cms:Image:alt,Alt text length", "{id},{text},12"),
    "own-header.csv": table("Image number,Alt text for the image", "{id},{text}"),
    "titled.csv": "Image descriptions, May\n\n" + table("file,caption", "{id},{text}"),
    "spaced-quote.csv": table("id,text,width", "{id},{text} ,3"),
    "colons.txt": f"a.jpg : {ONE}\nb.jpg: {TWO}\n",
    "tabs.txt": f"a.jpg\t{ONE}\nb.jpg\t{TWO}\n",
}


def records(content, name="", warnings=None, **options):
    content = content.encode() if isinstance(content, str) else content
    reader = RecordReader(content, name, ReadOptions(**options), ([] if warnings is None else warnings).append)
    return [(each.id, f"!{each.message}" if isinstance(each, BadRecord) else each.text) for each in reader]


def checked(content, name=""):
    columns = Columns(ReadOptions(every_field=True, split=Split.PARAGRAPH), lambda _: None)
    found = list(read_document(content, format_of(name, content, columns), columns))
    for each in found:
        assert isinstance(each, Description), each
        start, end = each.excerpt.source_span(0, len(each.excerpt))
        assert content[start:end] == each.excerpt.text
    return [(each.record.id, each.excerpt.text) for each in found]


@pytest.mark.parametrize("name", FILES)
def test_every_command_reads_the_same_descriptions_and_ids(name, tmp_path):
    (tmp_path / name).write_text(FILES[name])
    assert records(FILES[name], name) == checked(FILES[name], name) == ROWS
    assert [(each.id, each.text) for each in read_entries(tmp_path / name, RunOptions(print))] == ROWS
    if name not in ("titled.csv", "odd-heading.csv", "altitude.csv"):
        assert records(FILES[name]) == checked(FILES[name]) == ROWS


def test_batches_are_paired_by_their_custom_ids(tmp_path):
    for run, rows in (("old", ROWS), ("new", ROWS[::-1])):
        (tmp_path / run).write_text("\n".join(json.dumps(batch_line(*row, run)) for row in rows))
    pairs = read_pairs(tmp_path / "old", tmp_path / "new", RunOptions(print))
    assert [each[:2] for each in pairs.old] == [each[:2] for each in pairs.new] == ROWS


def test_a_failed_request_of_a_batch_gives_its_error():
    failed = json.dumps({"custom_id": "c.jpg", "response": None, "error": {"message": "Too large."}})
    expected = ("c.jpg", "!line 1 has an error in place of a description: Too large.")
    assert records(f"{failed}\n{FILES['batch.jsonl']}") == [expected, *ROWS]


def test_keys_are_ids_only_where_they_look_it():
    assert records(json.dumps({"p1": {"alt": ONE}, "p2": {"alt": TWO}})) == [("p1", ONE), ("p2", TWO)]
    both = json.dumps({"before": {"alt": ONE}, "after": {"alt": TWO}})
    with pytest.raises(InputError, match=r"from 'before\.alt', 'after\.alt'"):
        records(both)
    assert (records(both, field="after.alt"), len(records(both, field="alt"))) == ([(None, TWO)], 2)


def test_a_file_of_prompts_holds_no_descriptions():
    with pytest.raises(InputError, match="no field that holds text"):
        records(lines(lambda id_, text: {"custom_id": id_, "body": {"messages": [{"role": "user", "content": text}]}}))


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("batch.jsonl", "response.body.choices.0.message.content"),
        ("batch.jsonl", "response.body.choices[0].message.content"),
        ("batch.jsonl", "message.content"),
        ("anthropic.jsonl", "result.message.content.1.text"),
        ("messages.jsonl", "messages.-1.content"),
        ("conversations.json", "conversations.value"),
        ("nested.json", "data.items.alt"),
        ("karpathy.json", "sentences.0.raw"),
    ],
)
def test_a_field_may_be_a_dotted_path(name, field):
    assert records(FILES[name], name, field=field) == ROWS


def test_ids_and_labels_may_be_dotted_paths(tmp_path):
    content = lines(lambda id_, text: {"id": 1, "meta": {"name": id_, "sex": "F"}, "out": {"a": text, "b": "Other"}})
    (path := tmp_path / "run.jsonl").write_text(content)
    entries = read_entries(path, RunOptions(print, "out.a", "meta.name", "meta.sex"))
    assert list(entries) == [(*row, "woman") for row in ROWS]
    with pytest.raises(InputError, match=r"has no field 'gender'; besides the text, it has 'id', 'meta\.name'"):
        list(read_entries(path, RunOptions(print, "out.a", gender_field="gender")))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(lambda id_, text: {"id": id_, "n": 1, "at": "2026-01-02", "v1": text, "v2": {"x": text}})),
        ("a.csv", table("id,n,link,v1,v2.x", "{id},1,https://example.com/a,{text},{text}")),
    ],
)
def test_an_error_offers_only_fields_that_work(name, content):
    reader = RecordReader(content.encode(), name, ReadOptions(), print)
    with pytest.raises(InputError, match=r"--field from 'v1', 'v2\.x'(\.|$)"):
        list(reader)
    assert [records(content, name, field=field) for field in reader.columns.usable] == [ROWS, ROWS]


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        ("a.csv", FILES["shop.csv"], "read 'Image alt text' and not 'Description'"),
        ("a.json", FILES["products.json"], "read 'images.alt' and not 'description'"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b", "caption": "c"}', "read 'text' and not 'caption'"),
        ("a.csv", "id,caption,width\n1,,640\n2, ,800\n", "every description in 'caption' is empty"),
        ("a.csv", "id,alt,width\n,,px\n1,A dog,640\n", "the description is empty in 1 of 2 records"),
        ("a.csv", "id,alt,width\n1,A dog,640\nTotal,,640\n", "line 3 holds totals"),
        ("a.html", "<!doctype html>\n<img alt='A dog'>", "looks like markup"),
    ],
)
def test_what_was_assumed_is_said(name, content, warning):
    warnings = []
    records(content, name, warnings)
    assert [each[: len(warning)] for each in warnings] == [warning]


@pytest.mark.parametrize("caption", ["Company logo", "Sign with text", "Photo caption", "Alt rock band", "Text"])
def test_a_caption_is_never_taken_for_the_header(caption):
    content = f"Ref,What the picture shows to readers\n101,{ONE}\n102,{caption}\n103,Red bicycle\n"
    with pytest.raises(InputError, match="--field from 'What the picture shows to readers'"):
        records(content, "a.csv")
    if caption != "Text":
        assert [text for _, text in records(f"{ONE}\n{caption}\nRed bicycle\n", "a.csv")] == [
            ONE,
            caption,
            "Red bicycle",
        ]


@pytest.mark.parametrize("content", ["id,alt\n1,a\n,b\n,c\n2,d\n", '[{"id": 1, "alt": "a"}, {"id": "", "alt": "b"}]'])
def test_a_blank_id_collides_with_no_other(content):
    ids = [each["id"] for each in RecordReader(content.encode(), "", ReadOptions(), print).inputs()]
    assert (ids[:2], len(set(ids))) == (["1", "(record 2)"], len(ids))


@pytest.mark.parametrize("line", ["The bearded man in photo.jpg: he smiles.", "Saved as a.png, it shows a man."])
def test_a_sentence_that_names_a_file_is_kept_whole(line):
    assert records(line) == [(None, line)]


@pytest.mark.parametrize("text", ["A café", "JOSÉ’S guest at the “CAFÉ”"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("lines_before", [0, 30_000])
def test_accents_survive_wherever_they_first_occur(text, encoding, lines_before):
    content = ("Plain words\n" * lines_before + text).encode(encoding)
    assert "\n".join(text for _, text in records(content)[lines_before:]) == text


def test_a_byte_that_does_not_fit_the_rest_is_named():
    with pytest.raises(InputError, match="not valid utf-8 at line 100001"):
        records("Café\n".encode() * 100_000 + b"Caf\xe9\n")


@pytest.fixture
def parquet():
    pyarrow = pytest.importorskip("pyarrow")
    rows = listed(lambda id_, text: {"image": {"bytes": b"\xff\xd8", "path": id_}, "captions": [text], "width": 1})
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(rows), saved := io.BytesIO())
    return saved.getvalue()


def test_parquet(parquet):
    assert records(parquet, "a.parquet") == records(parquet) == ROWS
    assert checked(read_source(io.BufferedReader(io.BytesIO(parquet)), print, is_parquet=True), "a.parquet") == ROWS
    with pytest.raises(InputError, match="not valid Parquet"):
        records(parquet[:-20], "a.parquet")


def test_parquet_names_its_extra(parquet, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"connote\[parquet\]"):
        records(parquet)


@pytest.mark.parametrize("content", ["file name;meta.n\na.jpg;1\n", '[{"file_name": "a.jpg", "meta": {"n": 1.0}}]'])
def test_rows_of_metadata(content, tmp_path):
    (tmp_path / "metadata").write_text(content)
    [(_, row)] = read_rows(tmp_path / "metadata", lambda names: len(names) > 1)
    assert (row.text("file_name"), row.text("meta.n"), row.text("other")) == ("a.jpg", "1", None)


class Generated(io.RawIOBase):
    """A file of 100 MB that is never in memory."""

    def __init__(self, head, filler, tail):
        self._blocks = iter([head, *[filler * (50_000 // len(filler))] * 2000, tail])

    def readable(self):
        return True

    def readinto(self, buffer):
        block = next(self._blocks, b"")
        buffer[: len(block)] = block
        return len(block)


@pytest.mark.parametrize(
    ("name", "head", "tail"),
    [
        ("a.txt", b"Before\n", b"\nAfter\n"),
        ("a.csv", b'text,id\nBefore,1\n"', b'",2\nAfter,3\n'),
        ("a.jsonl", b'"Before"\n{"id": 2, "text": "', b'"}\n"After"\n'),
    ],
)
def test_a_huge_line_fails_alone_in_bounded_memory(name, head, tail):
    tracemalloc.start()
    try:
        before, huge, after = records(io.BufferedReader(Generated(head, b"a beard, ", tail)), name)
        assert tracemalloc.get_traced_memory()[1] < 2 * LONGEST_LINE
    finally:
        tracemalloc.stop()
    assert (before[1], after[1]) == ("Before", "After")
    assert "is longer than the limit of 16,777,216 characters" in huge[1]


def test_a_huge_cell_of_many_lines_and_a_huge_line_of_markup_are_refused():
    with pytest.raises(InputError, match="line 2 opens a quoted cell that is longer than the limit"):
        records(io.BufferedReader(Generated(b'id,text\n1,"', b"a beard, " * 100 + b"\n", b'"\n')), "a.csv")
    with pytest.raises(InputError, match="line 3 is longer than the limit"):
        records(io.BufferedReader(Generated(b'[\n{"id": 1,\n"text": "', b"a beard, ", b'"}\n]')), "a.json")
    with pytest.raises(InputError, match="line 1 is longer than the limit"):
        read_source(io.BufferedReader(Generated(b'<img alt="', b"a beard, ", b'">')), print)


def test_a_data_set_on_one_line_is_not_a_huge_line():
    assert len(records(json.dumps([{"text": "word " * 20_000}] * 200), "a.json")) == 200
