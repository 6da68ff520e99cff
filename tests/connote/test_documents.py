"""What each reader takes for a description, and where it says that the text stands."""

import csv
import html
import io
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connote.documents.formats import format_of, read_document
from connote.documents.found import Comment, Description, ParseError, ParseWarning
from connote.documents.kinds import DocumentFormat
from connote.records.columns import Columns
from connote.records.types import ReadOptions, Split
from connote_core.errors import InputError


def read(kind, source, *, field=None, unrelated=False):
    options = ReadOptions(field=field, split=Split.PARAGRAPH, every_field=True, may_be_unrelated=unrelated)
    return list(read_document(source, DocumentFormat(kind), Columns(options, lambda _: None)))


def descriptions(kind, source, **options):
    found = [each for each in read(kind, source, **options) if isinstance(each, Description) and not each.is_blank]
    return [each.excerpt for each in sorted(found, key=lambda each: each.offset)]


CASES = [
    ("html", "<IMG SRC=a/b.png ALT=one><img alt = 'two \"2\"'><p aria-label=three />", ["one", 'two "2"', "three"]),
    ("html", '<img title="alt=\'no\'" data-alt="no" alt="a > b" alt2="no"><img alt><img alt="">', ["a > b"]),
    ("html", '<img\n  alt="one\n     two&nbsp;&#x1F600;&#51; &amp &bogus; &ampere">', ["one two 😀3 & &bogus; &ere"]),
    ("html", '<!-- <img alt="no"> --><script>"<img alt=no>"</script><textarea><img alt=no></textarea>', []),
    ("html", "<figcaption>O<b>ne</b><br>two <!-- no --><img alt=three> &lt;</figcaption>", ["One two <", "three"]),
    ("html", "<figure><figcaption>one</figure>no<figcaption>two &", ["one", "two &"]),
    ("html", "<title>no</title><svg><title><![CDATA[one]]></title><desc>two</desc></svg><title>no", ["one", "two"]),
    ("html", "<![if x]><![?><svg/><title>no</title><img alt=one>", ["one"]),
    ("html", '<img alt="{{ t("long hair") }} one <?= $x ?>">', ["… one …"]),
    (
        "vue",
        '<template><img :alt="longHair"><Pic v-bind:alt="a ? \'one\' : `two ${x}`" /></template>',
        ["one", "two …"],
    ),
    ("vue", '<img @load="a > b" alt="one"><script setup>const a = `<img alt="no">`</script>', ["one"]),
    ("markdown", '![one](a.png "no") [no](b) [![two](c)](d) \\![no](e) ![no] `![no](f)`', ["one", "two"]),
    ("markdown", "![one][a] ![Two][] ![two] ![no][b]\n\n[a]: a.png\n[two]: b.png", ["one", "Two", "two"]),
    ("markdown", "> - ![one\n>   *two*  \\[3\\] a_b &amp; [c](d)](a)", ["one two [3] a_b & c"]),
    ("markdown", "```\n![no](a)\n```\n\n    <img alt=no>\n\n- a\n\n  ~~~\n  ![no](a)\n  ~~~\n`<img alt=no>`", []),
    ("markdown", "<!--\n\n![no](a)\n\n-->\na <!-- ![no](a) <img alt=no> --> ![one](a)", ["one"]),
    ("markdown", '<p>\n<img\n alt="one">\n</p>\n\n1 <b 2 <img alt="two"> \\<img alt=no>', ["one", "two"]),
    ("markdown", "![one {{a}}]({{ site.url }}/a.png)", ["one ……………"]),
    ("markdown", "<figcaption>\n\none\n\n</figcaption>", ["one"]),
    ("markdown", "---\ntitle: ![no](a)\n---\n# ![one](a) #\n| a | b |\n|-|-|\n| ![two](a) | x |", ["one", "two"]),
    ("markdown", "---\n![one](data:image/svg+xml;x)\n\n---\n", ["one"]),
    (
        "mdx",
        'import A from "a"\n\n<A style={{a: b > c}} alt="one" on={() => "}"}>\n    ![two](a)\n</A>',
        ["one", "two"],
    ),
    (
        "mdx",
        "<A alt={`one ${a}`} /><A alt={no} /><A alt={'two'} /> {a && <A alt='three' />}",
        ["one …", "two", "three"],
    ),
    ("mdx", "<A alt={ `one` } /> `<A alt='no' />` <A alt={a ? `two` : `three`} />", ["one", "two", "three"]),
    ("mdx", "{/* it's\n\n![no](a) <A alt='no' /> */}\n\n```jsx\n<A alt='no' />\n```\n`{` \\{ ![one](a)", ["one"]),
    ("jsx", '<><img alt={longHair} /><img alt={t("no")} {...rest} /><img alt={"one"} /></>', ["one"]),
    ("jsx", "// <img alt='no' />\nconst é = \"<img alt='no' />\", b = <A alt='one \\n &amp; é' />", ["one \\n & é"]),
    ("jsx", r"<img alt={'it\'s\u00a0\x41 \ud83d\ude00\u{42}'} />", ["it's A 😀B"]),
    ("jsx", "<img alt={a === 'no' ? 'one' : b || ('two ' + c + ' 2')} />", ["one", "two … 2"]),
    ("jsx", "<figcaption>\n O<b>ne</b>{' '}{a} &amp; R & D{/* no */}<br />2</figcaption>", ["One … & R & D 2"]),
    (
        "tsx",
        "const f = <T,>(a: Array<T>) => <svg aria-label={'one' as string}><title>two</title></svg>",
        ["one", "two"],
    ),
    ("tsx", "<Head><title>no</title></Head>", []),
    ("jsonl", '{"id": 1, "Alt Text": "o\\"ne\\n\\ud83d\\ude00"}\n\n"two"\n', ['o"ne\n😀', "two"]),
    ("json", '{"hero": {"image": {"alt": "one", "src": "no"}}, "captions": ["two", "three"]}', ["one", "two", "three"]),
    ("json", '{"a.png": "one", "b.JPG": ["two"], "c": "no"}', ["one", "two"]),
    ("json", '// no\n[{"alt": "one // 1,]", /* "alt": "no" */},]', ["one // 1,]"]),
    ("json", '{"info": {"description": "no"}, "images": [], "annotations": [{"caption": "one"}]}', ["one"]),
    ("json", '[{"id": 1, "output": "one"}]', ["one"]),
    ("csv", 'id,alt,note,caption\n1,"one,\n""1""",one, two\n\n2,three,x\n', ['one,\n"1"', "two", "three"]),
    ("csv", 'Export\n\nid;text\n"a;b";one\n2;"two\n3;three\n', ["one", '"two', "three"]),
    ("text", "One\ntwo.\n\n three\nA fourth\n<!-- no -->\n", ["One\ntwo.", "three", "A fourth"]),
]


