"""Everything that Connote raises on purpose.

ConnoteError
├── InputError            a text, phrase, file or setting cannot be used
├── ModelError            a model cannot be loaded or run
├── MissingExtraError     a command needs packages that are not installed
└── RemoteError           a call to a server failed
    ├── UnreachableError  no answer, or none in time
    ├── ResponseError     the server refused the request, or does not speak the API
    └── StreamCutOffError a stream ended before its `done` event
"""

from connote_core.types import Failure


class ConnoteError(Exception):
    """Has a stable `code` for programs and a `detail` for people."""

    code = "error"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code is not None:
            self.code = code

    def as_failure(self) -> Failure:
        return Failure(code=self.code, detail=self.detail)


class InputError(ConnoteError):
    code = "invalid_input"


class ModelError(ConnoteError):
    code = "model_error"


class MissingExtraError(ConnoteError):
    code = "missing_extra"


class RemoteError(ConnoteError):
    code = "remote_error"


class UnreachableError(RemoteError):
    code = "unreachable"


class ResponseError(RemoteError):
    code = "bad_response"

    def __init__(self, detail: str, *, code: str | None = None, status: int | None = None) -> None:
        super().__init__(detail, code=code)
        self.status = status


class StreamCutOffError(RemoteError):
    code = "stream_cut_off"
