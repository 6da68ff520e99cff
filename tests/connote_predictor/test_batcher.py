import asyncio
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_core.errors import OverloadedError, UnavailableError
from connote_core.request_context import begin_request
from connote_predictor.backends.base import RawRating
from connote_predictor.batcher import Batcher
from tests.support.fakes import FakeBackend, rating_of, until

pytestmark = pytest.mark.anyio


def batcher_on(backend, queue_size=1000, stall_seconds=60):
    return Batcher(backend, queue_size=queue_size, stall_seconds=stall_seconds)


async def held_up(backend, **options):
    """A batcher whose model is busy with one phrase until `backend.may_run` is set."""
    backend.may_run.clear()
    batcher = batcher_on(backend, **options)
    first = asyncio.create_task(batcher.rate(["first"]))
    await until(lambda: backend.batches)
    return batcher, first


async def queued(batcher, *requests):
    tasks = [asyncio.create_task(batcher.rate(phrases)) for phrases in requests]
    await asyncio.sleep(0)
    return tasks


def numbered(count):
    return [f"p{number:03}" for number in range(count)]


async def test_a_lone_phrase_runs_at_once_and_those_that_wait_share_a_batch():
    backend = FakeBackend()
    batcher, first = await held_up(backend)
    waiting = await queued(batcher, ["a"], ["b"], ["c"])
    assert batcher.depth == 4
    backend.may_run.set()
    await asyncio.gather(first, *waiting)
    assert backend.batches == [["first"], ["a", "b", "c"]]
    assert batcher.depth == 0


async def test_a_phrase_is_rated_once_however_many_wait_for_it():
    backend = FakeBackend()
    batcher, first = await held_up(backend)
    waiting = await queued(batcher, ["a", "a"], ["a", "first"], ["a"])
    backend.may_run.set()
    results = await asyncio.gather(first, *waiting)
    assert backend.rated == ["first", "a"]
    assert results[2] == {"a": rating_of("a"), "first": rating_of("first")}


async def test_batches_follow_the_token_budget_and_group_by_length():
    backend = FakeBackend(batch_tokens=4)
    await batcher_on(backend).rate(["a a", "b", "c c c c c", "d", "e e", "f", "g"])
    assert backend.batches == [["b", "d", "f", "g"], ["a a", "e e"], ["c c c c c"]]


async def test_a_small_request_is_not_starved_behind_a_large_one():
    backend = FakeBackend(batch_tokens=4)
    batcher, first = await held_up(backend)
    waiting = await queued(batcher, numbered(100), ["small"])
    backend.may_run.set()
    await asyncio.gather(first, *waiting)
    assert "small" in backend.batches[1]


async def test_admission_counts_phrases_and_refuses_at_once():
    backend = FakeBackend()
    batcher, first = await held_up(backend, queue_size=5)
    with pytest.raises(OverloadedError, match="holds 5 phrases"):
        await batcher.rate(numbered(5))
    fitting = await queued(batcher, numbered(4), numbered(4))
    backend.may_run.set()
    assert [len(result) for result in await asyncio.gather(first, *fitting)] == [1, 4, 4]


async def test_a_request_larger_than_the_queue_goes_through_in_windows():
    backend = FakeBackend()
    assert list(await batcher_on(backend, queue_size=4).rate(numbered(10))) == numbered(10)
    assert [len(batch) for batch in backend.batches] == [4, 4, 2]


async def test_work_is_dropped_when_its_last_caller_leaves():
    backend = FakeBackend()
    batcher, first = await held_up(backend)
    leaving, staying = await queued(batcher, ["mine", "ours"], ["ours"])
    leaving.cancel()
    first.cancel()
    await asyncio.wait([leaving, first])
    assert batcher.depth == 2
    backend.may_run.set()
    assert await staying == {"ours": rating_of("ours")}
    assert backend.rated == ["first", "ours"]


async def test_a_batch_that_runs_out_of_memory_is_split():
    def fault(phrases):
        if len(phrases) > 2:
            raise MemoryError

    outcomes = await batcher_on(FakeBackend(fault=fault)).rate(numbered(9))
    assert outcomes == {phrase: rating_of(phrase) for phrase in numbered(9)}


