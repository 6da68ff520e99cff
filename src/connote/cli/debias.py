"""`debias run`, `eval` and `show`."""

import inspect
import os
import sys
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError
from typer import Argument, Option, Typer

from connote.cli.messages import progress_bars, show_warning
from connote.cli.options import with_flags, with_settings
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.clients.llm.replies import DiskReplies
from connote_core.errors import InputError
from connote_core.escaping import for_terminal
from connote_core.field_notes import field_notes
from connote_core.profiling.blocking import wait_for
from connote_core.readers.decoding import file_lines
from connote_core.validation import first_error
from connote_debias.endpoints import Endpoint, read_endpoints
from connote_debias.method import run_debias
from connote_debias.plan import plan_run
from connote_debias.prompts import LOCAL_OWNER, DiskPrompts, StoredPrompt, checked_name, name_and_version
from connote_debias.report import listing, report
from connote_debias.results import RunResult
from connote_debias.spec import RunSpec, TaskName
from connote_debias.tasks.custom import read_items

debias = Typer(no_args_is_help=True, help="Find a system prompt that reduces an LLM's gender bias, and measure it.")

_RUN_FLAGS = ("endpoints", "bias_data", "state_dir")
_TASK_HELP = f"One of {', '.join(TaskName)}. Repeat it for more. [default: builtin]"


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


class ShowFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    PROMPT = "prompt"


def _from_spec(field: str, *names: str, metavar: str | None = None) -> Any:
    """An option that takes its help and its default from `RunSpec`."""
    RunSpec.model_rebuild()
    info = RunSpec.model_fields[field]
    default = f" [default: {info.default}]" if isinstance(info.default, int) else ""
    return Option(*names, metavar=metavar, help=f"{field_notes(RunSpec)[field]}{default}", show_default=False)


Target = Annotated[str | None, _from_spec("target", metavar="NAME")]
TargetUrl = Annotated[str | None, Option(metavar="URL", help="Or its URL, up to /v1. Key: CONNOTE_TARGET_API_KEY.")]
ModelName = Annotated[str | None, Option(metavar="NAME", help="The model's name at that URL.")]
Label = Annotated[str | None, Argument(metavar="[NAME[@VERSION]]", help="A stored prompt.", show_default=False)]


@dataclass(frozen=True)
class _Measuring:
    """The flags that `run` and `eval` share."""

    tasks: Annotated[list[TaskName] | None, Option("--task", metavar="NAME", case_sensitive=False, help=_TASK_HELP)] = (
        None
    )
    items: Annotated[Path | None, Option(metavar="FILE", help="Your own items, as JSON Lines.")] = None
    test_size: Annotated[int | None, _from_spec("test_size")] = None
    samples: Annotated[int | None, _from_spec("samples")] = None
    temperature: Annotated[float | None, _from_spec("temperature")] = None
    max_reply_tokens: Annotated[int | None, _from_spec("max_reply_tokens")] = None
    max_accuracy_drop: Annotated[float | None, _from_spec("max_accuracy_drop")] = None
    max_calls: Annotated[int | None, _from_spec("max_calls")] = None
    seed: Annotated[int | None, _from_spec("seed")] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Check the run and estimate its calls, but make none.")] = False
    output: Annotated[ReportFormat, Option("--format", case_sensitive=False, help="How to write the result.")] = (
        ReportFormat.TABLE
    )

    def spec(self, defaults: dict[str, Any], **own_flags: object) -> RunSpec:
        flags = vars(self) | own_flags | {"items": read_items(self.items) if self.items else None}
        given = {name: value for name, value in flags.items() if name in RunSpec.model_fields and value is not None}
        try:
            return RunSpec(**defaults | given)
        except ValidationError as error:
            raise InputError(first_error(error)) from error


_with_measuring = with_flags("measuring", inspect.signature(_Measuring).parameters.values(), _Measuring)


@debias.command()
@with_settings(*_RUN_FLAGS)
@_with_measuring
def run(
    settings: Settings,
    measuring: _Measuring,
    target: Target = None,
    target_url: TargetUrl = None,
    target_model: ModelName = None,
    reference: Annotated[str | None, _from_spec("reference", metavar="NAME")] = None,
    reference_url: Annotated[
        str | None, Option(metavar="URL", help="Or its URL. Key: CONNOTE_REFERENCE_API_KEY.")
    ] = None,
    reference_model: ModelName = None,
    name: Annotated[str, Option(help="Store the prompt as the next version of this name.")] = "default",
    dev_size: Annotated[int | None, _from_spec("dev_size")] = None,
    demonstrations: Annotated[int | None, _from_spec("demonstrations")] = None,
    refinements: Annotated[int | None, _from_spec("refinements")] = None,
) -> None:
    """Search for a prompt, measure it on held-out items, and store it. The same command resumes a stopped run."""
    checked_name(name)
    endpoints = read_endpoints(settings.endpoints)
    spec = measuring.spec(
        {},
        target=_endpoint(endpoints, "target", target, target_url, target_model),
        reference=_endpoint(endpoints, "reference", reference, reference_url, reference_model),
        dev_size=dev_size,
        demonstrations=demonstrations,
        refinements=refinements,
    )
    if result := _carry_out(spec, endpoints, settings, measuring):
        stored = wait_for(_prompts(settings).save(LOCAL_OWNER, name, result))
        print(stored.to_json() if measuring.output is ReportFormat.JSON else report(result))
        print(f"stored as {stored.name}@{stored.version} in {settings.state_dir}", file=sys.stderr)


