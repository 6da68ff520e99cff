import os
import signal
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote.cli.corpus import default_workers, engine_spec
from connote.settings import Settings
from connote_analysis.corpus.cache import BookCache
from connote_analysis.corpus.discovery import Book, find_books, read_metadata
from connote_analysis.corpus.groups import MEASURES, Comparison, levels
from connote_analysis.corpus.rating import RatedCorpus
from connote_analysis.corpus.report import corpus_report
from connote_analysis.corpus.text import BookText
from connote_analysis.corpus.worker import BookMention, Probe, RatedBook
from connote_core.errors import InputError, RemoteError
from tests.support.processes import CONNOTE, eventually, refusing_url, run_connote, scripted_server
from tests.support.results import check_report, run_here, skip_drawing, table

GUTENBERG = """The Project Gutenberg eBook of A Man with a Red Nose

*** START OF THE PROJECT GUTENBERG EBOOK A MAN ***

She had long
_golden_ hair. He had a {}
jaw, and no beard.

*** END OF THE PROJECT GUTENBERG EBOOK A MAN ***
The licensor has a bald head.
"""


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (GUTENBERG, "She had long golden hair. He had a {} jaw, and no beard."),
        (GUTENBERG * 2, "\n\n".join(["She had long golden hair. He had a {} jaw, and no beard."] * 2)),
        ("Notice\n*END*THE SMALL PRINT! FOR ETEXTS*\nStory\nEnd of Project Gutenberg's Story\nNotice", "Story"),
        ("Story\n***END OF THIS PROJECT GUTENBERG EBOOK***\nNotice", "Story"),
        ("One\r\n  two.\r\n\r\n\r\nThree snake_case", "One two.\n\nThree snake_case"),
        ("her long\n\ndark hair.\n\nNext", "her long dark hair.\n\nNext"),
        ("a beau-\ntiful, dark-\nhaired, beautiful girl", "a beautiful, dark-haired, beautiful girl"),
        (f"{'word ' * 30}end\nHeading", f"{'word ' * 30}end\n\nHeading"),
    ],
)
def test_running_text(raw, text):
    assert BookText(raw.splitlines(keepends=True)).text == text


@given(st.lists(st.text("ab A.-_\u00ad", max_size=12), max_size=20), st.integers(1, 30))
def test_passages_cover_the_text_and_every_letter_knows_its_line(lines, longest):
    book = BookText(lines)
    passages = list(book.passages(longest))
    assert "".join(text for _, text in passages) == book.text
    assert all(0 < len(text) <= longest and book.text.startswith(text, start) for start, text in passages)
    assert [(letter, book.line_at(offset)) for offset, letter in enumerate(book.text) if letter.isalpha()] == [
        (letter, number) for number, line in enumerate(lines, start=1) for letter in line if letter.isalpha()
    ]


def test_a_passage_ends_with_a_paragraph_or_else_a_sentence():
    book = BookText(["One two. Three.", "", "Four five. Six seven. Eight nine ten."])
    assert [text for _, text in book.passages(28)] == [
        "One two. Three.\n\n",
        "Four five. Six seven. ",
        "Eight nine ten.",
    ]


