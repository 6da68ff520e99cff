"""Redis and the disk keep the same promises."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_core.errors import OverloadedError
from connote_core.types import Failure
from connote_debias.jobs import records, redis_link
from connote_debias.jobs.records import StoredJob
from connote_debias.jobs.storage import StorageDownError
from connote_debias.prompts import DiskPrompts
from tests.connote_debias.stored import RESULT, SPEC, added

pytestmark = pytest.mark.anyio


async def versions(storage, owner="ann"):
    return [summary.version for summary in await storage.prompts.summaries(owner)]


async def test_a_job_stores_one_version_however_often_it_succeeds(storage):
    job = await added(storage, holder="a")
    await asyncio.gather(*(storage.jobs.succeed(job.id, "a", RESULT) for _ in range(4)))
    assert await versions(storage) == [1]
    assert (await storage.jobs.result(job.id), await storage.jobs.spec(job.id)) == (RESULT, None)


async def test_jobs_that_end_together_each_get_a_version(storage):
    jobs = [await added(storage, holder="a") for _ in range(5)]
    ended = await asyncio.gather(*(storage.jobs.succeed(job.id, "a", RESULT) for job in jobs))
    assert sorted(job.prompt.version for job in ended) == await versions(storage) == [1, 2, 3, 4, 5]
    assert (await storage.prompts.get("ann", "fair")).version == 5


@pytest.mark.parametrize("step", [StoredJob.cancelled, lambda job: job.taken("b", leased_until=0)])
async def test_an_attempt_that_has_lost_its_job_stores_nothing(storage, step):
    job = await added(storage, holder="a")
    changed = await storage.jobs.change(job.id, step)
    assert await storage.jobs.succeed(job.id, "a", RESULT) == changed
    assert (await versions(storage), await storage.jobs.result(job.id)) == ([], None)


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_prompt_left_by_an_attempt_that_died_is_claimed(storage, tmp_path):
    job = await added(storage, holder="a")
    await DiskPrompts(tmp_path / "state" / "prompts").save("ann", "fair", RESULT)
    assert (await storage.jobs.succeed(job.id, "a", RESULT)).prompt.version == 1
    assert await versions(storage) == [1]


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_prompt_that_cannot_be_read_hides_no_other_and_stops_no_job(storage, tmp_path, caplog):
    await DiskPrompts(tmp_path / "state" / "prompts").save("ann", "fair", RESULT)
    next(tmp_path.rglob("prompt.json")).write_text('{"format_version": 2}')
    await storage.jobs.succeed((await added(storage, holder="a")).id, "a", RESULT)
    assert await versions(storage) == [2]
    assert "upgrade it" in caplog.text


async def test_the_cap_holds_against_a_rush_and_for_each_owner_alone(storage):
    outcomes = await asyncio.gather(*(added(storage, cap=3) for _ in range(8)), return_exceptions=True)
    assert sorted(type(each).__name__ for each in outcomes) == [OverloadedError.__name__] * 5 + ["StoredJob"] * 3
    await added(storage, "bob", cap=3)
    assert await storage.queue.waiting() == 4


@pytest.mark.parametrize("storage", ["redis"], indirect=True)
async def test_more_jobs_than_connections_can_be_added_at_once(storage, monkeypatch):
    monkeypatch.setattr(redis_link, "_DEADLINE_SECONDS", 60)
    await asyncio.gather(*(added(storage, f"owner {number}") for number in range(200)))
    assert await storage.queue.waiting() == 200


async def test_only_finished_jobs_give_way_to_new_ones(storage, monkeypatch):
    monkeypatch.setattr(records, "JOBS_KEPT", 2)
    waiting, *cancelled = [await added(storage) for _ in range(3)]
    for job in cancelled:
        await storage.jobs.change(job.id, StoredJob.cancelled)
    newest = await added(storage)
    assert await storage.jobs.of_owner("ann") == [newest, cancelled[1].cancelled(), waiting]
    assert await storage.jobs.spec(cancelled[0].id) is None


async def test_the_queue_is_first_come_first_served(storage):
    first, second, third = [await added(storage) for _ in range(3)]
    await storage.queue.remove(second.id)
    assert [await storage.queue.take(), await storage.queue.take()] == [first.id, third.id]
    assert await storage.queue.waiting() == 0
    await storage.queue.give_back(third.id)
    assert await storage.queue.take() == third.id


async def test_a_job_that_was_stored_and_never_queued_is_recovered(storage):
    job = StoredJob.new("ann", None, "small")
    await storage.jobs.add(job, SPEC, 1)
    await storage.queue.recover()
    assert await storage.queue.take() == job.id


async def test_replies_outlast_their_job_and_are_one_owners(storage):
    first = await added(storage)
    await storage.jobs.replies(first).put("request", "reply")
    await storage.jobs.change(first.id, StoredJob.cancelled)
    assert await storage.jobs.replies(await added(storage)).get("request") == "reply"
    assert await storage.jobs.replies(await added(storage, "bob")).get("request") is None


@pytest.mark.parametrize("storage", ["redis"], indirect=True)
async def test_evicting_every_key_that_expires_loses_nothing(storage, redis_keys):
    done, running, waiting = await added(storage, holder="a"), await added(storage, holder="a"), await added(storage)
    await storage.jobs.succeed(await storage.queue.take(), "a", RESULT)
    await storage.queue.remove(done.id)
    await storage.jobs.replies(running).put("request", "reply")
    await storage.queue.renew(await storage.queue.take())
    redis_keys.delete(*(key for key in redis_keys.scan_iter() if redis_keys.ttl(key) != -1))
    assert [job.status for job in await storage.jobs.of_owner("ann")] == ["queued", "running", "succeeded"]
    assert await storage.jobs.replies(running).get("request") == "reply"
    assert (await storage.prompts.get("ann", "fair")).result == await storage.jobs.result(done.id) == RESULT
    assert await storage.queue.take() == waiting.id


@pytest.mark.parametrize("storage", ["redis"], indirect=True)
async def test_a_job_from_a_newer_connote_hides_no_other(storage, redis_keys):
    ours, newer = await added(storage), await added(storage)
    redis_keys.hset(f"connote:debias:job:{newer.id}", "job", newer.model_copy(update={"format_version": 2}).to_json())
    assert await storage.jobs.of_owner("ann") == [ours]


@pytest.mark.parametrize("storage", ["disk"], indirect=True)
async def test_a_folder_that_cannot_be_written_is_an_outage(storage, tmp_path):
    (tmp_path / "state").write_text("a file is in the way")
    assert await storage.jobs.of_owner("ann") == []
    with pytest.raises(StorageDownError):
        await added(storage)


def test_a_job_that_kills_its_workers_fails_but_one_that_is_handed_back_does_not():
    killer = handed = StoredJob.new("ann", None, "small")
    for holder in "abcdefghijk":
        killer, handed = killer.taken(holder, leased_until=0), handed.taken(holder, leased_until=0).handed_back(holder)
    assert (killer.status, killer.error.code, handed.status) == ("failed", "worker_lost", "queued")


STEPS = [
    lambda job, holder: job.taken(holder, leased_until=0),
    lambda job, holder: job.handed_back(holder),
    lambda job, holder: job.failed(holder, Failure(code="x", detail="y")),
    lambda job, holder: job.cancelled(),
]


@given(st.lists(st.tuples(st.sampled_from(STEPS), st.sampled_from("ab"))))
def test_a_finished_job_never_changes_and_only_a_running_one_has_a_holder(steps):
    job = StoredJob.new("ann", None, "small")
    for step, holder in steps:
        before, job = job, step(job, holder)
        assert job == before or not before.finished
        assert (job.status == "running") == (job.holder is not None)
