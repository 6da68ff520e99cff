import json
import shutil
from pathlib import Path

import pytest

import connote_training
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine
from connote_predictor.backends.lite import BUNDLED_MODEL
from connote_predictor.ratings_file import BUNDLED_RATINGS
from connote_training.evaluation.extraction import LabelledSentence, evaluate_extraction, read_labelled, same_attribute
from tests.support.processes import run_connote


def evaluate(*arguments):
    return json.loads(run_connote("evaluate", *arguments, "--format", "json").stdout)


def test_lookups_are_off_and_a_server_scores_the_same(server_url):
    figures = evaluate("--ratings", BUNDLED_RATINGS)
    assert 0.3 < figures["rmse"]["pooled"]["value"] < 0.68
    assert figures == evaluate("--ratings", BUNDLED_RATINGS, "--url", server_url)


def test_with_no_file_the_model_is_compared_with_the_7b(server_url):
    figures = evaluate()
    assert (figures["attributes"], figures["outside_lexicon"]["ours"]["attributes"]) == (94, 30)
    ours, theirs, gain = (each["r"]["pooled"] for each in (figures, figures["released_7b"], figures["difference"]))
    assert (ours["value"], theirs["value"], gain["value"]) == (0.828, 0.764, 0.064)
    assert 0 < gain["low"] < gain["high"] < ours["high"] - theirs["low"] - 0.03  # Pairing narrows the interval.
    assert figures == evaluate("--url", server_url)
    assert "r, pooled     0.828 (0.78 to 0.87)   0.764" in run_connote("evaluate").stdout


def test_calibrating_gives_a_folder_intervals(tmp_path):
    folder = shutil.copytree(BUNDLED_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("calibration.json"))
    assert evaluate("--ratings", BUNDLED_RATINGS, "--model", folder, "--calibrate")["coverage"] is None
    assert evaluate("--ratings", BUNDLED_RATINGS, "--model", folder)["coverage"] == pytest.approx(0.9, abs=0.015)


def test_the_embedded_model_cannot_be_recalibrated_by_accident():
    assert "--model must name one" in run_connote("evaluate", "--ratings", BUNDLED_RATINGS, "--calibrate").stderr


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("long brown hair", "brown hair", True),
        ("a grey moustache", "gray mustaches", True),
        ("white teeth", "a white tooth", True),
        ("a beard", "his beard", True),
        ("a beard", "a long beard", False),
        ("long hair", "long legs", False),
        ("long red wavy hair", "long dark thin hair", False),
        ("", "", False),
    ],
)
def test_when_two_phrases_are_the_same_attribute(first, second, same):
    assert same_attribute(first, second) is same_attribute(second, first) is same


def test_extraction_figures(tmp_path):
    rows = [
        {"sentence": "She has long red hair and freckles.", "attributes": ["long hair", {"text": "red hair"}]},
        {
            "sentence": "He has no beard.",
            "attributes": [{"phrase": "a beard", "subject": "woman", "negated": True}, "a scar"],
        },
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert evaluate("--extraction", tmp_path / "labels.jsonl") == {
        "sentences": 2,
        "failed": 0,
        "precision": 0.667,
        "recall": 0.75,
        "f1": 0.706,
        "subject_accuracy": 0,
        "negation_accuracy": 1,
    }


@pytest.mark.parametrize(
    ("sentence", "accuracy"),
    [
        ("She has long hair. He has long hair.", 1),
        ("He has long hair. She has long hair.", 1),
        ("She has long hair. Her sister has long hair.", 0.5),
    ],
)
def test_two_people_who_share_an_attribute_each_have_their_own_label(sentence, accuracy):
    labels = [{"phrase": "long hair", "subject": subject} for subject in ("woman", "man")]
    rows = [LabelledSentence(sentence=sentence, attributes=labels)]
    figures = evaluate_extraction(BlockingEngine(build_engine(Settings())), rows, lambda *_: None)
    assert (figures.f1, figures.subject_accuracy) == (1, accuracy)


def test_the_extractor_keeps_its_score_on_the_tuning_set():
    figures = evaluate("--extraction", Path(connote_training.__file__).with_name("extraction_set") / "dev.jsonl")
    assert figures["f1"] >= 0.85


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "no labelled sentences"), ("\n{", "line 2 is not valid JSON"), ('{"sentence": "a"}', "line 1: attributes")],
)
def test_bad_labels_name_the_cause(tmp_path, content, cause):
    (tmp_path / "labels.jsonl").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_labelled(tmp_path / "labels.jsonl")
