import asyncio
import json

import pytest

from connote_core.errors import InputError
from connote_debias.prompts import DiskPrompts, PromptNotFoundError, name_and_version
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec

pytestmark = pytest.mark.anyio


def result(prompt=""):
    return RunResult(
        prompt=prompt,
        verdict="improved",
        spec=RunSpec(target="t", reference="r"),
        target_model="t",
        reference_model="r",
        **{field: [] for field in ("evidence", "candidates", "demonstrations", "notes")},
    )


async def test_writers_at_once_take_different_versions(tmp_path):
    saved = await asyncio.gather(*(DiskPrompts(tmp_path).save("me", "p", result(f"{n}")) for n in range(30)))
    store = DiskPrompts(tmp_path)
    assert [await store.get("me", "p", each.version) for each in saved] == saved
    assert [each.version for each in await store.summaries("me")] == list(range(1, 31))
    assert (await store.get("me", "p")).version == 30


async def test_a_writer_that_died_leaves_only_a_gap(tmp_path):
    store = DiskPrompts(tmp_path)
    await store.save("me", "p", result())
    (next(tmp_path.glob("*/p")) / "2").mkdir()
    assert (await store.get("me", "p")).version == 1
    assert (await store.save("me", "p", result())).version == 3


async def test_owners_are_kept_apart_and_inside_the_folder(tmp_path):
    store = DiskPrompts(tmp_path / "prompts")
    await store.save("../me", "p", result())
    assert [path.name for path in tmp_path.iterdir()] == ["prompts"]
    assert await store.summaries("me") == []
    for owner, version in (("me", None), ("../me", 0), ("../me", 2)):
        with pytest.raises(PromptNotFoundError):
            await store.get(owner, "p", version)


@pytest.mark.parametrize("name", ["", "..", "../p", "/p", "a/b", "a\\b", "P", "p\n", "*", "p" * 65])
async def test_bad_names(tmp_path, name):
    for attempt in (DiskPrompts(tmp_path).save("me", name, result()), DiskPrompts(tmp_path).get("me", name)):
        with pytest.raises(InputError, match="cannot name a prompt"):
            await attempt
    assert list(tmp_path.iterdir()) == []


async def test_a_prompt_from_a_newer_connote_is_refused(tmp_path):
    await DiskPrompts(tmp_path).save("me", "p", result())
    [file] = tmp_path.rglob("*.json")
    file.write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="upgrade"):
        await DiskPrompts(tmp_path).get("me", "p")


def test_labels():
    assert (name_and_version("a.b"), name_and_version("a@12")) == (("a.b", None), ("a", 12))
    with pytest.raises(InputError, match="NAME@VERSION"):
        name_and_version("a@last")
