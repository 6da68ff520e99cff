"""The gateway, predictor, extractor and Redis, as real processes."""

import itertools
import json
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx

from tests.support.processes import RedisServer, Server, eventually

KEY = "a-key-for-the-tests"
TOKEN = "a-token-for-the-tests"
STREAM = {"Accept": "application/x-ndjson"}

_WORDS = ["long", "dark", "thin", "wavy", "grey", "soft", "thick", "curly", "sleek", "messy", "fine", "red"]
_unused = (" ".join(words) + " hair" for words in itertools.permutations(_WORDS, 5))


def new_phrases(count):
    """No cache has seen them."""
    return list(itertools.islice(_unused, count))


def new_descriptions(count):
    return [f"A person with {phrase}." for phrase in new_phrases(count)]


def client_of(server, key=KEY):
    return httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {key}"}, timeout=60)


def assert_each_item_ends_once(events, count):
    """Returns the codes of those that failed."""
    assert events[-1] == {"event": "done", "count": count}
    assert [event["index"] for event in events[:-1]] == list(range(count))
    return {event["error"]["code"] for event in events if event["event"] == "error"}


class CuedPredictor(Server):
    def __init__(self, cues, env):
        super().__init__("predictor", env={"CUES": str(cues), **env})
        self.command[:3] = [sys.executable, "-m", "tests.support.cued_model"]
        self.cues = cues

    @contextmanager
    def cue(self, name):
        (self.cues / name).touch()
        try:
            yield
        finally:
            (self.cues / name).unlink()

    @property
    def batches(self):
        path = self.cues / "batches"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    def await_depth(self, depth):
        eventually(lambda: self.metric("connote_queue_depth") == depth)


class Stack:
    def __init__(self, cues, env):
        self.redis = RedisServer()
        shared = {"CONNOTE_SERVICE_TOKEN": TOKEN, "CONNOTE_REDIS_URL": self.redis.url, **env}
        self.predictor = CuedPredictor(cues, shared)
        self.extractor = Server("extractor", env=shared)
        urls = {"CONNOTE_PREDICTOR_URL": self.predictor.url, "CONNOTE_EXTRACTOR_URL": self.extractor.url}
        self._gateway_env = {**shared, **urls, "CONNOTE_API_KEYS": f"{KEY} name=tests"}
        self.gateway = self.another_gateway()
        self.http = client_of(self.gateway)
        self.threads = ThreadPoolExecutor(64)

    def another_gateway(self, **settings):
        return Server("gateway", env=self._gateway_env | as_variables(settings))

    def score(self, phrases):
        return self.http.post("/v1/scores", json={"phrases": phrases})

    @contextmanager
    def stream(self, descriptions, http=None):
        body = {"descriptions": descriptions}
        with (http or self.http).stream("POST", "/v1/profiles", json=body, headers=STREAM) as response:
            assert response.status_code == 200
            yield map(json.loads, response.iter_lines())

    @contextmanager
    def busy(self):
        """Keeps the model on one phrase."""
        with self.predictor.cue("hold"):
            before = len(self.predictor.batches)
            reply = self.threads.submit(self.score, new_phrases(1))
            eventually(lambda: len(self.predictor.batches) > before)
            yield reply
        reply.result()

    def mend(self):
        for part in (self.redis, self.predictor, self.extractor):
            if part.popen.poll() is None:
                part.popen.send_signal(signal.SIGCONT)
            else:
                part.wait()
                part.start()


def as_variables(settings):
    return {f"CONNOTE_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def running_stack(cues, env=None, **settings):
    stack = Stack(cues, as_variables(settings) | (env or {}))
    parts = (stack.redis, stack.predictor, stack.extractor, stack.gateway)
    with stack.threads, stack.http, ExitStack() as running:
        for part in parts:
            running.push(part).launch()
        for part in parts:
            part.await_ready()
        yield stack
