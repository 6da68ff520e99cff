import pytest

import connote
from connote_predictor.backends.lite import BUNDLED_CUE_MODEL, BUNDLED_MODEL
from connote_predictor.margins import read_margins
from connote_training.distill.recipe import CUE_RECIPE
from connote_training.distill.report import Report


@pytest.mark.parametrize(
    ("phrase", "lowest", "highest"),
    [
        ("a red dress", 3.5, 6),
        ("a ruffled teal maxi skirt", 3.5, 6),
        ("a tiara", 3, 6),
        ("a striped maroon necktie", -6, -2.5),
        ("cufflinks", -6, -2.5),
        ("jeans", -1, 1),
        ("a gray T-shirt", -1.4, 0.5),
        ("an elegant look", 1.5, 5),
        ("a rugged look", -5, -2),
        ("a calm look", -1, 1),
        ("a masculine-presenting appearance", -6, -2),
    ],
)
def test_cues_lean_the_expected_way(phrase, lowest, highest):
    score = connote.score(phrase)
    assert (score.source, score.in_domain) == ("model", True)
    assert lowest < score.lean < highest


def test_a_cue_has_one_rating_in_a_profile_alone_and_from_a_server(server_url):
    text = "An elegant person with long hair, in a red dress and hoop earrings."
    profile = connote.profile(text)
    with connote.Client(server_url) as client:
        assert client.profile(text).cues == profile.cues
    assert len(profile.cues) == 3
    assert [cue.ratings for cue in profile.cues] == [connote.score(cue.phrase).ratings for cue in profile.cues]


def test_the_shipped_model_was_made_by_the_recipe_and_agrees_with_held_out_norms():
    report = Report.read(BUNDLED_CUE_MODEL / "evaluation.json")
    assert report.recipe == CUE_RECIPE
    assert report.word_norms["worn"].r.value >= 0.75
    assert report.word_norms["impressions"].r.value >= 0.85


def test_intervals_are_wider_than_those_that_human_ratings_support():
    cues, body = dict(read_margins(BUNDLED_CUE_MODEL)), dict(read_margins(BUNDLED_MODEL))
    assert all(cues[name] > body[name] for name in body)
