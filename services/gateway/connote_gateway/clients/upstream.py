"""Calls from one Connote service to another.

Unlike a user's client, this never waits out a refusal: a full queue reaches the first caller at once. Its
errors name the service and not its address, because they are passed on to that caller.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx
from pydantic import ValidationError

from connote_core import wire
from connote_core.clients.connection import bearer, client_for, describe, parsed_url, retry_after
from connote_core.clients.retries import RetryPolicy
from connote_core.debias.protocol import REPEAT_SECONDS
from connote_core.errors import ConnoteError, OverloadedError, ResponseError, UnavailableError
from connote_core.request_context import current_request
from connote_gateway.clients.connection_pool import ConnectionPool

_RETRIES = 2
_FIRST_PAUSE_SECONDS = 0.03
# A call that took this long to fail waited for something behind the service, as another would.
_SLOW_FAILURE_SECONDS = 1
_CONNECT_SECONDS = 2
_SHORTEST_SILENCE_SECONDS = 3 * REPEAT_SECONDS

_log = logging.getLogger(__name__)


class Upstream:
    def __init__(self, service: str, url: str, *, token: str | None = None, deadline_seconds: float = 60) -> None:
        self.service = service
        self._deadline_seconds = deadline_seconds
        self._http = client_for(
            parsed_url(url, f"the {service} service's"),
            headers=bearer(token),
            transport=ConnectionPool(),
            trust_env=False,  # A proxy for the internet must not see the service token.
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def fetch(self, method: str, path: str, body: object = None, *, repeatable: bool = True) -> bytes:
        """The whole reply, within the deadline. Only a `repeatable` call is sent again after it may have arrived."""
        return (await self._send(method, path, body, repeatable=repeatable, stream=False)).content

    @asynccontextmanager
    async def stream(
        self, method: str, path: str, body: object = None, *, repeatable: bool = True
    ) -> AsyncIterator[httpx.Response]:
        """The deadline covers the start of the reply, and each silence after it."""
        response = await self._send(method, path, body, repeatable=repeatable, stream=True)
        try:
            yield response
        except httpx.RequestError as error:
            raise self.unavailable("stopped in mid-reply", describe(error)) from error
        finally:
            await response.aclose()

    def unavailable(self, fault: str, cause: str) -> UnavailableError:
        """The cause is for the operator alone."""
        _log.warning("the %s service %s: %s", self.service, fault, cause)
        return UnavailableError(f"the {self.service} service {fault}")

    async def _send(self, method: str, path: str, body: object, *, repeatable: bool, stream: bool) -> httpx.Response:
        silent = current_request().silent_services
        if self.service in silent:
            raise UnavailableError(f"the {self.service} service did not answer in time")
        began = time.monotonic()

        def is_transient(error: ConnoteError) -> bool:
            never_sent = isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout)
            slow_refusal = error.__cause__ is None and time.monotonic() - began > _SLOW_FAILURE_SECONDS
            return isinstance(error, UnavailableError) and (repeatable or never_sent) and not slow_refusal

        try:
            async with asyncio.timeout(self._deadline_seconds):
                policy = RetryPolicy(_RETRIES, is_transient, _FIRST_PAUSE_SECONDS)
                return await policy.run(lambda: self._attempt(method, path, body, stream=stream))
        except TimeoutError as error:
            silent.add(self.service)
            raise self.unavailable("did not answer in time", f"{self._deadline_seconds:g} s passed") from error

    async def _attempt(self, method: str, path: str, body: object, *, stream: bool) -> httpx.Response:
        call = current_request()
        headers = {wire.CALLER_HEADER: call.caller, **call.trace_headers}
        if call.request_id:
            headers[wire.REQUEST_ID_HEADER] = call.request_id
        if call.joined:
            headers[wire.JOINED_HEADER] = call.joined
        silence = max(self._deadline_seconds, _SHORTEST_SILENCE_SECONDS) if stream else None
        timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS, read=silence)
        request = self._http.build_request(method, path, json=body, headers=headers, timeout=timeout)
        try:
            response = await self._http.send(request, stream=stream)
            if response.is_success:
                return response
            await response.aread()
        except httpx.RequestError as error:
            raise self.unavailable("cannot be reached", describe(error)) from error
        raise self._refusal(response)

    def _refusal(self, response: httpx.Response) -> ConnoteError:
        try:
            problem = wire.Problem.model_validate_json(response.content)
        except ValidationError:
            return self.unavailable("is unavailable", f"it answered {response.status_code}")
        match problem.status:
            case 401:
                return self.unavailable("is unavailable", "it refused CONNOTE_SERVICE_TOKEN")
            case 404 | 405 if problem.code in ("not_found", "method_not_allowed"):
                return self.unavailable("is unavailable", "its URL leads to a server of another kind")
            case 429:
                return OverloadedError(problem.detail, code=problem.code, retry_after=retry_after(response))
            case 500 | 503:
                code = problem.code if problem.code == "loading" else None
                return UnavailableError(f"the {self.service} service is unavailable: {problem.detail}", code=code)
        return ResponseError(problem.detail, code=problem.code, status=problem.status)
