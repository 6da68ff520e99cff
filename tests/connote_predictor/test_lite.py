import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import connote
from connote_predictor.backends.lite import BUNDLED_MODEL, LiteBackend, token_ids
from connote_predictor.ratings_file import BUNDLED_RATINGS, read_ratings
from connote_training.distill.report import Report
from connote_training.evaluation.metrics import agreement, means_of
from connote_training.evaluation.ratings import ratings_of


@pytest.fixture(scope="module")
def backend():
    return LiteBackend()


def rate(backend, *phrases):
    return backend.rate(backend.tokenise([backend.canonical(phrase) for phrase in phrases]))


def test_the_shipped_graph_is_the_one_that_was_evaluated():
    """Only the blend has seen these ratings, so the graph should score just above its cross-validated figure."""
    rated = read_ratings(BUNDLED_RATINGS).values()
    scores = list(connote.score_many([each.phrase for each in rated], lookup=False))
    measured = agreement(ratings_of(scores), means_of(rated)).r["pooled"].value
    reported = Report.read(BUNDLED_MODEL / "evaluation.json").cross_validated.r["pooled"].value
    assert 0.74 <= reported <= measured <= reported + 0.03


def test_the_weights_are_small():
    assert sum(file.stat().st_size for file in BUNDLED_MODEL.parent.rglob("*")) < 25_000_000


@pytest.mark.parametrize(("phrase", "sign"), [("a grizzled auburn beard", -1), ("long delicate painted nails", 1)])
def test_unlisted_phrases_lean_the_expected_way(phrase, sign):
    score = connote.score(phrase)
    assert (score.source, score.in_domain) == ("model", True)
    assert sign * score.lean > 1.5


@pytest.mark.parametrize("phrase", ["a mortgage", "xq zzv", "les cheveux longs", "长头发", "...", "😀", "a red car"])
def test_what_is_not_an_english_attribute_is_out_of_domain(phrase):
    score = connote.score(phrase)
    assert (score.in_domain, score.decisive) == (False, False)


def test_case_article_and_spelling_do_not_change_a_rating(backend):
    assert len(set(rate(backend, "A Greying Moustache.", "graying mustache", "the graying  mustache"))) == 1


@given(st.lists(st.text(max_size=30) | st.sampled_from(["thin arms", "rosy lips", "a mole"]), max_size=20))
def test_the_rest_of_a_batch_does_not_change_a_rating(backend, others):
    rated = rate(backend, "wiry arms", *others)
    assert rated[0].ratings == pytest.approx(rate(backend, "wiry arms")[0].ratings, abs=1e-4)
    assert all(1 <= rating <= 7 for each in rated for rating in each.ratings)


@pytest.fixture(scope="module")
def tokenizer():
    return Tokenizer.from_file(str(BUNDLED_MODEL / "tokenizer.json"))


@given(st.lists(st.text(max_size=4) | st.sampled_from(["long", "Hair", "##ing", "[UNK]", "freckly", "5", "café"])))
def test_looking_words_up_gives_the_tokenizers_own_ids(tokenizer, words):
    phrase = " ".join(words)
    assert token_ids(tokenizer, [phrase]) == [tokenizer.encode(phrase).ids or [0]]


def test_a_long_phrase_is_read_to_its_end_or_refused(backend):
    beard, braids = rate(backend, "very " * 55 + "bushy beard", "very " * 55 + "pretty braids")
    assert beard.ratings != braids.ratings
    assert backend.tokenise(["tall " * 513])[0].detail == "phrase takes 513 tokens; the model's limit is 512"


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json", "calibration.json"])
def test_a_damaged_folder_is_refused(tmp_path, name):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    (folder / name).write_text("damaged")
    with pytest.raises(connote.ModelError, match=name):
        connote.load_profiler(model=str(folder))


def test_a_model_that_loads_but_cannot_run_is_refused(tmp_path):
    """Its tokenizer gives an id that its graph has no vector for."""
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model")
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokenizer["model"]["vocab"]["hair"] = 1_000_000
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    with pytest.raises(connote.ModelError, match="cannot load"):
        LiteBackend(folder)


def test_what_is_not_a_model_is_refused(tmp_path):
    with pytest.raises(connote.ModelError, match="not a model folder"):
        connote.load_profiler(model=str(tmp_path))
    with pytest.raises(connote.ModelError, match="neither a folder nor"):
        connote.load_profiler(model=str(tmp_path / "missing"))
