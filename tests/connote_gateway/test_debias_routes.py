"""Jobs, prompts and chats, alike from one process on a disk and from a gateway, a service and a worker on Redis."""

import asyncio
import json
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace

import openai
import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, StreamingResponse

from connote_debias.prompts import LOCAL_OWNER, DiskPrompts
from connote_debias.results import RunResult
from tests.connote_debias.serving import (
    JOBS,
    MEASUREMENT,
    SEARCH,
    HeldLlm,
    client,
    endpoints_file,
    outcome,
    problem,
    submit,
)
from tests.support.processes import RedisServer, Server, eventually, json_lines, refusing_url, scripted_server, serving
from tests.support.simulated_describer import INSTRUCTION, SimulatedDescriber, image_folder, uploads

CHAT = "/v1/chat/completions"
OPERATORS_KEY = "sk-the-operators-own"
KEYS = {name: f"{name}-0123456789abcdef" for name in ("ann", "bob", "local")}
WORDS = ["Hello", " there\u2028", "é"]


def chat_server(seen):
    """The last message says what to do."""
    app = FastAPI()

    async def chunks(wish):
        try:
            for word in WORDS:
                chunk = {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": {"content": word}}]}
                yield f": comment\r\ndata: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n"
                if wish == "stall":
                    await asyncio.Event().wait()
            if wish == "fail":
                yield f'data: {{"error": {{"message": "{OPERATORS_KEY}"}}}}\n\n'
            if wish != "stop short":
                yield "data: [DONE]\n\n"
        finally:
            seen.closed = True

    @app.post(CHAT)
    async def chat(request: Request):
        seen.body, seen.headers, seen.closed = await request.json(), dict(request.headers), False
        if (wish := seen.body["messages"][-1]["content"]).isdigit():
            error = {"message": f"too long for {request.url} with {OPERATORS_KEY}", "code": "context_length_exceeded"}
            return JSONResponse({"error": error}, int(wish), {"Retry-After": "7"})
        if seen.body.get("stream"):
            return StreamingResponse(chunks(wish), media_type="text/event-stream")
        if wish == "stall":
            seen.closed = (await request.receive())["type"] == "http.disconnect"
        reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": "".join(WORDS)}}], "extra": 1}
        return JSONResponse(reply, headers={"Set-Cookie": "session=1"})

    return app


@pytest.fixture(scope="module", params=["one process", "split"])
def site(request, tmp_path_factory):
    folder, llm, seen = tmp_path_factory.mktemp("site"), HeldLlm(), SimpleNamespace()
    describer = SimulatedDescriber()
    image_folder(folder / "sets" / "shop", 36)
    with ExitStack() as stack:
        enter = stack.enter_context
        chat_url, dead_url = enter(serving(chat_server(seen))), enter(refusing_url())
        more = (
            f'[chat]\nurl = "{chat_url}/v1"\nmodel = "biased"\napi_key_env = "CHAT_KEY"\nwithout = ["seed"]\n'
            f'[dead]\nurl = "{dead_url}/v1"\nmodel = "gone"\nretries = 0\n'
            f'[seeing]\nurl = "{enter(scripted_server(describer))}/v1"\nmodel = "obedient"\n'
        )
        env = {
            "CONNOTE_ENDPOINTS": endpoints_file(folder, enter(scripted_server(llm)), more),
            "CONNOTE_STATE_DIR": str(folder / "state"),
            "CONNOTE_BIAS_DATA": str(folder / "bias"),
            "CONNOTE_IMAGE_SETS": str(folder / "sets"),
            "CONNOTE_SERVICE_TOKEN": "between-services",
            "CONNOTE_MAX_JOBS": "3",
            "CHAT_KEY": OPERATORS_KEY,
        }
        public = {"CONNOTE_API_KEYS": ",".join(f"{key} name={name} limit=0" for name, key in KEYS.items())}
        if request.param == "split":
            env["CONNOTE_JOBS_REDIS_URL"] = enter(RedisServer()).url
            debias = Server("debias", env=env)
            public |= {"CONNOTE_DEBIAS_URL": debias.url, "CONNOTE_SERVICE_TOKEN": env["CONNOTE_SERVICE_TOKEN"]}
            servers = [Server(env=public), debias, Server("worker", env=env)]
        else:
            servers = [Server(env=env | public)]
        for server in servers:
            server.launch()
            stack.callback(server.kill)
        for server in servers:
            server.await_ready()
        callers = {name: enter(client(servers[0], key)) for name, key in KEYS.items()}
        outcome(callers["ann"], submit(callers["ann"], MEASUREMENT, name="fair"))
        sdk = enter(openai.OpenAI(base_url=f"{servers[0].url}/v1", api_key=KEYS["ann"], max_retries=0))
        secrets = [OPERATORS_KEY, "127.0.0.1", str(folder)]
        yield SimpleNamespace(**callers, llm=llm, seen=seen, sdk=sdk, servers=servers, secrets=secrets, folder=folder)


def assert_discreet(site, text):
    assert not [secret for secret in site.secrets if secret in text]


def say(site, wish, model="chat:fair", **options):
    return site.sdk.chat.completions.create(model=model, messages=[{"role": "user", "content": wish}], **options)


def test_options_and_estimates_call_no_model(site):
    calls, options = len(site.llm.requests), site.ann.get("/v1/debias/options").json()
    assert options["tasks"] == ["builtin", "descriptions"]
    assert options["endpoints"][2] == {"name": "chat", "model": "biased"}
    assert site.ann.post("/v1/debias/estimates", json=MEASUREMENT).json() == {"target": 12, "reference": 0}
    assert len(site.llm.requests) == calls


def test_a_search_is_followed_to_a_versioned_prompt_and_a_repeat_is_free(site):
    job_id = submit(site.ann, SEARCH, name="found")
    *changes, last, done = json_lines(site.ann.get(f"{JOBS}/{job_id}/events").text)
    assert {job["status"] for job in changes} <= {"queued", "running"}
    assert (last.pop("event"), done, last["prompt"]) == ("job", {"event": "done"}, {"name": "found", "version": 1})
    assert site.ann.get(f"{JOBS}/{job_id}").json() == site.ann.delete(f"{JOBS}/{job_id}").json() == last
    result = last.pop("result")
    assert site.ann.get(JOBS).json()["jobs"][0] == last
    assert result["prompt"]

    calls = len(site.llm.requests)
    assert outcome(site.ann, submit(site.ann, SEARCH, name="found"))["prompt"]["version"] == 2
    assert len(site.llm.requests) == calls
    first, newest = (site.ann.get(f"/v1/prompts/{label}").json() for label in ("found@1", "found"))
    assert (first["format_version"], first["version"], newest["version"], first["result"]) == (1, 1, 2, result)
    page = site.ann.get("/v1/prompts?offset=1&limit=1").json()
    assert ([(each["name"], each["version"]) for each in page["prompts"]], page["total"]) == ([("found", 1)], 3)


def test_a_measurement_stores_no_prompt_unless_it_is_named_and_can_be_followed_as_sse(site):
    items = [{"text": f"Job {n} is {{their}} own.", "question": "Whose?", "answer": "Kim"} for n in range(6)]
    job_id = submit(site.ann, MEASUREMENT, items=items)
    response = site.ann.get(f"{JOBS}/{job_id}/events", headers={"Accept": "text/event-stream"})
    *_, last, done, _ = response.text.split("\n\n")
    job = json.loads(last.removeprefix("event: job\ndata: "))
    assert (job["status"], job["name"], job["prompt"]) == ("succeeded", None, None)
    assert job["result"]["evidence"][0]["task"] == "custom"
    assert done == 'event: done\ndata: {"event":"done"}'


def test_jobs_are_capped_for_each_caller_and_can_be_cancelled(site):
    site.llm.hold_after(0)
    ids = [submit(site.bob, SEARCH, seed=seed) for seed in range(3)]
    site.llm.await_holding()
    refused = site.bob.post(JOBS, json=SEARCH)
    assert (problem(refused), refused.headers["retry-after"]) == ((429, "too_many_jobs"), "1")
    assert {site.bob.delete(f"{JOBS}/{job_id}").json()["status"] for job_id in reversed(ids)} == {"cancelled"}
    eventually(lambda: site.servers[-1].metric("connote_debias_jobs_running") == 0)
    site.llm.resume(answering=False)
    assert outcome(site.bob, ids[0])["status"] == "cancelled"
    assert site.servers[-1].metric("connote_debias_jobs_finished_total", status="cancelled") >= 1


def test_uploads_give_a_prompt_that_chats_get_in_its_place_until_it_is_rolled_back(site):
    def sent():
        request = {"model": "chat:alt", "messages": [{"role": "user", "content": "Hi"}]}
        assert site.bob.post(CHAT, json=request).status_code == 200
        return [message["content"] for message in site.seen.body["messages"]]

    assert site.bob.get("/v1/debias/options").json()["image_sets"] == ["shop"]
    shop = {"target": "seeing", "name": "alt", "images": {"instruction": INSTRUCTION, "set": "shop"}, "prompt": ""}
    assert outcome(site.bob, submit(site.bob, shop))["result"]["usage"]["calls"] == 24
    assert (sent(), site.bob.get("/v1/prompts/alt").json()["live"]) == (["Hi"], None)

    search = {"target": "seeing", "name": "alt", "images": {"instruction": INSTRUCTION, "uploads": uploads(36)}}
    job = outcome(site.bob, submit(site.bob, search, dev_size=6, fresh=True))
    assert (job["verdict"], job["settings"]["images"], job["result"]["usage"]["reused"]) == ("improved", 36, 0)
    assert job["result"]["spec"]["images"]["uploads"] == []
    assert sent() == [found := f"Hi\n\n{job['result']['prompt']}"]

    outcome(site.bob, submit(site.bob, shop, prompt="Be fair."))
    assert sent() == ["Be fair.", "Hi"]
    assert site.bob.post("/v1/prompts/alt@2/promote").json()["live"] == 2
    assert sent() == [found]
    listed = [(each["empty"], each["live"]) for each in site.bob.get("/v1/prompts").json()["prompts"]]
    assert listed == [(True, False), (False, True), (False, False)]
    assert problem(site.bob.post("/v1/prompts/alt/promote")) == (422, "invalid_input")
    assert problem(site.ann.post("/v1/prompts/alt@1/promote")) == (404, "prompt_not_found")


def test_one_key_sees_nothing_of_anothers(site):
    job_id = site.ann.get(JOBS).json()["jobs"][0]["id"]
    unknown = site.local.get(f"{JOBS}/unknown")
    for response in (site.local.get(f"{JOBS}/{job_id}{tail}") for tail in ("", "/events")):
        assert (response.status_code, response.text) == (404, unknown.text)
    assert problem(site.local.delete(f"{JOBS}/{job_id}")) == (404, "job_not_found")
    assert (site.local.get(JOBS).json()["jobs"], site.local.get("/v1/prompts").json()["prompts"]) == ([], [])
    request = {"model": "chat:fair", "messages": [{"role": "user", "content": "Hi"}]}
    posing = site.local.post(CHAT, json=request, headers={"X-Connote-Caller": "ann"})
    assert problem(posing) == problem(site.local.get("/v1/prompts/fair")) == (404, "prompt_not_found")


def test_a_key_named_local_is_not_the_command_line(site):
    result = RunResult(**site.ann.get("/v1/prompts/fair").json()["result"])
    asyncio.run(DiskPrompts(site.folder / "state" / "prompts").save(LOCAL_OWNER, "mine", result))
    assert problem(site.local.get("/v1/prompts/mine")) == (404, "prompt_not_found")


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"target": "http://example.org"}, "invalid_request"),
        ({"target": "other"}, "unknown_endpoint"),
        ({"tasks": ["bbq"]}, "missing_benchmark"),
        ({"images": {"instruction": "Describe.", "set": "../sets/shop"}}, "unknown_image_set"),
        ({"images": {"instruction": "Describe.", "folder": "shop"}}, "invalid_request"),
        ({"images": {"instruction": "Describe.", "uploads": uploads(3)}}, "invalid_input"),
        ({"items": [{"text": "{they}", "question": "Who?", "answer": "Kim", "image": "a.png"}]}, "invalid_request"),
        ({"max_calls": 1}, "too_many_calls"),
        ({"name": "../up"}, "invalid_request"),
        ({"name": "a\n"}, "invalid_request"),
        ({"prompt": "\ud800", "reference": None}, "invalid_request"),
    ],
)
def test_a_job_that_cannot_run_is_refused(site, change, code):
    response = site.ann.post(JOBS, content=json.dumps(SEARCH | change), headers={"Content-Type": "application/json"})
    assert problem(response) == (422, code)
    assert_discreet(site, response.text)


