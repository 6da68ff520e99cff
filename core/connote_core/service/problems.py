"""Every failed request gets its status here, and one body shape."""

import json
import math
import traceback
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from connote_core import wire
from connote_core.errors import ConnoteError, InputError, OverloadedError, ResponseError, UnavailableError
from connote_core.request_context import current_request

_STATUS_BY_ERROR = {
    InputError: HTTPStatus.UNPROCESSABLE_ENTITY,
    OverloadedError: HTTPStatus.TOO_MANY_REQUESTS,
    UnavailableError: HTTPStatus.SERVICE_UNAVAILABLE,
}
_WORTH_RETRYING = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
# Spelled out, because Python's names for statuses change between its versions.
_CODE_BY_STATUS = {404: "not_found", 405: "method_not_allowed"}
_MOST_FAULTS_SHOWN = 3


class RefusalError(HTTPException):
    """An HTTPException with a code. FastAPI lets no other kind out of reading a body."""

    def __init__(self, status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, detail, headers)
        self.code = code


def caller_left() -> RefusalError:
    """Only the log and the metrics see it."""
    return RefusalError(HTTPStatus.REQUEST_TIMEOUT.value, "caller_left", "the caller disconnected")


def as_problem(error: ConnoteError | RefusalError) -> Response:
    if isinstance(error, RefusalError):
        return problem_response(error.status_code, error.code, error.detail, error.headers)
    statuses = (status for kind, status in _STATUS_BY_ERROR.items() if isinstance(error, kind))
    passed_on = error.status if isinstance(error, ResponseError) else None
    status = passed_on or next(statuses, HTTPStatus.INTERNAL_SERVER_ERROR)
    headers = {"Retry-After": str(math.ceil(error.retry_after))} if error.retry_after else None
    return problem_response(status, error.code, error.detail, headers)


def problem_response(status: int, code: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    current_request().error = code
    detail = detail.encode("utf-8", "backslashreplace").decode()  # It may quote a lone surrogate.
    problem = wire.Problem(title=HTTPStatus(status).phrase, status=status, code=code, detail=detail)
    if status in _WORTH_RETRYING:
        headers = {"Retry-After": "1", **(headers or {})}
    return Response(problem.to_json(), status, headers, wire.PROBLEM_JSON)


def documented_problems(descriptions: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    content = {wire.PROBLEM_JSON: {"schema": wire.Problem.model_json_schema()}}
    return {status: {"description": description, "content": content} for status, description in descriptions.items()}


def install_problem_handlers(app: FastAPI) -> None:
    @app.exception_handler(ConnoteError)
    @app.exception_handler(HTTPException)
    @app.exception_handler(RequestValidationError)
    async def answer(_request: Request, error: ConnoteError | HTTPException | RequestValidationError) -> Response:
        # FastAPI's frames hold both the body and the error, a cycle that would keep the body until a collection.
        traceback.clear_frames(error.__traceback__)
        if isinstance(error, ConnoteError | RefusalError):
            return as_problem(error)
        return _http_problem(error) if isinstance(error, HTTPException) else _invalid_request(error)


def _http_problem(error: HTTPException) -> Response:
    if isinstance(error.__cause__, ClientDisconnect):
        return as_problem(caller_left())
    if error.status_code == HTTPStatus.BAD_REQUEST:  # FastAPI's word for any other failure to parse a body.
        return problem_response(400, "invalid_json", f"the body is not valid JSON: {_parse_fault(error.__cause__)}")
    code = _CODE_BY_STATUS.get(error.status_code, "error")
    return problem_response(error.status_code, code, error.detail, error.headers)


def _invalid_request(error: RequestValidationError) -> Response:
    if isinstance(error.__cause__, json.JSONDecodeError):
        return problem_response(400, "invalid_json", f"the body is not valid JSON: {error.__cause__}")
    if isinstance(error.body, bytes):
        return problem_response(415, "unsupported_media_type", "send JSON, with Content-Type: application/json")
    faults = [f"{_field(fault['loc'])}: {fault['msg']}" for fault in error.errors()[:_MOST_FAULTS_SHOWN]]
    return problem_response(422, "invalid_request", "; ".join(faults))


def _field(location: tuple[str | int, ...]) -> str:
    return ".".join(str(part)[:60] for part in location[1:]) or "body"


def _parse_fault(cause: BaseException | None) -> str:
    if isinstance(cause, UnicodeError):
        return "it is not UTF-8"
    return "it is nested too deeply" if isinstance(cause, RecursionError) else "it is cut short or a number is too long"
