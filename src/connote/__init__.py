"""Connote tells how readers gender descriptions of people.

>>> import connote
>>> connote.profile("A person with a firm jaw.").attributes[0].lean
-2.9

The names in `__all__`, and `connote.testing`, are the public API. Every other module is free to change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from connote.api import extract, extract_many, load_profiler, profile, profile_many, score, score_many
    from connote.evaluating import check, compare, report
    from connote.linting.records import FileCheckResult
    from connote.runs.records import Comparison, Report
    from connote_core.checks.records import CheckResult, Finding
    from connote_core.clients.client import AsyncClient, Client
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
    from connote_core.profiling.profiler import Profiler
    from connote_core.protocols import Extractor, Predictor
    from connote_core.types import (
        Appearance,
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

    __version__: str
else:
    # Lightest first.
    _HOMES = (
        "connote_core.errors",
        "connote_core.types",
        "connote_core.profiling.profiler",
        "connote.api",
        "connote_core.checks.records",
        "connote.evaluating",
        "connote_core.clients.client",
    )

    def __getattr__(name: str) -> object:
        """A name is imported when it is first used, so that the command line pays for none that it does not need."""
        if name == "__version__":
            return import_module("importlib.metadata").version("connote")
        if name not in __all__:
            raise AttributeError(f"module 'connote' has no attribute {name!r}")
        globals()[name] = next(getattr(home, name) for home in map(import_module, _HOMES) if hasattr(home, name))
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__all__ = [
    "Appearance",
    "AsyncClient",
    "Attribute",
    "CheckResult",
    "Client",
    "Comparison",
    "ConnoteError",
    "Extraction",
    "Extractor",
    "FailedItem",
    "Failure",
    "FileCheckResult",
    "Finding",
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
    "Report",
    "ResponseError",
    "Score",
    "ServerInfo",
    "StreamCutOffError",
    "UnavailableError",
    "UnreachableError",
    "check",
    "compare",
    "extract",
    "extract_many",
    "load_profiler",
    "profile",
    "profile_many",
    "report",
    "score",
    "score_many",
]
