"""Passes chats on to the operator's endpoints. Nothing of the caller's goes with one but its body."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from http.cookiejar import DefaultCookiePolicy
from typing import Any

import httpx

from connote_core import wire
from connote_core.clients.connection import bearer, client_for, error_in, noticing_resets, retry_after
from connote_core.clients.events import END_OF_CHAT, event_data
from connote_core.errors import ConnoteError, OverloadedError, ResponseError
from connote_debias.endpoints import Endpoint
from connote_debias.service.runs import redacted

Json = dict[str, Any]

_CONNECT_SECONDS = 5
_LONGEST_MESSAGE = 1_000
_CALLERS_FAULTS = (400, 413, 422)

_log = logging.getLogger(__name__)


class Target:
    """Nothing is sent twice: a completion costs money, and OpenAI's clients retry by themselves."""

    def __init__(self, name: str, endpoint: Endpoint) -> None:
        self._name = name
        self._endpoint = endpoint
        self._http = client_for(
            httpx.URL(endpoint.url),
            headers=bearer(endpoint.api_key()),
            timeout=httpx.Timeout(endpoint.timeout_seconds, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
        )
        self._http.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))  # Callers share this client.

    async def aclose(self) -> None:
        await self._http.aclose()

    async def complete(self, request: Json) -> bytes:
        try:
            async with asyncio.timeout(self._endpoint.timeout_seconds), self._ask(request) as response:
                reply = await response.aread()
        except TimeoutError as error:
            raise self._fault("did not answer in time", "target_timed_out", 504) from error
        if "choices" not in self._checked(reply):
            raise self._fault("is not an OpenAI-compatible server")
        return reply

    async def stream(self, request: Json) -> AsyncGenerator[bytes, None]:
        finished = False
        async with self._ask(request) as response:
            if not response.headers.get("content-type", "").startswith(wire.EVENT_STREAM):
                self._checked(await response.aread())
                raise self._fault("did not stream its reply")
            async for data in event_data(response.aiter_bytes()):
                if data.strip() == END_OF_CHAT:
                    return
                if data.strip():
                    match self._checked(data):
                        case {"choices": [{"finish_reason": str()}, *_]}:
                            finished = True
                    yield data
        if not finished:  # Not every server marks the end.
            raise self._fault("stopped in mid-reply")

    @asynccontextmanager
    async def _ask(self, request: Json) -> AsyncIterator[httpx.Response]:
        endpoint = self._endpoint
        given = {**request, "model": endpoint.model, **endpoint.parameters}
        body = {name: value for name, value in given.items() if name not in endpoint.without}
        try:
            with noticing_resets():
                async with self._http.stream("POST", "chat/completions", json=body) as response:
                    if not response.is_success:
                        raise self._refusal(response.status_code, await response.aread(), retry_after(response))
                    yield response
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise self._fault("cannot be reached", "target_unreachable") from error
        except httpx.TimeoutException as error:
            raise self._fault("did not answer in time", "target_timed_out", 504) from error
        except httpx.RequestError as error:
            raise self._fault("stopped in mid-reply") from error

    def _checked(self, document: bytes) -> Json:
        if (reply := _json_object(document)) is None:
            raise self._fault("is not an OpenAI-compatible server")
        match reply:
            case {"error": {"code": int(status)}}:  # vLLM and llama.cpp, once a stream has begun.
                raise self._refusal(status, document)
            case {"error": dict() | str()} | {"object": "error"}:
                raise self._fault("failed")
        return reply

    def _refusal(self, status: int, body: bytes, pause: float | None = None) -> ConnoteError:
        """Only what concerns the request is quoted. A server's other errors tell of its keys, accounts and hosts."""
        if status == httpx.codes.TOO_MANY_REQUESTS:
            detail = f"the endpoint {self._name} is over its limit"
            return OverloadedError(detail, code="target_rate_limited", retry_after=pause)
        if status not in _CALLERS_FAULTS:
            return self._fault(f"answered {status}")
        said, code = error_in(body)
        detail = f"the endpoint {self._name} refused the request"
        if said:
            detail += f": {redacted(said, self._name, self._endpoint)[:_LONGEST_MESSAGE]}"
        return ResponseError(detail, code=code or "target_refused", status=400)

    def _fault(self, fault: str, code: str = "target_failed", status: int = 502) -> ConnoteError:
        _log.warning("the endpoint %s %s", self._name, fault)
        return ResponseError(f"the endpoint {self._name} {fault}", code=code, status=status)


def _json_object(document: bytes) -> Json | None:
    try:
        parsed = json.loads(document)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None
