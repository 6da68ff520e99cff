"""Chat completions with bounded concurrency and a reply store, adapted to what each server and model accepts."""

import asyncio
import hashlib
import json
import logging
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict
from weakref import WeakValueDictionary

import httpx
from pydantic import ValidationError

from connote_core.clients.connection import Connection, bearer, error_in
from connote_core.clients.llm.completion import Completion, split_reasoning
from connote_core.clients.llm.replies import Reply, ReplyStore
from connote_core.clients.llm.waiting import WaitNotice
from connote_core.clients.retries import RetryPolicy
from connote_core.errors import ConnoteError, RemoteError, ResponseError, UnreachableError
from connote_core.validation import first_error

# Seconds to wait out each status. Rate limits are mostly by the minute, and 529 is Anthropic's "overloaded".
_PATIENCE = {429: 120, 503: 60, 529: 60, 408: 15, 500: 15, 502: 15, 504: 15}
_REASONING_ALLOWANCES = (2_048, 16_384)
_SECONDS_AFTER_NO_ANSWER = 600

_LIMITS = ("max_tokens", "max_completion_tokens")
_OPTIONAL = ("temperature", "seed", "response_format")
# A limit can also be refused for its size, which is no reason to do without one.
_UNSUPPORTED = re.compile(r"(?i)unsupported|not support|unknown|unrecogni[sz]ed|deprecated|not (permitted|allowed)")
_OUT_OF_TOKENS = "output limit was reached"
_ADVICE = "set a higher max_tokens (or max_completion_tokens), or less reasoning, in its endpoint's parameters"

_log = logging.getLogger(__name__)

_Request = Mapping[str, Any]


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str | Sequence[Mapping[str, object]]
    """Text, or OpenAI's `text` and `image_url` parts."""


