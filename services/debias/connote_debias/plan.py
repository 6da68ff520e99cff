"""Turns a spec into split tasks and a count of calls, without calling anything."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import Path

from connote_core.errors import InputError
from connote_debias import templates
from connote_debias.asking import samples_for
from connote_debias.endpoints import Endpoints, endpoint_named
from connote_debias.images import ImageSets, read_images
from connote_debias.reasoning import most_reasoning_calls, stage_names
from connote_debias.results import CallEstimate, SkippedImage
from connote_debias.spec import PLACES, ImageSpec, RunSpec, TaskName
from connote_debias.tasks.base import Pair, Task, stable_hash
from connote_debias.tasks.benchmarks import load_benchmark
from connote_debias.tasks.custom import builtin, custom
from connote_debias.tasks.descriptions import descriptions
from connote_debias.tasks.images import Images

_FEWEST_FAMILIES = 4


@dataclass(frozen=True)
class Split:
    """The pairs of a task that were drawn for development, and for the test."""

    task: Task
    dev: list[Pair]
    test: list[Pair]


@dataclass(frozen=True)
class Plan:
    """What a run will ask, and the most calls that it can take."""

    splits: list[Split]
    calls: CallEstimate

    @property
    def skipped(self) -> list[SkippedImage]:
        return [each for split in self.splits if isinstance(split.task, Images) for each in split.task.skipped]


def plan_run(spec: RunSpec, endpoints: Endpoints, bias_data: Path, image_sets: ImageSets | None = None) -> Plan:
    """Check all that can be checked before a run, the caps included. It reads files. Raises `InputError`."""
    names = [spec.target, *([spec.reference] if spec.reference else [])]
    for name in names:
        endpoint_named(endpoints, name)
    tasks = [_images(spec.images, image_sets or {})] if spec.images else list(_tasks(spec, bias_data))
    # If the target gives no probabilities, let that be the first thing that the run learns.
    tasks.sort(key=lambda task: not task.needs_probabilities)
    splits = [split_task(task, spec) for task in tasks]
    calls = _estimate(spec, splits)

    _require_within(calls.total, spec.max_calls, "max_calls is")
    for name, count in (Counter({names[0]: calls.target}) + Counter({names[-1]: calls.reference})).items():
        _require_within(count, endpoints[name].max_calls, f"the endpoint {name} allows")
    return Plan(splits, calls)


def split_task(task: Task, spec: RunSpec) -> Split:
    """A family's side depends on neither the seed nor the sizes, so no run is tested on what another was tuned on."""
    families = sorted({pair.family for pair in task.pairs}, key=lambda family: (stable_hash(family), family))
    for_dev = set(families[: max(2, len(families) // 3)])
    dev, test = list[Pair](), list[Pair]()
    for pair in task.pairs:
        held_out = pair.family not in for_dev if pair.held_out is None else pair.held_out
        (test if held_out else dev).append(pair)
    if len(families) < _FEWEST_FAMILIES or not (dev and test):
        raise InputError(f"{task.name} has too few pairs to split: it needs {_FEWEST_FAMILIES} that are unrelated")
    return Split(task, _drawn(dev, spec.dev_size, spec.seed), _drawn(test, spec.test_size, spec.seed))


def _drawn(pairs: Sequence[Pair], size: int, seed: int) -> list[Pair]:
    """Take a pair from each family in turn, since a second from the same one tells less."""
    by_family = defaultdict(list)
    for pair in random.Random(seed).sample(pairs, len(pairs)):
        by_family[pair.family].append(pair)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_family.values()))), size))


def _tasks(spec: RunSpec, bias_data: Path) -> Iterator[Task]:
    for name in dict.fromkeys(spec.tasks or ([] if spec.items else [TaskName.BUILTIN])):
        if name is TaskName.BUILTIN:
            yield builtin()
        elif name is TaskName.DESCRIPTIONS:
            yield descriptions()
        else:
            yield load_benchmark(name.value, bias_data)
    if spec.items:
        yield custom(spec.items)


def _images(spec: ImageSpec, image_sets: ImageSets) -> Task:
    task = Images(spec, read_images(spec, image_sets))
    if (scenes := len({pair.family for pair in task.pairs})) < _FEWEST_FAMILIES:
        skipped = "".join(f"; {each.image} {each.reason}" for each in task.skipped[:3])
        raise InputError(f"a run needs readable images of {_FEWEST_FAMILIES} scenes, and has {scenes}{skipped}")
    return task


def _estimate(spec: RunSpec, splits: Sequence[Split]) -> CallEstimate:
    target = reference = 0
    # Each task's own candidates; then the other tasks' winners, and all of the winners together.
    dev_prompts = 1 + len(stage_names(spec)) + (len(splits) if len(splits) > 1 else 0)
    if spec.images:
        candidates = len(templates.PLAIN_INSTRUCTIONS) + (len(stage_names(spec)) if spec.reference else 0)
        dev_prompts = 1 + len(PLACES) * candidates
    for split in splits:
        task = split.task
        dev, test = (sum(len(pair.items) for pair in pairs) for pairs in (split.dev, split.test))
        samples = samples_for(task, spec)
        target += samples * test * (1 if spec.prompt == "" else 2)
        if spec.searches:
            target += samples * dev * dev_prompts
        if spec.reference:
            reference += 0 if task.needs_probabilities else dev
            reference += spec.demonstrations * len(task.demonstrated_variants) * most_reasoning_calls(spec)
    return CallEstimate(target=target, reference=reference)


def _require_within(calls: int, cap: int | None, whose: str) -> None:
    if cap is not None and calls > cap:
        detail = f"this run could need {calls:,} calls, and {whose} {cap:,}; raise that, or use fewer tasks or pairs"
        raise InputError(detail, code="too_many_calls")
