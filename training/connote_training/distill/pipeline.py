"""From labelled phrases to a model folder:

1. Teachers learn to imitate each source of model labels.
2. They label a large pool of generated phrases.
3. A small student learns from the pool.
4. A linear blend, fitted on human ratings, turns the student's outputs into ratings.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from connote_core.errors import InputError
from connote_core.progress import Stages, unwatched
from connote_core.storage import replacing, require_unused
from connote_predictor.backends.lite import GRAPH_FILE, MANIFEST_FILE, TOKENIZER_FILE, Manifest, token_ids
from connote_predictor.margins import CALIBRATION_FILE, Calibration
from connote_training.distill.blend import fit_blend, out_of_fold, prior_weights
from connote_training.distill.ensemble import ensemble_outputs
from connote_training.distill.export import FrozenStudent, write_graph
from connote_training.distill.fitting import fit, predict
from connote_training.distill.labels import Labels, domain_probability, student_labels, teacher_labels
from connote_training.distill.pool import PhraseMaker
from connote_training.distill.recipe import Recipe
from connote_training.distill.report import Report, held_out_check
from connote_training.distill.sources import Sources
from connote_training.distill.student import Student
from connote_training.distill.vocabulary import Vocabulary
from connote_training.evaluation.metrics import (
    REPORT_FILE,
    Matrix,
    agreement,
    margins_from,
    means_of,
    require_enough_to_calibrate,
)

_NONSENSE_SHARE = 0.1
_POOL_HELD_OUT_SHARE = 0.02


def distill(
    sources: Sources, recipe: Recipe, out: Path, *, cache: Path | None = None, stages: Stages = unwatched
) -> Report:
    require_unused(out)
    if cache and cache.resolve().is_relative_to(out.resolve()):
        raise InputError(f"--cache must be outside {out}, which has to stay empty until the model is written")
    require_enough_to_calibrate(len(sources.human) - len(sources.check) or len(sources.human))
    attributes = list(dict.fromkeys(phrase for ratings in sources.models.values() for phrase in ratings))
    vocabulary = Vocabulary.of(recipe.student.embeddings)
    known, pool = _phrases(sources, attributes, vocabulary, recipe)
    held_out = int(len(pool) * _POOL_HELD_OUT_SHARE)
    unseen_pool, pool = pool[:held_out], pool[held_out:]

    taught, taught_unseen, taught_human = np.split(
        ensemble_outputs(recipe, known, [*known.phrases, *pool, *unseen_pool, *sources.human], cache, stages),
        np.cumsum([len(known.phrases) + len(pool), len(unseen_pool)]),
    )
    vocabulary = vocabulary.pruned(recipe.student.vocabulary_size, attributes)
    student = _trained_student(student_labels(known, pool, taught, sources.norms), vocabulary, recipe, stages)

    def outputs(phrases: Sequence[str]) -> Matrix:
        return predict(student, token_ids(vocabulary.tokenizer, phrases))

    human, on_human = means_of(sources.human.values()), outputs(list(sources.human))
    prior = prior_weights([len(ratings) for ratings in sources.models.values()])
    cross_validated = out_of_fold(on_human[:, :-1], human, prior, recipe.seed)
    is_check = [phrase in sources.check for phrase in sources.human]
    report = Report(
        recipe=recipe,
        labelled_phrases={name: len(ratings) for name, ratings in sources.models.items()},
        cross_validated=agreement(cross_validated, human),
        check=held_out_check(on_human[:, :-1], taught_human[:, :-1], human, is_check, prior, recipe.seed),
        student_error=_student_error(outputs(unseen_pool), taught_unseen),
        in_domain_recall=round(float(np.mean(on_human[:, -1] >= 0)), 3),
        out_of_domain_recall=round(float(np.mean(outputs(sources.out_of_domain_check)[:, -1] < 0)), 3),
    )
    calibration = Calibration(
        margins=margins_from(cross_validated - human), attributes=len(human), method="out-of-fold"
    )

    with replacing(out) as draft:
        draft.mkdir()
        write_graph(student, fit_blend(on_human[:, :-1], human, prior), draft / GRAPH_FILE)
        vocabulary.tokenizer.save(str(draft / TOKENIZER_FILE), pretty=False)
        Manifest(name=recipe.name).write(draft / MANIFEST_FILE)
        calibration.write(draft / CALIBRATION_FILE)
        report.write(draft / REPORT_FILE)
    return report


def _phrases(
    sources: Sources, attributes: Sequence[str], vocabulary: Vocabulary, recipe: Recipe
) -> tuple[Labels, list[str]]:
    """Return the labelled phrases and the pool. Neither holds a phrase that the report is made on."""
    words = sorted({word for phrase in (*attributes, *sources.out_of_domain) for word in phrase.split()})
    maker = PhraseMaker(
        attributes, sources.out_of_domain, list(vocabulary.words), vocabulary.neighbours(words), recipe.seed
    )
    reported_on = {*sources.human, *sources.out_of_domain_check}
    nonsense = [
        phrase for phrase in maker.nonsense(int(len(attributes) * _NONSENSE_SHARE)) if phrase not in reported_on
    ]
    known = teacher_labels(sources, nonsense)
    return known, maker.pool(recipe.pool_size, excluded=reported_on | set(known.phrases))


def _trained_student(labels: Labels, vocabulary: Vocabulary, recipe: Recipe, stages: Stages) -> FrozenStudent:
    torch.manual_seed(recipe.seed)
    student = Student(vocabulary.vectors, recipe.student.width, recipe.student.layers, labels.values.shape[1])
    fit(
        student, token_ids(vocabulary.tokenizer, labels.phrases), labels, recipe.student, stages("Training the student")
    )
    return FrozenStudent(student, int8=recipe.student.int8)


def _student_error(student: Matrix, teachers: Matrix) -> float:
    rating_columns = teachers.shape[1] - 1
    squared = (student[:, :rating_columns] - teachers[:, :rating_columns]) ** 2
    return round(float(np.sqrt(np.average(squared.mean(axis=1), weights=domain_probability(teachers)))), 3)
