import codecs
import csv
import io
import json
import random

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, drop, finished, violations, visiting

JAW, HAIR = "A person, with a firm jaw.", "Zoé has long hair."
PLAIN = [(None, JAW), (None, HAIR)]
WITH_IDS = [("a", JAW), ("b", HAIR)]
TABLE = f'id,Alt Text\na,"{JAW}"\nb,{HAIR}\n'
TABS = f"id\ttext\r\na\t{JAW}\r\nb\t{HAIR}\r\n"
RECORDS = [{"id": "a", "caption": JAW}, {"id": "b", "caption": HAIR}]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)

READ = """async (files) => {
  const { readFile } = await import("./static/js/files/read.js");
  const { textField } = await import("./static/js/files/fields.js");
  const items = (source) => source.items({ field: textField(source.fields) });
  const read = ([name, bytes]) => readFile(new File([new Uint8Array(bytes)], name));
  return Promise.all(files.map((file) => read(file).then(items, (error) => error.message)));
}"""


@pytest.fixture(scope="module")
def read(browser, server_url):
    """For each file, its ids with their texts or faults, or else the reason why it was refused."""

    def read_files(*files):
        contents = [[name, list(body.encode() if isinstance(body, str) else body)] for name, body in files]
        return [
            items if isinstance(items, str) else [(e.get("id") or None, e.get("fault") or e["text"]) for e in items]
            for items in page.evaluate(READ, contents)
        ]

    with visiting(browser, server_url) as page:
        yield read_files


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("crlf.txt", f"\ufeff{JAW}\r\n\r\n{HAIR}", PLAIN),
        ("old-mac.txt", f"{JAW}\r{HAIR}\r", PLAIN),
        ("windows.txt", f"{JAW}\n{HAIR}".encode("cp1252"), PLAIN),
        ("mixed.txt", f"{HAIR}\n".encode() + HAIR.encode("cp1252"), [(None, HAIR)] * 2),
        ("bracket.txt", "[Photo] A person.", [(None, "[Photo] A person.")]),
        ("excel.txt", TABS.encode("utf-16"), WITH_IDS),
        ("big-endian.tsv", codecs.BOM_UTF16_BE + TABS.encode("utf-16-be"), WITH_IDS),
        ("unmarked.tsv", TABS.encode("utf-16-le"), WITH_IDS),
        ("bom.CSV", f"\ufeff{TABLE}", WITH_IDS),
        ("title.csv", f"Export of May\n\n{TABLE},\n", WITH_IDS),
        ("semicolons.csv", f"sep=;\nID;text;\na;{JAW};\nb;{HAIR};", WITH_IDS),
        ("one-column.csv", f"description\n{JAW}\n{HAIR}", PLAIN),
        ("no-header.csv", f"{JAW}\n{HAIR}", PLAIN),
        ("long-name.csv", f'Seen by the team on this day,text\nMay,"{JAW}"\nMay,{HAIR}', PLAIN),
        ("other-name.csv", f'id,words\na,"{JAW}"\nb,{HAIR}', WITH_IDS),
        ("newline.csv", 'id,text\r\na,"One\r\n""two"""\r\n', [("a", 'One\n"two"')]),
        ("stray-quote.csv", 'id,text\na,"Tall\nb,6\'2" tall\n', [("a", '"Tall'), ("b", "6'2\" tall")]),
        ("short.csv", "id,text\na,x\nb\nc,y", [("a", "x"), ("b", "line 3 ends before “text”"), ("c", "y")]),
        ("list.json", json.dumps([JAW, HAIR]), PLAIN),
        ("body.json", json.dumps({"descriptions": RECORDS}, indent=1), WITH_IDS),
        ("coco.json", json.dumps({"images": [{"id": 1}], "annotations": RECORDS}), WITH_IDS),
        ("jq.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS), WITH_IDS),
        ("lines.json", LINES, WITH_IDS),
        ("lines", LINES.encode("utf-16"), WITH_IDS),
        ("long-id.jsonl", '{"id": 12345678901234567891, "text": "x"}', [("12345678901234567891", "x")]),
        ("broken.jsonl", f'{{"id": \n{LINES}', [(None, "line 1 is not valid JSON"), *WITH_IDS]),
        ("null.json", '[{"id": 0, "text": null}]', [("0", "record 1 has no text in “text”")]),
        ("number.json", '["x", 7]', [(None, "x"), (None, "record 2 is not text")]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_files_are_read_as_people_save_them(read, name, content, expected):
    assert read((name, content)) == [expected]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("sheet.xlsx", b"PK\x03\x04", "Save it as CSV"),
        ("photo.jpg", b"\xff\xd8\xff\xe0", "not pictures"),
        ("noise.txt", random.Random(0).randbytes(500), "not a text file"),
        ("wide.txt", JAW.encode("utf-32"), "UTF-32"),
        ("page.html", "<img alt='x'>", "connote check"),
        ("cut.json", json.dumps(RECORDS, indent=1)[:-9], "not valid JSON"),
        ("comment.json", f"// May\n{json.dumps([JAW, HAIR], indent=1)}", "not valid JSON"),
        ("header.csv", "id,text\n", "no descriptions"),
        ("empty.csv", "", "no descriptions"),
        ("empty.json", " \n", "no descriptions"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_other_files_are_refused_with_the_reason(read, name, content, reason):
    [refusal] = read((name, content))
    assert reason in refusal


def test_any_table_that_is_written_well_is_read_back(read):
    chance = random.Random(0)
    files, expected = [], []
    for _ in range(200):
        rows = [
            (f"r{row}", "a" + "".join(chance.choices('ab ,;\t|"\né😀', k=8))) for row in range(chance.randint(1, 6))
        ]
        out = io.StringIO()
        style = {"delimiter": chance.choice(",;\t|"), "quoting": chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
        csv.writer(out, **style).writerows([("id", "text"), *rows])
        files.append(("table.csv", out.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))))
        expected.append(rows)
    assert read(*files) == expected


def test_a_dropped_file_is_rated_and_what_was_typed_is_kept(page):
    page.locator("#text").fill("A draft.")
    page.get_by_role("link", name="Compare").click()
    drop(page, ("alt.csv", f"Title\n{TABLE}".encode("utf-16")))
    finished(page)
    expect(page.get_by_role("heading", level=3)).to_have_text(["Description 1: a", "Description 2: b"])
    expect(page.locator("#loaded")).to_contain_text("The header is on line 2")
    button(page, "Remove the file").click()
    expect(page.locator("#text")).to_be_focused()
    expect(page.locator("#text")).to_have_value("A draft.")


def test_an_unclear_column_is_asked_for(page):
    drop(page, ("two.csv", b"alt,caption\nShe has freckles.,He has a beard.\n"))
    field = page.get_by_label("Field that holds the descriptions")
    expect(field).to_be_focused()
    expect(field).to_have_accessible_description("Choose the field to rate.")
    assert violations(page) == []
    field.select_option("caption")
    button(page, "Rate the wording").click()
    expect(page.locator("#cards mark")).to_have_text(["a beard"])


def test_a_refused_file_is_named(page):
    drop(page, ("notes.pdf", b"%PDF-1.7"))
    expect(page.get_by_role("alert")).to_contain_text("“notes.pdf” is a PDF. Save it as text.")
    assert violations(page) == []
    drop(page, ("a.txt", b"a"), ("b.txt", b"b"))
    expect(page.get_by_role("alert")).to_contain_text("Drop one file at a time")
