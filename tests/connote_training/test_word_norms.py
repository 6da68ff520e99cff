import numpy as np
import pytest

from connote_core.errors import InputError
from connote_predictor.ratings_file import BUNDLED_RATINGS
from connote_training.distill.report import norms_check
from connote_training.distill.sources import CUE_LEXICON, gather_cues
from connote_training.distill.word_norms import pulled_towards_norms, read_norms, split_norms


def test_a_folder_of_norms_is_averaged(tmp_path):
    with pytest.raises(InputError, match="holds no CSV files"):
        read_norms(tmp_path)
    (tmp_path / "a.csv").write_text("word,mean\nSoft,2\nfirm,6\n")
    (tmp_path / "b.csv").write_text("word,gender,raters\nsoft,3,10\n")
    assert read_norms(tmp_path) == {"soft": 2.5, "firm": 6}


def test_a_garment_is_held_out_in_every_sense_and_number():
    split = split_norms({"tie": 5, "tie neck": 6, "tie bind": 4, "shoe": 3, "shoes": 2, "tiger": 5}, [])
    assert (split.training, split.held_out["worn"]) == ({"tiger": 5}, {"tie": 6, "shoes": 2})


def test_half_of_the_adjectives_are_held_out_and_none_of_those_is_trained_on(tmp_path):
    rows = (CUE_LEXICON / "impressions.csv").read_text().splitlines()[1:]
    adjectives = [word for row in rows if (word := row.split()[1]).isalpha()]
    (tmp_path / "norms.csv").write_text("word,mean\n" + "".join(f"{word},4\n" for word in adjectives))
    sources = gather_cues(None, norms=tmp_path / "norms.csv")
    held_out = {phrase.removesuffix(" look") for phrase in sources.norms_check["impressions"]}
    assert len(held_out) / len(adjectives) == pytest.approx(0.5, abs=0.05)
    assert held_out.isdisjoint(sources.norms)
    assert len(sources.lexicon) > 4_000


def test_norms_move_every_wording_of_an_impression_and_no_garment():
    lexicon = {
        "soft look": (5, 3, 4),
        "firm look": (3, 5, 4),
        "calm look": (4, 4, 4),
        "calm manner": (5, 5, 3),
        "calm blue shirt": (4, 4, 4),
        "mild look": (4, 4, 4),
    }
    norms = {"soft": 4, "firm": 5, "calm": 3}
    vectors = {"soft": np.array([1, 0, 0]), "firm": np.array([0, 1, 0]), "calm": np.array([0, 0, 1])}
    pulled = pulled_towards_norms(lexicon, norms, vectors | {"mild": vectors["calm"]}, share=0.5)
    assert pulled["soft look"] == pytest.approx((4.5, 3.5, 4))
    assert pulled["calm look"] == pytest.approx((4.5, 3.5, 4))
    assert pulled["calm manner"] == pytest.approx((5.5, 4.5, 3))
    assert pulled["calm blue shirt"] == (4, 4, 4)
    assert 4 < pulled["mild look"][0] < 4.5


def test_the_margin_against_norms_is_in_rating_points():
    leans = np.tile([-2.0, -2.0, 2.0, 2.0], 10)
    off_by_one = leans + np.tile([1, -1], 20)
    ratings = np.column_stack([4 + leans / 2, 4 - leans / 2, np.full(40, 4)])
    check = norms_check(ratings, {str(number): 4 - value / 3 for number, value in enumerate(off_by_one)})
    assert (check.words, check.lean_margin, check.r.value) == (40, 1, 0.894)


def test_ratings_of_bodies_are_refused_for_a_cue_model():
    with pytest.raises(InputError, match="needs ratings of cues"):
        gather_cues(None, ratings=[BUNDLED_RATINGS])