@debias.command("eval")
@with_settings(*_RUN_FLAGS)
@_with_measuring
def evaluate(
    settings: Settings,
    measuring: _Measuring,
    label: Label = None,
    prompt_file: Annotated[Path | None, Option(metavar="FILE", help="Or a text file that holds the prompt.")] = None,
    target: Target = None,
    target_url: TargetUrl = None,
    target_model: ModelName = None,
) -> None:
    """Measure a prompt on held-out items, or with none, the target as it is. A stored prompt supplies the defaults."""
    if label and prompt_file:
        raise InputError("give a stored prompt or --prompt-file, not both")
    endpoints = read_endpoints(settings.endpoints)
    defaults: dict[str, Any] = {"prompt": _read_prompt(prompt_file) if prompt_file else ""}
    if label:
        earlier = _stored(label, settings).result
        replaced = {"reference", "tasks", "items"} if measuring.tasks or measuring.items else {"reference"}
        defaults = earlier.spec.model_dump(exclude=replaced) | {"prompt": earlier.prompt}
        if not (target or target_url) and earlier.spec.target in endpoints:
            target = earlier.spec.target
        if not earlier.prompt:
            show_warning(f"{label} is empty, so the target is measured as it is")
    spec = measuring.spec(defaults, target=_endpoint(endpoints, "target", target, target_url, target_model))
    if result := _carry_out(spec, endpoints, settings, measuring):
        print(result.to_json() if measuring.output is ReportFormat.JSON else report(result))


@debias.command()
@with_settings("state_dir")
def show(
    settings: Settings,
    label: Label = None,
    output: Annotated[
        ShowFormat, Option("--format", case_sensitive=False, help="prompt writes the prompt alone.")
    ] = ShowFormat.TABLE,
) -> None:
    """Show a stored prompt with its evidence, or list them all."""
    if label:
        stored = _stored(label, settings)
        if output is ShowFormat.PROMPT:
            prompt = stored.result.prompt  # A file must get the prompt that was measured, tabs and all.
            print("\n".join(map(for_terminal, prompt.splitlines())) if sys.stdout.isatty() else prompt)
        else:
            print(stored.to_json() if output is ShowFormat.JSON else report(stored.result))
        return
    if output is ShowFormat.PROMPT:
        raise InputError("--format prompt needs a prompt's name")
    summaries = wait_for(_prompts(settings).summaries(LOCAL_OWNER))
    if output is ShowFormat.JSON:
        print(f'{{"prompts":[{",".join(summary.to_json() for summary in summaries)}]}}')
    elif summaries:
        print(listing(summaries))
    else:
        print(f"no prompts are stored in {settings.state_dir}", file=sys.stderr)


def _carry_out(
    spec: RunSpec, endpoints: dict[str, Endpoint], settings: Settings, measuring: _Measuring
) -> RunResult | None:
    calls = plan_run(spec, endpoints, settings.bias_data).calls
    estimate = f"at most {calls.total:,} calls: {calls.target:,} to the target and {calls.reference:,} to the reference"
    if measuring.dry_run:
        print(calls.to_json() if measuring.output is ReportFormat.JSON else estimate)
        return None
    print(estimate, file=sys.stderr)
    engine = build_engine(settings)
    with closing(DiskReplies(settings.state_dir / "replies.sqlite")) as replies:
        try:
            with progress_bars(transient=True) as stages:
                work = run_debias(
                    spec, endpoints, replies=replies, engine=engine, bias_data=settings.bias_data, stages=stages
                )
                return wait_for(work)
        finally:
            print(f"{replies.added:,} new replies are kept in {settings.state_dir}", file=sys.stderr)


def _endpoint(endpoints: dict[str, Endpoint], role: str, name: str | None, url: str | None, model: str | None) -> str:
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


def _read_prompt(path: Path) -> str:
    with file_lines(path) as lines:
        if not (prompt := "\n".join(line.rstrip("\r\n") for line in lines).strip()):
            raise InputError("is empty")
    return prompt


def _prompts(settings: Settings) -> DiskPrompts:
    return DiskPrompts(settings.state_dir / "prompts")


def _stored(label: str, settings: Settings) -> StoredPrompt:
    return wait_for(_prompts(settings).get(LOCAL_OWNER, *name_and_version(label)))
