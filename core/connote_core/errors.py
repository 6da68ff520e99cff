"""Everything that Connote raises on purpose.

ConnoteError
├── InputError            a text, phrase, file or setting cannot be used
├── ModelError            a model cannot be loaded or run
├── OverloadedError       the queue is full; try again shortly
├── UnavailableError      the model is still loading, or its worker has stopped
├── MissingExtraError     a command needs packages that are not installed
└── RemoteError           a call to a server failed
    ├── UnreachableError  no answer, or none in time
    ├── ResponseError     the server refused the request, or does not speak the API
    └── StreamCutOffError a stream ended before its `done` event
"""


class ConnoteError(Exception):
    """Has a stable `code` for programs, a `detail` for people, and the seconds of a server's `Retry-After`."""

    code = "error"

    def __init__(self, detail: str, *, code: str | None = None, retry_after: float | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        self.retry_after = retry_after
        if code is not None:
            self.code = code


class InputError(ConnoteError):
    code = "invalid_input"


class ModelError(ConnoteError):
    code = "model_error"


class OverloadedError(ConnoteError):
    code = "overloaded"


class UnavailableError(ConnoteError):
    code = "unavailable"


class MissingExtraError(ConnoteError):
    code = "missing_extra"


class RemoteError(ConnoteError):
    code = "remote_error"


class UnreachableError(RemoteError):
    code = "unreachable"


class ResponseError(RemoteError):
    code = "bad_response"

    def __init__(
        self, detail: str, *, code: str | None = None, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(detail, code=code, retry_after=retry_after)
        self.status = status


class StreamCutOffError(RemoteError):
    code = "stream_cut_off"


def one_line(error: BaseException) -> str:
    """Another library's error, short enough to quote in a `detail`."""
    return " ".join(str(error).split())[:300] or type(error).__name__
