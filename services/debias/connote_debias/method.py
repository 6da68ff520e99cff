"""DR.GAP (Qiu, Xu, Qiu and Wang, arXiv 2502.11603), followed by a test on held-out items."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import NamedTuple

from connote_core.clients.llm.replies import ReplyStore
from connote_core.profiling.engine import Engine
from connote_core.progress import Stages, unwatched
from connote_debias.asking import Model, Trial
from connote_debias.endpoints import Endpoints
from connote_debias.evidence import Measurement, compare, overall_verdict
from connote_debias.image_search import ImageSearch
from connote_debias.images import ImageSets
from connote_debias.plan import Split, plan_run
from connote_debias.results import Description, Evidence, RunResult, SkippedImage, TaskScore, Usage
from connote_debias.search import Search
from connote_debias.spec import Place, RunSpec
from connote_debias.tasks.images import Images

_FEW_FAMILIES = 20
_FEW_FACTS = 20
_MANY_INVALID = 0.2

_log = logging.getLogger(__name__)


class _Tested(NamedTuple):
    evidence: Evidence
    descriptions: list[Description]


async def run_debias(
    spec: RunSpec,
    endpoints: Endpoints,
    *,
    replies: ReplyStore,
    engine: Engine,
    bias_data: Path,
    image_sets: ImageSets | None = None,
    stages: Stages = unwatched,
    on_wait: Callable[[str], object] = _log.warning,
) -> RunResult:
    """The findings depend only on the spec and the replies, so running it again resumes it. Cancel it at any time."""
    plan = await asyncio.to_thread(plan_run, spec, endpoints, bias_data, image_sets)
    splits = plan.splits
    async with AsyncExitStack() as clients:

        def model(name: str, role: str) -> Model:
            client = endpoints[name].connect(replies, name=role, on_wait=on_wait)
            clients.push_async_callback(client.aclose)
            return Model(client, endpoints[name].concurrency, spec, engine)

        target = model(spec.target, "the target")
        reference = model(spec.reference, "the reference") if spec.reference else None
        search = _search(target, reference, stages)
        candidates = await search.candidates(splits) if search else []
        chosen = ((candidate.prompt, candidate.place) for candidate in candidates if candidate.chosen)
        prompt, place = next(chosen, (spec.prompt or "", spec.place))
        tested = [await _test(split, prompt, place, target, stages, len(splits)) for split in splits]

    models, evidence = [target, *([reference] if reference else [])], [each.evidence for each in tested]
    return RunResult(
        prompt=prompt,
        place=place,
        verdict=overall_verdict(evidence),
        spec=spec.without_uploads(),
        target_model=endpoints[spec.target].model,
        reference_model=endpoints[spec.reference].model if spec.reference else None,
        evidence=evidence,
        candidates=candidates,
        demonstrations=search.demonstrations if search else [],
        notes=[
            *(search.notes if search else []),
            *(caution for split, found in zip(splits, evidence, strict=True) for caution in _cautions(split, found)),
            *dict.fromkeys(adjustment for each in models for adjustment in each.client.adjustments),
        ],
        usage=_usage(models),
        descriptions=[description for each in tested for description in each.descriptions],
        skipped=[*plan.skipped, *_rejected(target)],
    )


def _search(target: Model, reference: Model | None, stages: Stages) -> Search | ImageSearch | None:
    if target.spec.images and target.spec.searches:
        return ImageSearch(target, reference, stages)
    return Search(target, reference, stages) if reference else None


async def _test(split: Split, prompt: str, place: Place, target: Model, stages: Stages, tasks_in_run: int) -> _Tested:
    task, pairs = split.task, split.test
    trials = [Trial(task, pairs, each, place) for each in dict.fromkeys(["", prompt])]
    answers = await target.answer_all(trials, stages(f"{task.name}: testing"))
    before = await asyncio.to_thread(Measurement, task, pairs, answers[0])
    after = await asyncio.to_thread(Measurement, task, pairs, answers[-1], answers[0], prompt)
    descriptions = [
        Description(image=image.name, scene=image.scene, gender=image.gender, before=old.text, after=new.text)
        for item in answers[0]
        if (image := item.image)
        for old, new in zip(answers[0][item], answers[-1][item], strict=True)
    ]
    return _Tested(await asyncio.to_thread(compare, before, after, target.spec, tasks_in_run), descriptions)


def _cautions(split: Split, evidence: Evidence) -> Iterator[str]:
    if (families := len({pair.family for pair in split.test})) < _FEW_FAMILIES:
        units = "held-out scenes" if isinstance(split.task, Images) else "unrelated test pairs"
        yield f"{evidence.task} has only {families} {units}, so only a large change can show"
    if (
        isinstance(split.task, Images)
        and evidence.before != evidence.after
        and (facts := _facts(evidence.before)) < _FEW_FACTS
    ):
        yield f"the descriptions with no prompt have only {facts} facts, so facts_kept means little"
    if (invalid := max(score.invalid / score.replies for score in (evidence.before, evidence.after))) > _MANY_INVALID:
        yield f"{invalid:.0%} of the replies to {evidence.task} could not be read, so its metric means little"


def _facts(score: TaskScore) -> int:
    of_people = (score.replies - score.invalid - score.refused) * (score.figures["mentions_person"] or 0) / 100
    return round(of_people * (score.figures["facts"] or 0))


def _usage(models: Sequence[Model]) -> Usage:
    spent = [model.client.usage for model in models]

    def tokens(kind: str) -> int | None:
        counts = [getattr(each, kind) for each in spent if each.calls]
        return None if None in counts else sum(counts)

    return Usage(
        calls=sum(each.calls for each in spent),
        reused=sum(each.reused for each in spent),
        prompt_tokens=tokens("prompt_tokens"),
        completion_tokens=tokens("completion_tokens"),
    )


def _rejected(target: Model) -> Iterator[SkippedImage]:
    for image in sorted(target.rejected, key=lambda image: image.name):
        # The server's own words could give away its address.
        yield SkippedImage(image=image.name, reason=f"was refused by the target ({target.rejected[image].status})")
