"""Requests with timeouts and retries. Whatever httpx raises becomes a `RemoteError` here."""

import json
import re
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from connote_core.clients.retries import RetryPolicy
from connote_core.errors import ConnoteError, InputError, ResponseError, UnreachableError

_RETRIED_STATUSES = frozenset({429, 502, 503, 504})
_LONGEST_RETRY_AFTER_SECONDS = 24 * 3600
_LONGEST_MESSAGE = 4_000
_FILTERED = re.compile(r"content (management|filtering) policy|violating our usage policy")


class Connection:
    """For calls that are safe to repeat."""

    def __init__(
        self,
        url: str,
        *,
        timeout: float | None,
        retries: int,
        headers: Mapping[str, str] | None = None,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        base_url = parsed_url(url)
        # A password or a key in the URL stays out of messages.
        self.name = str(base_url.copy_with(username=None, password=None, query=None))
        self._policy = RetryPolicy(retries, _is_transient)
        self._http = client_for(base_url, timeout=timeout, headers=headers, transport=transport)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def fetch(self, path: str, body: object = None) -> bytes:
        """GET `path`, or POST `body` to it, and return the whole reply."""
        return (await self._send(self._request(path, body, "application/json"), stream=False)).content

    @asynccontextmanager
    async def stream(self, path: str, body: object, *, accept: str) -> AsyncIterator[httpx.Response]:
        """Retry until the reply begins. What happens to it after that is the caller's to handle."""
        response = await self._send(self._request(path, body, accept), stream=True)
        try:
            yield response
        finally:
            await response.aclose()

    def _request(self, path: str, body: object, accept: str) -> httpx.Request:
        if body is None:
            return self._http.build_request("GET", path, headers={"Accept": accept})
        return self._http.build_request("POST", path, json=body, headers={"Accept": accept})

    async def _send(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        return await self._policy.run(lambda: self._attempt(request, stream=stream))

    async def _attempt(self, request: httpx.Request, *, stream: bool) -> httpx.Response:
        try:
            with noticing_resets():
                response = await self._http.send(request, stream=stream)
            if response.is_success:
                return response
            await response.aread()
        except httpx.RequestError as error:
            raise UnreachableError(f"no answer from {self.name}: {describe(error)}") from error
        status = response.status_code
        match _parsed(response.content):
            case {"code": str(code), "detail": str(detail)}:
                raise ResponseError(detail, code=code, status=status, retry_after=retry_after(response))
        message, known_code = error_in(response.content)
        detail = f"{self.name} answered {status}" + (f": {message}" if message else f" {response.reason_phrase}")
        raise ResponseError(detail, code=known_code, status=status, retry_after=retry_after(response))


def _is_transient(error: ConnoteError) -> bool:
    return not isinstance(error, ResponseError) or error.status in _RETRIED_STATUSES


def error_in(body: bytes) -> tuple[str, str | None]:
    """The message of another API's error reply, and its code if that is one that programs act on."""
    message = _message_in(error := _parsed(body))[:_LONGEST_MESSAGE]
    match error:
        case {"error": {"code": "context_length_exceeded" | "content_filter" | "insufficient_quota" as code}}:
            return message, code
    return message, "content_filter" if _FILTERED.search(message) else None


def _message_in(error: object) -> str:
    match error:
        case {"loc": [*_, field], "msg": str(message)}:
            return f"{field}: {message}"
        case dict():
            return next(filter(None, (_message_in(error.get(name)) for name in ("message", "detail", "error"))), "")
        case list():
            return "; ".join(filter(None, map(_message_in, error)))
    return error if isinstance(error, str) else ""


def _parsed(body: bytes) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def client_for(url: httpx.URL, **options: Any) -> httpx.AsyncClient:
    """httpx would put each path after the URL's query, which some hosted APIs need for their version."""
    return httpx.AsyncClient(base_url=url.copy_with(query=None), params=url.params, **options)


@contextmanager
def noticing_resets() -> Iterator[None]:
    """On uvloop, a connection that has just been reset has no socket, which anyio does not expect."""
    try:
        yield
    except AttributeError as error:
        if error.name != "getpeername":
            raise
        raise httpx.ReadError("the connection was reset") from error


def bearer(token: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def describe(error: httpx.RequestError) -> str:
    return "timed out" if isinstance(error, httpx.TimeoutException) else str(error) or type(error).__name__


def parsed_url(url: str, whose: str = "the server's") -> httpx.URL:
    try:
        parsed = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"{whose} URL is not valid: {error}") from error
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise InputError(f"{whose} URL must look like http://host:8000 or https://host")
    return parsed


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the `Retry-After` header asks for, whether it holds a number or a date."""
    value = response.headers.get("Retry-After", "")
    try:
        seconds = float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0), _LONGEST_RETRY_AFTER_SECONDS)
