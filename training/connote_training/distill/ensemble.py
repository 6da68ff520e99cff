"""Trains the teachers and has them label phrases. This is the slow stage, so its results can be kept."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from connote_core.progress import Stages
from connote_core.storage import replacing
from connote_training.distill.fitting import fit, precision, predict
from connote_training.distill.labels import Labels
from connote_training.distill.recipe import Recipe, TeacherRecipe
from connote_training.distill.teacher import Teacher
from connote_training.evaluation.metrics import Matrix


def ensemble_outputs(
    recipe: Recipe, known: Labels, phrases: Sequence[str], cache: Path | None, stages: Stages
) -> Matrix:
    """The mean of the teachers' outputs for `phrases`."""
    outputs = []
    for number, teacher in enumerate(recipe.teachers):
        seed = recipe.seed + number
        kept = cache and cache / f"{_fingerprint(teacher, seed, known, phrases)}.npy"
        if kept and kept.exists():
            outputs.append(np.load(kept))
            continue
        outputs.append(_taught(teacher, seed, known, phrases, stages))
        if kept:
            with replacing(kept) as draft, draft.open("wb") as file:
                np.save(file, outputs[-1])
    return np.asarray(np.mean(outputs, axis=0))


def _taught(recipe: TeacherRecipe, seed: int, known: Labels, phrases: Sequence[str], stages: Stages) -> Matrix:
    torch.manual_seed(seed)
    teacher = Teacher(recipe.model, known.values.shape[1])
    fit(teacher, teacher.tokenise(known.phrases), known, recipe, stages(f"Training {recipe.model}"))
    with precision(recipe):
        return predict(teacher, teacher.tokenise(phrases), stages("Labelling the pool"))


def _fingerprint(recipe: TeacherRecipe, seed: int, known: Labels, phrases: Sequence[str]) -> str:
    described = json.dumps([recipe.model_dump(), seed, known.phrases, list(phrases)]).encode()
    return hashlib.sha256(described + known.values.tobytes() + known.weights.tobytes()).hexdigest()[:24]
