"""The routes that OpenAI's clients call, which the gateway and the debias service both offer."""

import json
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from connote_core import wire
from connote_core.clients.events import END_OF_CHAT
from connote_core.debias.protocol import ChatModelList, ChatRequest, Debias
from connote_core.errors import ConnoteError
from connote_core.service.problems import documented_problems
from connote_core.service.replies import REQUEST_PROBLEMS, unless_caller_leaves
from connote_core.service.streams import EventStreamResponse

_CHAT = "/v1/chat/completions"
_MODELS = "/v1/models"

_CHAT_REPLIES: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The target's completion, or with `stream`, its chunks.",
        "content": {"application/json": {"schema": {"type": "object"}}, wire.EVENT_STREAM: {}},
    },
    **REQUEST_PROBLEMS,
    **documented_problems(
        {
            400: "The body is not JSON, or the target refused it.",
            404: "There is no such endpoint, or this caller has no such prompt.",
            422: "The body has the wrong shape.",
            502: "The target cannot be reached, or failed.",
            504: "The target did not answer in time.",
        }
    ),
}


def add_chat_routes(app: FastAPI, debias: Callable[[], Debias[Any]]) -> None:
    app.add_middleware(_OpenAiErrors)

    @app.post(_CHAT, tags=["chat"], responses=_CHAT_REPLIES)
    async def chat(body: ChatRequest, request: Request) -> Response:
        """Pass a chat on to an endpoint, with a stored prompt added to the turn in which it was measured."""
        if body.stream:
            return EventStreamResponse(_frames(debias().chat_chunks(body)), wire.EVENT_STREAM, _on_error)
        return Response(await unless_caller_leaves(request, debias().chat(body)), media_type="application/json")

    @app.get(_MODELS, tags=["chat"])
    async def list_models() -> ChatModelList:
        """Each endpoint, alone and with each of the caller's prompts that was measured on its model."""
        return await debias().models()


async def _frames(chunks: AsyncGenerator[bytes, None]) -> AsyncGenerator[bytes, None]:
    async with aclosing(chunks):
        async for chunk in chunks:
            yield _frame(chunk)
    yield _frame(END_OF_CHAT)


def _frame(data: bytes) -> bytes:
    return b"data: %b\n\n" % data.replace(b"\n", b" ")  # In JSON, a line feed can only be spacing.


def _on_error(error: ConnoteError) -> bytes:
    return _frame(_with_error({}, error.code, error.detail))


def _with_error(body: dict[str, Any], code: str, detail: str) -> bytes:
    error = {"message": detail, "type": code, "code": code}
    return json.dumps({**body, "error": error}, separators=(",", ":")).encode()


class _OpenAiErrors:
    """Repeats each problem of these routes, middleware refusals too, in the member where OpenAI's clients look."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start: Message | None = None

        async def extending(message: Message) -> None:
            nonlocal start
            if (b"content-type", wire.PROBLEM_JSON.encode()) in message.get("headers", ()):
                start = message
                return
            if start:
                problem = json.loads(message["body"])
                message = {**message, "body": _with_error(problem, problem["code"], problem["detail"])}
                MutableHeaders(scope=start)["content-length"] = str(len(message["body"]))
                await send(start)
            await send(message)

        await self._app(scope, receive, extending if scope.get("path") in (_CHAT, _MODELS) else send)
