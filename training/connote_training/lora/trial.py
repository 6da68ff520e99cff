"""One training run. It saves itself at every evaluation, and a resumed run ends as an unbroken one would."""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from transformers import get_cosine_schedule_with_warmup

from connote_core.errors import ModelError
from connote_core.progress import OnStep
from connote_core.storage import replacing
from connote_training.lora.recipe import LoraRecipe
from connote_training.lora.regressor import Examples, Regressor, Weights, loss


@dataclass
class Checkpoint:
    step: int = 0
    finished: bool = False
    best_step: int = 0
    best_loss: float = math.inf
    best_weights: Weights = field(default_factory=dict)
    evaluations_since_best: int = 0
    weights: Weights = field(default_factory=dict)
    optimiser: dict[str, Any] = field(default_factory=dict)
    scheduler: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        """The saved state, or else the start."""
        if not path.exists():
            return cls()
        try:
            return cls(**torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # torch has no one error for a damaged file.
            raise ModelError(f"the checkpoint {path} is damaged; delete it to start that run again") from error

    def write(self, path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            torch.save(vars(self), file)


def run_trial(
    model: Regressor, recipe: LoraRecipe, train: Examples, validation: Examples, path: Path, on_step: OnStep
) -> Checkpoint:
    batches = _batches(len(train.token_ids), recipe)
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trainable, lr=recipe.learning_rate)
    scheduler = get_cosine_schedule_with_warmup(optimiser, round(recipe.warm_up_share * len(batches)), len(batches))
    state = Checkpoint.read(path)
    if state.step:
        model.load_state_dict(state.weights, strict=False)
        optimiser.load_state_dict(state.optimiser)
        scheduler.load_state_dict(state.scheduler)

    while not state.finished:
        rows = batches[state.step]
        state.step += 1
        torch.manual_seed(recipe.seed + state.step)  # Dropout then does not depend on where the run was resumed.
        model.train()
        optimiser.zero_grad()
        torch.autograd.backward(loss(model([train.token_ids[row] for row in rows]), train.ratings[rows]))
        torch.nn.utils.clip_grad_norm_(trainable, 1.0)
        optimiser.step()
        scheduler.step()

        if state.step % recipe.steps_between_evaluations == 0 or state.step == len(batches):
            validation_loss = float(loss(model.predict(validation), validation.ratings))
            state.weights, state.optimiser, state.scheduler = (
                model.trained_weights(),
                optimiser.state_dict(),
                scheduler.state_dict(),
            )
            state.evaluations_since_best += 1
            if validation_loss < state.best_loss:
                state.best_step, state.best_loss, state.best_weights = state.step, validation_loss, state.weights
                state.evaluations_since_best = 0
            state.finished = state.evaluations_since_best >= recipe.patience or state.step == len(batches)
            state.write(path)
        on_step(state.step, state.step if state.finished else len(batches))
    return state


def _batches(count: int, recipe: LoraRecipe) -> list[list[int]]:
    shuffler = random.Random(recipe.seed)
    epochs = [shuffler.sample(range(count), count) for _ in range(recipe.epochs)]
    return [
        order[start : start + recipe.batch_size] for order in epochs for start in range(0, count, recipe.batch_size)
    ]
