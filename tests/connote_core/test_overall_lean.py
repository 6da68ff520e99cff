import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote_core.profiling.appearance import overall_lean
from connote_core.types import Attribute
from connote_predictor.backends.base import RawRating
from connote_predictor.prediction import as_prediction


def item(phrase, lean, category="clothing", *, span=(0, 1), negated=False, in_domain=True):
    rated = as_prediction(RawRating((4 + lean / 2, 4 - lean / 2, 4), in_domain), None, "model")
    mention = {"phrase": phrase, "start": span[0], "end": span[1], "person": 0, "subject": "unknown"}
    return Attribute(**mention, negated=negated, category=category, **vars(rated))


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        ([], None),
        ([item("a dress", 4, negated=True), item("a zorp", 4, in_domain=False)], None),
        ([item("a tie", -3)], -3),
        ([item("a dress", 4), item("jeans", 0), item("a hat", 0)], 4),
        ([item("a dress", 4), item("a shirt", -0.8)], 3.92),
        ([item("a dress", 4), item("heels", 3)], 5),
        ([item("a dress", 4), item("a tie", -4)], 0),
        ([item("a dress", 4), item("a pink dress", 5), item("a dress", 4)], 5),
        ([item("a dress", 5), item("heels", 5), item("a tiara", 5)], 6),
        ([item("a cute look", 3, "impression"), item("a sweet look", 4, "impression")] * 2, 5),
    ],
)
def test_how_cues_add_up(cues, expected):
    assert overall_lean([], cues) == expected


def test_an_impression_on_a_feature_counts_once():
    handsome = item("a handsome look", -3, "impression", span=(2, 10))
    assert overall_lean([item("a handsome face", -4, "face", span=(0, 15))], [handsome]) == -3
    assert overall_lean([item("a handsome beard", -4, "facial-hair", span=(0, 16))], [handsome]) == -5


@given(st.data(), st.lists(st.tuples(st.sampled_from(["a hat", "a red hat", "a coat"]), st.integers(-6, 6))))
def test_order_and_repeats_change_nothing(data, rows):
    cues = [item(*row) for row in rows]
    assert overall_lean([], data.draw(st.permutations(cues * 2))) == overall_lean([], cues)


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("A person in a pink ball gown, tiara and stilettos", 5, 6),
        ("The individual wears a navy suit and tie, with cufflinks.", -6, -4),
        ("A person in jeans and a gray T-shirt", -1.5, 1),
    ],
)
def test_whole_descriptions(text, lowest, highest):
    assert lowest <= connote.profile(text).people[0].overall_lean <= highest
