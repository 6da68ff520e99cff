"""The request that a server is working on, for the code that it reaches without being handed it."""

from contextvars import ContextVar
from dataclasses import dataclass, field

ANONYMOUS = "anonymous"


@dataclass(slots=True)
class RequestContext:
    request_id: str
    caller: str = ANONYMOUS
    """The name of the API key. An inner service learns it from the gateway."""
    trace_headers: dict[str, str] = field(default_factory=dict)
    joined: str = ""
    """The other requests whose items share this call, as in `wire.JOINED_HEADER`."""
    error: str | None = None
    """The code of the problem that the request ended in."""
    item_errors: list[str] = field(default_factory=list)
    silent_services: set[str] = field(default_factory=set)
    """Those that have missed a deadline. The rest of the request does not wait for them again."""


_current: ContextVar[RequestContext | None] = ContextVar("call", default=None)


def begin_request(request_id: str) -> RequestContext:
    """It lasts as long as the current task, and the tasks that it starts."""
    call = RequestContext(request_id)
    _current.set(call)
    return call


def current_request() -> RequestContext:
    """Outside a request, a blank one that nothing else sees."""
    return _current.get() or RequestContext(request_id="")
