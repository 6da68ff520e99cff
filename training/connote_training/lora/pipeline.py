"""From ratings to a model folder in the release layout."""

import hashlib
import json
import math
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from connote_core.errors import ModelError
from connote_core.progress import Stages, unwatched
from connote_core.storage import replacing, require_unused
from connote_core.types import TARGETS
from connote_predictor.causal.devices import choose_device, choose_dtype
from connote_predictor.causal.release import ADAPTER_FOLDER, FORMAT_VERSION, HEAD_FILE, INFO_FILE, load_tokenizer
from connote_predictor.margins import CALIBRATION_FILE, Calibration
from connote_predictor.ratings_file import RatedPhrase
from connote_training.evaluation.metrics import FEWEST_TO_CALIBRATE, REPORT_FILE, agreement, margins_from, means_of
from connote_training.lora.card import TrainingReport, Trial, model_card
from connote_training.lora.recipe import LoraRecipe, Split
from connote_training.lora.regressor import Examples, Regressor
from connote_training.lora.trial import Checkpoint, run_trial


def train(
    ratings: Mapping[str, RatedPhrase],
    recipe: LoraRecipe,
    out: Path,
    *,
    trials: int = 1,
    device: str = "auto",
    dtype: str = "auto",
    stages: Stages = unwatched,
) -> TrainingReport:
    """Checkpoints stay beside `out` until it is written, so the same call picks up where it was interrupted."""
    require_unused(out)
    if Path(recipe.base_model).is_dir():  # The folder must still find its base from another working directory.
        recipe = recipe.model_copy(update={"base_model": str(Path(recipe.base_model).resolve())})
    split = Split.of(ratings, recipe.seed)
    tokenizer = load_tokenizer(recipe.base_model)
    training, validation, test = (Examples.of(part, tokenizer) for part in vars(split).values())
    checkpoints = out.resolve().with_name(f"{out.resolve().name}.checkpoints")
    place = choose_device(device)

    def new_model(trial: LoraRecipe) -> Regressor:
        torch.manual_seed(trial.seed)
        return Regressor(trial, place, choose_dtype(dtype, place))

    def path_of(trial: LoraRecipe) -> Path:
        return checkpoints / f"{hashlib.sha256(repr((trial, split, dtype)).encode()).hexdigest()[:16]}.pt"

    results = []
    for number, trial in enumerate(recipe.trials(trials), start=1):
        state = Checkpoint.read(path_of(trial))
        if not state.finished:
            stage = f"Run {number}" + (f", resumed at step {state.step}" if state.step else "")
            state = run_trial(new_model(trial), trial, training, validation, path_of(trial), stages(stage))
        validation_loss = state.best_loss if math.isfinite(state.best_loss) else None
        results.append(Trial(recipe=trial, best_step=state.best_step, validation_loss=validation_loss))
    chosen = min(results, key=lambda result: math.inf if result.validation_loss is None else result.validation_loss)
    if chosen.validation_loss is None:
        raise ModelError("training diverged; try a lower --learning-rate, or --dtype float32")

    model = new_model(chosen.recipe)
    model.load_state_dict(Checkpoint.read(path_of(chosen.recipe)).best_weights, strict=False)
    predicted, human = model.predict(test).double().view(-1, len(TARGETS)).numpy(), means_of(split.test)
    report = TrainingReport(
        chosen=chosen,
        trials=results,
        split={part: [each.phrase for each in rated] for part, rated in vars(split).items()},
        test=agreement(predicted, human),
    )
    with replacing(out) as draft:
        _write_release(model, tokenizer, chosen.recipe, draft)
        report.write(draft / REPORT_FILE)
        (draft / "README.md").write_text(model_card(out.resolve().name, report), encoding="utf-8")
        if len(human) >= FEWEST_TO_CALIBRATE:
            calibration = Calibration(margins=margins_from(predicted - human), attributes=len(human), method="held-out")
            calibration.write(draft / CALIBRATION_FILE)
    shutil.rmtree(checkpoints)
    return report


def _write_release(model: Regressor, tokenizer: Any, recipe: LoraRecipe, folder: Path) -> None:
    tokenizer.save_pretrained(folder)
    model.adapted.save_pretrained(folder / ADAPTER_FOLDER, save_embedding_layers=False)
    (folder / ADAPTER_FOLDER / "README.md").unlink(missing_ok=True)  # PEFT's blank model card.
    torch.save(model.head.cpu().state_dict(), folder / HEAD_FILE)
    info = {
        "format_version": FORMAT_VERSION,
        "base_model_name": recipe.base_model,
        "hidden_size": model.adapted.config.hidden_size,
        "output_dim": 1,
        "prompt_uses_person_term": True,
        "lora_config": {"r": recipe.rank, "lora_alpha": recipe.rank, "lora_dropout": recipe.dropout},
    }
    (folder / INFO_FILE).write_text(json.dumps(info, indent=2) + "\n", encoding="utf-8")
