import json

import pytest

import connote
from connote_core.errors import InputError
from connote_predictor.ratings_file import read_ratings
from connote_training.lora.recipe import LoraRecipe, Split
from tests.support.processes import run_connote, running_server
from tests.support.reference import reference_ratings
from tests.support.tiny_models import PHRASES, write_ratings

pytest.importorskip("peft")

from connote_training.lora.pipeline import train


@pytest.fixture(scope="module")
def ratings_file(tmp_path_factory):
    return write_ratings(tmp_path_factory.mktemp("ratings") / "ratings.csv", PHRASES)


@pytest.fixture
def recipe(olmo_base):
    return LoraRecipe(base_model=str(olmo_base), epochs=1, learning_rate=1e-3, steps_between_evaluations=5)


def test_a_trained_model_has_learned_and_is_served(olmo_base, ratings_file, tmp_path):
    out = tmp_path / "mine"
    done = run_connote(
        "train",
        "--ratings",
        ratings_file,
        "--base-model",
        olmo_base,
        "--out",
        out,
        "--learning-rate",
        "3e-3",
        "--device",
        "cpu",
    )
    assert done.returncode == 0, done.stderr
    report = json.loads((out / "evaluation.json").read_text())
    assert report["test"]["r"]["pooled"]["value"] > 0.7
    assert f"{report['test']['r']['pooled']['value']:.3f}" in (out / "README.md").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]

    with running_server("predictor", "--model", out, "--device", "cpu") as url, connote.Client(url) as client:
        score = client.score("dark chin")
    assert tuple(vars(score.ratings).values()) == pytest.approx(
        reference_ratings(out, ["dark chin"])["dark chin"], abs=0.0051
    )
    assert (score.model, score.intervals is not None) == ("mine", True)


def test_an_interrupted_run_resumes_to_the_same_weights(recipe, ratings_file, tmp_path):
    ratings, steps = read_ratings(ratings_file), []

    def interrupt_once(step, _total):
        steps.append(step)
        if len(steps) == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(ratings, recipe, tmp_path / "resumed", device="cpu", stages=lambda _: interrupt_once)
    assert not (tmp_path / "resumed").exists()
    resumed = train(ratings, recipe, tmp_path / "resumed", device="cpu", stages=lambda _: interrupt_once)
    assert steps[12] == 11
    assert resumed.chosen.best_step > 12
    assert resumed == train(ratings, recipe, tmp_path / "unbroken", device="cpu")
    assert len({path.read_bytes() for path in tmp_path.glob("*/lora_adapters/*.safetensors")}) == 1


def test_the_search_keeps_the_best_run_on_validation(recipe, ratings_file, tmp_path):
    report = train(
        read_ratings(ratings_file),
        recipe.model_copy(update={"learning_rate": 1e-7}),
        tmp_path / "out",
        trials=3,
        device="cpu",
    )
    assert len({trial.recipe for trial in report.trials}) == 3
    assert report.chosen == min(report.trials, key=lambda trial: trial.validation_loss) != report.trials[0]


def test_training_stops_when_validation_stops_improving(recipe, ratings_file, tmp_path):
    steps = []
    stalled = recipe.model_copy(update={"learning_rate": 1e-30, "epochs": 15})
    train(
        read_ratings(ratings_file),
        stalled,
        tmp_path / "out",
        device="cpu",
        stages=lambda _: lambda step, _total: steps.append(step),
    )
    assert steps[-1] == 5 * (1 + stalled.patience)


def test_the_split_is_by_attribute_and_ignores_the_files_order(ratings_file):
    ratings = read_ratings(ratings_file)
    split = Split.of(ratings, 123)
    assert (len(split.train), len(split.validation), len(split.test)) == (60, 10, 30)
    assert sorted(each.phrase for part in vars(split).values() for each in part) == sorted(PHRASES)
    assert split == Split.of(dict(reversed(ratings.items())), 123) != Split.of(ratings, 1)
    with pytest.raises(InputError, match="at least 10"):
        Split.of({}, 123)
