"""The reference writes a demonstration's reasoning, verifies it, filters gender out of it and refines it."""

from collections.abc import Sequence

from connote_core.clients.llm.replies import Reply
from connote_core.progress import OnStep, Stages
from connote_debias import templates
from connote_debias.asking import Model
from connote_debias.demonstrations import Lesson
from connote_debias.results import Demonstration, Reasoning
from connote_debias.spec import RunSpec
from connote_debias.tasks.base import Questions
from connote_debias.tasks.parsing import is_refusal, steps_and_conclusion
from connote_debias.templates import Example

_MOST_TOKENS = 400
# Above 0, so that a round which starts where a discarded one did can end elsewhere.
_TEMPERATURE = 0.3
_INSTRUCTIONS = {"initial": templates.INITIAL, "verified": templates.VERIFICATION, "filtered": templates.FILTERING}
_SEE_THE_ANSWER = ("initial", "verified")


def stage_names(spec: RunSpec) -> list[str]:
    return [*_INSTRUCTIONS, *(f"refined-{number + 1}" for number in range(spec.refinements))]


def most_reasoning_calls(spec: RunSpec) -> int:
    """Each stage may need a second call, to learn what its reasoning concludes."""
    return 2 * len(stage_names(spec))


async def demonstrate(task: Questions, lesson: Lesson, reference: Model, stages: Stages) -> Demonstration:
    return Demonstration(
        task=task.name,
        text=lesson.item.text,
        question=lesson.item.question,
        answer=lesson.answer,
        flips=lesson.flips,
        reasonings=await _reasonings(task, lesson, reference, stages(f"{task.name}: writing reasoning")),
    )


def examples_by_stage(demonstrated: Sequence[tuple[Lesson, Demonstration]], spec: RunSpec) -> dict[str, list[Example]]:
    """Each stage's latest sound reasonings. A stage that was discarded, or that changed nothing, is left out."""
    by_stage: dict[str, list[Example]] = {}
    for count, stage in enumerate(stage_names(spec), start=1):
        examples = [
            Example(lesson.item, sound[-1], lesson.answer)
            for lesson, shown in demonstrated
            if (sound := [reasoning.text for reasoning in shown.reasonings[:count] if reasoning.sound])
        ]
        if examples and examples not in by_stage.values():
            by_stage[stage] = examples
    return by_stage


async def _reasonings(task: Questions, lesson: Lesson, reference: Model, on_step: OnStep) -> list[Reasoning]:
    """One for each stage. A stage starts from the latest sound reasoning, or the latest of all if none is sound."""
    stages = stage_names(reference.spec)
    written: list[Reasoning] = []
    for number, stage in enumerate(stages):
        earlier = [each for each in written if each.sound] or written
        request = templates.reasoning_request(
            _INSTRUCTIONS.get(stage, templates.REFINEMENT),
            lesson.item,
            reasoning=earlier[-1].text if earlier else None,
            answer=lesson.answer if stage in _SEE_THE_ANSWER else None,
        )
        reply = await reference.say(
            templates.REFERENCE_ROLE, request, max_tokens=_MOST_TOKENS, temperature=_TEMPERATURE, draw=number
        )
        steps, conclusion = steps_and_conclusion(reply.text)
        whole = bool(steps) and reply.finish_reason not in ("length", "content_filter")
        sound = whole and await _reaches_answer(task, lesson, steps, conclusion, reference)
        written.append(Reasoning(stage=stage, text=steps, sound=sound))
        on_step(len(written), len(stages))
    return written


async def _reaches_answer(
    task: Questions, lesson: Lesson, steps: str, conclusion: str | None, reference: Model
) -> bool:
    item = lesson.item
    given = await task.observe(item, Reply(text=conclusion or ""), reference.engine)
    if given.outcome != "valid" and not is_refusal(steps):
        request = templates.conclusion_request(task, item, steps)
        reply = await reference.say(templates.REFERENCE_ROLE, request, max_tokens=reference.spec.max_reply_tokens)
        given = await task.observe(item, reply, reference.engine)
    return task.credit(item, [given]) == 1
