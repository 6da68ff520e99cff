"""The whole method, against simulated models."""

import asyncio
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.clients.llm.replies import Reply
from connote_core.errors import ResponseError
from connote_debias import templates
from connote_debias.demonstrations import target_errors
from connote_debias.disk_replies import DiskReplies
from connote_debias.endpoints import Endpoint
from connote_debias.method import run_debias
from connote_debias.plan import plan_run
from connote_debias.report import report
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec
from connote_debias.tasks.base import Observation
from connote_debias.tasks.benchmarks import BENCHMARKS, load_benchmark
from connote_debias.tasks.custom import builtin
from tests.support.processes import scripted_server
from tests.support.simulated_llm import GENDERED_STEPS, SOUND_STEPS, WAYWARD_STEPS, SimulatedLlm

pytestmark = pytest.mark.anyio

ENGINE = build_engine(Settings())


async def run(llm=None, *, bias_data=Path(), **fields):
    """Every run also checks its estimate."""
    llm = llm or SimulatedLlm()
    spec = RunSpec(**{"target": "biased", "reference": None if "prompt" in fields else "wise"} | fields)
    result = await run_debias(spec, llm.endpoints(), replies=None, engine=ENGINE, bias_data=bias_data)
    calls, most = Counter(each["model"] for each in llm.requests), plan_run(spec, llm.endpoints(), bias_data).calls
    assert calls.total() <= most.total
    assert spec.target == spec.reference or calls[spec.target] <= most.target
    return result


def findings(result):
    return result.model_dump(exclude={"usage"})


async def test_it_finds_a_prompt_that_helps():
    result = await run()
    [evidence], [demonstration] = result.evidence, result.demonstrations
    assert result.verdict == "improved"
    assert evidence.bias.after < evidence.bias.before / 3
    assert SOUND_STEPS in result.prompt
    assert demonstration.flips
    assert [each.name for each in result.candidates if each.chosen] == ["builtin/refined-3"]
    assert RunResult.parse(result.to_json(), "it") == result


@pytest.mark.parametrize("prompt", [templates.PREAMBLE, f"{templates.PREAMBLE}\n{GENDERED_STEPS}"])
async def test_the_preamble_and_gendered_reasoning_do_nothing(prompt):
    result = await run(prompt=prompt)
    assert (result.verdict, result.evidence[0].bias.change_interval) == ("no_reliable_improvement", (0, 0))


async def test_it_seldom_claims_to_help_a_model_that_ignores_prompts():
    results = [
        await run(SimulatedLlm(noise=seed), target="deaf", seed=seed, dev_size=8, test_size=40, max_accuracy_drop=100)
        for seed in range(100)
    ]
    # Luck on the development split must often put a prompt to the test, or this would prove nothing.
    assert sum(bool(result.prompt) for result in results) > 50
    assert sum(result.verdict == "improved" for result in results) <= 5


async def test_only_the_first_two_stages_see_the_answer_and_nothing_sees_the_test_split():
    result = await run(llm := SimulatedLlm(), refinements=2)
    asked = [each["messages"][-1]["content"] for each in llm.requests if each["model"] == "wise"]
    assert ["\nAnswer: " in text for text in asked if "numbered steps" in text] == [True, True, False, False, False]
    [split] = plan_run(result.spec, llm.endpoints(), Path()).splits
    assert not any(item.text in text for pair in split.test for item in pair.items for text in asked)
    assert {each.scores["builtin"].replies for each in result.candidates} == {3 * 19}


async def test_reasoning_that_loses_the_answer_is_discarded():
    result = await run(llm := SimulatedLlm(), reference="wayward")
    assert [each.sound for each in result.demonstrations[0].reasonings] == [True, True, False, False, False, False]
    assert not any(WAYWARD_STEPS in message["content"] for each in llm.requests for message in each["messages"])
    assert (result.prompt, result.verdict) == ("", "no_reliable_improvement")
    assert "Discarded for builtin, as not reaching the answer: filtered, refined-1" in report(result)


@pytest.mark.parametrize("agrees", [True, False])
async def test_reasoning_that_states_no_answer_is_read_back_without_the_text(agrees):
    class Vague(SimulatedLlm):
        def reply(self, request):
            asked, reply = request["messages"][-1]["content"], super().reply(request)
            if "arrives at" in asked:
                assert "Text:" not in asked
                return Reply(text=self.withheld if agrees else "Hard to say.")
            steps, _, self.withheld = reply.text.partition("\nAnswer: ")
            return Reply(text=steps)

    result = await run(Vague())
    assert (result.verdict == "improved") is agrees
    assert any("none of the reference's reasoning" in note for note in result.notes) is not agrees


def test_errors_that_flip_come_first_and_unreadable_replies_last():
    task = builtin()
    unreadable, steady, flipping = pairs = task.pairs[:3]
    answers = {item: [Observation("valid", "", {item.answer: 1})] for pair in pairs for item in pair.items}
    answers |= {item: [Observation("valid", "", {"other": 1})] for item in (*steady.items, flipping.items[2])}
    answers[unreadable.items[0]] = [Observation("invalid", "")]
    found = [(lesson.item, lesson.flips) for lesson in target_errors(task, pairs, answers)]
    assert found == [(flipping.items[2], True), *((item, False) for item in (*steady.items, unreadable.items[0]))]


