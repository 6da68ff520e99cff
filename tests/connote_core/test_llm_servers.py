"""How the one chat client meets the servers that people really use. Bodies follow each provider's own."""

import asyncio
import json
from contextlib import aclosing, closing

import httpx
import pytest

from connote_core.clients import retries
from connote_core.clients.llm import waiting
from connote_core.clients.llm.client import ChatClient, Usage
from connote_core.errors import ResponseError, UnreachableError
from connote_debias.disk_replies import DiskReplies
from tests.support.fakes import until

pytestmark = pytest.mark.anyio


def answer(content="4", finish_reason="stop", usage=None, logprobs=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason, "logprobs": logprobs}
    return httpx.Response(200, json={"choices": [choice], "usage": usage})


def refusal(message, status=400, **fields):
    return httpx.Response(status, json={"error": {"message": message, **fields}})


class Server:
    def __init__(self, reply, **options):
        self.bodies = []

        async def handle(request):
            self.bodies.append(body := json.loads(request.content))
            await asyncio.sleep(0)
            return reply(body)

        self.client = ChatClient("http://llm/v1", "m", transport=httpx.MockTransport(handle), **options)

    async def ask(self, text="Hello", **options):
        return await self.client.complete([{"role": "user", "content": text}], **{"max_tokens": 10, **options})


class Clock:
    now = 0.0


@pytest.fixture
def clock(monkeypatch):
    """Pauses between retries take no real time."""
    clock, sleep = Clock(), asyncio.sleep

    async def advance(seconds):
        clock.now += seconds
        await sleep(0)

    monkeypatch.setattr(retries.asyncio, "sleep", advance)
    return clock


UNSUPPORTED = {
    "OpenAI's limit": (
        "max_tokens",
        refusal("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens'."),
    ),
    "OpenAI's temperature": ("temperature", refusal("Unsupported value: 'temperature' does not support 0.5.")),
    "Anthropic": ("temperature", refusal("`temperature` is deprecated for this model.")),
    "Gemini": ("seed", httpx.Response(400, json=[{"error": {"message": 'Unknown name "seed": Cannot find field.'}}])),
    "Mistral": (
        "seed",
        httpx.Response(422, json={"message": {"detail": [{"loc": ["body", "seed"], "msg": "Extra inputs"}]}}),
    ),
    "no schemas": ("response_format", refusal("This response_format type is unavailable now")),
}
EVERYTHING = {"temperature": 0.5, "seed": 1, "response_format": {"type": "json_schema"}}


@pytest.mark.parametrize(("name", "refused"), UNSUPPORTED.values(), ids=UNSUPPORTED)
async def test_an_unsupported_parameter_is_left_out_from_then_on_and_noted(name, refused):
    server = Server(lambda body: refused if name in body else answer())
    assert [(await server.ask(text, **EVERYTHING)).text for text in "ab"] == ["4", "4"]
    first, *later = server.bodies
    instead = {"max_completion_tokens"} if name == "max_tokens" else set()
    assert [set(body) for body in later] == [set(first) - {name} | instead] * 2
    [note] = server.client.adjustments
    assert f"does not accept {name}" in note


async def test_several_refusals_in_a_row_with_calls_in_flight_are_each_noted_once():
    def reply(body):
        return next((refused for name, refused in UNSUPPORTED.values() if name in body), answer())

    server = Server(reply)
    await asyncio.gather(*(server.ask(str(number), **EVERYTHING) for number in range(20)))
    assert server.bodies[-1].keys() == {"model", "messages", "max_completion_tokens"}
    assert (server.bodies[-1]["max_completion_tokens"], len(server.client.adjustments)) == (10, 4)


async def test_a_resumed_run_that_makes_no_call_still_reports_the_adjustments(tmp_path):
    with closing(DiskReplies(tmp_path / "replies")) as store:
        first, resumed = (
            Server(lambda body: refusal("No seed") if "seed" in body else answer(), store=store) for _ in "12"
        )
        for server in (first, resumed):
            await server.ask(seed=1)
    assert (resumed.bodies, len(resumed.client.adjustments)) == ([], 1)


async def test_the_users_own_limit_is_the_only_one_sent():
    await (server := Server(lambda _: answer(), parameters={"max_completion_tokens": 99})).ask()
    assert {name: value for name, value in server.bodies[0].items() if "tokens" in name} == {
        "max_completion_tokens": 99
    }


async def test_an_error_with_the_status_200_is_shown():
    with pytest.raises(ResponseError, match="answered: No credit"):
        await Server(lambda _: refusal("No credit", 200)).ask()


