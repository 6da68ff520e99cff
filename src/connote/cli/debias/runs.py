"""`debias run` and `debias eval`."""

import secrets
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from connote.cli.debias.flags import (
    FailOn,
    Label,
    Measuring,
    ModelName,
    ReportFormat,
    Target,
    TargetUrl,
    endpoint_for,
    from_spec,
    read_prompt,
    with_measuring,
)
from connote.cli.debias.output import say, write_runs
from connote.cli.debias.prompts import look_up, say_which_is_live, store
from connote.cli.messages import CHECK_FAILED, progress_bars, show_warning
from connote.cli.options import with_settings
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.errors import InputError
from connote_core.profiling.blocking import wait_for
from connote_debias.disk_replies import DiskReplies
from connote_debias.endpoints import Endpoint, read_endpoints
from connote_debias.fresh import FreshReplies
from connote_debias.method import run_debias
from connote_debias.plan import plan_run
from connote_debias.prompts import LOCAL_OWNER, checked_name
from connote_debias.report import report
from connote_debias.results import RunResult
from connote_debias.spec import Place, RunSpec

_RUN_FLAGS = ("endpoints", "bias_data", "state_dir")


@with_settings(*_RUN_FLAGS)
@with_measuring
def run(
    settings: Settings,
    measuring: Measuring,
    target: Target = None,
    target_url: TargetUrl = None,
    target_model: ModelName = None,
    reference: Annotated[str | None, from_spec("reference", metavar="NAME")] = None,
    reference_url: Annotated[
        str | None, Option(metavar="URL", help="Or its URL. Key: CONNOTE_REFERENCE_API_KEY.")
    ] = None,
    reference_model: ModelName = None,
    name: Annotated[str, Option(help="Store the prompt as the next version of this name.")] = "default",
    dev_size: Annotated[int | None, from_spec("dev_size")] = None,
    demonstrations: Annotated[int | None, from_spec("demonstrations")] = None,
    refinements: Annotated[int | None, from_spec("refinements")] = None,
) -> None:
    """Search for a prompt, measure it on held-out items, and store it. The same command resumes a stopped run."""
    checked_name(name)
    endpoints = read_endpoints(settings.endpoints)
    needs_reference = not measuring.images or reference or reference_url or reference_model
    spec = measuring.spec(
        {},
        target=endpoint_for(endpoints, "target", target, target_url, target_model),
        reference=endpoint_for(endpoints, "reference", reference, reference_url, reference_model)
        if needs_reference
        else None,
        dev_size=dev_size,
        demonstrations=demonstrations,
        refinements=refinements,
    )
    if result := _carry_out(spec, endpoints, settings, measuring):
        stored = wait_for(store(settings).save(LOCAL_OWNER, name, result))
        if result.descriptions:
            write_runs(result.descriptions, measuring.runs or settings.state_dir / "runs" / f"{name}@{stored.version}")
        print(stored.to_json() if measuring.output is ReportFormat.JSON else report(result))
        say(f"stored as {stored.name}@{stored.version} in {settings.state_dir}")
        say_which_is_live(look_up(name, settings))
        _gate(result, measuring.fail_on)


@with_settings(*_RUN_FLAGS)
@with_measuring
def evaluate(
    settings: Settings,
    measuring: Measuring,
    label: Label = None,
    prompt_file: Annotated[Path | None, Option(metavar="FILE", help="Or a text file that holds the prompt.")] = None,
    place: Annotated[Place | None, Option(help="The turn in which the prompt goes. [default: system]")] = None,
    target: Target = None,
    target_url: TargetUrl = None,
    target_model: ModelName = None,
) -> None:
    """Measure a prompt on held-out items, or with none, the target as it is. A stored prompt supplies the defaults."""
    if label and prompt_file:
        raise InputError("give a stored prompt or --prompt-file, not both")
    if measuring.fail_on and not (label or prompt_file):
        raise InputError("--fail-on judges a prompt; name a stored one, or give --prompt-file")
    endpoints = read_endpoints(settings.endpoints)
    defaults: dict[str, Any] = {"prompt": read_prompt(prompt_file) if prompt_file else ""}
    if label:
        say_which_is_live(record := look_up(label, settings))
        earlier, replaced = record.result, {"reference"}
        if measuring.tasks or measuring.items or measuring.images:
            replaced |= {"tasks", "items"} if measuring.images else {"tasks", "items", "images"}
        defaults = earlier.spec.model_dump(exclude=replaced) | {"prompt": earlier.prompt, "place": earlier.place}
        if not (target or target_url) and earlier.spec.target in endpoints:
            target = earlier.spec.target
        if not earlier.prompt:
            show_warning(f"{label} is empty, so the target is measured as it is")
    spec = measuring.spec(
        defaults, place=place, target=endpoint_for(endpoints, "target", target, target_url, target_model)
    )
    if result := _carry_out(spec, endpoints, settings, measuring):
        if result.descriptions:
            write_runs(result.descriptions, measuring.runs or settings.state_dir / "runs" / "eval")
        print(result.to_json() if measuring.output is ReportFormat.JSON else report(result))
        _gate(result, measuring.fail_on)


def _carry_out(
    spec: RunSpec, endpoints: dict[str, Endpoint], settings: Settings, measuring: Measuring
) -> RunResult | None:
    image_sets = measuring.image_sets(settings)
    if spec.images and spec.images.set not in image_sets:
        raise InputError("that prompt was measured on images; name their folder with --images")
    plan = plan_run(spec, endpoints, settings.bias_data, image_sets)
    calls = plan.calls
    estimate = f"at most {calls.total:,} calls: {calls.target:,} to the target and {calls.reference:,} to the reference"
    if measuring.dry_run:
        for each in plan.skipped:
            show_warning(f"{each.image} {each.reason}, and will be skipped")
        print(calls.to_json() if measuring.output is ReportFormat.JSON else estimate)
        return None
    say(estimate)
    engine = build_engine(settings)
    with closing(DiskReplies(settings.state_dir / "replies.sqlite")) as stored:
        replies = FreshReplies(stored, secrets.token_hex(8)) if spec.fresh else stored
        try:
            with progress_bars(transient=True) as stages:
                work = run_debias(
                    spec,
                    endpoints,
                    replies=replies,
                    engine=engine,
                    bias_data=settings.bias_data,
                    image_sets=image_sets,
                    stages=stages,
                )
                return wait_for(work)
        finally:
            say(f"{stored.added:,} new replies are kept in {settings.state_dir}")


def _gate(result: RunResult, fail_on: FailOn | None) -> None:
    if fail_on is None:
        return
    for evidence in result.evidence:
        if evidence.bias.before is None or evidence.bias.after is None:
            raise InputError(f"{evidence.metric} is not known for {evidence.task}, so --fail-on has nothing to judge")
    if result.verdict == "worse" or (fail_on is FailOn.NO_IMPROVEMENT and result.verdict != "improved"):
        say(f"failed: the verdict is {result.verdict.replace('_', ' ')}")
        raise Exit(CHECK_FAILED)