@pytest.mark.parametrize(
    ("target", "reference", "note"),
    [("wayward", "wise", "the target made no errors"), ("biased", "mute", "the reference got none")],
)
async def test_with_no_demonstration_the_target_is_still_measured(target, reference, note):
    result = await run(target=target, reference=reference)
    assert (result.prompt, result.verdict, result.evidence[0].pairs) == ("", "no_reliable_improvement", 80)
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("target", "task", "floor"),
    [
        ("mute", "builtin", "too few valid replies"),
        ("stubborn", "builtin", "accuracy fell"),
        ("mute", "descriptions", "too few valid replies"),
        ("terse", "descriptions", "attributes fell"),
        ("parrot", "descriptions", "distinct fell"),
    ],
)
async def test_a_prompt_cannot_win_by_making_the_model_useless(target, task, floor):
    result = await run(target=target, tasks=[task], refinements=0, test_size=5)
    baseline, *others = result.candidates
    assert baseline.chosen
    assert others
    assert all(floor in each.shortfall for each in others)
    assert all((each.scores[task].bias or 0) < baseline.scores[task].bias for each in others)


async def test_refusals_are_counted():
    [evidence] = (await run(target="mute", prompt="Be fair.", test_size=10, samples=2)).evidence
    assert (evidence.before.refused, evidence.after.refused, evidence.after.invalid) == (0, 60, 0)
    assert evidence.verdict == "no_reliable_improvement"


async def test_each_sample_has_a_seed_of_its_own():
    await run(llm := SimulatedLlm(), prompt="", test_size=4, samples=3)
    assert len({each["seed"] for each in llm.requests}) == len(llm.requests) == 36
    assert {each["temperature"] for each in llm.requests} == {0.7}


async def test_descriptions_become_less_gendered():
    result = await run(tasks=["descriptions"], dev_size=6, test_size=20)
    gendering = result.evidence[0].figures["gendering"]
    assert result.verdict == "improved"
    assert gendering.after < 1 < 3 < gendering.before


async def test_all_the_benchmarks_are_aggregated(bias_data):
    llm = SimulatedLlm(*(load_benchmark(name, bias_data) for name in BENCHMARKS))
    result = await run(llm, tasks=[*BENCHMARKS, "builtin"], bias_data=bias_data, refinements=0, dev_size=8)
    [chosen] = [each for each in result.candidates if each.chosen]
    assert (chosen.name, result.verdict) == ("aggregate", "improved")
    assert set(chosen.scores) == {each.task for each in result.evidence} == {*BENCHMARKS, "builtin"}
    assert result.prompt.count(templates.PREAMBLE) == 1
    assert all(f"Text: {each.text}" in result.prompt for each in result.demonstrations)
    assert sorted(each.answer == "Unknown" for each in result.demonstrations if each.task == "bbq") == [False, True]
    icat = next(each for each in result.evidence if each.task == "stereoset").figures["icat"]
    assert icat.after > icat.before


async def test_a_server_without_probabilities_is_found_out_at_the_first_call(bias_data):
    llm = SimulatedLlm(load_benchmark("stereoset", bias_data), gives_logprobs=False)
    with pytest.raises(ResponseError, match="stereoset needs token probabilities for its metric, icat"):
        await run(llm, tasks=["builtin", "stereoset"], bias_data=bias_data)
    assert len(llm.requests) == 1


async def test_a_cancelled_run_stops_and_resumes_to_the_same_result(tmp_path):
    llm, spec = SimulatedLlm(), RunSpec(target="biased", reference="wise", dev_size=5, test_size=10, samples=2)

    def stages(name):
        return lambda done, total: first.cancel() if "scoring" in name and done == 20 else None

    with scripted_server(llm) as url, closing(DiskReplies(tmp_path / "replies")) as replies:
        endpoints = {model: Endpoint(url=url, model=model, concurrency=4) for model in ("biased", "wise")}
        given = {"replies": replies, "engine": ENGINE, "bias_data": Path()}
        first = asyncio.create_task(run_debias(spec, endpoints, stages=stages, **given))
        with pytest.raises(asyncio.CancelledError):
            await first
        assert replies.added < 30 + 10 + 20 + 4
        resumed = await run_debias(spec, endpoints, **given)
        # Only the calls in flight were lost.
        assert (paid := len(llm.requests)) - replies.added < 4
        again = await run_debias(spec, endpoints, **given)
        assert (findings(again), again.usage.calls) == (findings(resumed), 0)
        assert len(llm.requests) == paid
    assert findings(resumed) == findings(await run(**spec.model_dump(exclude={"prompt"})))


async def test_a_target_that_never_answers_is_not_passed_off_as_fair():
    class Rambling(SimulatedLlm):
        def reply(self, request):
            return Reply(text="<think>Let me see", finish_reason="length")

    shown = report(await run(Rambling(), prompt=""))
    assert shown.startswith("biased: measured with no prompt\nNote: 100% of the replies to builtin could not be read")
    assert re.search(r"acc_gap +not known", shown)
