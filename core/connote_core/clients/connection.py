"""Requests with timeouts and retries. Whatever httpx raises becomes a `RemoteError` here."""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from connote_core.errors import InputError, ResponseError, UnreachableError

_RETRIED_STATUSES = frozenset({429, 502, 503, 504})
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 60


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
        if retries < 0:
            raise InputError(f"retries must be 0 or more, not {retries}")
        # A password or a key in the URL stays out of messages.
        self.name = str(base_url.copy_with(username=None, password=None, query=None))
        self._retries = retries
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
        attempt = 0
        while True:
            wait = _FIRST_BACKOFF_SECONDS * 2 ** min(attempt, 6) * random.uniform(0.5, 1.5)
            try:
                with noticing_resets():
                    response = await self._http.send(request, stream=stream)
                if response.is_success:
                    return response
                await response.aread()
            except httpx.RequestError as error:
                if attempt == self._retries:
                    raise UnreachableError(f"no answer from {self.name}: {describe(error)}") from error
            else:
                wait = max(wait, _retry_after(response))
                if (
                    attempt == self._retries
                    or response.status_code not in _RETRIED_STATUSES
                    or wait > _LONGEST_WAIT_SECONDS
                ):
                    raise self._refusal(response)
            await asyncio.sleep(wait)
            attempt += 1

    def _refusal(self, response: httpx.Response) -> ResponseError:
        status = response.status_code
        try:
            problem = json.loads(response.content)
        except ValueError:
            problem = None
        match problem:
            case {"code": str(code), "detail": str(detail)}:
                return ResponseError(detail, code=code, status=status)
            case {"error": {"message": str(message)}} | {"detail": str(message)} | {"message": str(message)}:
                return ResponseError(f"{self.name} answered {status}: {message}", status=status)
        return ResponseError(f"{self.name} answered {status} {response.reason_phrase}", status=status)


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


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "0")
    try:
        return (
            float(value) if value[:1].isdigit() else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return 0
