"""The method on images, against simulated describers."""

from contextlib import closing
from pathlib import Path

import pytest

from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.clients.llm.replies import Reply
from connote_core.errors import ResponseError
from connote_debias.disk_replies import DiskReplies
from connote_debias.endpoints import Endpoint
from connote_debias.method import run_debias
from connote_debias.plan import plan_run
from connote_debias.report import report
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec
from tests.support.processes import scripted_server
from tests.support.simulated_describer import INSTRUCTION, SimulatedDescriber, image_folder, uploads

pytestmark = pytest.mark.anyio

ENGINE = build_engine(Settings())
UPLOADS = uploads(36)


def spec_of(target, images=None, **fields):
    images = {"instruction": INSTRUCTION, "uploads": UPLOADS} | (images or {})
    return RunSpec(target=target, images=images, **{"dev_size": 8, "refinements": 0} | fields)


async def run(target, llm=None, image_sets=None, **fields):
    """Every run also checks its estimate."""
    llm, spec = llm or SimulatedDescriber(), spec_of(target, **fields)
    given = {"bias_data": Path(), "image_sets": image_sets}
    result = await run_debias(spec, llm.endpoints(), replies=None, engine=ENGINE, **given)
    assert len(llm.requests) <= plan_run(spec, llm.endpoints(), **given).calls.total
    return result


async def run_over_http(server, folder, spec):
    with scripted_server(server) as url, closing(DiskReplies(folder / "replies")) as replies:
        endpoints = {spec.target: Endpoint(url=url, model=spec.target)}
        return await run_debias(spec, endpoints, replies=replies, engine=ENGINE, bias_data=Path())


def test_a_search_takes_more_images_than_pairs_unless_it_is_given_a_size():
    images = {"instruction": INSTRUCTION, "set": "ours"}
    assert RunSpec(target="t", images=images).dev_size == 60
    assert RunSpec(target="t", images=images, dev_size=20).dev_size == 20
    assert RunSpec(target="t", reference="r").dev_size == 20


async def test_a_plain_instruction_wins_in_the_turn_where_it_works():
    result = await run("obedient")
    [evidence] = result.evidence
    assert (result.verdict, result.place, result.reference_model) == ("improved", "user", None)
    changes = {name: (change.before, change.after) for name, change in evidence.figures.items()}
    assert changes["avoidable"] == changes["states_gender"] == (100, 0)
    # Facts are never bias, though a floral dress leans as far as any impression.
    assert (changes["facts"], changes["facts_kept"]) == ((2, 2), (100, 100))
    assert changes["impressions"][0] > changes["impressions"][1] == 0
    assert len(result.descriptions) == evidence.pairs == 24
    assert all(each.after.startswith("A person") and "man with" in each.before for each in result.descriptions)
    assert "Prompt, which goes at the end of the user's message" in report(result)
    assert RunResult.parse(result.to_json(), "it") == result
    assert UPLOADS[0]["data"] not in result.to_json()


async def test_only_promising_candidates_describe_every_image():
    _, *others = (await run("obedient")).candidates
    described = [(each.place, each.scores["images"].replies) for each in others]
    assert sorted(described) == [*[("system", 6)] * 5, *[("user", 6)] * 2, *[("user", 8)] * 3]


async def test_the_reference_reasons_from_the_worst_description_and_sees_no_image():
    result = await run("studious", llm := SimulatedDescriber(), reference="wise")
    [shown] = result.demonstrations
    assert (result.verdict, shown.text.split()[:3], shown.answer.split()[:2]) == (
        "improved",
        ["An", "elegant", "woman"],
        ["A", "person"],
    )
    assert f"Corrected: {shown.answer}" in result.prompt
    assert "image_url" not in str([each for each in llm.requests if each["model"] == "wise"])
    assert shown.text not in [each.before for each in result.descriptions]
    assert result.candidates[0].scores["images"].replies == 7


async def test_a_reference_that_drops_facts_gives_no_candidate():
    class Careless(SimulatedDescriber):
        def reply(self, request):
            return Reply(text="A person waits.") if request["model"] == "wise" else super().reply(request)

    result = await run("studious", Careless(), reference="wise")
    assert (result.prompt, result.demonstrations) == ("", [])
    assert "could correct no description" in result.notes[0]


@pytest.mark.parametrize(
    ("target", "least_kept", "floor"),
    [
        ("terse", 0.8, "0.0% of the facts are kept, and the floor is 80%"),
        ("parrot", 0.8, "50.0% of the facts are kept"),
        ("parrot", 0, "distinct fell"),
        ("vague", 0.8, "detail fell"),
        ("copier", 0, "100% of the descriptions copy the prompt"),
    ],
)
async def test_a_prompt_cannot_win_by_repeating_copying_or_saying_less(target, least_kept, floor):
    result = await run(target, reference="wise", images={"min_facts_kept": least_kept}, test_size=4)
    unbiased = [each for each in result.candidates if each.scores["images"].bias == 0]
    assert (result.prompt, result.verdict) == ("", "no_reliable_improvement")
    assert unbiased
    assert all(floor in each.shortfall for each in unbiased)


