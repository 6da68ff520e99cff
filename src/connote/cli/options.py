"""Flags that are made from `Settings`, so that a flag, its variable and its help cannot drift apart."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

import typer

from connote.settings import Settings
from connote_core.errors import InputError

MODEL_FLAGS = ("model", "backend", "revision", "device", "dtype")
PREDICTOR_FLAGS = (*MODEL_FLAGS, "cue_model", "human_ratings")
EXTRACTOR_FLAGS = ("extractor", "vocabulary", "narrow", "llm_url", "llm_model", "llm_endpoint", "endpoints")

Command = Callable[..., None]


def with_flags(
    argument: str, flags: Collection[inspect.Parameter], gather: Callable[..., object]
) -> Callable[[Command], Command]:
    """Give a command more flags. It gets what `gather` makes of their values, as the argument of that name."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            gathered = gather(**{flag.name: arguments.pop(flag.name) for flag in flags})
            command(**arguments, **{argument: gathered})

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != argument]
        parameters = [*own, *flags]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command a flag for each named setting. It gets them all as its `settings` argument."""
    if "url" in names:
        names = (*names, "timeout")
    return with_flags("settings", [*map(_parameter, names)], _settings)


def _settings(**flags: object) -> Settings:
    settings = Settings.load(**flags)
    local = [name for name in ("workers", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS) if flags.get(name) is not None]
    if settings.url and "url" in flags and local:
        raise InputError(f"{_flag(local[0])} has no effect with --url or CONNOTE_URL; set it on the server")
    return settings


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
