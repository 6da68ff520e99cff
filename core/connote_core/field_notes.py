"""The docstrings under a record's fields.

pydantic can read them itself, but does so as each class is defined, which took a tenth of a command's cold start.
"""

import ast
import inspect
from contextlib import suppress
from functools import cache
from itertools import pairwise
from textwrap import dedent


def field_notes(record: type) -> dict[str, str]:
    bases = [base for base in reversed(record.__mro__) if base.__module__.startswith("connote")]
    return {name: note for base in bases for name, note in _own_notes(base).items()}


@cache
def _own_notes(record: type) -> dict[str, str]:
    notes = {}
    with suppress(OSError):  # An install may have no source.
        [definition] = ast.parse(dedent(inspect.getsource(record))).body
        for statements in pairwise(getattr(definition, "body", ())):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(note))):
                    notes[name] = inspect.cleandoc(note)
    return notes
