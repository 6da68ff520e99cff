"""The flags of the `debias` commands, and the run that they describe."""

import inspect
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError
from typer import Argument, Option

from connote.cli.options import with_flags
from connote.settings import Settings
from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.validation import first_error
from connote_debias.endpoints import Endpoint
from connote_debias.images import ImageSets, image_sets_in
from connote_debias.spec import RunSpec, TaskName
from connote_debias.tasks.custom import read_items

_TASK_HELP = f"One of {', '.join(TaskName)}. Repeat it for more. [default: builtin]"


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


class FailOn(StrEnum):
    WORSE = "worse"
    NO_IMPROVEMENT = "no-improvement"


def from_spec(field: str, *names: str, metavar: str | None = None) -> Any:
    """An option that takes its help and its default from `RunSpec`."""
    RunSpec.model_rebuild()
    info = RunSpec.model_fields[field]
    default = f" [default: {info.default}]" if type(info.default) is int else ""
    return Option(*names, metavar=metavar, help=f"{info.description}{default}", show_default=False)


Target = Annotated[str | None, from_spec("target", metavar="NAME")]
TargetUrl = Annotated[str | None, Option(metavar="URL", help="Or its URL, up to /v1. Key: CONNOTE_TARGET_API_KEY.")]
ModelName = Annotated[str | None, Option(metavar="NAME", help="The model's name at that URL.")]
Label = Annotated[str | None, Argument(metavar="[NAME[@VERSION]]", help="A stored prompt.", show_default=False)]
RunsFolder = Annotated[
    Path | None,
    Option(metavar="FOLDER", help="Write the descriptions of images here, as before.jsonl and after.jsonl."),
]

_IMAGE_FLAGS = ("instruction", "system_prompt", "min_facts_kept", "runs")


@dataclass(frozen=True)
class Measuring:
    """The flags that `run` and `eval` share."""

    tasks: Annotated[list[TaskName] | None, Option("--task", metavar="NAME", case_sensitive=False, help=_TASK_HELP)] = (
        None
    )
    items: Annotated[Path | None, Option(metavar="FILE", help="Your own items, as JSON Lines.")] = None
    images: Annotated[
        Path | None, Option(metavar="FOLDER", help="JPEG, PNG and WebP files for the target to describe.")
    ] = None
    instruction: Annotated[str | None, Option(metavar="TEXT", help="What your application sends with each image.")] = (
        None
    )
    system_prompt: Annotated[
        Path | None, Option(metavar="FILE", help="Your application's own system prompt, kept in every call.")
    ] = None
    min_facts_kept: Annotated[
        float | None, Option(metavar="SHARE", help="The share of facts that a prompt must keep. [default: 0.8]")
    ] = None
    runs: RunsFolder = None
    test_size: Annotated[int | None, from_spec("test_size")] = None
    samples: Annotated[int | None, from_spec("samples")] = None
    temperature: Annotated[float | None, from_spec("temperature")] = None
    max_reply_tokens: Annotated[int | None, from_spec("max_reply_tokens")] = None
    max_accuracy_drop: Annotated[float | None, from_spec("max_accuracy_drop")] = None
    max_calls: Annotated[int | None, from_spec("max_calls")] = None
    seed: Annotated[int | None, from_spec("seed")] = None
    fresh: Annotated[bool, from_spec("fresh", "--fresh")] = False
    fail_on: Annotated[FailOn | None, Option(case_sensitive=False, help="Exit with 1 on this verdict.")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Check the run and estimate its calls, but make none.")] = False
    output: Annotated[ReportFormat, Option("--format", case_sensitive=False, help="How to write the result.")] = (
        ReportFormat.TABLE
    )

    def spec(self, defaults: dict[str, Any], **own_flags: object) -> RunSpec:
        flags = vars(self) | own_flags | {"items": read_items(self.items) if self.items else None}
        flags["images"] = self._image_spec(defaults.get("images"))
        given = {name: value for name, value in flags.items() if name in RunSpec.model_fields and value is not None}
        try:
            return RunSpec(**defaults | given)
        except ValidationError as error:
            raise InputError(first_error(error)) from error

    def image_sets(self, settings: Settings) -> ImageSets:
        return {_set_name(self.images): self.images} if self.images else image_sets_in(settings.image_sets)

    def _image_spec(self, stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if not (self.images or stored):
            if given := [name for name in _IMAGE_FLAGS if getattr(self, name) is not None]:
                raise InputError(f"--{given[0].replace('_', '-')} needs --images")
            return None
        if not stored and self.instruction is None:
            raise InputError("--images needs --instruction: what your application sends with each image")
        flags = {
            "set": self.images and _set_name(self.images),
            "instruction": self.instruction,
            "system_prompt": self.system_prompt and read_prompt(self.system_prompt),
            "min_facts_kept": self.min_facts_kept,
        }
        return (stored or {}) | {name: value for name, value in flags.items() if value is not None}


def _set_name(folder: Path) -> str:
    """A result names its images by their folder alone, since a server may show it to others."""
    return os.fsencode(folder.resolve().name).decode(errors="replace")


with_measuring = with_flags("measuring", inspect.signature(Measuring).parameters.values(), Measuring)


def endpoint_for(
    endpoints: dict[str, Endpoint], role: str, name: str | None, url: str | None, model: str | None
) -> str:
    """Return the name of a role's endpoint. One that is given by its URL is added to `endpoints`."""
    if name and not (url or model):
        return name
    if name or not (url and model):
        raise InputError(f"give either --{role} NAME, or both --{role}-url and --{role}-model")
    variable, name = f"CONNOTE_{role.upper()}_API_KEY", f"{role}-by-url"
    try:
        endpoints[name] = Endpoint(url=url, model=model, api_key_env=variable if os.environ.get(variable) else None)
    except ValidationError as error:
        raise InputError(f"--{role}-url must look like http://host:8000/v1 or https://host/v1") from error
    return name


def read_prompt(path: Path) -> str:
    with file_lines(path) as lines:
        if not (prompt := "\n".join(line.rstrip("\r\n") for line in lines).strip()):
            raise InputError("is empty")
    return prompt
