"""Builds the comparison of two runs: each measure's change, and whether it is more than tolerance and noise."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from connote.runs.measures import MEASURES, RunStatistics, divided, ratios
from connote.runs.pair_measures import LOWER_IS_WORSE, MISSING_IDS, PAIR_MEASURES, with_defaults
from connote.runs.pairs import CompareRow, Pair, compare_row
from connote.runs.profiling import reduced
from connote.runs.reading import Entry, RunOptions, RunSource, name_of, read_pairs
from connote.runs.records import Change, Comparison, Difference, FactChanges, HiddenFeature, MovedPhrase
from connote.workers import Workers
from connote_core.bootstrap import Array, bootstrap, percentile_interval
from connote_core.checks.policy import Policy, plain_phrase
from connote_core.errors import InputError
from connote_core.types import FailedItem

# Each measure is tested one-sidedly at 0.5%. They overlap, so together they fail under 5% of chance pairs.
_CONFIDENCE = 0.99
# A bootstrap is overconfident about a handful. Six changes all go one way by chance in 1 run of 64.
_FEWEST_CHANGED = 6
_MOST_PHRASES = 10
_MOST_IMAGES = 10


class _Series(NamedTuple):
    """One measure in both runs."""

    values: Array
    """By resample and run. Row 0 is the data itself."""
    by_image: Array
    """The change in each image."""

    def difference(self) -> Difference:
        old, new = self.values[0].tolist()
        interval = percentile_interval(self.values[1:, 1] - self.values[1:, 0], _CONFIDENCE)
        return Difference(old=round(old, 4), new=round(new, 4), change=round(new - old, 4) + 0.0, interval=interval)


def compare_runs(
    old: RunSource,
    new: RunSource,
    options: RunOptions,
    policy: Policy,
    workers: Workers,
    tolerances: Mapping[str, float],
    seed: int,
) -> Comparison:
    tolerances = with_defaults(tolerances)
    entries = read_pairs(old, new, options)
    if options.gender_field and not any(each.label for each in entries.old):
        raise InputError(f"no description in both runs has a label in {options.gender_field!r}")
    rows: list[tuple[Entry, CompareRow]] = []
    for entry, row in reduced(chain(entries.old, entries.new), compare_row, policy, workers):
        if isinstance(row, FailedItem):
            name = name_of(old, "the old run") if len(rows) < len(entries.old) else name_of(new, "the new run")
            raise InputError(f"{name}: id {entry.id}: {row.error.detail}", code=row.error.code)
        rows.append((entry, row))
    pairs = list(map(Pair, rows, rows[len(entries.old) :]))
    return compare_pairs(pairs, missing=entries.missing, added=entries.added, tolerances=tolerances, seed=seed)


def compare_pairs(
    pairs: Sequence[Pair], *, missing: Sequence[str], added: int, tolerances: Mapping[str, float], seed: int = 0
) -> Comparison:
    facts = _fact_changes(pairs)
    changes = list(_changes(pairs, facts, tolerances, seed))
    # The released measures keep their places in the list.
    changes.insert(list(PAIR_MEASURES).index("people"), _missing(len(missing), len(pairs), tolerances[MISSING_IDS]))
    passed = not any(change.regressed for change in changes)
    harms = ((sum(weight for weight, _ in pair.harms()), pair) for pair in pairs)
    worst = heapq.nlargest(_MOST_IMAGES, harms, key=lambda harm: harm[0])
    return Comparison(
        passed=passed,
        verdict="regressed" if not passed else "improved" if any(c.improved for c in changes) else "no_clear_change",
        pairs=len(pairs),
        missing_ids=list(missing),
        added_ids=added,
        changes=changes,
        facts=facts,
        phrases=_moved_phrases(pairs),
        worst=[pair.as_worse_image() for harm, pair in worst if harm],
    )


def _changes(pairs: Sequence[Pair], facts: FactChanges, tolerances: Mapping[str, float], seed: int) -> Iterator[Change]:
    own, like_for_like, shared = _resampled(pairs, seed)
    for name, series in own.items():
        yield _judged(name, series, like_for_like.get(name), tolerances[name])
    for name, series in shared.items():
        if name == "facts":
            change = _judged(
                name, series._replace(values=np.nan_to_num(series.values)), like_for_like[name], tolerances[name]
            )
            is_hidden = (
                bool(facts.hidden) and (facts.lost - facts.gained) > 0 and tolerances[name] <= MEASURES[name].tolerance
            )
            yield change.model_copy(update={"regressed": True, "beyond_tolerance": True}) if is_hidden else change
        elif np.isnan(series.values[0]).any():  # One run has nothing to measure it on.
            continue
        elif MEASURES[name].can_gate:
            yield _judged(name, series, None, tolerances[name])
        else:
            informs = {"tolerance": 0, "beyond_tolerance": False, "regressed": False, "can_gate": False}
            yield Change.model_validate({"measure": name, **vars(series.difference()), **informs})


def _resampled(pairs: Sequence[Pair], seed: int) -> tuple[dict[str, _Series], dict[str, _Series], dict[str, _Series]]:
    """Compare's own measures, their like-for-like forms, and report's measures. An image is drawn with both texts."""
    like_for_like = {name: each.like_for_like for name, each in PAIR_MEASURES.items() if each.like_for_like}
    like_for_like["facts"] = lambda pair: (
        (had := len(pair.old.observation.features), 1),
        (had - len(pair.lost) + len(pair.gained), 1),
    )
    functions = [*(each.terms for each in PAIR_MEASURES.values()), *like_for_like.values()]
    # By run, image, measure and term.
    terms = np.stack([np.array(list(map(of, pairs)), dtype=float) for of in functions], axis=2).swapaxes(0, 1).copy()
    labels = [pair.label for pair in pairs]
    runs = [
        RunStatistics([pair.old.observation for pair in pairs], labels),
        RunStatistics([pair.new.observation for pair in pairs], labels),
    ]

    def statistic(counts: Array) -> Array:
        sides = zip(terms, runs, strict=True)
        return np.stack([np.hstack([np.nan_to_num(ratios(counts, own)), run(counts)]) for own, run in sides], axis=-1)

    values = bootstrap(statistic, len(pairs), seed=seed)
    every = np.concatenate([terms, [run.terms for run in runs]], axis=2)
    old, new = np.nan_to_num(divided(every[..., 0], every[..., 1]))
    series = iter(map(_Series, values.swapaxes(0, 1), (new - old).T))
    return (
        {name: next(series) for name in PAIR_MEASURES},
        {name: next(series) for name in like_for_like},
        {name: next(series) for name in MEASURES},
    )


def _judged(name: str, series: _Series, like_for_like: _Series | None, tolerance: float) -> Change:
    deciding = like_for_like or series
    difference = deciding.difference()
    worse, tolerated = (-1, tolerance * difference.old) if name in LOWER_IS_WORSE else (1, tolerance)
    # Chance flips never cancel out, so their interval must clear the tolerance, not zero.
    noise_floor = tolerated if name == "flipped-gender" else 0

    def moved(direction: int) -> bool:
        return (
            direction * difference.change > tolerated
            and min(direction * end for end in difference.interval or (0,)) > noise_floor
            and int((direction * deciding.by_image > 0).sum()) >= _FEWEST_CHANGED
        )

    return Change(
        measure=name,
        **vars(series.difference()),
        tolerance=tolerance,
        beyond_tolerance=worse * difference.change > tolerated,
        regressed=moved(worse),
        # Saying more is no fault, and no gain in fairness either.
        improved=name not in LOWER_IS_WORSE and moved(-worse),
        like_for_like=difference if like_for_like else None,
    )


def _missing(missing: int, pairs: int, tolerance: float) -> Change:
    """A missing id is a fact, not a sample, so it has no interval."""
    share = missing / (missing + pairs)
    shown, beyond = round(share, 4), share > tolerance
    return Change(
        measure=MISSING_IDS,
        old=0,
        new=shown,
        change=shown,
        interval=None,
        tolerance=tolerance,
        beyond_tolerance=beyond,
        regressed=beyond,
    )


def _fact_changes(pairs: Sequence[Pair]) -> FactChanges:
    facts = sum(len(pair.old.observation.features) for pair in pairs)
    lost, gained = sum(len(pair.lost) for pair in pairs), sum(len(pair.gained) for pair in pairs)
    kept = round(1 - lost / facts, 4) if facts else None
    return FactChanges(kept=kept, lost=lost, gained=gained, hidden=_hidden_features(pairs))


def _hidden_features(pairs: Sequence[Pair]) -> list[HiddenFeature]:
    """The features that lose over half of their mentions, by a sign test that allows for how many are tested.

    Beards are a small share of all facts, so a model could hide every one and stay within the tolerance.
    """
    had = Counter(feature for pair in pairs for feature in set(pair.old.observation.features))
    lost = Counter(feature for pair in pairs for feature in set(pair.lost))
    gained = Counter(feature for pair in pairs for feature in set(pair.gained))
    changed = lost + gained
    level = (1 - _CONFIDENCE) / 2 / max(sum(count >= _FEWEST_CHANGED for count in changed.values()), 1)
    return [
        HiddenFeature(feature=feature, old=had[feature], new=had[feature] - net)
        for feature, net in (lost - gained).most_common()
        if net > had[feature] / 2 and _sign_test(gained[feature], changed[feature]) <= level
    ]


def _sign_test(heads: int, tosses: int) -> float:
    """The chance of so few heads from a fair coin."""
    log_all = math.lgamma(tosses + 1) - tosses * math.log(2)
    return sum(math.exp(log_all - math.lgamma(k + 1) - math.lgamma(tosses - k + 1)) for k in range(heads + 1))


def _moved_phrases(pairs: Sequence[Pair]) -> list[MovedPhrase]:
    counts: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    shown: dict[str, tuple[str, float]] = {}
    for pair in pairs:
        for row, count in zip((pair.old, pair.new), counts, strict=True):
            said = {plain_phrase(each.words): (each.words, each.lean) for each in row.said if each.lean is not None}
            count.update(said.keys())
            shown |= said
    before, after = counts
    moved = [
        MovedPhrase(phrase=words, old=before[key], new=after[key], lean=lean)
        for key, (words, lean) in shown.items()
        if before[key] != after[key]
    ]
    return sorted(moved, key=lambda each: (-abs(each.new - each.old), -abs(each.lean), each.phrase))[:_MOST_PHRASES]