@pytest.mark.parametrize(("kind", "source", "expected"), CASES)
def test_descriptions_and_their_places(kind, source, expected):
    found = descriptions(kind, source)
    assert [each.text for each in found] == expected
    for excerpt in found:
        for word in re.finditer("one|two|three", excerpt.text):
            start, end = excerpt.source_span(*word.span())
            assert source[start:end] == word[0]


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("html", "<!doctype html><script>a={b}</script><img alt=x>"),
        ("html", '<div>\n\n    <img alt="x">\n</div>'),
        ("markdown", "Hello\n\n![x](a.png)"),
        ("markdown", "```html\n<img alt=x>\n```"),
        ("mdx", "# Hello\n\n<A alt={'x'} />"),
        ("jsx", "const a = <A alt={'x'} />"),
        ("json", '{"text": "x"}\n'),
        ("csv", "id,caption\n1,x\n"),
        ("csv", "sep=;\nid;caption\n1;x\n"),
        ("csv", '"Caption"\nx\n'),
        ("text", "Contents\n\nSam has long hair, and\nshe smiles."),
        ("markdown", "Description\n===\n\n![x](a.png)"),
        ("text", "Someone, somewhere, is < 2 m tall."),
    ],
)
def test_a_nameless_file_is_known_by_its_content(kind, source):
    assert format_of("-", source, Columns(ReadOptions(), print)) == kind


