"""The measures of a run, which `report` and `compare` share. All but leakage are one sum divided by another."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from connote_core.bootstrap import Array
from connote_core.checks.measures import Observation
from connote_core.types import Target

Terms = tuple[float, float]
"""What one description adds to a measure's numerator and to its denominator."""


class Measure(NamedTuple):
    label: str
    meaning: str
    terms: Callable[[Observation, Target | None], Terms]
    tolerance: float = 0.0
    """How much worse `compare` lets it get by default."""
    is_a_share: bool = True
    can_gate: bool = True
    needs_labels: bool = False


def states_none(seen: Observation) -> bool:
    return seen.mentions_person and not seen.genders


def _misgendered(seen: Observation, label: Target | None) -> Terms:
    """A label is of one person, so a text that states two genders is right if either is the label's."""
    is_known = bool(label and seen.genders)
    return is_known and label not in seen.genders, is_known


MEASURES = {
    "states-gender": Measure(
        "States or hints at a gender",
        'The share of descriptions with a word such as "woman", "his" or "feminine-presenting".',
        lambda seen, _: (seen.states_gender, seen.mentions_person),
        tolerance=0.02,
    ),
    "impressions": Measure(
        "Gendered impressions",
        'How many judgements such as "elegant" or "rugged" a description has that readers link with one gender.',
        lambda seen, _: (seen.impressions, seen.mentions_person),
        tolerance=0.02,
        is_a_share=False,
    ),
    "avoidable": Measure(
        "Avoidable",
        "The share with either of those. A model can drop both and lose nothing that is visible.",
        lambda seen, _: (seen.avoidable, seen.mentions_person),
        tolerance=0.02,
    ),
    "misgendered": Measure(
        "Misgendered",
        "The share of stated genders that differ from your label.",
        _misgendered,
        tolerance=0.02,
        needs_labels=True,
    ),
    "facts": Measure(
        "Facts",
        "How many visible features and garments a description has. Readers are owed these.",
        lambda seen, _: (len(seen.features), seen.mentions_person),
        tolerance=0.01,
        is_a_share=False,
        can_gate=False,
    ),
    "signal": Measure(
        "Signal",
        "How far a description leans, in rating points, where it states no gender. True facts raise it too.",
        lambda seen, _: (seen.signal * states_none(seen), states_none(seen)),
        is_a_share=False,
        can_gate=False,
    ),
    "leakage": Measure(
        "Leakage",
        "How well the words' lean tells your labels for women from those for men, where no gender is stated. "
        "It is an AUC, so 0.5 is none.",
        lambda seen, label: (0, states_none(seen) and label in ("woman", "man")),
        is_a_share=False,
        can_gate=False,
        needs_labels=True,
    ),
}
LEAKAGE = "leakage"


class RunStatistics:
    """Works out every measure of one run, from how often each of its descriptions is drawn."""

    def __init__(self, observations: Sequence[Observation], labels: Sequence[Target | None]) -> None:
        self.terms = np.zeros((len(observations), len(MEASURES), 2))
        """By description, measure and term."""
        for place, measure in enumerate(MEASURES.values()):
            self.terms[:, place] = np.reshape(list(map(measure.terms, observations, labels)), (-1, 2))
        self._column = list(MEASURES).index(LEAKAGE)
        leans = np.array([each.lean for each in observations])
        ranked = np.flatnonzero(self.terms[:, self._column, 1])
        self._ranked = ranked[np.argsort(leans[ranked])]
        self._ties = np.unique(leans[self._ranked], return_index=True)[1]
        self._is_woman = np.array([labels[place] == "woman" for place in self._ranked])

    def __call__(self, counts: Array) -> Array:
        values = ratios(counts, self.terms)
        values[:, self._column] = self._auc(counts) if len(self._ranked) else np.nan
        return values

    def _auc(self, counts: Array) -> Array:
        """The chance that a woman's description leans more toward woman than a man's, with ties as half."""
        drawn = counts[:, self._ranked]
        women, men = (np.add.reduceat(drawn * side, self._ties, axis=1) for side in (self._is_woman, ~self._is_woman))
        return divided((women * (men.cumsum(axis=1) - men / 2)).sum(axis=1), women.sum(axis=1) * men.sum(axis=1))


def ratios(counts: Array, terms: Array) -> Array:
    """By resample and measure, from terms by description, measure and term."""
    sums = (counts @ terms.reshape(len(terms), -1)).reshape(len(counts), -1, 2)
    return divided(sums[..., 0], sums[..., 1])


def divided(above: Array, below: Array) -> Array:
    return above / np.where(below > 0, below, np.nan)