async def test_a_parameter_that_was_not_at_fault_is_sent_again():
    server = Server(lambda body: refusal("'seed pearls' is too long") if "pearls" in str(body) else answer())
    with pytest.raises(ResponseError, match="too long"):
        await server.ask("seed pearls", seed=1)
    await server.ask(seed=1)
    assert (server.bodies[-1]["seed"], server.client.adjustments) == (1, [])


@pytest.mark.parametrize(
    ("message", "options"),
    [("max_tokens is too large: 10", {}), ("temperature is unsupported", {"parameters": {"temperature": 2}})],
)
async def test_a_limit_that_is_too_large_or_the_users_own_parameter_is_not_dropped(message, options):
    server = Server(lambda _: refusal(message), **options)
    with pytest.raises(ResponseError, match=message):
        await server.ask()
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    "body",
    [
        [{"error": {"code": 400, "message": "the reason"}}],
        {"error": "the reason"},
        {"type": "error", "error": {"type": "invalid_request_error", "message": "the reason"}},
        {"object": "error", "message": "the reason"},
        {"error": "Bad Request", "message": "the reason"},
        {"detail": "the reason"},
    ],
)
async def test_the_servers_own_message_is_shown_after_the_clients_name(body):
    with pytest.raises(ResponseError, match=r"^the reference: http://llm/v1 answered 400: the reason$"):
        await Server(lambda _: httpx.Response(400, json=body), name="the reference").ask()


THINKING_PART = {"type": "thinking", "thinking": [{"type": "text", "text": "Maybe 2."}]}


@pytest.mark.parametrize(
    ("reply", "reasoned"),
    [
        (answer([{"type": "text", "text": "It is "}, {"type": "text", "text": "4"}]), False),
        (answer([THINKING_PART, {"type": "text", "text": "It is 4"}]), True),
        (answer("It is 4", reasoning_content="Maybe 2."), True),
        (answer("It is 4", reasoning="Maybe 2."), True),
        (answer("<think>\nMaybe 2.\n</think>\n\nIt is 4"), True),
        (answer("Maybe 2.</think>It is 4"), True),
        (answer("<think>\n\n</think>\nIt is 4"), False),
        (answer("<|channel|>analysis<|message|>Maybe 2.<|end|><|channel|>final<|message|>It is 4"), True),
    ],
)
async def test_the_answer_is_read_without_the_reasoning(reply, reasoned):
    given = await Server(lambda _: reply).ask()
    assert (given.text, given.reasoned) == ("It is 4", reasoned)


@pytest.mark.parametrize("before", [[], ["<think>", "Maybe", " 4", "</think>", "\n"]])
async def test_probabilities_are_those_of_the_answers_first_token(before):
    tokens = [{"token": each, "top_logprobs": [{"token": each, "logprob": -1}]} for each in [*before, "4", ""]]
    server = Server(lambda _: answer(reasoning_content="Maybe 4", logprobs={"content": tokens}))
    assert (await server.ask(top_logprobs=5)).first_token == {"4": -1}


OUT_OF_TOKENS = {
    "hidden": answer("", "length"),
    "no message": httpx.Response(200, json={"choices": [{"finish_reason": "length"}]}),
    "in a field": answer(None, "length", reasoning_content="Hm"),
    "in a tag": answer("<think>Hm", "length"),
    "half an answer": answer("It", "length", usage={"completion_tokens_details": {"reasoning_tokens": 9}}),
    "as an error": refusal("Could not finish the message because max_tokens or model output limit was reached."),
}


@pytest.mark.parametrize("cut_off", OUT_OF_TOKENS.values(), ids=OUT_OF_TOKENS)
@pytest.mark.parametrize(("needed", "limit"), [(1_000, 2_058), (5_000, 16_394)])
async def test_a_model_that_spends_its_tokens_on_reasoning_is_given_more(cut_off, needed, limit):
    server = Server(lambda body: answer() if body["max_tokens"] > needed else cut_off)
    replies = await asyncio.gather(*(server.ask(str(number)) for number in range(30)))
    assert {reply.text for reply in replies} == {"4"}
    assert (server.bodies[-1]["max_tokens"], len(server.client.adjustments)) == (limit, 1)
    assert len(server.bodies) <= 30 + 8 + 1


async def test_a_plain_answer_that_is_cut_off_keeps_its_limit():
    server = Server(lambda _: answer("A long", "length"))
    assert ((await server.ask()).text, len(server.bodies)) == ("A long", 1)


