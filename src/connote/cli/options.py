"""Flags that are made from `Settings`, so that a flag, its variable and its help cannot drift apart."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from connote.settings import Settings
from connote_core.errors import InputError

MODEL_FLAGS = ("model", "backend", "revision", "device", "dtype")
PREDICTOR_FLAGS = (*MODEL_FLAGS, "human_ratings")
EXTRACTOR_FLAGS = ("extractor", "vocabulary", "narrow", "llm_url", "llm_model")

Command = Callable[..., None]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command a flag for each named setting. It gets them all as its `settings` argument."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in names}
            settings = Settings.load(**flags)
            local = [name for name in (*PREDICTOR_FLAGS, *EXTRACTOR_FLAGS) if flags.get(name) is not None]
            if settings.url and "url" in flags and local:
                raise InputError(f"{_flag(local[0])} has no effect with --url or CONNOTE_URL; set it on the server")
            command(settings=settings, **arguments)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"]
        parameters = [*own, *map(_parameter, names)]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    default = f" [default: {field.default}]" if field.default else ""
    option = typer.Option(_flag(name), help=f"{field.description}{default}", show_default=False)
    kind: Any = field.annotation
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
