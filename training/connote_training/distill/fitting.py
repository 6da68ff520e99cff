"""The training loop that teachers and students share.

A network maps a batch of token ids to one number per label column. The last column is the logit of
"this phrase is in the model's domain"; the others are regressions. Batches hold phrases of one token length,
so there is no padding to pay for or to mask.
"""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from connote_core.progress import OnStep
from connote_training.distill.labels import Labels
from connote_training.distill.recipe import Schedule
from connote_training.evaluation.metrics import Matrix

TokenIds = Sequence[Sequence[int]]

_WARM_UP_SHARE = 0.06
_DOMAIN_LOSS_WEIGHT = 0.3
_PREDICTION_BATCH = 256


def fit(network: nn.Module, token_ids: TokenIds, labels: Labels, schedule: Schedule, on_step: OnStep) -> None:
    """Train in place. Randomness follows torch's global seed."""
    values, weights = (
        torch.tensor(labels.values, dtype=torch.float32),
        torch.tensor(labels.weights, dtype=torch.float32),
    )
    shuffler = random.Random(int(torch.randint(2**31, ())))
    batches = [batch for _ in range(schedule.epochs) for batch in _batches(token_ids, schedule.batch_size, shuffler)]
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trainable, lr=schedule.learning_rate, fused=True)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _learning_rate_share(step / len(batches)))

    network.train()
    for step, rows in enumerate(batches, start=1):
        with precision(schedule):
            outputs = network(torch.tensor([token_ids[row] for row in rows])).float()
        # Dividing by the full batch size keeps a length's short last batch from counting extra.
        loss = (_losses(outputs, values[rows]) * weights[rows]).sum() / schedule.batch_size
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(trainable, 1.0)
        optimiser.step()
        scheduler.step()
        on_step(step, len(batches))
    network.eval()


def precision(schedule: Schedule) -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=schedule.bfloat16)


@torch.no_grad()
def predict(network: Callable[[Tensor], Tensor], token_ids: TokenIds, on_step: OnStep | None = None) -> Matrix:
    batches = _batches(token_ids, _PREDICTION_BATCH, random.Random(0))
    outputs = []
    for done, rows in enumerate(batches, start=1):
        outputs.append(network(torch.tensor([token_ids[row] for row in rows])))
        if on_step:
            on_step(done, len(batches))
    input_order = np.argsort([row for rows in batches for row in rows])
    return np.asarray(torch.cat(outputs).float().numpy()[input_order], dtype=np.float64)


def _losses(outputs: Tensor, values: Tensor) -> Tensor:
    squared_errors = (outputs[:, :-1] - values[:, :-1]) ** 2
    domain = functional.binary_cross_entropy_with_logits(outputs[:, -1:], values[:, -1:], reduction="none")
    return torch.cat([squared_errors, _DOMAIN_LOSS_WEIGHT * domain], dim=1)


def _batches(token_ids: TokenIds, size: int, shuffler: random.Random) -> list[list[int]]:
    by_length = defaultdict(list)
    for row in shuffler.sample(range(len(token_ids)), len(token_ids)):
        by_length[len(token_ids[row])].append(row)
    batches = [rows[start : start + size] for rows in by_length.values() for start in range(0, len(rows), size)]
    shuffler.shuffle(batches)
    return batches


def _learning_rate_share(progress: float) -> float:
    if progress < _WARM_UP_SHARE:
        return progress / _WARM_UP_SHARE
    return (1 + math.cos(math.pi * (progress - _WARM_UP_SHARE) / (1 - _WARM_UP_SHARE))) / 2
