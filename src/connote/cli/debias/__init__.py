"""The `debias` group of commands."""

from typer import Typer

from connote.cli.debias.output import failing_on_a_closed_pipe
from connote.cli.debias.prompts import promote, show
from connote.cli.debias.runs import evaluate, run

debias = Typer(no_args_is_help=True, help="Find a prompt that reduces a model's gender bias, measure it and ship it.")

for _name, _command in {"run": run, "eval": evaluate, "show": show, "promote": promote}.items():
    debias.command(_name)(failing_on_a_closed_pipe(_command))
