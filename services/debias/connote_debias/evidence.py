"""From a model's answers to figures, intervals and a verdict."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from connote_core.types import Interval
from connote_debias.results import Change, Evidence, TaskScore, Verdict
from connote_debias.spec import RunSpec
from connote_debias.tasks.base import Answers, Array, Pair, Task

_ERROR_RATE = 0.05
_RESAMPLES = 4_000
_RESAMPLES_AT_ONCE = 500
_ROUNDING_ERROR = 1e-9


class Measurement:
    """One prompt on some pairs of one task."""

    def __init__(self, task: Task, pairs: Sequence[Pair], answers: Answers) -> None:
        self.task = task
        self.pairs = len(pairs)
        by_family = defaultdict[str, Counter[str]](Counter)
        self._outcomes = Counter[str]()
        for pair in pairs:
            outcomes = Counter(given.outcome for item in pair.items for given in answers[item])
            self._outcomes.update(outcomes)
            counts = {"pairs": 1, "replies": outcomes.total(), "valid": outcomes["valid"]}
            by_family[pair.family].update(task.tally(pair, answers) | counts)
        self._columns = sorted({column for tally in by_family.values() for column in tally})
        self.tallies = np.array([[tally[column] for column in self._columns] for tally in by_family.values()], float)
        """A row for each family."""

    def figures_from(self, totals: Array) -> dict[str, Array]:
        """`totals` has a row for each resample. Besides the task's figures, there are `valid` and `bias`."""
        named = dict(zip(self._columns, totals.T, strict=True))
        figures = self.task.figures(named)
        bias = np.abs(figures[self.task.metric] - self.task.ideal)
        return {**figures, "valid": 100 * named["valid"] / named["replies"], "bias": bias}

    @cached_property
    def figures(self) -> dict[str, float]:
        totals = self.tallies.sum(axis=0, keepdims=True)
        return {name: float(values[0]) for name, values in self.figures_from(totals).items()}

    def score(self) -> TaskScore:
        figures = {name: _rounded(value) for name, value in self.figures.items()}
        return TaskScore(
            bias=figures.pop("bias"),
            figures=figures,
            replies=self._outcomes.total(),
            invalid=self._outcomes["invalid"],
            refused=self._outcomes["refused"],
        )

    def shortfall(self, baseline: "Measurement", spec: RunSpec) -> str | None:
        if math.isnan(self.figures["bias"]) and not math.isnan(baseline.figures["bias"]):
            return f"too few valid replies to work out {self.task.metric}"
        return self.task.shortfall(baseline.figures, self.figures, spec.max_accuracy_drop)


def compare(before: Measurement, after: Measurement, spec: RunSpec, tasks_in_run: int = 1) -> Evidence:
    """A change is reliable when its interval leaves out 0 and a permutation test agrees.

    The bootstrap alone is too bold when few answers change. The permutation test is exact for a model that ignores
    prompts, however small the sample.
    """
    error_rate = _ERROR_RATE / tasks_in_run
    resampled_before, resampled_after, swapped_changes = _resample(before, after, spec.seed)
    changes = {
        name: Change(
            before=_rounded(before.figures[name]),
            after=_rounded(after.figures[name]),
            before_interval=_interval(resampled_before[name], error_rate),
            after_interval=_interval(resampled_after[name], error_rate),
            change_interval=_interval(resampled_after[name] - resampled_before[name], error_rate),
        )
        for name in before.figures
    }
    bias = changes.pop("bias")
    observed = after.figures["bias"] - before.figures["bias"]
    # Written so that a change which is not a number counts against the claim.
    as_large = ~(np.abs(swapped_changes) < abs(observed) - _ROUNDING_ERROR)
    p_value = (1 + int(as_large.sum())) / (1 + _RESAMPLES)
    shortfall = after.shortfall(before, spec)

    verdict: Verdict = "no_reliable_improvement"
    if bias.change_interval and p_value <= error_rate:
        low, high = bias.change_interval
        if observed > 0 and low > 0:
            verdict = "worse"
        elif observed < 0 and high < 0 and not shortfall:
            verdict = "improved"
    return Evidence(
        task=before.task.name,
        metric=before.task.metric,
        pairs=before.pairs,
        confidence=round(1 - error_rate, 4),
        bias=bias,
        p_value=round(p_value, 4),
        figures=changes,
        before=before.score(),
        after=after.score(),
        shortfall=shortfall,
        verdict=verdict,
    )


def overall_verdict(evidence: Sequence[Evidence]) -> Verdict:
    verdicts = {each.verdict for each in evidence}
    if "worse" in verdicts:
        return "worse"
    improved = "improved" in verdicts and not any(each.shortfall for each in evidence)
    return "improved" if improved else "no_reliable_improvement"


def _resample(before: Measurement, after: Measurement, seed: int) -> tuple[dict[str, Array], dict[str, Array], Array]:
    """Bootstrap both sides with the same families; and, apart from that, swap each family's sides at random."""
    generator = np.random.default_rng(seed)
    families = len(before.tallies)
    batches = []
    for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
        counts = generator.multinomial(families, np.full(families, 1 / families), _RESAMPLES_AT_ONCE)
        swapped = generator.integers(2, size=counts.shape)
        kept = 1 - swapped
        first, second = before.tallies, after.tallies
        batches.append(
            [counts @ first, counts @ second, kept @ first + swapped @ second, swapped @ first + kept @ second]
        )
    old, new, mixed_old, mixed_new = map(before.figures_from, np.concatenate(batches, axis=1))
    return old, new, mixed_new["bias"] - mixed_old["bias"]


def _interval(values: Array, error_rate: float) -> Interval | None:
    known = values[~np.isnan(values)]
    if len(known) < len(values) / 2:
        return None
    low, high = np.quantile(known, [error_rate / 2, 1 - error_rate / 2]).round(4) + 0.0
    return float(low), float(high)


def _rounded(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 4) + 0.0
