"""What holds for any input."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connote_core.protocols import Extractor
from connote_core.types import BODY_CATEGORIES, CUE_CATEGORIES, IMPRESSION_CATEGORIES
from connote_extractor.local import LocalExtractor

extractor = LocalExtractor()
narrow = LocalExtractor(narrow=True)
quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)

# Random characters alone would hardly ever reach the grammar.
WORDS = (
    "a an the no not one other her his their its she he they who whose with without has is was and or of in like very"
    " man woman Mary Mrs. dog table figure pair hair eyes face back bun beard scar long blonde tall left missing"
    " wearing wears dressed carrying over pair dress hat top ring bag red denim elegant gracefully elegance look"
    " feminine sign reads wig on photo Mount blue-eyed haired shaped colour 's n't ’ , ; . ( \" - \n İ ß ﬁ \u0301 😀"
)
any_text = st.text(st.characters(), max_size=60)
word_salad = st.lists(st.sampled_from(WORDS.split(" ")), max_size=40).map(" ".join)
texts = st.lists(word_salad | any_text, max_size=4).map("".join)


def assert_well_formed(text: str) -> None:
    found = extractor.describe(text)
    for mentions, categories in ((found.attributes, BODY_CATEGORIES), (found.cues, CUE_CATEGORIES)):
        spans = [(mention.start, mention.end) for mention in mentions]
        assert spans == sorted(spans)
        assert all(mention.category in categories for mention in mentions)
    subjects: dict[int, str] = {}
    for mention in (*found.attributes, *found.cues):
        assert 0 <= mention.start < mention.end <= len(text)
        span = text[mention.start : mention.end]
        assert span == span.strip()
        assert 0 < len(mention.phrase) < 150
        assert mention.phrase == mention.phrase.lower().strip()
        assert subjects.setdefault(mention.person, mention.subject) == mention.subject
    assert list(subjects) == list(range(len(found.labels)))
    assert all(label in " ".join(text.split()) for label in found.labels if label)


@quick
@given(texts)
def test_mentions_are_well_formed(text: str) -> None:
    assert_well_formed(text)


@quick
@given(word_salad)
def test_no_worn_fact_has_an_impression_in_its_phrase(text: str) -> None:
    facts = [cue.phrase for cue in extractor.describe(text).cues if cue.category not in IMPRESSION_CATEGORIES]
    assert not [phrase for phrase in facts if {"elegant", "feminine"} & set(phrase.split())]


@quick
@given(word_salad)
def test_explaining_changes_nothing(text: str) -> None:
    found = extractor.describe(text)
    assert [mention for mention, _ in extractor.explain(text)] == found.attributes + found.cues


@quick
@given(word_salad)
def test_narrow_finds_a_subset(text: str) -> None:
    found = {(mention.phrase, mention.start) for mention in extractor.find(text)}
    assert {(mention.phrase, mention.start) for mention in narrow.find(text)} <= found
    assert narrow.describe(text).cues == []


@quick
@given(word_salad, st.integers(1, 5))
def test_a_prefix_only_shifts_spans(text: str, length: int) -> None:
    shifted = [
        mention.model_copy(update={"start": mention.start + length, "end": mention.end + length})
        for mention, _ in extractor.explain(text)
    ]
    assert [mention for mention, _ in extractor.explain("😀" * length + text)] == shifted


@pytest.mark.parametrize(
    "repeated",
    [
        "long ",
        "long, ",
        "very ",
        "haired ",
        "blue-",
        "man's ",
        "pair of ",
        "x",
        "\u0301",
        "\ud800",
        "hair ",
        "ring ",
        "in a hat, ",
        "very elegant ",
    ],
)
def test_endless_repetition_gives_bounded_phrases(repeated: str) -> None:
    text = f"She has dark {repeated * 3000} hair. He has a beard."
    assert_well_formed(text)
    assert extractor.find(text)[-1].phrase == "a beard"


def test_threads_do_not_share_a_discourse() -> None:
    inputs = ["A dog sleeps. His hair is long.", "A person sits. His hair is long.", "They have a bob."] * 100
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(LocalExtractor().find, inputs)) == [extractor.find(text) for text in inputs]


def test_extract_answers_in_input_order() -> None:
    backend: Extractor = extractor
    inputs = ["long hair", "", "a beard"]
    assert asyncio.run(backend.extract(inputs)) == [extractor.describe(text) for text in inputs]
