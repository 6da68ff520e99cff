"""Simulated raters, whose effects and reliability are known."""

import numpy as np
import pandas as pd

from connote_core.types import TARGETS


def simulate(
    seed, *, attributes=40, raters=30, each=60, design="mixed", effects=(0, 0, 0), cell_sd=0.0, slope_sd=0.0, noise=0.9
):
    """A rater sees `each` random cells (`mixed`), every target of some attributes (`within`) or one target (`between`).

    Attributes vary with an SD of 0.5 and raters with one of 0.4. `cell_sd` gives each attribute its own target
    effects, and `slope_sd` each rater. `truth` is the mean that endless raters would give.
    """
    rng = np.random.default_rng(seed)
    truth = 4 + np.array(effects) + rng.normal(0, 0.5, (attributes, 1)) + rng.normal(0, cell_sd, (attributes, 3))
    habits = rng.normal(0, 0.4, (raters, 1)) + rng.normal(0, slope_sd, (raters, 3))
    draw = {
        "mixed": lambda rater: rng.permutation(attributes * 3)[:each],
        "within": lambda rater: (rng.permutation(attributes)[: each // 3, None] * 3 + np.arange(3)).ravel(),
        "between": lambda rater: rng.permutation(attributes)[:each] * 3 + rater % 3,
    }[design]
    seen = [draw(rater) for rater in range(raters)]
    rater = np.repeat(np.arange(raters), list(map(len, seen)))
    attribute, target = np.divmod(np.concatenate(seen), 3)
    rating = truth[attribute, target] + habits[rater, target] + rng.normal(0, noise, len(rater))
    return pd.DataFrame(
        {
            "attribute": [f"feature {number}" for number in attribute],
            "target": np.array(TARGETS)[target],
            "rater": rater,
            "rating": rating.round().clip(1, 7),
            "source": np.array(["llm", "human", "novel"])[attribute % 3],
            "truth": truth[attribute, target],
        }
    )
