"""What a distilled model scored, kept in its folder. Every figure is for phrases that no network trained on."""

from collections.abc import Sequence

import numpy as np

from connote_core.storage import StoredRecord
from connote_core.types import Record
from connote_training.distill.blend import fit_blend, out_of_fold
from connote_training.distill.recipe import Recipe
from connote_training.evaluation.metrics import Agreement, Matrix, agreement, coverage, margins_from


class HeldOutCheck(Record):
    """The blend and the margins were fitted on the other human-rated attributes alone."""

    agreement: Agreement
    teacher_agreement: Agreement
    coverage: float


class Report(StoredRecord):
    recipe: Recipe
    labelled_phrases: dict[str, int]
    cross_validated: Agreement
    check: HeldOutCheck | None
    student_error: float
    """RMSE of the student against its teachers, on generated attributes."""
    in_domain_recall: float
    """The share of human-rated attributes that are found to be in domain."""
    out_of_domain_recall: float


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
