"""The `connote` command."""

import io
import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import connote
from connote.cli import evaluate, jobs, models, serve
from connote.cli.messages import COULD_NOT_FINISH, MessageHandler, show_error
from connote.cli.running import discard_output
from connote_core.errors import ConnoteError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    jobs.profile,
    jobs.score,
    jobs.extract,
    serve.serve,
    evaluate.evaluate,
    models.distill,
    models.train,
    models.export,
):
    app.command()(command)
data = typer.Typer(no_args_is_help=True, help="Get data sets.")
data.command()(models.fetch)
app.add_typer(data, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"connote {connote.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _connote(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """How readers gender physical descriptions. Connote rates words, not people."""


def main() -> None:
    logging.basicConfig(handlers=[MessageHandler()])
    # Connote reports its own progress and its own faults in loading a model.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if sys.stdout is None:
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (started with it closed, as a daemon may be)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="connote")
    except ConnoteError as error:
        show_error(error.detail)
        sys.exit(COULD_NOT_FINISH)
    except OSError as error:
        show_error(str(error))
        discard_output()
        sys.exit(COULD_NOT_FINISH)