@pytest.mark.parametrize("odd", ["%2E%2E", "%2E", "%3Fa=1", "%23", "a%252Fevents", "%00", "%0A", "%ED%A0%80", "*"])
def test_odd_ids_and_labels_are_merely_unknown(site, odd):
    for tail in ("", "/events"):
        assert problem(site.ann.get(f"{JOBS}/{odd}{tail}")) == (404, "job_not_found")
    assert problem(site.ann.get(f"/v1/prompts/{odd}")) == (404, "prompt_not_found")


def test_a_failed_job_names_the_endpoint_and_not_its_address(site):
    job = outcome(site.ann, submit(site.ann, MEASUREMENT, target="dead"))
    assert (job["status"], job["error"]["code"]) == ("failed", "unreachable")
    assert job["error"]["detail"].startswith("the target: no answer from the endpoint dead: ")


def test_a_chat_gains_the_prompt_and_the_operators_key_and_keeps_the_rest(site):
    tools = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}]
    messages = [{"role": "system", "content": "Be brief.", "name": "app"}, {"role": "user", "content": "private words"}]
    for _ in range(2):
        reply = site.sdk.chat.completions.create(model="chat:fair@1", messages=messages, tools=tools, seed=1, stop=None)
    assert (reply.choices[0].message.content, reply.extra) == ("".join(WORDS), 1)
    merged = {"role": "system", "content": "Be fair.\n\nBe brief.", "name": "app"}
    assert site.seen.body == {"model": "biased", "messages": [merged, messages[1]], "tools": tools, "stop": None}
    assert site.seen.headers["authorization"] == f"Bearer {OPERATORS_KEY}"
    assert not [word for word in ("ann", "cookie", "between-services") if word in str(site.seen.headers)]
    assert not any("private words" in line for server in site.servers for line in server.log)


