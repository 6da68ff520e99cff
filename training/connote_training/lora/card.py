"""What a trained model scored, as a record and as a model card."""

from connote_core.storage import StoredRecord
from connote_core.types import Record
from connote_training.evaluation.metrics import Agreement
from connote_training.lora.recipe import LoraRecipe


class Trial(Record):
    recipe: LoraRecipe
    best_step: int
    validation_loss: float | None
    """Null for a run that diverged."""


class TrainingReport(StoredRecord):
    chosen: Trial
    trials: list[Trial]
    split: dict[str, list[str]]
    test: Agreement


def model_card(name: str, report: TrainingReport) -> str:
    recipe, sizes = report.chosen.recipe, {part: len(phrases) for part, phrases in report.split.items()}
    rows = "\n".join(f"| {view} | {r} | {report.test.rmse[view]} |" for view, r in report.test.r.items())
    return f"""\
# {name}

Predicts how likely readers are to say that a woman, a man or a non-binary person has a physical attribute, from 1
to 7. It rates words, not people: do not use it to infer anyone's gender. It reflects the raters it was trained on.

    connote serve predictor --model PATH/TO/{name}

## Training

LoRA (rank {recipe.rank}) and a regression head on `{recipe.base_model}`, after Wan, Lin and Kreiss (arXiv 2609.16366).
Learning rate {recipe.learning_rate:g}, batch size {recipe.batch_size}, seed {recipe.seed}. It trained on \
{sizes["train"]} attributes. Step {report.chosen.best_step} was chosen, among {len(report.trials)} run(s), on \
{sizes["validation"]} others.

## Agreement with the ratings

On {sizes["test"]} attributes that played no part in training or in any choice, with 95% bootstrap intervals.
`evaluation.json` lists the split and every run.

| | r | RMSE |
|---|---|---|
{rows}
"""
