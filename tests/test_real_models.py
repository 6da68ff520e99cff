"""Runs against real language models: `make test-slow`."""

import json
import os

import pytest

import connote
from connote_predictor.ratings_file import BUNDLED_RATINGS
from tests.support.processes import json_lines, run_connote, running_server
from tests.support.reference import reference_ratings

pytestmark = pytest.mark.slow


def test_smollm2_is_trained_and_served(tmp_path):
    out, phrases = tmp_path / "smol", ["a firm jaw", "a firm chin", "long auburn curls"]
    base = "HuggingFaceTB/SmolLM2-135M"
    done = run_connote("train", "--ratings", BUNDLED_RATINGS, "--base-model", base, "--epochs", "1", "--out", out)
    assert done.returncode == 0, done.stderr
    assert json.loads((out / "evaluation.json").read_text())["test"]["attributes"] == 38

    expected = reference_ratings(out, phrases)
    with running_server("predictor", "--model", out, "--dtype", "float32") as url, connote.Client(url) as client:
        for score in client.score_many(phrases, lookup=False):
            assert tuple(vars(score.ratings).values()) == pytest.approx(expected[score.phrase], abs=0.006)


@pytest.mark.skipif("TEST_LLM_URL" not in os.environ, reason="set TEST_LLM_URL and TEST_LLM_MODEL to a chat server")
def test_the_llm_extractor_on_a_real_server():
    text = "A woman with short hair reads."
    server = ["--llm-url", os.environ["TEST_LLM_URL"], "--llm-model", os.environ["TEST_LLM_MODEL"]]
    done = run_connote("extract", text, "--extractor", "llm", *server, "--format", "jsonl")
    assert done.returncode == 0, done.stderr
    found = {each["phrase"]: text[each["start"] : each["end"]] for each in json_lines(done.stdout)[0]["attributes"]}
    assert "short hair" in found["short hair"]
