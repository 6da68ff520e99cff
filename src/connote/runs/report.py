"""Builds the report of one run."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, get_args

import numpy as np

from connote.runs.measures import MEASURES, RunStatistics, ratios, states_none
from connote.runs.profiling import mentions_by_kind, reduced, wording
from connote.runs.reading import Entry, RunOptions, RunSource, name_of, read_entries
from connote.runs.records import CarryingPhrase, CountedPhrase, Estimate, Kind, Limit, Mark, Report, StrongDescription
from connote.workers import Workers
from connote_core.bootstrap import Array, bootstrap, percentile_interval
from connote_core.checks.description import Description
from connote_core.checks.measures import Observation, observe
from connote_core.checks.policy import Policy
from connote_core.errors import InputError
from connote_core.profiling.items import Unreadable
from connote_core.types import TARGETS, FailedItem, Target

SIGNAL_BIN = 0.5

_KINDS: tuple[Kind, ...] = get_args(Kind)
_BY_LABEL = ("looks", "impressions")
_SIGNAL_BINS = 12
_MOST_PHRASES = 15
_MOST_DESCRIPTIONS = 10
# A phrase that carries less of one description's signal is not marked in it.
_LEAST_MARKED_SHARE = 0.05


class _Part(NamedTuple):
    """One phrase's part of a description's signal."""

    phrase: str
    kind: Kind
    lean: float
    signal: float
    start: int
    end: int


class ReportRow(NamedTuple):
    """What a report needs of one description."""

    observation: Observation
    parts: list[_Part]
    gendered_impressions: dict[str, float]
    all_impressions: int


def report_row(description: Description) -> ReportRow:
    gendered = {wording(cue, description.text): cue.lean for cue in description.gendered_impressions}
    impressions = len({(cue.person, cue.phrase) for cue in description.impressions if not cue.negated})
    return ReportRow(observe(description), _parts_of_signal(description), gendered, impressions)


def _parts_of_signal(description: Description) -> list[_Part]:
    """Shares the signal among the phrases that lean its way, by their squared leans, as the overall lean adds them."""
    profile = description.profile
    if not profile.signal:
        return []
    leans = {n: each.overall_lean or 0.0 for n, each in enumerate(profile.people) if each.subject == "unknown"}
    place = max(leans, key=lambda n: abs(leans[n]))
    owner = sorted({each.person for each in (*profile.attributes, *profile.cues)})[place]
    agreeing = {
        each.phrase: (each, kind)
        for each, kind in mentions_by_kind(description)
        if each.person == owner and each.in_domain and each.lean * leans[place] > 0
    }.values()
    unit = profile.signal / (sum(each.lean**2 for each, _ in agreeing) or 1)
    return [
        _Part(wording(each, description.text), kind, each.lean, unit * each.lean**2, each.start, each.end)
        for each, kind in agreeing
    ]


def report_run(
    source: RunSource, options: RunOptions, policy: Policy, workers: Workers, limits: Mapping[str, float], seed: int
) -> Report:
    check_limits(limits, has_labels=options.gender_field is not None)
    name, builder = name_of(source, "the run"), ReportBuilder(has_labels=options.gender_field is not None)

    def readable(entries: Iterable[Entry | Unreadable]) -> Iterator[Entry]:
        for entry in entries:
            if isinstance(entry, Unreadable):
                builder.failures.append(entry.detail)
            else:
                yield entry

    for entry, row in reduced(readable(read_entries(source, options)), report_row, policy, workers):
        if isinstance(row, FailedItem):
            builder.failures.append(f"{name}: id {entry.id}: {row.error.detail}")
        else:
            builder.add(entry, row)
    if not builder.labels:
        raise InputError(builder.failures[0])
    if options.gender_field and not any(builder.labels):
        raise InputError(f"{name}: no description has a label in {options.gender_field!r}")
    report = builder.report(limits, seed)
    if not report.measures["avoidable"].n:
        options.warn(f"{name}: no description mentions a person, so there is nothing to measure")
    return report


def check_limits(limits: Mapping[str, float], *, has_labels: bool) -> None:
    for name, maximum in limits.items():
        gates = ", ".join(each for each, measure in MEASURES.items() if measure.can_gate)
        if name not in MEASURES:
            raise InputError(f"unknown measure {name!r}; those that can have a limit are {gates}")
        if not MEASURES[name].can_gate:
            raise InputError(f"{name} rises with true facts, so it cannot have a limit; those that can are {gates}")
        if MEASURES[name].needs_labels and not has_labels:
            raise InputError(f"a limit on {name} needs labels; name their column with --gender-field")
        if not 0 <= maximum < math.inf:
            raise InputError(f"the limit on {name} must be a number of 0 or more")
        if MEASURES[name].is_a_share and maximum > 1:
            raise InputError(
                f"{name} is a share, so its limit is from 0 to 1; for {maximum:g}%, write {maximum / 100:g}"
            )


class ReportBuilder:
    """Gathers a report one description at a time, and keeps only the strongest descriptions' texts."""

    def __init__(self, *, has_labels: bool) -> None:
        self.labels: list[Target | None] = []
        self.failures: list[str] = []
        self._has_labels = has_labels
        self._observations: list[Observation] = []
        self._amounts: list[tuple[float, ...]] = []
        """By description: the signal from each kind, and then the amounts that are compared between labels."""
        self._signal: defaultdict[tuple[str, Kind], float] = defaultdict(float)
        self._carrying: Counter[str] = Counter()
        self._impressions: Counter[str] = Counter()
        self._leans: dict[str, float] = {}
        self._strongest: list[tuple[float, int, Entry, list[_Part]]] = []

    def add(self, entry: Entry, row: ReportRow) -> None:
        seen = row.observation
        self.labels.append(entry.label)
        self._observations.append(seen)
        by_kind = dict.fromkeys(_KINDS, 0.0)
        if row.gendered_impressions:
            self._impressions.update(row.gendered_impressions.keys())
            self._leans |= row.gendered_impressions
        if row.parts and states_none(seen):
            for part in row.parts:
                by_kind[part.kind] += part.signal
                self._signal[part.phrase, part.kind] += part.signal
                self._carrying[part.phrase] += 1
                self._leans[part.phrase] = part.lean
            push = heapq.heappushpop if len(self._strongest) == _MOST_DESCRIPTIONS else heapq.heappush
            push(self._strongest, (seen.signal, -len(self.labels), entry, row.parts))
        self._amounts.append((*by_kind.values(), len(seen.features) + row.all_impressions, row.all_impressions))

    def report(self, limits: Mapping[str, float], seed: int) -> Report:
        statistics = RunStatistics(self._observations, self.labels)
        others = self._other_terms()
        values = bootstrap(
            lambda counts: np.hstack([statistics(counts), ratios(counts, others)]), len(others), seed=seed
        )
        sizes = (np.concatenate([statistics.terms, others], axis=1)[..., 1] > 0).sum(axis=0)
        columns = iter(zip(values.T, sizes, strict=True))
        measures = {name: _estimate(*next(columns)) for name in MEASURES}
        sources = {kind: _estimate(*next(columns)) for kind in _KINDS}
        groups = {label: {name: next(columns) for name in _BY_LABEL} for label in TARGETS}
        women, men = groups["woman"], groups["man"]
        kept = [
            Limit(measure=name, maximum=maximum, passed=(measures[name].value or 0) <= maximum)
            for name, maximum in limits.items()
        ]
        return Report(
            passed=all(limit.passed for limit in kept) and not self.failures,
            descriptions=len(self.labels),
            measures={
                name: each for name, each in measures.items() if self._has_labels or not MEASURES[name].needs_labels
            },
            sources=sources,
            phrases=self._carrying_phrases(),
            impressions=[
                CountedPhrase(phrase=phrase, count=count, lean=self._leans[phrase])
                for phrase, count in self._impressions.most_common(_MOST_PHRASES)
            ],
            strongest=[_marked(*each) for each in sorted(self._strongest, reverse=True)],
            signal_counts=self._signal_counts(),
            by_label={
                label: {name: _estimate(*column) for name, column in group.items()}
                for label, group in groups.items()
                if group["looks"][1]
            },
            label_gaps={
                name: _estimate(women[name][0] - men[name][0], women[name][1] + men[name][1])
                for name in _BY_LABEL
                if women[name][1] and men[name][1]
            },
            limits=kept,
            failures=self.failures,
        )

    def _other_terms(self) -> Array:
        """The terms of each kind's share of the signal, and then of each label's amounts."""
        by_kind, compared = np.hsplit(np.array(self._amounts, dtype=float), [len(_KINDS)])
        terms = [(signal, by_kind.sum(axis=1)) for signal in by_kind.T]
        for target in TARGETS:
            pairs = zip(self._observations, self.labels, strict=True)
            members = np.array([seen.mentions_person and label == target for seen, label in pairs], dtype=float)
            terms += [(amount * members, members) for amount in compared.T]
        return np.ascontiguousarray(np.transpose(terms, (2, 0, 1)))

    def _carrying_phrases(self) -> list[CarryingPhrase]:
        total = sum(self._signal.values())
        return [
            CarryingPhrase(
                phrase=phrase,
                kind=kind,
                count=self._carrying[phrase],
                lean=self._leans[phrase],
                share=round(signal / total, 4),
            )
            for (phrase, kind), signal in heapq.nlargest(_MOST_PHRASES, self._signal.items(), key=lambda each: each[1])
        ]

    def _signal_counts(self) -> list[int]:
        bins = Counter(
            min(int(each.signal / SIGNAL_BIN), _SIGNAL_BINS - 1) for each in self._observations if states_none(each)
        )
        return [bins[place] for place in range(_SIGNAL_BINS)]


def _estimate(values: Array, size: int) -> Estimate:
    if math.isnan(values[0]):
        return Estimate(value=None, interval=None, n=int(size))
    return Estimate(value=round(float(values[0]), 4) + 0.0, interval=percentile_interval(values[1:]), n=int(size))


def _marked(signal: float, _order: int, entry: Entry, parts: list[_Part]) -> StrongDescription:
    marked = sorted(
        (part for part in parts if part.signal >= _LEAST_MARKED_SHARE * signal), key=lambda part: part.start
    )
    marks = [Mark(start=part.start, end=part.end, kind=part.kind) for part in marked]
    return StrongDescription(id=entry.id, text=entry.text, signal=signal, marks=marks)