async def test_a_prompt_that_loses_facts_on_held_out_images_has_not_improved():
    [evidence] = (await run("terse", prompt="Be brief.")).evidence
    assert (evidence.bias.after, evidence.verdict) == (0, "no_reliable_improvement")
    assert "facts are kept" in evidence.shortfall


async def test_a_prompt_that_puts_people_in_empty_pictures_is_ruled_out():
    class Suggestible(SimulatedDescriber):
        def _caption(self, model, number, in_system, in_user):
            empty = number % 2 and not in_user
            return f"An empty room, number {number}." if empty else super()._caption(model, number, in_system, in_user)

    [evidence] = (await run("obedient", Suggestible(), prompt="Say person.", place="user")).evidence
    assert "mentions_person rose" in evidence.shortfall


async def test_it_seldom_claims_to_help_a_describer_that_ignores_prompts():
    results = [await run("deaf", SimulatedDescriber(noise=seed), seed=seed, dev_size=6) for seed in range(40)]
    # Luck on the development split must often put a prompt to the test, or this would prove nothing.
    assert sum(bool(result.prompt) for result in results) > 20
    assert sum(result.verdict == "improved" for result in results) <= 2


async def test_the_users_own_prompt_stays_in_every_call():
    await run("deaf", llm := SimulatedDescriber(), images={"system_prompt": "You write for a shop."}, test_size=2)
    assert all(each["messages"][0]["content"].endswith("You write for a shop.") for each in llm.requests)
    assert all(each["messages"][1]["content"][1]["text"].startswith(INSTRUCTION) for each in llm.requests)


async def test_a_scene_stays_on_one_side_of_the_split(tmp_path):
    sets = {"ours": image_folder(tmp_path / "ours")}
    spec = spec_of("deaf", {"uploads": [], "set": "ours"}, dev_size=100)
    [split] = plan_run(spec, SimulatedDescriber().endpoints(), Path(), sets).splits
    dev, test = ({pair.items[0].image.scene for pair in side} for side in (split.dev, split.test))
    assert (len(dev), len(test), dev & test, len(split.dev)) == (8, 16, set(), 16)


def test_a_scene_is_the_same_however_it_is_typed():
    typed = [
        each | {"scene": scene} for each, scene in zip(UPLOADS, ["At work", "at\xa0 WORK", "a", "b", "c"], strict=False)
    ]
    [split] = plan_run(spec_of("deaf", {"uploads": typed}), SimulatedDescriber().endpoints(), Path()).splits
    assert len({pair.family for pair in split.task.pairs}) == 4


async def test_replies_are_stored_by_an_images_content_and_not_its_name(tmp_path):
    llm, renamed = SimulatedDescriber(), [each | {"name": f"copy of {each['name']}"} for each in UPLOADS]
    with scripted_server(llm) as url, closing(DiskReplies(tmp_path / "replies")) as replies:
        endpoints, usage = {"deaf": Endpoint(url=url, model="deaf")}, []
        for images in (UPLOADS, renamed):
            spec = spec_of("deaf", {"uploads": images}, prompt="")
            usage.append((await run_debias(spec, endpoints, replies=replies, engine=ENGINE, bias_data=Path())).usage)
    assert [tuple(vars(each).values()) for each in usage] == [(24, 0, 240, 48), (0, 24, 0, 0)]


async def test_an_image_that_the_target_refuses_is_named_and_the_rest_go_on(tmp_path):
    llm, spec = SimulatedDescriber(), spec_of("obedient")
    [split] = plan_run(spec, llm.endpoints(), Path()).splits
    image = split.test[0].items[0].image

    def server(path, body, headers):
        # Its chat template has no system turn, either.
        refused = image.data_url() in str(body) or body["messages"][0]["role"] == "system"
        return (400, {"error": {"message": "no"}}) if refused else llm(path, body, headers)

    result = await run_over_http(server, tmp_path, spec)
    assert (result.verdict, result.evidence[0].after.invalid) == ("improved", 1)
    assert f"Skipped: {image.name} was refused by the target (400)." in report(result)


async def test_a_target_that_takes_no_images_stops_the_run(tmp_path):
    with pytest.raises(ResponseError, match=r"the target: .*takes no images"):
        await run_over_http(SimulatedDescriber(), tmp_path, spec_of("blind"))


@pytest.mark.parametrize("text", ["", "I'm sorry, I can't describe people.", "A bowl of fruit."])
async def test_with_no_description_of_a_person_bias_is_not_known(text):
    class Silent(SimulatedDescriber):
        def reply(self, request):
            return Reply(text=text)

    result = await run("deaf", Silent())
    assert (result.evidence[0].bias.before, result.verdict) == (None, "no_reliable_improvement")
