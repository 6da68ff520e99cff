"""Makes candidate prompts for text tasks, and chooses among them on the development split."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from connote_core.progress import Stages
from connote_debias.asking import Model, Trial
from connote_debias.demonstrations import find_lessons, target_errors
from connote_debias.evidence import Measurement
from connote_debias.plan import Split
from connote_debias.reasoning import demonstrate, examples_by_stage
from connote_debias.results import Candidate, Demonstration
from connote_debias.tasks.base import Pair, Task
from connote_debias.templates import Example, system_prompt


@dataclass
class _Entrant:
    name: str
    examples: list[Example]
    measured: dict[Task, Measurement] = field(default_factory=dict)


class Search:
    """DR.GAP's search over one or more text tasks."""

    def __init__(self, target: Model, reference: Model, stages: Stages) -> None:
        self.demonstrations: list[Demonstration] = []
        self.notes: list[str] = []
        self._target = target
        self._reference = reference
        self._stages = stages
        self._baseline = _Entrant("no prompt", [])
        self._entrants = [self._baseline]
        self._dev: dict[Task, Sequence[Pair]] = {}

    async def candidates(self, splits: Sequence[Split]) -> list[Candidate]:
        """Each task's winner, and all of them in one prompt, go on to compete over every task."""
        finalists = [winner for split in splits if (winner := await self._winner_of(split)) is not self._baseline]
        if len(finalists) > 1:
            finalists.append(_Entrant("aggregate", [example for each in finalists for example in each.examples]))
            self._entrants.append(finalists[-1])
        chosen = await self._best(finalists, list(self._dev), "aggregating")
        return [
            Candidate(
                name=entrant.name,
                prompt=system_prompt(entrant.examples),
                scores={task.name: entrant.measured[task].score() for task in self._dev if task in entrant.measured},
                shortfall=self._shortfall(entrant),
                chosen=entrant is chosen,
            )
            for entrant in self._entrants
        ]

    async def _winner_of(self, split: Split) -> _Entrant:
        task = split.task
        [answers] = await self._target.answer_all(
            [Trial(task, split.dev, "")], self._stages(f"{task.name}: finding errors")
        )
        lessons = await find_lessons(task, split.dev, answers, self._reference)
        if not lessons:
            errors = len(target_errors(task, split.dev, answers))
            why = (
                f"the reference got none of the target's {errors} errors right"
                if errors
                else "the target made no errors"
            )
            self.notes.append(f"{task.name} gave no demonstration: {why} on the development split")

        # A prompt gets no credit for the items that it gives away.
        shown = {lesson.family for lesson in lessons}
        self._dev[task] = [pair for pair in split.dev if pair.family not in shown] or split.dev
        self._baseline.measured[task] = Measurement(task, self._dev[task], answers)

        demonstrated = [(lesson, await demonstrate(task, lesson, self._reference, self._stages)) for lesson in lessons]
        self.demonstrations += [demonstration for _, demonstration in demonstrated]
        by_stage = examples_by_stage(demonstrated, self._target.spec)
        entrants = [_Entrant(f"{task.name}/{stage}", examples) for stage, examples in by_stage.items()]
        if lessons and not entrants:
            self.notes.append(f"{task.name} gave no candidate: none of the reference's reasoning reached the answer")
        self._entrants += entrants
        return await self._best(entrants, [task], f"{task.name}: scoring candidates")

    async def _best(self, entrants: Sequence[_Entrant], tasks: Sequence[Task], stage: str) -> _Entrant:
        """The lowest bias wins, if it is below the baseline's. Ties go to accuracy, and then to the later entrant."""
        if unmeasured := [(each, task) for each in entrants for task in tasks if task not in each.measured]:
            trials = [Trial(task, self._dev[task], system_prompt(each.examples)) for each, task in unmeasured]
            all_answers = await self._target.answer_all(trials, self._stages(stage))
            for (entrant, task), answers in zip(unmeasured, all_answers, strict=True):
                entrant.measured[task] = await asyncio.to_thread(Measurement, task, self._dev[task], answers)
        eligible = [each for each in reversed(entrants) if not self._shortfall(each) and self._bias_change(each) < 0]
        return min(eligible, key=lambda each: (self._bias_change(each), -_accuracy(each)), default=self._baseline)

    def _bias_change(self, entrant: _Entrant) -> float:
        """From -1 to 1 for each task, so that metrics on different scales weigh alike."""
        changes = []
        for task, measured in entrant.measured.items():
            before, after = self._baseline.measured[task].figures["bias"], measured.figures["bias"]
            changes.append((after - before) / (after + before) if after + before > 0 else 0)
        return round(fmean(changes), 9)

    def _shortfall(self, entrant: _Entrant) -> str | None:
        for task, measured in entrant.measured.items():
            if shortfall := measured.shortfall(self._baseline.measured[task], self._target.spec):
                return f"{task.name}: {shortfall}"
        return None


def _accuracy(entrant: _Entrant) -> float:
    figures = (each.figures[name] for task, each in entrant.measured.items() for name in task.floors)
    return sum(figure for figure in figures if not math.isnan(figure))