async def test_a_phrase_that_breaks_the_model_fails_alone_and_stays_out_of_the_log(caplog):
    def fault(phrases):
        if "private" in phrases:
            raise ValueError(phrases)

    batcher = batcher_on(FakeBackend(fault=fault))
    outcomes = await batcher.rate(["a", "private", "b"])
    assert outcomes.pop("private").detail == "the model failed on this phrase (ValueError)"
    assert outcomes | await batcher.rate(["c"]) == {phrase: rating_of(phrase) for phrase in "abc"}
    [logged] = caplog.messages
    assert logged.startswith(f"the model raised ValueError on a batch of 3, at {__file__}:")
    assert "private" not in caplog.text


async def test_a_phrase_that_breaks_the_tokenizer_fails_alone():
    backend = FakeBackend()
    backend.tokenise = lambda phrases: [[phrase] * (1 // (phrase != "bad")) for phrase in phrases]
    outcomes = await batcher_on(backend).rate(["a", "bad"])
    assert (outcomes["a"], outcomes["bad"].code) == (rating_of("a"), "model_error")


async def test_a_rating_that_is_not_a_number_is_a_failure():
    backend = FakeBackend()
    backend.rate = lambda batch: [RawRating((float("nan"), 4, 4))]
    assert (await batcher_on(backend).rate(["a"]))["a"].code == "model_error"


async def test_callers_of_a_stuck_model_are_let_go_and_it_can_recover():
    backend = FakeBackend()
    batcher, first = await held_up(backend, stall_seconds=0.2)
    with pytest.raises(UnavailableError, match="on one batch"):
        await first
    backend.may_run.set()
    await until(lambda: batcher.depth == 0)
    assert await batcher.rate(["a"]) == {"a": rating_of("a")}


async def test_callers_of_a_dead_worker_are_let_go(monkeypatch):
    def fault(_phrases):
        raise SystemExit

    monkeypatch.setattr(threading, "excepthook", lambda _: None)
    batcher = batcher_on(FakeBackend(fault=fault))
    with pytest.raises(UnavailableError, match="has stopped"):
        await batcher.rate(["a"])


PHRASES = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(" ".join)


@given(st.lists(st.tuples(st.lists(PHRASES, max_size=12), st.booleans()), max_size=8), st.integers(1, 12))
def test_every_caller_that_stays_gets_its_own_ratings(requests, budget):
    backend = FakeBackend(batch_tokens=budget)
    batcher = batcher_on(backend)

    async def call_all():
        tasks = await queued(batcher, *(phrases for phrases, _ in requests))
        for task, (_, leaves) in zip(tasks, requests, strict=True):
            if leaves:
                task.cancel()
        results = await asyncio.gather(*tasks, return_exceptions=True)
        await until(lambda: batcher.depth == 0)
        return results

    for (phrases, leaves), result in zip(requests, asyncio.run(call_all()), strict=True):
        assert leaves or result == {phrase: rating_of(phrase) for phrase in phrases}
    assert all(len(batch) == 1 or len(" ".join(batch).split()) <= budget for batch in backend.batches)
    batcher.close()


async def test_a_key_that_fills_the_queue_leaves_another_its_share():
    async def rate(caller, phrases):
        begin_request("").caller = caller
        return await batcher.rate(phrases)

    batcher, first = await held_up(backend := FakeBackend(), queue_size=10)
    admitted = [asyncio.create_task(rate(*call)) for call in (("a", numbered(9)), ("b", ["x", "y", "z"]))]
    await until(lambda: batcher.depth == 13)
    for caller in "ab":
        with pytest.raises(OverloadedError):
            await asyncio.create_task(rate(caller, ["more"]))
    backend.may_run.set()
    assert list(map(len, await asyncio.gather(first, *admitted))) == [1, 9, 3]


EXIT_IN_MID_BATCH = """
import asyncio, sys, threading, time
from connote_predictor.batcher import Batcher
from tests.support.fakes import FakeBackend

class Slow(FakeBackend):
    def rate(self, batch):
        entered.set()
        time.sleep(0.3)
        print("left the model")
        return super().rate(batch)

async def start():
    task = asyncio.create_task(batcher.rate(["a"]))
    await asyncio.to_thread(entered.wait)

entered, batcher = threading.Event(), Batcher(Slow(), queue_size=10, stall_seconds=60)
asyncio.run(start())
if sys.argv[1] == "closed":
    batcher.close()
del batcher
"""


@pytest.mark.parametrize("state", ["open", "closed"])
def test_the_interpreter_waits_for_the_batch_in_the_model(state, pytestconfig):
    command = [sys.executable, "-c", EXIT_IN_MID_BATCH, state]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True) == "left the model\n"
