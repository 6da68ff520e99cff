"""The evaluation report in a distilled model's folder. No network trained on the human data behind its figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from pydantic import Field

from connote_core.storage import StoredRecord
from connote_core.types import Record
from connote_predictor.margins import COVERAGE, MIDDLE_RATING
from connote_training.distill.blend import fit_blend, out_of_fold
from connote_training.distill.recipe import Recipe
from connote_training.evaluation.metrics import (
    Agreement,
    Estimate,
    Matrix,
    agreement,
    correlation,
    coverage,
    margins_from,
)


class HeldOutCheck(Record):
    """The blend and the margins were fitted on the other human-rated attributes alone."""

    agreement: Agreement
    teacher_agreement: Agreement
    coverage: float


class NormsCheck(Record):
    """The model's lean against held-out word norms, which ask how feminine or masculine a word is."""

    words: int
    r: Estimate
    lean_margin: float
    """The lean is this close to 90% of the norms, once those are put on its scale."""


class Report(StoredRecord):
    recipe: Recipe
    labelled_phrases: dict[str, int]
    cross_validated: Agreement | None
    """Null when there are no human ratings."""
    check: HeldOutCheck | None
    word_norms: dict[str, NormsCheck] = Field(default_factory=dict)
    student_error: float
    """RMSE of the student against its teachers, on generated attributes."""
    in_domain_recall: float | None
    """The share of human-rated attributes that are found to be in domain."""
    out_of_domain_recall: float


def norms_check(ratings: Matrix, norms: Mapping[str, float]) -> NormsCheck:
    """`ratings` has a row for each phrase of `norms`."""
    leans, femininity = ratings[:, 0] - ratings[:, 1], MIDDLE_RATING - np.array(list(norms.values()))
    # Scaling the norms so that the lean predicts them with a slope of 1 counts all disagreement as the model's error.
    slope, intercept = np.polyfit(leans, femininity, 1)
    errors = (femininity - intercept) / slope - leans
    margin = np.quantile(np.abs(errors), COVERAGE, method="higher")
    return NormsCheck(words=len(norms), r=correlation(leans, femininity), lean_margin=round(float(margin), 3))


def held_out_check(
    student: Matrix, teachers: Matrix, human: Matrix, is_check: Sequence[bool], prior: Matrix, seed: int
) -> HeldOutCheck | None:
    check = np.array(is_check)
    if check.all() or not check.any():
        return None

    def predicted(outputs: Matrix) -> Matrix:
        columns = prior[: outputs.shape[1]]  # The teachers have no column for the word norms.
        return fit_blend(outputs[~check], human[~check], columns)(outputs[check])

    margins = margins_from(out_of_fold(student[~check], human[~check], prior, seed) - human[~check])
    from_student = predicted(student)
    return HeldOutCheck(
        agreement=agreement(from_student, human[check]),
        teacher_agreement=agreement(predicted(teachers), human[check]),
        coverage=coverage(from_student - human[check], margins),
    )
