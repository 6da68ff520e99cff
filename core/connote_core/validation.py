"""A pydantic error, as one line for a person."""

from pydantic import ValidationError


def first_error(error: ValidationError) -> str:
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"]))
    return f"{field}: {fault['msg']}" if field else fault["msg"]
