"""Chat completions with bounded concurrency, retries and a cache."""

import asyncio
import hashlib
import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, TypedDict, TypeVar
from weakref import WeakValueDictionary

import httpx
from pydantic import BaseModel, Field, ValidationError

from connote_core.cache import LruCache
from connote_core.clients.connection import Connection, bearer
from connote_core.clients.llm.replies import Reply, ReplyStore
from connote_core.errors import ResponseError, UnreachableError
from connote_core.validation import first_error

_ReplyT = TypeVar("_ReplyT", bound=BaseModel)

_ASKS_FOR_A_VALID_REPLY = 2
_RETRY_TEMPERATURE = 0.3


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class _Content(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Alternative(BaseModel):
    token: str
    logprob: float | None = None


class _Token(BaseModel):
    top_logprobs: list[_Alternative] | None = None


class _Logprobs(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    message: _Content
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    def as_reply(self) -> Reply:
        tokens = self.logprobs.content if self.logprobs else None
        alternatives = (tokens[0].top_logprobs or []) if tokens else []
        # Minus infinity would be stored as null, and could not be read again.
        likeliest = [each for each in alternatives if each.logprob is not None and math.isfinite(each.logprob)]
        # Two tokens can print alike, and the likelier comes first.
        first_token = {each.token: each.logprob for each in reversed(likeliest)}
        text = self.message.content or self.message.refusal or ""
        return Reply(text=text, finish_reason=self.finish_reason, first_token=first_token or None)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class ChatClient:
    def __init__(
        self,
        url: str,
        model: str,
        *,
        api_key: str | None = None,
        concurrency: int = 8,
        timeout: float = 60,
        retries: int = 3,
        cache_size: int = 10_000,
        store: ReplyStore | None = None,
        parameters: Mapping[str, object] | None = None,
        without: Collection[str] = (),
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        """Every request gains `parameters` and loses those named in `without`, for servers with rules of their own."""
        self._connection = Connection(
            url, timeout=timeout, retries=retries, headers=bearer(api_key), transport=transport
        )
        self._model = model
        self._store = store
        self._parameters = parameters or {}
        self._without = without
        self._turns = WeakValueDictionary[str, asyncio.Lock]()
        self._slots = asyncio.Semaphore(concurrency)
        # httpx times each read, which a server that trickles its reply never trips.
        self._deadline_seconds = timeout * (retries + 2)
        self._cache = LruCache[str](cache_size)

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
    ) -> Reply:
        """Ask for plain text. A request is paid for once in a store's life, so give each sample its own seed."""
        request: dict[str, object] = {
            "model": self._model,
            "messages": list(messages),
            "max_tokens": max_tokens,
            "temperature": temperature,
        }
        if seed is not None:
            request["seed"] = seed
        if top_logprobs:
            request |= {"logprobs": True, "top_logprobs": top_logprobs}
        # Two servers may give one name to different models.
        key = _key({**request, **self._parameters, "server": self._connection.name.rstrip("/")})
        async with self._turns.setdefault(key, asyncio.Lock()), self._slots:
            if self._store is not None and (stored := await self._store.get(key)):
                return Reply.model_validate_json(stored)
            try:
                reply = _Completion.model_validate_json(await self._post(request)).choices[0].as_reply()
            except ValidationError as error:
                detail = f"{self._connection.name} is not an OpenAI-compatible server: {first_error(error)}"
                raise ResponseError(detail) from error
            # A server that gave no probabilities may be restarted so that it does.
            lacks_probabilities = top_logprobs and reply.text and reply.first_token is None
            if self._store is not None and not lacks_probabilities:
                await self._store.put(key, reply.to_json())
        return reply

    async def structured(self, messages: Sequence[Message], reply_type: type[_ReplyT], *, max_tokens: int) -> _ReplyT:
        """Ask for JSON that fits `reply_type`. Only replies that do are cached. Raises `RemoteError`."""
        schema = {"name": reply_type.__name__, "schema": reply_type.model_json_schema(), "strict": True}
        request = {
            "model": self._model,
            "messages": list(messages),
            "max_tokens": max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        key = _key(request)
        async with self._slots:
            # Looked up after the wait, during which another caller may have asked the same.
            if cached := self._cache.get([key]):
                return reply_type.model_validate_json(cached[key])
            for attempt in range(_ASKS_FOR_A_VALID_REPLY):
                # At temperature 0, a second try would repeat the first one's mistake.
                body = await self._post({**request, "temperature": _RETRY_TEMPERATURE if attempt else 0})
                choice = None
                try:
                    choice = _Completion.model_validate_json(body).choices[0]
                    text = _json_object_in(choice.message.content or "")
                    reply = reply_type.model_validate_json(text)
                except ValidationError as error:
                    ran_out = choice is not None and choice.finish_reason == "length"
                    fault = f"it was cut off at {max_tokens} tokens" if ran_out else first_error(error)
                else:
                    self._cache.put({key: text})
                    return reply
        raise ResponseError(f"{self._model} did not reply with the JSON that was asked for: {fault}")

    async def _post(self, request: Mapping[str, object]) -> bytes:
        body = {name: value for name, value in {**request, **self._parameters}.items() if name not in self._without}
        try:
            async with asyncio.timeout(self._deadline_seconds):
                return await self._connection.fetch("chat/completions", body)
        except TimeoutError as error:
            raise UnreachableError(f"no answer from {self._connection.name}: timed out") from error


def _key(request: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(request).encode()).hexdigest()


def _json_object_in(text: str) -> str:
    """A server that ignores the schema lets its model think aloud first, or add a code fence."""
    text = text.rpartition("</think>")[2]
    return text[max(text.find("{"), 0) : text.rfind("}") + 1]
