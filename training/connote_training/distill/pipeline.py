"""The distillation pipeline, from labelled phrases to a model folder:

1. Teachers learn to imitate each source of model labels.
2. They label a large pool of generated phrases.
3. A small student learns from the pool.
4. A linear blend, fitted on human ratings, turns the student's outputs into ratings.

No person has rated cues. For them, word norms correct the labels before step 1, and step 4 keeps the labels' scale.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from connote_core.errors import InputError
from connote_core.progress import Stages, unwatched
from connote_core.storage import replacing, require_unused
from connote_predictor.backends.lite import (
    BUNDLED_MODEL,
    GRAPH_FILE,
    MANIFEST_FILE,
    TOKENIZER_FILE,
    Manifest,
    token_ids,
)
from connote_predictor.margins import CALIBRATION_FILE, MIDDLE_RATING, Calibration, Margins
from connote_training.distill.blend import Blend, fit_blend, out_of_fold, prior_weights
from connote_training.distill.ensemble import ensemble_outputs
from connote_training.distill.export import FrozenStudent, write_graph
from connote_training.distill.fitting import fit, predict
from connote_training.distill.labels import Labels, domain_probability, student_labels, teacher_labels
from connote_training.distill.pool import PhraseMaker
from connote_training.distill.recipe import Recipe
from connote_training.distill.report import NormsCheck, Report, held_out_check, norms_check
from connote_training.distill.sources import Sources
from connote_training.distill.student import Student
from connote_training.distill.teacher import embeddings
from connote_training.distill.vocabulary import Vocabulary
from connote_training.distill.word_norms import pulled_towards_norms, words_to_embed
from connote_training.evaluation.metrics import (
    FEWEST_TO_CALIBRATE,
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
    if sources.human:
        require_enough_to_calibrate(len(sources.human) - len(sources.check) or len(sources.human))
    if recipe.norms.share and sources.norms:
        sources = _corrected_by_norms(sources, recipe)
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

    prior = prior_weights([len(ratings) for ratings in sources.models.values()])
    blend = Blend(prior, np.full(prior.shape[1], MIDDLE_RATING))
    cross_validated = check = in_domain_recall = calibration = None
    if sources.human:
        human, on_human = means_of(sources.human.values()), outputs(list(sources.human))
        blend = fit_blend(on_human[:, :-1], human, prior)
        predicted = out_of_fold(on_human[:, :-1], human, prior, recipe.seed)
        cross_validated = agreement(predicted, human)
        is_check = [phrase in sources.check for phrase in sources.human]
        check = held_out_check(on_human[:, :-1], taught_human[:, :-1], human, is_check, prior, recipe.seed)
        in_domain_recall = round(float(np.mean(on_human[:, -1] >= 0)), 3)
        calibration = Calibration(margins=margins_from(predicted - human), attributes=len(human), method="out-of-fold")
    word_norms = {
        kind: norms_check(blend(outputs(list(norms))[:, :-1]), norms)
        for kind, norms in sources.norms_check.items()
        if len(norms) >= FEWEST_TO_CALIBRATE
    }
    calibration = calibration or _widened_calibration(word_norms)
    report = Report(
        recipe=recipe,
        labelled_phrases={name: len(ratings) for name, ratings in sources.models.items()},
        cross_validated=cross_validated,
        check=check,
        word_norms=word_norms,
        student_error=_student_error(outputs(unseen_pool), taught_unseen),
        in_domain_recall=in_domain_recall,
        out_of_domain_recall=round(float(np.mean(outputs(sources.out_of_domain_check)[:, -1] < 0)), 3),
    )

    with replacing(out) as draft:
        draft.mkdir()
        write_graph(student, blend, draft / GRAPH_FILE)
        vocabulary.tokenizer.save(str(draft / TOKENIZER_FILE), pretty=False)
        Manifest(name=recipe.name, head_words=sources.head_words).write(draft / MANIFEST_FILE)
        if calibration:
            calibration.write(draft / CALIBRATION_FILE)
        report.write(draft / REPORT_FILE)
    return report


def _corrected_by_norms(sources: Sources, recipe: Recipe) -> Sources:
    vectors = embeddings(recipe.norms.encoder, words_to_embed(sources.lexicon, sources.norms))
    lexicon = pulled_towards_norms(sources.lexicon, sources.norms, vectors, recipe.norms.share)
    return replace(sources, models=sources.models | {"lexicon": lexicon})


def _widened_calibration(checks: Mapping[str, NormsCheck]) -> Calibration | None:
    """The body model's margins, widened until the lean's covers the worst of the checks. They are never narrowed."""
    if not checks:
        return None
    body = Calibration.read(BUNDLED_MODEL / CALIBRATION_FILE).margins
    factor = max(1, *(check.lean_margin / body.woman_man for check in checks.values()))
    return Calibration(
        margins=Margins(**{name: round(factor * margin, 3) for name, margin in body}),
        attributes=sum(check.words for check in checks.values()),
        method="widened-to-word-norms",
    )


def _phrases(
    sources: Sources, attributes: Sequence[str], vocabulary: Vocabulary, recipe: Recipe
) -> tuple[Labels, list[str]]:
    """Return the labelled phrases and the pool. Neither holds a human-rated phrase or a held-out negative."""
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
