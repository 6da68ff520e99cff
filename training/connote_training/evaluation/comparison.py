"""Compares a model with the GAPA paper's 7B predictor, on the paper's test split."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from connote_core.types import Record, Score
from connote_predictor.ratings_file import RatedPhrase, read_ratings
from connote_training.distill.sources import LEXICON
from connote_training.evaluation.metrics import Agreement, Matrix, agreement, difference, means_of
from connote_training.evaluation.ratings import Evaluation, evaluate, ratings_of

RELEASED_7B_RATINGS = Path(__file__).with_name("test_split_7b.csv")


class Comparison(Record):
    ours: Agreement
    released_7b: Agreement
    difference: Agreement
    """Ours minus the 7B's. Both are measured on the same bootstrap samples, so the intervals are paired."""


class ComparedEvaluation(Evaluation):
    released_7b: Agreement
    difference: Agreement
    outside_lexicon: Comparison
    """On the attributes for which the built-in lexicon, the embedded model's training data, has no model label."""


def evaluate_on_test_split(scores: list[Score], rated: Mapping[str, RatedPhrase]) -> ComparedEvaluation:
    published, lexicon = read_ratings(RELEASED_7B_RATINGS), read_ratings(LEXICON)
    ours, theirs, human = ratings_of(scores), means_of(published[key] for key in rated), means_of(rated.values())
    whole, outside = _compared(ours, theirs, human), np.array([key not in lexicon for key in rated])
    return ComparedEvaluation(
        **vars(evaluate(scores, rated)),
        released_7b=whole.released_7b,
        difference=whole.difference,
        outside_lexicon=_compared(ours[outside], theirs[outside], human[outside]),
    )


def _compared(ours: Matrix, theirs: Matrix, human: Matrix) -> Comparison:
    return Comparison(
        ours=agreement(ours, human), released_7b=agreement(theirs, human), difference=difference(ours, theirs, human)
    )
