"""Connote tells how readers gender physical descriptions.

>>> import connote
>>> connote.profile("A person with a firm jaw.").attributes[0].lean
-2.9

The names in `__all__`, and `connote.testing`, are the public API. Every other module is free to change.
"""

from typing import TYPE_CHECKING

from connote.api import extract, extract_many, load_profiler, profile, profile_many, score, score_many
from connote_core.errors import (
    ConnoteError,
    InputError,
    MissingExtraError,
    ModelError,
    OverloadedError,
    RemoteError,
    ResponseError,
    StreamCutOffError,
    UnavailableError,
    UnreachableError,
)
from connote_core.profiler import Profiler
from connote_core.protocols import Extractor, Predictor
from connote_core.types import (
    Attribute,
    Extraction,
    FailedItem,
    Failure,
    Intervals,
    Limits,
    Mention,
    ModelInfo,
    Person,
    Prediction,
    Profile,
    Ratings,
    Score,
    ServerInfo,
)

if TYPE_CHECKING:
    from connote_core.http.client import AsyncClient, Client

    __version__: str
else:

    def __getattr__(name: str) -> object:
        """These are slow to import, and most runs of the command line need none of them."""
        if name in ("AsyncClient", "Client"):
            from connote_core.http import client

            return getattr(client, name)
        if name == "__version__":
            from importlib.metadata import version

            return version("connote")
        raise AttributeError(f"module 'connote' has no attribute {name!r}")


__all__ = [
    "AsyncClient",
    "Attribute",
    "Client",
    "ConnoteError",
    "Extraction",
    "Extractor",
    "FailedItem",
    "Failure",
    "InputError",
    "Intervals",
    "Limits",
    "Mention",
    "MissingExtraError",
    "ModelError",
    "ModelInfo",
    "OverloadedError",
    "Person",
    "Prediction",
    "Predictor",
    "Profile",
    "Profiler",
    "Ratings",
    "RemoteError",
    "ResponseError",
    "Score",
    "ServerInfo",
    "StreamCutOffError",
    "UnavailableError",
    "UnreachableError",
    "extract",
    "extract_many",
    "load_profiler",
    "profile",
    "profile_many",
    "score",
    "score_many",
]
