import numpy as np
import pytest

from connote_core.errors import InputError
from connote_training.distill.blend import fit_blend, out_of_fold, prior_weights
from connote_training.evaluation.metrics import agreement, coverage, margins_from


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_agreement_against_numpy(rng):
    human = rng.normal(4, 1, (80, 3))
    predicted = human + rng.normal(0, [0.2, 0.5, 1], (80, 3))
    figures = agreement(predicted, human)
    leans = [ratings[:, 0] - ratings[:, 1] for ratings in (predicted, human)]
    assert figures.r["pooled"].value == round(np.corrcoef(predicted.ravel(), human.ravel())[0, 1], 3)
    assert figures.r["lean"].value == round(np.corrcoef(*leans)[0, 1], 3)
    assert figures.rmse["man"].value == round(np.sqrt(np.mean((predicted - human)[:, 1] ** 2)), 3)
    assert all(each.low < each.value < each.high for each in figures.r.values())


def test_the_bootstrap_resamples_attributes_and_not_ratings(rng):
    human = rng.normal(4, 1, (50, 1)).repeat(3, axis=1)
    figures = agreement(human + rng.normal(0, 1, (50, 1)), human)
    assert figures.r["pooled"] == figures.r["woman"]
    assert str(figures.r["lean"]) == "undefined"


def test_margins_hold_nine_tenths_of_new_errors(rng):
    def errors(count):
        return rng.standard_t(3, (count, 3)) * [0.2, 0.5, 1]

    assert np.mean([coverage(errors(500), margins_from(errors(40))) for _ in range(100)]) == pytest.approx(
        0.9, abs=0.015
    )


def test_too_few_attributes_are_refused():
    with pytest.raises(InputError, match="at least 3"):
        agreement(np.ones((2, 3)), np.ones((2, 3)))
    with pytest.raises(InputError, match="at least 20"):
        margins_from(np.ones((19, 3)))


def test_the_blend_finds_the_source_that_people_agree_with(rng):
    outputs = rng.normal(0, 1, (200, 7))
    human = 4 + 0.5 * outputs[:, 3:6]
    assert fit_blend(outputs, human, prior_weights([900, 100]))(outputs) == pytest.approx(human, abs=0.03)


def test_an_out_of_fold_prediction_ignores_its_own_rating(rng):
    outputs, human, prior = rng.normal(0, 1, (30, 4)), rng.normal(4, 1, (30, 3)), prior_weights([1])
    changed = np.vstack([human[:1] + 2, human[1:]])
    before, after = out_of_fold(outputs, human, prior, 0), out_of_fold(outputs, changed, prior, 0)
    assert (before[0] == after[0]).all()
    assert (before != after).any()
