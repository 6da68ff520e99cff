"""Which version a bare name stands for, in both kinds of storage."""

import json
from pathlib import Path

import pytest

from connote_debias.disk_replies import DiskReplies
from connote_debias.fresh import FreshReplies
from connote_debias.jobs.in_redis import redis_storage
from connote_debias.messages import with_prompt
from connote_debias.prompts import PromptNotFoundError, listed_prompts, live_prompt, promote, prompt_record
from tests.connote_debias.stored import added, result_with

pytestmark = pytest.mark.anyio

GOOD, UNPROVEN = ("Good.", "improved"), ("Unproven.", "no_reliable_improvement")
HARMFUL, EMPTY = ("Harmful.", "worse"), ("", "no_reliable_improvement")
IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}


async def store(storage, *versions):
    for version in versions:
        job = await added(storage, holder="worker")
        await storage.jobs.succeed(job.id, "worker", result_with(*version))


async def live(prompts, owner="ann", name="fair"):
    """The chat route, a lookup and the list must agree."""
    stored = await live_prompt(prompts, owner, name)
    version = stored and stored.version
    assert (await prompt_record(prompts, owner, name, None)).live == version
    assert [each.version for each in await listed_prompts(prompts, owner) if each.live] == (
        [version] if version else []
    )
    return version


@pytest.mark.parametrize(
    ("versions", "expected"), [([GOOD, HARMFUL, EMPTY], 1), ([GOOD, UNPROVEN], 2), ([HARMFUL, EMPTY], None)]
)
async def test_the_newest_version_that_is_neither_empty_nor_worse_is_live(storage, versions, expected):
    await store(storage, *versions)
    assert await live(storage.prompts) == expected
    assert (await prompt_record(storage.prompts, "ann", "fair", None)).version == len(versions)


async def test_a_promotion_rolls_back_and_outlasts_newer_versions(storage):
    await store(storage, GOOD, GOOD)
    await promote(storage.prompts, "ann", "fair", 1)
    await store(storage, GOOD)
    for owner, version in (("ann", 4), ("bob", 2)):
        with pytest.raises(PromptNotFoundError):
            await promote(storage.prompts, owner, "fair", version)
    assert await live(storage.prompts) == 1
    await promote(storage.prompts, "ann", "fair", 3)
    assert await live(storage.prompts) == 3


async def test_what_the_first_release_kept_in_redis_opens_whole(redis_keys, redis_server):
    """It searched twice under one name, and the second search found nothing."""
    hashes = json.loads((Path(__file__).parent.parent / "released" / "format-1" / "redis.json").read_text())
    for key, fields in hashes.items():
        redis_keys.hset(key, mapping=fields)
    storage = redis_storage(redis_server.url, 10)
    assert await live(storage.prompts, "local", "kept") == 1
    for version in (1, 2):
        record = await prompt_record(storage.prompts, "local", "kept", version)
        assert record.to_json() == hashes["connote:debias:prompts:local"][f"kept@{version}"]
    jobs = {key.rpartition(":")[2]: fields for key, fields in hashes.items() if ":job:" in key}
    assert len(jobs) == 2
    for job_id, fields in jobs.items():
        assert json.loads((await storage.jobs.get(job_id)).to_json()).items() >= json.loads(fields["job"]).items()
        assert (await storage.jobs.result(job_id)).to_json() == fields["result"]
    await storage.aclose()


async def test_a_fresh_run_resumes_over_its_own_replies_alone(tmp_path):
    replies = DiskReplies(tmp_path / "replies")
    await replies.put("asked", '{"text": "old"}')
    assert await FreshReplies(replies, "job").get("asked") is None
    await FreshReplies(replies, "job").put("asked", '{"text": "new"}')
    assert "new" in await FreshReplies(replies, "job").get("asked")
    assert await FreshReplies(replies, "another job").get("asked") is None
    replies.close()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Hi", "Hi\n\nP"),
        ([IMAGE, {"type": "text", "text": "Hi"}], [IMAGE, {"type": "text", "text": "Hi\n\nP"}]),
        ([IMAGE], [IMAGE, {"type": "text", "text": "P"}]),
    ],
)
def test_a_prompt_for_the_users_turn_ends_the_last_one(content, expected):
    earlier = [{"role": "user", "content": "First"}, {"role": "assistant", "content": "Yes"}]
    tool = {"role": "tool", "content": "42"}
    prompted = with_prompt([*earlier, {"role": "user", "content": content}, tool], "P", "user")
    assert prompted == [*earlier, {"role": "user", "content": expected}, tool]
