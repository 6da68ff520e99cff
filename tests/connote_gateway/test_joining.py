import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote_core.errors import OverloadedError, UnavailableError
from connote_core.request_context import begin_request, current_request
from connote_core.types import ModelInfo
from connote_gateway.clients import joining
from connote_gateway.clients.joining import JoiningExtractor, JoiningPredictor
from tests.support.fakes import until

pytestmark = pytest.mark.anyio


class Service:
    """Answers each text in capitals. `slow`, `bad` and `full` act on the whole call that they are in."""

    def __init__(self):
        self.calls, self.requests, self.cancelled, self.release = [], [], 0, asyncio.Event()

    async def extract(self, texts):
        self.calls.append(list(texts))
        self.requests.append(current_request())
        try:
            await (self.release.wait() if "slow" in texts else asyncio.sleep(0))
        except asyncio.CancelledError:
            self.cancelled += 1
            raise
        for text, error in (("bad", UnavailableError), ("full", OverloadedError)):
            if text in texts:
                raise error(text)
        return [text.upper() for text in texts]


def request(extractor, *texts, caller="ci"):
    async def run():
        context = begin_request(f"id-{texts[0][:8] if texts else ''}")
        context.caller, context.trace_headers = caller, {"traceparent": f"trace-of-{context.request_id}"}
        return await extractor.extract(texts)

    return asyncio.ensure_future(run())


@pytest.fixture(autouse=True, scope="module")
def patient():
    """Or a slow machine would split the calls."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(joining, "_SLOW_SECONDS", 600)
        yield


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 150), st.sampled_from([1, 20, 3_000])), max_size=80))
async def test_each_request_gets_its_own_answers_from_bounded_calls_of_one_caller(shapes):
    extractor = JoiningExtractor(service := Service())
    asked = [
        [f"{caller}{number}-{place}".ljust(size if place == 0 else 0) for place in range(count)]
        for number, (caller, count, size) in enumerate(shapes)
    ]
    answers = await asyncio.gather(
        *(request(extractor, *texts, caller=shape[0]) for texts, shape in zip(asked, shapes, strict=True))
    )
    assert answers == [[text.upper() for text in texts] for texts in asked]
    assert sum(map(len, service.calls)) == sum(map(len, asked))
    for texts, context in zip(service.calls, service.requests, strict=True):
        assert {text[0] for text in texts} <= {context.caller}
        assert not context.joined or (len(texts) <= 256 and sum(map(len, texts)) <= 8_000)


async def test_requests_of_one_turn_share_a_call_that_names_them_all():
    extractor = JoiningExtractor(service := Service())
    await asyncio.gather(*(request(extractor, text) for text in "xyz"))
    [context] = service.requests
    assert (context.request_id, context.trace_headers) == ("id-x", {"traceparent": "trace-of-id-x"})
    assert context.joined == "id-y trace-of-id-y,id-z trace-of-id-z"


async def test_a_request_does_not_wait_for_an_earlier_call():
    extractor = JoiningExtractor(service := Service())
    slow = [request(extractor, "slow") for _ in range(2)]
    await until(lambda: service.calls)
    assert await request(extractor, "x") == ["X"]
    service.release.set()
    assert await asyncio.gather(*slow) == [["SLOW"]] * 2


async def test_a_bad_item_fails_only_its_own_request():
    extractor = JoiningExtractor(Service())
    good, bad = await asyncio.gather(request(extractor, "x"), request(extractor, "bad"), return_exceptions=True)
    assert (good, type(bad)) == (["X"], UnavailableError)


async def test_a_slow_item_holds_up_only_its_own_request(monkeypatch):
    monkeypatch.setattr(joining, "_SLOW_SECONDS", 0.01)
    extractor = JoiningExtractor(service := Service())
    slow, quick = request(extractor, "slow"), request(extractor, "x")
    assert (await quick, slow.done()) == (["X"], False)
    service.release.set()
    assert await slow == ["SLOW"]


async def test_a_service_that_is_always_slow_stops_having_its_calls_split(monkeypatch):
    class Busy(Service):
        async def extract(self, texts):
            await asyncio.sleep(0.02)
            return await super().extract(texts)

    monkeypatch.setattr(joining, "_SLOW_SECONDS", 0.005)
    extractor = JoiningExtractor(service := Busy())
    for _ in range(10):
        await asyncio.gather(request(extractor, "x"), request(extractor, "y"))
    assert ["x", "y"] in service.calls


async def test_a_full_queue_refuses_them_all_and_is_not_asked_again():
    extractor = JoiningExtractor(service := Service())
    errors = await asyncio.gather(request(extractor, "x"), request(extractor, "full"), return_exceptions=True)
    assert ([type(error) for error in errors], len(service.calls)) == ([OverloadedError] * 2, 1)


async def test_a_call_goes_on_while_one_of_its_requests_does_and_no_longer():
    extractor = JoiningExtractor(service := Service())
    first, second = request(extractor, "slow"), request(extractor, "x")
    await until(lambda: service.calls)
    first.cancel()
    await asyncio.wait([first])
    assert service.cancelled == 0
    second.cancel()
    await until(lambda: service.cancelled == 1)


async def test_the_items_of_a_request_that_has_left_are_not_sent():
    extractor = JoiningExtractor(service := Service())
    leaving, *staying = (request(extractor, text) for text in "xyz")
    await asyncio.sleep(0)
    leaving.cancel()
    assert (await asyncio.gather(*staying), service.calls) == ([["Y"], ["Z"]], [["y", "z"]])


async def test_attributes_cues_lookups_and_models_are_not_mixed_up():
    class Predictor:
        calls = 0

        async def predict_mentions(self, attributes, cues, *, lookup):
            self.calls += 1
            self.model = ModelInfo(name=f"lookup {lookup}", backend="", calibrated=False, human_rated_phrases=0)
            return [*(f"attribute {phrase}" for phrase in attributes), *(f"cue {phrase}" for phrase in cues)]

        async def info(self):
            return self.model

    async def ask(attributes, cues, lookup):
        return await predictor.predict_mentions(attributes, cues, lookup=lookup), (await predictor.info()).name

    predictor = JoiningPredictor(inner := Predictor())
    assert await asyncio.gather(ask("b", "a", True), ask("a", "", True), ask("", "c", False), ask("c", "", False)) == [
        (["attribute b", "cue a"], "lookup True"),
        (["attribute a"], "lookup True"),
        (["cue c"], "lookup False"),
        (["attribute c"], "lookup False"),
    ]
    assert inner.calls == 2
