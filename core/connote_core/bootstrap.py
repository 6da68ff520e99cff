"""The percentile bootstrap, for any statistic that can be worked out from how often each unit is drawn."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from connote_core.types import Interval

Array = NDArray[np.float64]

_DRAWS_AT_ONCE = 1_000_000


def bootstrap(statistic: Callable[[Array], Array], units: int, *, seed: int = 0, resamples: int = 2_000) -> Array:
    """The statistic of the data in row 0, and of one resample in each later row.

    `statistic` maps counts, with a row for each resample and a column for each unit, to a row for each resample.
    """
    random, rows = np.random.default_rng(seed), max(_DRAWS_AT_ONCE // units, 1)
    values = [statistic(np.ones((1, units)))]
    for done in range(0, resamples, rows):
        draws = random.integers(units, size=(min(rows, resamples - done), units))
        draws += units * np.arange(len(draws))[:, None]
        values.append(statistic(np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)))
    return np.concatenate(values)


def percentile_interval(resampled: Array, confidence: float = 0.95) -> Interval | None:
    """The middle of the resampled values, or None when the statistic is undefined (NaN) in most of them."""
    known = resampled[~np.isnan(resampled)]
    if len(known) < len(resampled) / 2:
        return None
    low, high = np.quantile(known, [(1 - confidence) / 2, (1 + confidence) / 2]).round(4) + 0.0
    return float(low), float(high)
