"""The `connote` command."""

import gc
import io
import logging
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import connote
from connote.cli.messages import COULD_NOT_FINISH, MessageHandler, discard_output, show_error
from connote_core.errors import ConnoteError

# Each command is a function, or a group, of that name in a module of this package. The help shows them in this order.
_MODULES_BY_HEADING = {
    "Measure, gate and fix a describing model": {
        "profile": "profile",
        "check": "check",
        "report": "report",
        "compare": "compare",
        "debias": "debias",
    },
    "Use the parts": {"score": "profile", "extract": "profile", "serve": "serve"},
    "Run the paper's analyses": {"corpus": "corpus", "audit": "audit", "study": "study"},
    "Build and test rating models": {
        "evaluate": "evaluate",
        "verify": "verify",
        "distill": "models",
        "train": "models",
        "export": "models",
        "data": "data",
    },
}
_MODULE_BY_COMMAND = {name: module for modules in _MODULES_BY_HEADING.values() for name, module in modules.items()}


class _Commands(TyperGroup):
    """The top-level group, whose help lists the commands under headings."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in _MODULES_BY_HEADING.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(8), self.commands[name].get_short_help_str(120)) for name in names])


def build_app(asked_for: str | None) -> typer.Typer:
    """Only the command that was asked for is imported, so that it starts fast."""
    app = typer.Typer(
        cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_connote)
    for name in [asked_for] if asked_for in _MODULE_BY_COMMAND else _MODULE_BY_COMMAND:
        command = getattr(import_module(f"connote.cli.{_MODULE_BY_COMMAND[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"connote {connote.__version__}")
        raise typer.Exit


def _connote(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """How readers gender descriptions of people. Connote rates words, not people."""


def _set_output_encoding() -> None:
    """Write UTF-8 to files and pipes, for which Python would take the locale's code page, as it does on Windows."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keep else "utf-8", errors="backslashreplace")


def main() -> None:
    logging.basicConfig(handlers=[MessageHandler()])
    # Connote reports its own progress and its own faults in loading a model.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if sys.stdout is None:
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115 (started with it closed, as a daemon may be)
    _set_output_encoding()
    # Two costs of a cold start: pydantic reading every installed package's metadata, and collections that free nothing.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.disable()
    app = build_app(sys.argv[1] if sys.argv[1:] else None)
    gc.freeze()
    gc.enable()
    try:
        app(prog_name="connote")
    except ConnoteError as error:
        show_error(error.detail)
        sys.exit(COULD_NOT_FINISH)
    except OSError as error:
        show_error(str(error))
        discard_output()
        sys.exit(COULD_NOT_FINISH)
