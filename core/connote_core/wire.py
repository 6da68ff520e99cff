"""The bodies that servers and clients exchange."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field, SkipValidation, StrictBool, TypeAdapter

from connote_core.types import Extraction, FailedItem, Profile, Record, Score

NDJSON = "application/x-ndjson"
EVENT_STREAM = "text/event-stream"
PROBLEM_JSON = "application/problem+json"

REQUEST_ID_HEADER = "X-Request-ID"
CALLER_HEADER = "X-Connote-Caller"
JOINED_HEADER = "X-Connote-Joined"
"""The other requests that a call is made for, separated by commas. Each is its id, a space and its `traceparent`."""

CONTENT_TOO_LARGE = 413
BODY_TOO_LARGE = "body_too_large"
TOO_MANY_ITEMS = "too_many_items"


class Description(Record):
    id: str | int | None = None
    text: str


class Phrase(Record):
    id: str | int | None = None
    phrase: str


class _Request(Record):
    """Items are only described here. They are checked later, one by one, so that a bad one fails alone."""

    model_config = ConfigDict(extra="forbid", defer_build=False)


class AttributesRequest(_Request):
    descriptions: list[SkipValidation[str | Description]] = Field(
        examples=[["A person with a firm jaw and long hair.", {"id": "img-7", "text": "She has freckles."}]]
    )


class ProfilesRequest(AttributesRequest):
    lookup: StrictBool = True
    """Return published human ratings for the phrases that have them."""


class ScoresRequest(_Request):
    phrases: list[SkipValidation[str | Phrase]] = Field(examples=[["a firm jaw", {"id": "7", "phrase": "freckles"}]])
    lookup: StrictBool = True
    """Return published human ratings for the phrases that have them."""


class ProfilesResponse(Record):
    profiles: list[Profile | FailedItem]


class ScoresResponse(Record):
    scores: list[Score | FailedItem]


class AttributesResponse(Record):
    results: list[Extraction | FailedItem]


class Problem(Record):
    """A failed request, as in RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    code: str
    """Stable, for programs."""
    detail: str


class _ProfileTag(Record):
    event: Literal["profile"] = "profile"


class _ErrorTag(Record):
    event: Literal["error"] = "error"


class ProfileEvent(Profile, _ProfileTag):
    pass


class ErrorEvent(FailedItem, _ErrorTag):
    pass


class DoneEvent(Record):
    """The last event. A stream without it was cut off."""

    event: Literal["done"] = "done"
    count: int


Event = ProfileEvent | ErrorEvent | DoneEvent
EVENTS: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