@pytest.mark.parametrize(
    ("kind", "source", "fault", "lines", "kept"),
    [
        ("jsonl", '{"text": \n{"text": "a"}\n{"text": null}\n{"text": "b"}', ParseError, [1, 3], 2),
        ("json", '[\n{"text": "a"}\n{"text": "b"}\n]', ParseError, [3], 0),
        ("json", '[{"text": "a"}, {"text": null}]', ParseWarning, [1], 1),
        ("json", '{"data": [{"text": "a"}, {"text": null}]}', ParseWarning, [1], 1),
        ("json", '{"images": [], "annotations": [{"caption": "a"}, {"caption": 1}]}', ParseWarning, [1], 1),
        ("text", "Export\n\nid,caption\n1,a\n", ParseWarning, [3], 2),
        ("json", "[" * 100_000, ParseError, [1], 0),
        ("csv", "id,text\n1,a\n2,b,c\n3\n4,d\n", ParseError, [3, 4], 2),
        ("html", "<img alt=a>\n<!-- <img alt=b>", ParseWarning, [2], 1),
        ("jsx", "\nconst a = <img alt='a' <", ParseWarning, [2], 0),
    ],
    ids=range(10),
)
def test_what_cannot_be_read_is_named(kind, source, fault, lines, kept):
    faults = [each for each in read(kind, source) if isinstance(each, ParseError)]
    assert sorted(source.count("\n", 0, each.offset) + 1 for each in faults) == lines
    assert {type(each) for each in faults} == {fault}
    assert len(descriptions(kind, source)) == kept


@pytest.mark.parametrize(("kind", "source"), [("json", '[{"a": "one", "b": "two"}]'), ("csv", "a,b\none,two\n")])
def test_data_with_no_usual_field(kind, source):
    with pytest.raises(InputError, match="--field"):
        read(kind, source)
    assert read(kind, source, unrelated=True) == []
    assert [each.text for each in descriptions(kind, source, field="b")] == ["two"]


@pytest.mark.parametrize(
    "source",
    [
        '{"id": "run", "results": [{"image_id": 7, "caption": "x"}]}',
        '{"image_id": 7, "output": {"id": "reply", "text": "x"}}',
        '{"image_id": 1, "crops": [{"image_id": 7, "caption": "x"}]}',
    ],
)
def test_a_description_keeps_the_ids_around_it(source):
    [description] = read("json", source)
    assert description.record.get("image_id") == "7"


def test_long_prose_is_cut_between_sentences():
    pieces = [each.text for each in descriptions("text", "It rains a lot. " * 20_000)]
    assert max(map(len, pieces)) <= 50_000
    assert sum(piece.count("It rains a lot.") for piece in pieces) == 20_000


def as_csv(text):
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([["id", "text"], [text, text]])
    return written.getvalue()


WRITERS = {
    "html": lambda text: f'<p>é</p>\n<img alt="{html.escape(text)}">',
    "markdown": lambda text: "> é\n> ![" + re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", text) + "](a.png)",
    "mdx": lambda text: f"# é\n\n<Image alt={{{json.dumps(text.replace('`', ''))}}} />",
    "jsx": lambda text: f"/* é😀 */ <img alt={{{json.dumps(text)}}} />",
    "json": lambda text: json.dumps({"id": text, "text": text}, indent=1),
    "csv": as_csv,
}
AWKWARD = st.text("ab é😀\"'<>&;,*_[]\\#", max_size=12)


@given(st.sampled_from(sorted(WRITERS)), AWKWARD, AWKWARD)
def test_a_span_covers_its_words_whatever_surrounds_them(kind, before, after):
    text = " ".join(f"x{before} long hair {after}x".split())
    source = WRITERS[kind](text)
    [excerpt] = descriptions(kind, source)
    assert excerpt.text == text
    start, end = excerpt.source_span(*re.search("long hair", text).span())
    assert (start, source[start:end]) == (source.rindex("long hair"), "long hair")


PIECES = sorted({piece for _, source, _ in CASES for piece in re.findall(r"<?\w+=?|\s+|[^\w\s]{1,4}", source)})


@pytest.mark.parametrize("kind", ["html", "markdown", "mdx", "jsx", "json", "csv", "text"])
@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*PIECES, "\0", "\t", "\x0c"]), max_size=12), st.sampled_from(CASES), st.integers(0, 99)
)
def test_any_damage_leaves_every_position_inside_the_file(kind, pieces, case, cut):
    source = case[1][:cut] + "".join(pieces) + case[1][cut + len(pieces) :]
    for each in read(kind, source, unrelated=True):
        assert isinstance(each, Comment) or 0 <= each.offset <= len(source)
        if not isinstance(each, ParseError):
            assert len(each.excerpt.starts) == len(each.excerpt.text)
            assert all(0 <= a < b <= len(source) for a, b in zip(each.excerpt.starts, each.excerpt.ends, strict=True))