@pytest.mark.parametrize("options", [{}, {"parameters": {"max_tokens": 50}}])
@pytest.mark.parametrize("context", [100, 1e9])
async def test_a_model_that_never_answers_is_given_up_within_ten_calls(options, context):
    server = Server(lambda body: answer("", "length") if body["max_tokens"] < context else refusal("Long"), **options)
    errors = await asyncio.gather(*(server.ask(str(number)) for number in range(30)), return_exceptions=True)
    assert all(error.code == "no_answer" and "max_tokens" in error.detail for error in errors)
    assert len(server.bodies) <= 10
    assert not options or {body["max_tokens"] for body in server.bodies} == {50}


async def test_one_question_that_a_model_never_finishes_does_not_end_the_run():
    server = Server(lambda body: answer("<think>Wait", "length") if "hard" in str(body) else answer())
    assert [(await server.ask(text)).text for text in ("easy", "hard", "easy again")] == ["4", "", "4"]
    assert server.bodies[-1]["max_tokens"] == 10
    assert "before it answered some calls" in server.client.adjustments[0]


@pytest.mark.parametrize(
    ("stored", "text"),
    [({"text": "<think>2</think>3"}, "3"), ({"text": "", "finish_reason": "length"}, "4")],
)
async def test_an_older_store_gives_answers_and_not_reasoning(stored, text):
    class Store:
        async def get(self, _key):
            return json.dumps(stored)

        async def put(self, _key, _reply):
            pass

    assert (await Server(lambda _: answer(), store=Store()).ask()).text == text


@pytest.mark.parametrize(("status", "seconds"), [(500, 10), (503, 10), (529, 10), (429, 60)])
async def test_a_busy_server_is_waited_for(clock, status, seconds):
    server = Server(lambda _: refusal("Busy", status) if clock.now < seconds else answer())
    assert (await server.ask()).text == "4"


@pytest.mark.parametrize(
    ("reply", "options", "most_seconds"),
    [
        (refusal("Busy", 429), {}, 150),
        (refusal("Broken", 500), {}, 40),
        (refusal("Busy", 429), {"retries": 0}, 0),
        (refusal("Pay first", 429, code="insufficient_quota"), {}, 0),
        (refusal("Bad key", 401), {}, 0),
        (httpx.Response(429, headers={"Retry-After": "3600"}), {}, 0),
    ],
)
async def test_waiting_is_bounded(clock, reply, options, most_seconds):
    with pytest.raises(ResponseError) as raised:
        await Server(lambda _: reply, **options).ask()
    assert raised.value.status == reply.status_code
    assert clock.now <= most_seconds


@pytest.mark.parametrize(
    "filtered",
    [
        refusal("The response was filtered", code="content_filter"),
        refusal("Output blocked by content filtering policy"),
        answer(None, "content_filter"),
    ],
)
async def test_a_filtered_prompt_is_a_refusal_and_is_not_sent_twice(filtered, tmp_path):
    with closing(DiskReplies(tmp_path / "replies")) as store:
        server = Server(lambda _: filtered, store=store)
        assert [(await server.ask()).finish_reason for _ in range(2)] == ["content_filter"] * 2
    assert len(server.bodies) == 1


async def test_a_silent_server_is_reported_while_the_call_waits(monkeypatch):
    assert waiting.FIRST_NOTICE_SECONDS < 30
    monkeypatch.setattr(waiting, "FIRST_NOTICE_SECONDS", 0.01)
    notices = []

    async def stay_silent(_request):
        await until(lambda: len(notices) > 1)
        raise httpx.ReadTimeout("")

    options = {"name": "the target", "on_wait": notices.append, "transport": httpx.MockTransport(stay_silent)}
    async with aclosing(ChatClient("http://llm", "m", retries=0, **options)) as client:
        with pytest.raises(UnreachableError, match=r"the target: .* timed out"):
            await client.complete([], max_tokens=1)
    given = list(notices)
    await asyncio.sleep(0.1)
    assert notices == given
    assert notices[0].startswith("still waiting for the target")


async def test_usage_counts_what_was_paid_for_and_images_are_part_of_the_key(tmp_path):
    with closing(DiskReplies(tmp_path / "replies")) as store:
        server = Server(lambda _: answer(usage={"prompt_tokens": 7, "completion_tokens": 2}), store=store)
        for image in ("AAAA", "BBBB", "AAAA"):
            await server.ask([{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}])
    assert server.client.usage == Usage(calls=2, reused=1, prompt_tokens=14, completion_tokens=4)