def test_metadata_finds_its_books(tmp_path, caplog):
    for name in ("a.txt", "deep/B.TXT", "c.txt", "d.story", "e.pdf", ".hidden.txt", "out/f.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "linked").symlink_to("deep")
    (listing := tmp_path / "books.csv").write_text(
        "My books\n\nKind;File name\nx;./a.txt\ny ;b\nz;d.story\nz;gone.txt\n"
    )
    books = find_books(tmp_path, read_metadata(listing), besides=[tmp_path / "out", listing])
    assert {book.name: book.metadata.get("Kind") for book in books} == {
        "a.txt": "x",
        "c.txt": None,
        "d.story": "z",
        "deep/B.TXT": "y",
    }
    assert [message.rpartition(": ")[2] for message in caplog.messages] == ["linked", "e.pdf", "c.txt", "gone.txt"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title,kind\na,x\n", "needs a column called file"),
        ("file,kind\na.txt,x\na.txt,y\n", "line 3 disagrees"),
        ("file,kind\na.txt,x,y\n", "line 2 has 3 cells"),
        ("file,year\na.txt,1900\n", "no column 'kind'; it has year"),
        ("file,kind\n", "names no books"),
        ("file,kind\nb.txt,x\n", "names none of the books"),
    ],
)
def test_bad_metadata_names_the_cause(tmp_path, content, cause):
    def read():
        metadata = read_metadata(tmp_path / "books.csv")
        return metadata.column("kind"), find_books(tmp_path, metadata, besides=[])

    (tmp_path / "a.txt").touch()
    (tmp_path / "books.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read()


def test_a_column_cannot_take_the_name_of_the_whole_corpus(tmp_path):
    (tmp_path / "books.csv").write_text("file,all\na.txt,yes\n")
    with pytest.raises(InputError, match="rename the metadata's column 'all'"):
        read_metadata(tmp_path / "books.csv").column("all")


def test_levels():
    assert list(levels(pd.Series(["Female", "female.", "", "N/A", "male"]))) == ["Female", "Female", "male"]
    years = levels(pd.Series([str(year) for year in range(1011, 995, -1)] + ["n.d."]))
    assert list(years.cat.categories) == ["996 to 999", "1000 to 1003", "1004 to 1007", "1008 to 1011"]


def simulated(seed, books=12, effect=0.0):
    """Books differ in size and in style, which fools a test that takes mentions to be independent."""
    rng = np.random.default_rng(seed)
    book = np.repeat(np.arange(books), rng.integers(10, 200, books))
    values = rng.normal(0, 0.5, (books, len(MEASURES)))[book] + rng.normal(0, 1, (len(book), len(MEASURES)))
    mentions = pd.DataFrame(values + effect * (book % 2)[:, None], columns=MEASURES)
    return mentions.assign(book=book, subject="man", phrase="a jaw"), pd.Series(["even", "odd"] * (books // 2))


def contrasts(mentions, kinds):
    return Comparison(mentions, {"kind": kinds}, kinds.index.to_series()).contrasts().query("within == 'man'")


def test_differences_between_books_hold_their_false_positive_rate():
    assert 0.015 < np.mean([contrasts(*simulated(seed))["p"] < 0.05 for seed in range(200)]) < 0.065


def test_a_known_difference_is_recovered():
    found = contrasts(*simulated(0, books=200, effect=0.5))
    assert list(found["difference"]) == pytest.approx([-0.5] * 5, abs=0.2)
    assert (found["p_holm"] < 0.01).all()


def test_three_levels_are_compared_in_pairs_and_more_with_the_rest():
    mentions, _ = simulated(0)
    assert contrasts(mentions, pd.Series([*"abc"] * 4)).query("measure == 'lean'")[["first", "second"]].sum(
        axis=1
    ).tolist() == ["ab", "ac", "bc"]
    assert set(contrasts(mentions, pd.Series([*"abcd"] * 3))["second"]) == {"the rest"}


def test_one_author_gives_no_interval_however_many_books():
    mentions, kinds = simulated(0, effect=3)
    assert Comparison(mentions, {"kind": kinds}, clusters=kinds).contrasts()["p"].isna().all()


def test_one_book_cannot_make_a_phrase_typical():
    rows = [(0, "man", "a wooden leg")] * 500 + [
        (book, subject, phrase)
        for book in range(8)
        for subject, phrase in [("man", "a beard"), ("woman", "curls"), ("man", "grey eyes"), ("woman", "gray eyes")]
    ]
    mentions = pd.DataFrame(rows, columns=["book", "subject", "phrase"])
    typical = Comparison(mentions, {}, pd.Series(range(8))).typical_phrases()
    assert typical.groupby("subject")["phrase"].first().to_dict() == {"man": "a beard", "woman": "curls"}
    assert "a wooden leg" not in set(typical["phrase"])


def mention(**changes):
    names = dict.fromkeys(["quote", "phrase", "category", "source"], "a jaw")
    fields = {"line": 1, "subject": "man", "negated": False, "in_domain": True, **names, **dict.fromkeys(MEASURES, 4)}
    return BookMention(**fields | changes)


@pytest.mark.parametrize("mentions", [[], [mention(negated=True)], [mention(subject="unknown")], [mention()]])
def test_a_corpus_with_next_to_nothing_in_it(mentions):
    books = [Book("a", Path("a"), {"book": "x", "line": ""}), Book("b", Path("b"), {})]
    corpus = RatedCorpus("model", {"a": RatedBook(words=9, mentions=mentions, warnings=[])}, {"b": "is empty"})
    report = corpus_report(books, corpus, ["book", "line"], "line")
    assert report.files()["mentions.csv"].count(b"\n") == 1 + len(mentions)
    assert list(report.tables["books.csv"]["metadata_book"].fillna("")) == ["x", ""]


def test_many_levels_are_summed_up_and_a_book_in_none_is_named(caplog, monkeypatch):
    skip_drawing(monkeypatch)
    books = [Book(str(n), Path(), {"kind": kind}) for n, kind in enumerate([*"aabbccdd", "N/A"])]
    rated = {book.name: RatedBook(words=9, mentions=[mention()], warnings=[]) for book in books}
    report = corpus_report(books, RatedCorpus("model", rated), ["kind"], None)
    assert report.findings[-1].startswith("By kind, each level against the rest: 0 of 40 tested differences")
    assert "1 book in no group by kind, for want of a value: 8" in caplog.text


def test_the_cache_notices_every_change_of_setup(tmp_path):
    (words := tmp_path / "words.toml").write_text("a")
    (model := tmp_path / "model").mkdir()
    (model / "weights").write_text("a")

    def cache(rating=4.0, name="m", options=(), **changes):
        settings = Settings(**{"vocabulary": [words], "model": str(model)} | changes)
        probe = Probe(model=name, passage_characters=9, mentions=[mention(woman=rating)])
        return BookCache(tmp_path / "cache", engine_spec(settings), probe, options)

    book = RatedBook(words=1, mentions=[], warnings=[])
    cache().put("book", book)
    for change in ({"narrow": True}, {"url": "http://other"}, {"name": "other"}, {"options": [False]}):
        assert cache(**change).get("book") is None
    for file in (words, model / "weights"):
        file.write_text("b")
        assert cache().get("book") is None
        file.write_text("a")
    assert cache(rating=4.02, threads=3).get("book") == book
    assert cache(rating=4.5).get("book") is None


def test_a_large_model_is_loaded_once():
    assert default_workers(Settings(model="some/7b")) == default_workers(Settings(backend="vllm")) == 1
    assert default_workers(Settings()) == len(os.sched_getaffinity(0))


@pytest.fixture
def shelf(tmp_path):
    (books := tmp_path / "books").mkdir()
    for name in ("firm", "weak", "square", "narrow"):
        (books / f"{name}.txt").write_text(GUTENBERG.format(name))
    (tmp_path / "books.csv").write_text("file,author_gender\nfirm,female\nweak,female\nsquare,male\nnarrow,male\n")
    return [books, "--metadata", tmp_path / "books.csv", "--by", "author_gender"]


def test_the_command_goes_past_a_bad_book_resumes_and_matches_a_server(tmp_path, shelf, server_url, monkeypatch):
    books, out = shelf[0], tmp_path / "out"
    (books / "scan.txt").write_bytes(b"%PDF-1.4")
    done = run_connote("corpus", *shelf, "--out", out, "--workers", "2")
    assert done.returncode == 2
    assert "error: scan.txt: is a PDF" in done.stderr
    assert "12 mentions in 4 books" in done.stdout
    assert table(out, "mentions.csv", book="firm.txt")[["line", "phrase", "subject", "negated"]].values.tolist() == [
        [5, "long golden hair", "woman", False],
        [6, "a firm jaw", "man", False],
        [7, "a beard", "man", True],
    ]
    jaws = table(out, "mentions.csv", author_gender="male", subject="man", negated=False)
    [mean] = table(out, "groups.csv", level="male", subject="man", measure="woman")["mean"]
    assert mean == pytest.approx(jaws["woman"].mean())
    assert check_report(out) >= 7

    skip_drawing(monkeypatch)
    (books / "scan.txt").unlink()
    (books / "weak.txt").write_text(GUTENBERG.format("wide"))
    done = run_here("corpus", *shelf, "--out", out, "--workers", "1")
    assert (done.exit_code, "3 of 4 books were rated already" in done.stderr) == (0, True)
    assert "a wide jaw" in set(table(out, "mentions.csv")["phrase"])

    assert (
        run_here("corpus", *shelf, "--out", tmp_path / "served", "--url", server_url, "--workers", "1").exit_code == 0
    )
    assert (tmp_path / "served" / "groups.csv").read_text() == (out / "groups.csv").read_text()


def test_a_missing_server_stops_the_run(tmp_path, shelf):
    with refusing_url() as url, pytest.raises(RemoteError, match="no answer from"):
        run_here("corpus", *shelf, "--out", tmp_path / "out", "--url", url, "--workers", "1")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_its_books_and_leaves_no_workers(tmp_path, stop):
    (books := tmp_path / "books").mkdir()
    for name in ("short", "endless"):
        (books / f"{name}.txt").write_text(f"She had {name} hair.")
    stuck, over = threading.Event(), threading.Event()

    def llm(path, body, headers):
        if "endless" in str(body):
            stuck.set()
            over.wait()
        return 200, {"choices": [{"message": {"content": '{"attributes": []}'}}]}

    def kept():
        return [path for path in (tmp_path / "out" / "cache").glob("*/*.json") if path.name != "probe.json"]

    with scripted_server(llm) as url, ExitStack() as stack:
        command = [*CONNOTE, "corpus", books, "--out", tmp_path / "out", "--workers", "2"]
        command += ["--extractor", "llm", "--llm-url", url, "--llm-model", "any"]
        process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
        stack.callback(over.set)
        eventually(lambda: (stuck.is_set() and kept()) or process.poll() is not None, seconds=600)
        process.send_signal(stop)
        # The workers share this pipe, which closes only when all have ended.
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert [RatedBook.read(path).words for path in kept()] == [4]
