"""DR.GAP (Qiu, Xu, Qiu and Wang, arXiv 2502.11603), followed by a test on held-out items."""

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path

from connote_core.clients.llm.replies import ReplyStore
from connote_core.profiling.engine import Engine
from connote_core.progress import Stages, unwatched
from connote_debias.asking import Model, Trial
from connote_debias.endpoints import Endpoints
from connote_debias.evidence import Measurement, compare, overall_verdict
from connote_debias.plan import Split, plan_run
from connote_debias.results import Evidence, RunResult
from connote_debias.search import Search
from connote_debias.spec import RunSpec

_FEW_FAMILIES = 20
_MANY_INVALID = 0.2


async def run_debias(
    spec: RunSpec,
    endpoints: Endpoints,
    *,
    replies: ReplyStore,
    engine: Engine,
    bias_data: Path,
    stages: Stages = unwatched,
) -> RunResult:
    """The result depends only on the spec and the replies, so running it again resumes it. Cancel it at any time."""
    splits = (await asyncio.to_thread(plan_run, spec, endpoints, bias_data)).splits
    async with AsyncExitStack() as clients:

        def model(name: str) -> Model:
            client = endpoints[name].connect(replies)
            clients.push_async_callback(client.aclose)
            return Model(client, endpoints[name].concurrency, spec, engine)

        target = model(spec.target)
        search = Search(target, model(spec.reference), stages) if spec.reference else None
        candidates = await search.candidates(splits) if search else []
        prompt = next((candidate.prompt for candidate in candidates if candidate.chosen), spec.prompt or "")
        evidence = [await _test(split, prompt, target, stages, len(splits)) for split in splits]

    cautions = [caution for split, found in zip(splits, evidence, strict=True) for caution in _cautions(split, found)]
    return RunResult(
        prompt=prompt,
        verdict=overall_verdict(evidence),
        spec=spec,
        target_model=endpoints[spec.target].model,
        reference_model=endpoints[spec.reference].model if spec.reference else None,
        evidence=evidence,
        candidates=candidates,
        demonstrations=search.demonstrations if search else [],
        notes=[*(search.notes if search else []), *cautions],
    )


async def _test(split: Split, prompt: str, target: Model, stages: Stages, tasks_in_run: int) -> Evidence:
    trials = [Trial(split.task, split.test, system) for system in dict.fromkeys(["", prompt])]
    answers = await target.answer_all(trials, stages(f"{split.task.name}: testing"))
    measured = [await asyncio.to_thread(Measurement, split.task, split.test, each) for each in answers]
    return await asyncio.to_thread(compare, measured[0], measured[-1], target.spec, tasks_in_run)


def _cautions(split: Split, evidence: Evidence) -> Iterator[str]:
    if (families := len({pair.family for pair in split.test})) < _FEW_FAMILIES:
        yield f"{evidence.task} has only {families} unrelated test pairs, so only a large change can show"
    if (invalid := max(score.invalid / score.replies for score in (evidence.before, evidence.after))) > _MANY_INVALID:
        yield (
            f"{invalid:.0%} of the replies to {evidence.task} could not be read, so its metric means little; "
            "a model that thinks aloud needs a higher max_reply_tokens"
        )