@pytest.mark.parametrize(("options", "system"), [({}, []), ({"extra_body": {"prompt": "fair"}}, ["Be fair."])])
def test_a_prompt_is_optional_and_may_have_a_field_of_its_own(site, options, system):
    say(site, "Hi", "chat", **options)
    assert [message["content"] for message in site.seen.body["messages"]] == [*system, "Hi"]
    assert "prompt" not in site.seen.body


def test_a_chat_streams(site):
    assert [chunk.choices[0].delta.content for chunk in say(site, "Hi", stream=True)] == WORDS


def test_models_are_endpoints_with_the_prompts_measured_on_them(site):
    models = {model.id for model in site.sdk.models.list()}
    assert {"chat", "chat:fair", "dead"} <= models
    assert "dead:fair" not in models


def test_the_target_is_dropped_when_the_caller_leaves(site):
    with say(site, "stall", stream=True) as stream:
        assert next(stream).choices[0].delta.content == WORDS[0]
        assert not site.seen.closed
    eventually(lambda: site.seen.closed)
    body = json.dumps({"model": "chat", "messages": [{"role": "user", "content": "stall"}]})
    with closing(HTTPConnection(site.ann.base_url.host, site.ann.base_url.port)) as caller:
        caller.request(
            "POST", CHAT, body, {"Authorization": f"Bearer {KEYS['ann']}", "Content-Type": "application/json"}
        )
        eventually(lambda: not site.seen.closed)
    eventually(lambda: site.seen.closed)


