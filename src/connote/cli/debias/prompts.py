"""`debias show` and `debias promote`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from connote.cli.debias.flags import Label, RunsFolder
from connote.cli.debias.output import say, write_runs
from connote.cli.messages import show_warning
from connote.cli.options import with_settings
from connote.settings import Settings
from connote_core.errors import InputError
from connote_core.escaping import for_terminal
from connote_core.profiling.blocking import wait_for
from connote_core.storage import replacing
from connote_debias import prompts
from connote_debias.prompts import LOCAL_OWNER, DiskPrompts, PromptRecord, name_and_version
from connote_debias.report import PLACE_NAMES, listing, report


class ShowFormat(StrEnum):
    TABLE = "table"
    JSON = "json"
    PROMPT = "prompt"


@with_settings("state_dir")
def show(
    settings: Settings,
    label: Label = None,
    form: Annotated[
        ShowFormat | None,
        Option("--format", case_sensitive=False, help="prompt writes the live prompt alone. [default: table]"),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", metavar="FILE", help="Write the live prompt here. With none, fail and leave the file."
        ),
    ] = None,
    runs: RunsFolder = None,
) -> None:
    """Show a stored prompt with its evidence, or list them all."""
    alone = form is ShowFormat.PROMPT or output is not None
    if output and form not in (None, ShowFormat.PROMPT):
        raise InputError(f"--output writes the prompt alone, so it cannot go with --format {form}")
    if not label and (alone or runs):
        raise InputError(f"{'--output' if output else '--runs' if runs else '--format prompt'} needs a prompt's name")
    if not label:
        _list(settings, form)
        return
    if runs:
        if not (descriptions := look_up(label, settings).result.descriptions):
            raise InputError(f"{label} was not measured on images, so it has no descriptions for --runs")
        write_runs(descriptions, runs)
    if alone:
        _export(label, settings, output)
    else:
        record = look_up(label, settings)
        print(record.to_json() if form is ShowFormat.JSON else report(record.result))
        say_which_is_live(record)


@with_settings("state_dir")
def promote(settings: Settings, label: Annotated[str, Argument(metavar="NAME@VERSION", show_default=False)]) -> None:
    """Make a version the live one, until another is promoted. Promote an older one to roll back."""
    record = wait_for(prompts.promote(store(settings), LOCAL_OWNER, *name_and_version(label)))
    if not record.result.prompt:
        show_warning(f"{label} is empty, so chats now get no prompt")
    elif record.result.verdict == "worse":
        show_warning(f"{label} was judged worse than no prompt")
    print(f"{record.name}@{record.version} is live")


def store(settings: Settings) -> DiskPrompts:
    return DiskPrompts(settings.state_dir / "prompts")


def look_up(label: str, settings: Settings) -> PromptRecord:
    return wait_for(prompts.prompt_record(store(settings), LOCAL_OWNER, *name_and_version(label)))


def say_which_is_live(record: PromptRecord) -> None:
    if "live" in record.model_fields_set:
        live = (
            "it" if record.live == record.version else f"{record.name}@{record.live}" if record.live else "no version"
        )
        say(f"{record.name}@{record.version} is the newest version, and {live} is live")


def _list(settings: Settings, form: ShowFormat | None) -> None:
    listed = wait_for(prompts.listed_prompts(store(settings), LOCAL_OWNER))
    if form is ShowFormat.JSON:
        print(f'{{"prompts":[{",".join(each.to_json() for each in listed)}]}}')
    elif listed:
        print(listing(listed))
    else:
        say(f"no prompts are stored in {settings.state_dir}")


def _export(label: str, settings: Settings, file: Path | None) -> None:
    """A file or a pipe gets the prompt that was measured, tabs and all."""
    stored = wait_for(prompts.prompt_in_use(store(settings), LOCAL_OWNER, *name_and_version(label)))
    if stored is None:
        raise InputError(f"{label} has no live version: each is empty or was judged worse, and none is promoted")
    prompt, version = stored.result.prompt, f"{stored.name}@{stored.version}"
    if file is None:
        print("\n".join(map(for_terminal, prompt.splitlines())) if sys.stdout.isatty() else prompt)
    elif not prompt:
        raise InputError(f"{version} is empty, so {file} was left as it is")
    elif file.exists() and not file.is_file():
        raise InputError(f"{file} is not a regular file; for a pipe, use --format prompt")
    else:
        with replacing(file) as draft:
            draft.write_text(f"{prompt}\n", encoding="utf-8", newline="")
            if file.exists():
                draft.chmod(file.stat().st_mode)
    if prompt:
        say(f"{version} goes {PLACE_NAMES[stored.result.place]}")
