"""Asks an LLM for JSON that fits a schema."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from connote_core.clients.llm.client import ChatClient, Message
from connote_core.errors import ResponseError
from connote_core.validation import first_error

_ModelT = TypeVar("_ModelT", bound=BaseModel)

# At temperature 0, a second try would repeat the first one's mistake.
_TEMPERATURES = (0, 0.3)


async def ask_for(kind: type[_ModelT], client: ChatClient, messages: Sequence[Message], *, max_tokens: int) -> _ModelT:
    """Raises `RemoteError` if the server fails, or if two replies in a row do not fit."""
    schema = {"name": kind.__name__, "schema": kind.model_json_schema(), "strict": True}
    response_format = {"type": "json_schema", "json_schema": schema}
    for temperature in _TEMPERATURES:
        reply = await client.complete(
            messages, max_tokens=max_tokens, temperature=temperature, response_format=response_format
        )
        if reply.finish_reason == "content_filter":
            raise ResponseError(f"the content filter of {client.model} refused this text")
        # A server that ignores the schema lets its model add a sentence or a code fence.
        document = reply.text[max(reply.text.find("{"), 0) : reply.text.rfind("}") + 1]
        try:
            return kind.model_validate_json(document)
        except ValidationError as error:
            fault = "it was cut off at its token limit" if reply.finish_reason == "length" else first_error(error)
    raise ResponseError(f"{client.model} did not reply with the JSON that was asked for: {fault}")
