"""The LLMs that the operator lets runs call, by name."""

import logging
import os
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path

from pydantic import ConfigDict, Field, JsonValue, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from connote_core.clients.connection import parsed_url
from connote_core.clients.llm.client import ChatClient
from connote_core.clients.llm.replies import ReplyStore
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.types import Record
from connote_core.validation import first_error
from connote_debias.spec import Name

_log = logging.getLogger(__name__)


class Endpoint(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    url: str = Field(pattern=r"^https?://")
    """An OpenAI-compatible server, up to /v1."""
    model: str = Field(min_length=1)
    api_key_env: str | None = Field(None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The name of the environment variable that holds the key."""
    concurrency: int = Field(8, ge=1, le=256)
    timeout_seconds: PositiveFloat = 120
    retries: int = Field(3, ge=0, le=20)
    max_calls: PositiveInt | None = None
    """The most calls that one run may plan here, whatever its own cap."""
    parameters: dict[str, JsonValue] = Field({})
    """Added to every request."""
    without: list[str] = Field([])
    """Request parameters that the server refuses."""

    def api_key(self) -> str | None:
        if self.api_key_env is None:
            return None
        key = os.environ.get(self.api_key_env, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            # The name is not quoted, in case the key itself was put there.
            raise InputError(f"the variable that api_key_env names for {self.model} is not set, or holds no usable key")
        return key

    def connect(
        self,
        replies: ReplyStore | None = None,
        *,
        name: str | None = None,
        on_wait: Callable[[str], object] = _log.warning,
    ) -> ChatClient:
        return ChatClient(
            self.url,
            self.model,
            api_key=self.api_key(),
            concurrency=self.concurrency,
            timeout=self.timeout_seconds,
            retries=self.retries,
            store=replies,
            parameters=self.parameters,
            without=self.without,
            name=name,
            on_wait=on_wait,
        )


Endpoints = Mapping[str, Endpoint]


def read_endpoints(path: Path | None) -> dict[str, Endpoint]:
    """Read a TOML file that has a table for each endpoint."""
    if path is None:
        return {}
    with file_lines(path) as lines:
        try:
            tables = tomllib.loads("".join(line.rstrip("\r\n") + "\n" for line in lines))
            endpoints = TypeAdapter(dict[Name, Endpoint]).validate_python(tables)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"is not valid TOML: {error}") from error
        except ValidationError as error:
            raise InputError(f"{first_error(error)} (each endpoint is a [table] with a url and a model)") from error
    return endpoints


def endpoint_named(endpoints: Endpoints, name: str) -> Endpoint:
    """Raises `InputError` for one that could never be called."""
    if name not in endpoints:
        known = f"choose from {', '.join(endpoints)}" if endpoints else "--endpoints or CONNOTE_ENDPOINTS lists them"
        raise InputError(f"no endpoint is named {name!r}; {known}", code="unknown_endpoint")
    parsed_url(endpoints[name].url, f"the endpoint {name}'s")
    endpoints[name].api_key()
    return endpoints[name]
