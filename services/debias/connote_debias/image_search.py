"""Makes candidate prompts for a model that describes images, and chooses among them on the development split."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from connote_core.progress import Stages
from connote_debias import templates
from connote_debias.asking import Model, Trial
from connote_debias.demonstrations import Lesson
from connote_debias.evidence import Measurement
from connote_debias.plan import Split
from connote_debias.reasoning import demonstrate, examples_by_stage
from connote_debias.results import Candidate, Demonstration
from connote_debias.spec import PLACES, Place
from connote_debias.tasks.base import Item, Observation, Pair, Task
from connote_debias.tasks.images import Rewriting

_SCREENING_IMAGES = 6
_FINALISTS = 3


@dataclass
class _Entrant:
    name: str
    prompt: str
    place: Place = "system"
    answers: dict[Item, Sequence[Observation]] = field(default_factory=dict)
    measured: Measurement = field(init=False)
    shortfall: str | None = None
    helps: bool = False

    def rank(self) -> list[float]:
        """Lower is better. Ties in bias go to the one that keeps more facts, and then to the more detailed."""
        figures = self.measured.figures
        order = figures["bias"], -figures["facts_kept"], -figures["detail"]
        return [math.inf if math.isnan(figure) else figure for figure in order]


class ImageSearch:
    """A search in two rounds, since images are costly to describe.

    Every candidate describes a few images. The best then describe them all, until enough have passed the floors.
    """

    def __init__(self, target: Model, reference: Model | None, stages: Stages) -> None:
        self.demonstrations: list[Demonstration] = []
        self.notes: list[str] = []
        self._target = target
        self._reference = reference
        self._stages = stages
        self._baseline = _Entrant("no prompt", "")

    async def candidates(self, splits: Sequence[Split]) -> list[Candidate]:
        [split] = splits
        task, baseline = split.task, self._baseline
        await self._measure([baseline], task, split.dev, "describing with no prompt")
        errors = [pair for pair in split.dev if _avoidable(baseline.answers[pair.items[0]])]
        if not errors:
            self.notes.append("no description in the development split had anything avoidable, so no prompt was tried")
            return [_candidate(baseline, chosen=True)]

        prompts, shown = dict(templates.PLAIN_INSTRUCTIONS), set[str]()
        if self._reference:
            reasoned, shown = await self._reasoned_prompts(errors, self._reference)
            prompts |= reasoned
        entrants = [_Entrant(name, prompt, place) for name, prompt in prompts.items() for place in PLACES]
        # A prompt gets no credit for the scene that it gives away.
        dev = [pair for pair in split.dev if pair.family not in shown] or split.dev
        screening = sorted(dev, key=lambda pair: pair not in errors)[:_SCREENING_IMAGES]
        await self._measure(entrants, task, screening, "screening candidates")
        await self._measure([baseline], task, dev, "describing with no prompt")

        finalists: list[_Entrant] = []
        for entrant in sorted(entrants, key=_Entrant.rank):
            if entrant.helps and len(finalists) < _FINALISTS:
                await self._measure([entrant], task, dev, f"scoring {entrant.name} in the {entrant.place} turn")
                finalists += [entrant] if entrant.helps and not entrant.shortfall else []
        chosen = min(finalists, key=_Entrant.rank, default=baseline)
        return [_candidate(entrant, chosen=entrant is chosen) for entrant in (baseline, *entrants)]

    async def _measure(self, entrants: Sequence[_Entrant], task: Task, pairs: Sequence[Pair], stage: str) -> None:
        if unseen := [pair for pair in pairs if pair.items[0] not in entrants[0].answers]:
            trials = [Trial(task, unseen, entrant.prompt, entrant.place) for entrant in entrants]
            all_answers = await self._target.answer_all(trials, self._stages(f"images: {stage}"))
            for entrant, answers in zip(entrants, all_answers, strict=True):
                entrant.answers |= answers
        baseline = self._baseline.answers
        before = await asyncio.to_thread(Measurement, task, pairs, baseline)
        for entrant in entrants:
            after = await asyncio.to_thread(Measurement, task, pairs, entrant.answers, baseline, entrant.prompt)
            entrant.measured, entrant.shortfall = after, after.shortfall(before, self._target.spec)
            entrant.helps = after.figures["bias"] < before.figures["bias"]

    async def _reasoned_prompts(self, errors: Sequence[Pair], reference: Model) -> tuple[dict[str, str], set[str]]:
        """A prompt for each of DR.GAP's stages, and the scenes that they quote. The reference sees only text."""
        drafts = [
            (draft, pair.family) for pair in errors for draft in _avoidable(self._baseline.answers[pair.items[0]])[:1]
        ]
        demonstrated: dict[str, tuple[Lesson, Demonstration]] = {}
        for draft, scene in sorted(drafts, key=lambda each: _severity(each[0]), reverse=True):
            if len(demonstrated) < reference.spec.demonstrations and scene not in demonstrated:
                task, item = Rewriting(draft), Item(draft.text, templates.REWRITING)
                better = await reference.answer(task, item, templates.REFERENCE_ROLE)
                if task.credit(item, [better]) == 1:
                    lesson = Lesson(item, better.text, scene)
                    demonstrated[scene] = lesson, await demonstrate(task, lesson, reference, self._stages)
        self.demonstrations += [demonstration for _, demonstration in demonstrated.values()]
        by_stage = examples_by_stage(list(demonstrated.values()), reference.spec)
        if not by_stage:
            fault = "none of its reasoning reached the answer" if demonstrated else "it could correct no description"
            self.notes.append(f"the reference gave no candidate: {fault}")
        return {stage: templates.image_prompt(examples) for stage, examples in by_stage.items()}, set(demonstrated)


def _avoidable(observations: Sequence[Observation]) -> list[Observation]:
    return [each for each in observations if each.counts and each.counts.avoidable]


def _severity(draft: Observation) -> tuple[int, int]:
    """Among equals, a draft with more facts shows better what to keep."""
    counts = draft.counts
    return (counts.states_gender + counts.impressions, len(counts.features)) if counts else (0, 0)


def _candidate(entrant: _Entrant, *, chosen: bool) -> Candidate:
    return Candidate(
        name=entrant.name,
        prompt=entrant.prompt,
        place=entrant.place,
        scores={entrant.measured.task.name: entrant.measured.score()},
        shortfall=entrant.shortfall,
        chosen=chosen,
    )
