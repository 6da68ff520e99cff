import asyncio
from itertools import repeat
from types import SimpleNamespace

import pytest

from connote_core.errors import InputError, ModelError, OverloadedError
from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.profiling.profiler import Profiler
from connote_core.types import Failure, Limits, Mention, Ratings
from tests.support.fakes import FakeBackend, predictor_on, until

pytestmark = pytest.mark.anyio


class ListedExtractor:
    """Reads "0:tall|1:!bald" as person 0 being tall and person 1 not being bald."""

    async def extract(self, texts):
        return [Failure(code="model_error", detail="no") if text == "fail" else self._mentions(text) for text in texts]

    def _mentions(self, text):
        return [
            Mention(
                phrase=part[2:].lstrip("!"),
                start=0,
                end=1,
                person=int(part[0]),
                subject="unknown",
                negated="!" in part,
                category="body",
            )
            for part in text.split("|")
            if part
        ]


def profiler(backend=None, **limits):
    return Profiler(ListedExtractor(), predictor_on(backend or FakeBackend()), limits=Limits(**limits))


async def test_people_average_their_own_attributes_that_are_not_negated():
    profile = await profiler().profile("0:aaaaaaaaaa|1:bb|0:cccccccccccccccccccc|0:!d|2:!e")
    assert [person.ratings for person in profile.people] == [
        Ratings(woman=2.5, man=4, nonbinary=3),
        Ratings(woman=1.2, man=4, nonbinary=3),
        None,
    ]
    assert [person.lean for person in profile.people] == [-1.5, -2.8, None]


async def test_empty_text_gives_an_empty_profile():
    assert (await profiler().profile("")).model_dump() == {
        "index": 0,
        "id": "0",
        "model": "fake",
        "attributes": [],
        "cues": [],
        "people": [],
        "signal": 0.0,
    }


async def test_each_kind_of_bad_item_fails_in_its_place():
    inputs = ["0:a", 5, "x" * 61, "fail", "0:" + "w " * 21, "0:b"]
    results = [result async for result in profiler(max_description_characters=60).profile_many(inputs)]
    assert [result.index for result in results] == [0, 1, 2, 3, 4, 5]
    assert [result.error.code for result in results[1:5]] == [
        "invalid_type",
        "text_too_long",
        "model_error",
        "phrase_too_long",
    ]
    assert results[2].error.detail == "text has 61 characters; the limit is 60"
    assert [results[0].attributes[0].phrase, results[5].attributes[0].phrase] == ["a", "b"]


async def test_a_single_call_raises_the_kind_of_its_failure():
    with pytest.raises(InputError, match="limit is 300") as raised:
        await profiler().score("x" * 301)
    assert raised.value.code == "phrase_too_long"
    with pytest.raises(ModelError):
        await profiler().extract("fail")


async def test_the_first_profile_does_not_wait_for_the_rest_of_an_endless_input():
    backend = FakeBackend()
    results = profiler(backend).profile_many(repeat("0:a"))
    assert (await anext(results)).index == 0
    assert backend.batches == [["a"]]
    await results.aclose()


async def test_a_long_run_of_cached_phrases_lets_other_tasks_run():
    cached = Profiler(ListedExtractor(), predictor_on(FakeBackend(), cache_size=1))
    await cached.score("a")
    other = asyncio.create_task(cached.score("a"))
    assert [other.done() async for _ in cached.score_many(["a"] * 1_000)][-1]


async def test_a_full_queue_refuses_a_new_caller_but_not_one_that_is_under_way():
    predictor = predictor_on(FakeBackend())
    predict, refusals = predictor.predict, iter([True, False, True, True, False])

    async def sometimes_full(phrases, lookup):
        if next(refusals):
            raise OverloadedError("full")
        return await predict(phrases, lookup=lookup)

    predictor.predict = sometimes_full
    with pytest.raises(OverloadedError):
        await Profiler(ListedExtractor(), predictor).profile("0:a")
    results = Profiler(ListedExtractor(), predictor).profile_many(["0:a", "0:b"])
    assert [result.attributes[0].phrase async for result in results] == ["a", "b"]


async def test_the_next_window_is_extracted_while_one_is_scored_and_no_more():
    backend, extractor, extracted = FakeBackend(), ListedExtractor(), []
    extract = extractor.extract
    extractor.extract = lambda texts: extracted.append(len(texts)) or extract(texts)
    results = Profiler(extractor, predictor_on(backend)).profile_many(repeat("0:a"))
    await anext(results)
    backend.may_run.clear()
    second = asyncio.ensure_future(anext(results))
    await until(lambda: len(backend.batches) == 2)
    assert extracted == [1, 4, 16]
    backend.may_run.set()
    assert (await second).index == 1
    await results.aclose()


async def test_what_an_input_gave_before_it_failed_is_still_delivered():
    def inputs():
        yield from ["0:a"] * 5
        raise OSError

    delivered = []

    async def read():
        async for result in profiler(FakeBackend()).profile_many(inputs()):
            delivered.append(result.index)

    with pytest.raises(OSError, match=r"^$"):
        await read()
    assert delivered == [0, 1, 2, 3, 4]


async def test_while_a_caller_waits_for_room_new_ones_are_refused():
    room, attempts = RetryOnOverload(), []

    async def full():
        attempts.append(None)
        raise OverloadedError("full")

    waiting = asyncio.ensure_future(room.enter(full, under_way=True))
    await until(lambda: attempts)
    with pytest.raises(OverloadedError):
        await room.enter(lambda: asyncio.sleep(0), under_way=False)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert await room.enter(lambda: asyncio.sleep(0, "in"), under_way=False) == "in"


@pytest.mark.parametrize("method", ["profile_many", "score_many", "extract_many"])
async def test_one_call_never_enters_a_user_s_own_part_twice_at_once(method):
    def unshared(step):
        inside = asyncio.Lock()

        async def guarded(*args, **options):
            assert not inside.locked()
            async with inside:
                await asyncio.sleep(0)
                return await step(*args, **options)

        return guarded

    predictor = predictor_on(FakeBackend())
    own = SimpleNamespace(
        extract=unshared(ListedExtractor().extract), predict=unshared(predictor.predict), info=predictor.info
    )
    results = getattr(Profiler(own, own), method)(["0:a"] * 700)
    assert [result.index async for result in results] == list(range(700))
