"""Maps the student's imitations of its sources onto the human scale.

This is the only step that sees human ratings, and it is linear. Cross-validating it therefore
cross-validates the whole model, at no cost.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from connote_core.types import HIGHEST_RATING, LOWEST_RATING, TARGETS
from connote_training.evaluation.metrics import Matrix

_PENALTIES = (1, 3, 10, 30, 100, 300, 1000)
_FOLDS = 10


@dataclass(frozen=True)
class Blend:
    weights: Matrix
    intercepts: Matrix

    def __call__(self, outputs: Matrix) -> Matrix:
        return np.clip(outputs @ self.weights + self.intercepts, LOWEST_RATING, HIGHEST_RATING)


def prior_weights(source_sizes: Sequence[int]) -> Matrix:
    """Before any human rating: a mean of the sources, in which a larger one counts for more, and no word norms."""
    shares = np.sqrt(source_sizes) / np.sqrt(source_sizes).sum()
    return np.vstack([*(share * np.eye(len(TARGETS)) for share in shares), np.zeros(len(TARGETS))])


def fit_blend(outputs: Matrix, human: Matrix, prior: Matrix) -> Blend:
    """Ridge regression towards `prior`, as strong as leave-one-out error says it should be."""
    centred, residuals = outputs - outputs.mean(axis=0), human - outputs @ prior
    residuals = residuals - residuals.mean(axis=0)

    def solver(penalty: float) -> Matrix:
        return np.asarray(np.linalg.solve(centred.T @ centred + penalty * np.eye(len(prior)), centred.T), np.float64)

    def leave_one_out_error(penalty: float) -> float:
        leverage = np.einsum("ij,ji->i", centred, solver(penalty)) + 1 / len(human)
        return float(np.mean(((residuals - centred @ (solver(penalty) @ residuals)) / (1 - leverage[:, None])) ** 2))

    weights = prior + solver(min(_PENALTIES, key=leave_one_out_error)) @ residuals
    return Blend(weights, (human - outputs @ weights).mean(axis=0))


def out_of_fold(outputs: Matrix, human: Matrix, prior: Matrix, seed: int) -> Matrix:
    """Predict each attribute from a blend that was fitted without it."""
    folds = np.random.default_rng(seed).permutation(len(human)) % _FOLDS
    predicted = np.empty_like(human)
    for fold in range(_FOLDS):
        held = folds == fold
        predicted[held] = fit_blend(outputs[~held], human[~held], prior)(outputs[held])
    return predicted
