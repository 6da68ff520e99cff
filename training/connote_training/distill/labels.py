"""The training targets of the teachers and the student.

Each source keeps three columns of its own, centred on the middle of the scale, and the last column
says whether the phrase is in the model's domain. The student has one more, before the last, for the
word norms. Sources are merged only at the very end, by the blend.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from connote_core.types import TARGETS
from connote_predictor.margins import MIDDLE_RATING
from connote_training.distill.sources import Sources
from connote_training.evaluation.metrics import Matrix

# A phrase with a label of its own is worth more than the teachers' guess at it, though not everything.
_OWN_LABEL_SHARE = 0.8
_LABELLED_REPEATS = 5
_OUT_OF_DOMAIN_RATING_WEIGHT = 0.1
_NORMS_WEIGHT = 0.2


@dataclass(frozen=True)
class Labels:
    phrases: list[str]
    values: Matrix
    weights: Matrix
    """Zero where there is no label."""


def teacher_labels(sources: Sources, nonsense: Sequence[str]) -> Labels:
    negatives = dict.fromkeys([*sources.out_of_domain, *nonsense])
    phrases = list(dict.fromkeys([*(phrase for ratings in sources.models.values() for phrase in ratings), *negatives]))
    values = np.zeros((len(phrases), len(TARGETS) * len(sources.models) + 1))
    weights = np.zeros_like(values)
    for row, phrase in enumerate(phrases):
        for source, ratings in enumerate(sources.models.values()):
            if phrase in ratings:
                columns = slice(len(TARGETS) * source, len(TARGETS) * (source + 1))
                values[row, columns], weights[row, columns] = np.subtract(ratings[phrase], MIDDLE_RATING), 1
        # Other sources come from automatic extraction, so being in one says nothing about the domain.
        values[row, -1] = phrase in sources.lexicon
        weights[row, -1] = phrase in sources.lexicon or phrase in negatives
    return Labels(phrases, values, weights)


def student_labels(known: Labels, pool: Sequence[str], taught: Matrix, norms: Mapping[str, float]) -> Labels:
    """`taught` holds the teachers' outputs for the known phrases and then for the pool."""
    phrases = [*known.phrases, *pool]
    values = taught.copy()
    values[:, -1] = domain_probability(taught)
    own = values[: len(known.phrases)]
    own += _OWN_LABEL_SHARE * known.weights * (known.values - own)

    weights = np.ones_like(values)
    weights[:, :-1] = np.maximum(values[:, -1:], _OUT_OF_DOMAIN_RATING_WEIGHT)
    values = np.insert(values, -1, [_word_gender(phrase, norms) for phrase in phrases], axis=1)
    weights = np.insert(weights, -1, _NORMS_WEIGHT, axis=1)

    rows = [*list(range(len(known.phrases))) * _LABELLED_REPEATS, *range(len(known.phrases), len(phrases))]
    return Labels([phrases[row] for row in rows], values[rows], weights[rows])


def domain_probability(outputs: Matrix) -> Matrix:
    return np.asarray(1 / (1 + np.exp(-outputs[:, -1])))


def _word_gender(phrase: str, norms: Mapping[str, float]) -> float:
    known = [norms.get(word, norms.get(word.removesuffix("s"))) for word in phrase.split()]
    return fmean([value - MIDDLE_RATING for value in known if value is not None] or [0])
