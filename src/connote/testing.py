"""For a test suite, such as that of a model that writes alt text."""

from typing import Any

from connote.api import shared_engine
from connote.linting.config import Projects
from connote_core.checks.checker import check
from connote_core.errors import InputError
from connote_core.profiling.blocking import wait_for

__all__ = ["assert_not_gendered"]


def assert_not_gendered(text: str, **policy: Any) -> None:
    """Raise `AssertionError` if `connote check` would report a warning or an error in the text.

    Keywords are policy settings, such as `threshold=2` or `allow=["long hair"]`. They override the `connote.toml`
    of the working folder. A text that cannot be checked raises `InputError`.
    """
    __tracebackhide__ = True
    result = wait_for(check(shared_engine(), [text], Projects(**policy).default.policy))
    for failure in result.failures:
        raise InputError(failure.error.detail, code=failure.error.code)
    if result.findings:
        reasons = (f"  {each.start}-{each.end} [{each.rule}] {each.message}" for each in result.findings)
        raise AssertionError("\n".join([f"{text!r} signals a gender:", *reasons]))
