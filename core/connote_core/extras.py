"""Turns a missing optional package into the line that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from connote_core.errors import MissingExtraError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the late import of a module that depends on `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'this needs the "{extra}" extra ({error.name} is not installed). '
            f'In a clone of Connote, run: pip install ".[{extra}]"'
        ) from error