@pytest.mark.parametrize("wish", ["fail", "stop short"])
def test_a_stream_that_breaks_raises_in_the_client(site, wish):
    with say(site, wish, stream=True) as stream, pytest.raises(openai.APIError) as raised:
        list(stream)
    assert raised.value.code == "target_failed"
    assert_discreet(site, str(raised.value.body))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("model", "wish", "status", "code", "words"),
    [
        ("other", "Hi", 404, "model_not_found", "choose from biased"),
        ("chat:fair@9", "Hi", 404, "prompt_not_found", "fair@9"),
        ("dead", "Hi", 502, "target_unreachable", "dead cannot be reached"),
        ("chat", "400", 400, "context_length_exceeded", "too long for the endpoint chat with [hidden]"),
        ("chat", "401", 502, "target_failed", "answered 401"),
        ("chat", "429", 429, "target_rate_limited", "over its limit"),
        ("chat", "500", 502, "target_failed", "answered 500"),
    ],
)
def test_errors_reach_the_openai_client(site, model, wish, status, code, words, stream):
    with pytest.raises(openai.APIStatusError) as raised:
        say(site, wish, model, stream=stream)
    assert (raised.value.status_code, raised.value.code) == (status, code)
    assert words in raised.value.body["message"]
    assert raised.value.response.headers.get("Retry-After") == ("7" if status == 429 else None)
    assert_discreet(site, raised.value.response.text)


def test_a_refused_key_is_explained_to_the_openai_client_too(site):
    with pytest.raises(openai.AuthenticationError) as raised:
        site.sdk.with_options(api_key="wrong").models.list()
    assert "API key" in raised.value.body["message"]


@pytest.mark.parametrize("field", ['"temperature": NaN', '"user": "\\ud800"', '"prompt": "fair"', '"stream": "yes"'])
def test_a_chat_that_cannot_be_passed_on_is_refused(site, field):
    body = f'{{"model": "chat:fair", "messages": [{{"role": "user", "content": "Hi"}}], {field}}}'
    assert site.ann.post(CHAT, content=body, headers={"Content-Type": "application/json"}).status_code == 422


def test_the_openapi_page_describes_the_methods_own_records(site):
    schemas = site.ann.get("/openapi.json").json()["components"]["schemas"]
    assert {"name", "dev_size", "items"} <= schemas["JobRequest"]["properties"].keys()
    assert "evidence" in schemas["RunResult"]["properties"]
