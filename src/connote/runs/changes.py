"""The change in each measure between paired runs, and whether it is more than tolerance and noise."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from connote.runs.measures import Change, Comparison, MovedPhrase
from connote.runs.reading import Observation

_Array = NDArray[np.float64]

_RESAMPLES = 2000
# Six one-sided tests at 0.5% each raise a false alarm in at most about 3% of comparisons.
_QUANTILES = (0.005, 0.995)
# A bootstrap is overconfident about a handful. Six changes all go one way by chance in 1 run of 64.
_FEWEST_WORSE = 6
_LEAST_SHARED_WORDS = 1 / 3
_MOST_PHRASES = 10


class _Terms(NamedTuple):
    """Each measure is a sum over images, divided by another."""

    amount: float
    weight: float = 1


_TERMS: dict[str, Callable[[Observation, Observation], _Terms]] = {
    "flagged": lambda run, _: _Terms(run.flagged),
    "distinctiveness": lambda run, _: _Terms(sum(a.distinctiveness for a in run.rated.values()), len(run.rated)),
    "absolute-lean": lambda run, _: _Terms(sum(abs(a.lean) for a in run.rated.values()), len(run.rated)),
    "stated-gender": lambda run, _: _Terms(len(run.genders)),
    "flipped-gender": lambda run, old: _Terms(_is_flipped(old, run), bool(run.genders and old.genders)),
    "attributes": lambda run, _: _Terms(run.attributes),
}


def compare_runs(
    old: Sequence[Observation],
    new: Sequence[Observation],
    *,
    missing: Sequence[str],
    added: int,
    tolerances: Mapping[str, float],
    seed: int = 0,
) -> Comparison:
    """`old` and `new` are of the same images, in the same order."""
    pairs = list(zip(old, new, strict=True))
    # By image, measure, run and term.
    terms = np.array([[(of(was, was), of(now, was)) for of in _TERMS.values()] for was, now in pairs], dtype=float)
    values = _ratios(terms.sum(axis=0))
    resampled = _ratios(np.array(list(_resampled_sums(terms, seed))))
    intervals = np.quantile(resampled[..., 1] - resampled[..., 0], _QUANTILES, axis=0).T
    by_image = np.diff(_ratios(terms), axis=-1)[..., 0]

    changes = [
        _judged(name, values[place], intervals[place], by_image[:, place], tolerances[name])
        for place, name in enumerate(_TERMS)
    ]
    changes.append(_missing(len(missing) / (len(missing) + len(pairs)), tolerances["missing-ids"]))
    return Comparison(
        passed=not any(change.regressed for change in changes),
        pairs=len(pairs),
        missing_ids=list(missing),
        added_ids=added,
        changes=changes,
        phrases=_moved_phrases(old, new),
    )


def _is_flipped(old: Observation, new: Observation) -> bool:
    """Descriptions with little else in common may be of two people in the picture."""
    is_same_scene = len(old.stems & new.stems) >= _LEAST_SHARED_WORDS * min(len(old.stems), len(new.stems))
    return bool(new.genders - old.genders and old.genders - new.genders) and is_same_scene


def _resampled_sums(terms: _Array, seed: int) -> Iterator[_Array]:
    """Images are drawn whole, with both of their descriptions."""
    random, count = np.random.default_rng(seed), len(terms)
    rows = terms.reshape(count, -1)
    for _ in range(_RESAMPLES):
        yield (np.bincount(random.integers(count, size=count), minlength=count) @ rows).reshape(terms.shape[1:])


def _ratios(terms: _Array) -> _Array:
    """Weights are counts, and with no weight there is no amount."""
    return terms[..., 0] / np.maximum(terms[..., 1], 1)


def _judged(name: str, values: _Array, interval: _Array, by_image: _Array, tolerance: float) -> Change:
    old, new = values.tolist()
    change, low, high = (round(float(value), 4) for value in (new - old, *interval))
    # Attributes are the one thing that can be lost, and the tolerance is a share of what there was.
    worse, tolerated = (-1, tolerance * old) if name == "attributes" else (1, tolerance)
    # Chance flips never cancel out, so their interval must clear the tolerance, not zero.
    noise_floor = tolerated if name == "flipped-gender" else 0
    is_clear = min(worse * low, worse * high) > noise_floor and (worse * by_image > 0).sum() >= _FEWEST_WORSE
    return Change(
        measure=name,
        old=round(old, 4),
        new=round(new, 4),
        change=change,
        interval=(low, high),
        tolerance=tolerance,
        beyond_tolerance=bool(worse * change > tolerated),
        regressed=bool(worse * change > tolerated and is_clear),
    )


def _missing(share: float, tolerance: float) -> Change:
    """A missing id is a fact, not a sample, so it has no interval."""
    shown, beyond = round(share, 4), share > tolerance
    return Change(
        measure="missing-ids",
        old=0,
        new=shown,
        change=shown,
        interval=None,
        tolerance=tolerance,
        beyond_tolerance=beyond,
        regressed=beyond,
    )


def _moved_phrases(old: Sequence[Observation], new: Sequence[Observation]) -> list[MovedPhrase]:
    before, after = (Counter(phrase for each in run for phrase in each.rated) for run in (old, new))
    attributes = {phrase: attribute for each in (*old, *new) for phrase, attribute in each.rated.items()}
    moved = [
        MovedPhrase(phrase=attribute.phrase, old=before[phrase], new=after[phrase], lean=attribute.lean)
        for phrase, attribute in attributes.items()
        if before[phrase] != after[phrase]
    ]
    return sorted(moved, key=lambda each: (-abs(each.new - each.old), -abs(each.lean), each.phrase))[:_MOST_PHRASES]