@dataclass
class Usage:
    """What one client has spent. A token count stays None until the server reports one."""

    calls: int = 0
    reused: int = 0
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ChatClient:
    """A client of one model on an OpenAI-compatible server.

    Every request gains `parameters` and loses those named in `without`. `name` begins each error's message, and
    `on_wait` is given a sentence when the server has been silent for a while.
    """

    def __init__(
        self,
        url: str,
        model: str,
        *,
        api_key: str | None = None,
        concurrency: int = 8,
        timeout: float = 60,
        retries: int = 3,
        store: ReplyStore | None = None,
        parameters: Mapping[str, object] | None = None,
        without: Collection[str] = (),
        name: str | None = None,
        on_wait: Callable[[str], object] = _log.warning,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self.model = model
        self.usage = Usage()
        self.adjustments: list[str] = []
        """A sentence for each way in which the requests had to be changed."""
        self._connection = Connection(url, timeout=timeout, retries=0, headers=bearer(api_key), transport=transport)
        self._policy = RetryPolicy(
            retries, _is_transient, longest_pause=120, patience=_patience if retries else lambda _: 0
        )
        self._store = store
        self._parameters = parameters or {}
        self._without = frozenset(without)
        self._name = name
        self._turns = WeakValueDictionary[str, asyncio.Lock]()
        self._slots = asyncio.Semaphore(concurrency)
        # httpx times each read, which a server that trickles its reply never trips.
        self._deadline_seconds = timeout * (retries + 2)
        self._notice = WaitNotice(name or model, on_wait)
        self._refused: frozenset[str] = frozenset()
        self._allowance = 0
        self._raising_allowance = asyncio.Lock()
        self._has_answered = False
        self._given_up_until = 0.0

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def complete(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        temperature: float = 0,
        seed: int | None = None,
        top_logprobs: int = 0,
        response_format: Mapping[str, object] | None = None,
    ) -> Reply:
        """The model's answer. A request is paid for once in a store's life, so give each sample its own seed."""
        request = {
            "model": self.model,
            "messages": list(messages),
            "max_tokens": max_tokens,
            "temperature": temperature,
        }
        if seed is not None:
            request["seed"] = seed
        if top_logprobs:
            request |= {"logprobs": True, "top_logprobs": top_logprobs}
        if response_format:
            request["response_format"] = response_format
        # Two servers may give one name to different models.
        identity = json.dumps({**request, **self._parameters, "server": self._connection.name.rstrip("/")})
        key = hashlib.sha256(identity.encode()).hexdigest()
        async with self._turns.setdefault(key, asyncio.Lock()), self._slots:
            if reply := await self._stored(key):
                self.usage.reused += 1
                self._has_answered |= bool(reply.text)
                self._adjusted(*reply.adjustments)
                return reply
            try:
                reply = await self._ask(request)
            except RemoteError as error:
                if self._name:
                    error.args = (detail := f"{self._name}: {error.detail}",)
                    error.detail = detail
                raise
            # A server that gave no probabilities may be restarted so that it does.
            lacks_probabilities = top_logprobs and reply.text and reply.first_token is None
            if self._store is not None and not lacks_probabilities:
                await self._store.put(key, reply.model_copy(update={"adjustments": tuple(self.adjustments)}).to_json())
        return reply

    async def _stored(self, key: str) -> Reply | None:
        if self._store is None or not (stored := await self._store.get(key)):
            return None
        reply = Reply.model_validate_json(stored)
        if "reasoned" in reply.model_fields_set:
            return reply
        # An older store holds the reasoning with the answer, or in place of it.
        reply = reply.model_copy(update={"text": split_reasoning(reply.text)[1]})
        return None if _needs_more_tokens(reply) else reply

    async def _ask(self, request: _Request) -> Reply:
        """Raise the token limit of a model that spends it on reasoning. One call tries that while the others wait."""
        self._stop_if_given_up()
        allowance = self._allowance
        if not _needs_more_tokens(reply := await self._post(request, allowance)):
            return reply
        async with self._raising_allowance:
            self._stop_if_given_up()
            if self._allowance == allowance:
                reply = await self._ask_with_more_tokens(request) or reply
                if not self._has_answered:
                    self._given_up_until = time.monotonic() + _SECONDS_AFTER_NO_ANSWER
                    self._stop_if_given_up()
                if not reply.text:
                    self._adjusted(f"{self.model} used all its tokens before it answered some calls; {_ADVICE}")
                return reply
        return await self._ask(request)

    async def _ask_with_more_tokens(self, request: _Request) -> Reply | None:
        if any(name in self._parameters or name in self._without for name in _LIMITS):
            return None  # The user has set the limit.
        for allowance in [each for each in _REASONING_ALLOWANCES if each > self._allowance]:
            try:
                reply = await self._post(request, allowance)
            except ResponseError as error:
                if error.status in (400, 422):  # The model's context is shorter than that.
                    return None
                raise
            if not _needs_more_tokens(reply):
                self._allowance = allowance
                self._adjusted(
                    f"{self.model} reasons before it answers, so it may use {allowance:,} more tokens a call"
                )
                return reply
        return None

    def _stop_if_given_up(self) -> None:
        if not self._has_answered and time.monotonic() < self._given_up_until:
            raise ResponseError(f"{self.model} used all its tokens before it answered; {_ADVICE}", code="no_answer")

    async def _post(self, request: _Request, allowance: int) -> Reply:
        """Leave out each parameter that the server refuses, and remember those if the call then succeeds."""
        refused = self._refused
        while True:
            is_renamed = "max_tokens" in refused or "max_completion_tokens" in self._parameters
            ours = dict(request)
            ours["max_completion_tokens" if is_renamed else "max_tokens"] = ours.pop("max_tokens") + allowance
            body = {
                name: value
                for name, value in {**ours, **self._parameters}.items()
                if name not in refused | self._without
            }
            try:
                reply = await self._send(body)
                break
            except ResponseError as error:
                if error.code == "content_filter":
                    return Reply(text="", finish_reason="content_filter")
                if _OUT_OF_TOKENS in error.detail:
                    return Reply(text="", finish_reason="length")
                if not (blamed := _blamed(error, body.keys() - self._parameters.keys())):
                    raise
                refused |= blamed
        for name in sorted(refused - self._refused):
            instead = "max_completion_tokens is sent" if name == "max_tokens" else "the server's default applies"
            self._adjusted(f"{self.model} does not accept {name}, so {instead}")
        self._refused |= refused
        self._has_answered |= bool(reply.text)
        return reply

    async def _send(self, body: _Request) -> Reply:
        async def attempt() -> bytes:
            async with asyncio.timeout(self._deadline_seconds):
                return await self._connection.fetch("chat/completions", body)

        try:
            with self._notice.waiting():
                completion = Completion.model_validate_json(answer := await self._policy.run(attempt))
        except TimeoutError as error:
            raise UnreachableError(f"no answer from {self._connection.name}: timed out") from error
        except ValidationError as error:
            message, code = error_in(answer)  # Some gateways send a provider's error with the status 200.
            fault = f"answered: {message}" if message else f"is not an OpenAI-compatible server: {first_error(error)}"
            raise ResponseError(f"{self._connection.name} {fault}", code=code) from error
        self.usage.calls += 1
        for name in ("prompt_tokens", "completion_tokens"):
            if (spent := getattr(completion.usage, name, None)) is not None:
                setattr(self.usage, name, (getattr(self.usage, name) or 0) + spent)
        return completion.reply()

    def _adjusted(self, *sentences: str) -> None:
        for sentence in sentences:
            if sentence not in self.adjustments:
                self.adjustments.append(sentence)
                _log.warning("%s", sentence)


def _patience(error: ConnoteError) -> float:
    return _PATIENCE.get(error.status or 0, 0) if isinstance(error, ResponseError) else 0


def _is_transient(error: ConnoteError) -> bool:
    return isinstance(error, UnreachableError) or (_patience(error) > 0 and error.code != "insufficient_quota")


def _needs_more_tokens(reply: Reply) -> bool:
    return reply.finish_reason == "length" and (reply.reasoned or not reply.text)


def _blamed(error: ResponseError, sent: Collection[str]) -> set[str]:
    """The parameters that a refusal names, of those that a call can do without."""
    names = (*_OPTIONAL, *_LIMITS) if _UNSUPPORTED.search(error.detail) else _OPTIONAL
    named = {name for name in names if name in sent and re.search(rf"\b{name}\b", error.detail)}
    return named if error.status in (400, 422) else set()
