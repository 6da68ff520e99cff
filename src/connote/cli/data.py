"""The `data fetch` command, which downloads the paper's ratings and the bias benchmarks."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from connote.settings import Settings
from connote_core.errors import InputError

data = Typer(no_args_is_help=True, help="Get data sets.")


class DataSet(StrEnum):
    GAPA = "gapa"
    WINOBIAS = "winobias"
    WINOGENDER = "winogender"
    GAP = "gap"
    BUG = "bug"
    BBQ = "bbq"
    STEREOSET = "stereoset"
    UNQOVER = "unqover"


@data.command()
def fetch(
    name: Annotated[DataSet, Argument(help="gapa: the paper's 14,706 ratings. The others are bias benchmarks.")],
    out: Annotated[
        Path | None,
        Option(
            metavar="FOLDER", help="Where to write. By default, data/NAME, or CONNOTE_BIAS_DATA/NAME for a benchmark."
        ),
    ] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", help="For a benchmark: stands in for https://github.com.")
    ] = None,
) -> None:
    """Download a data set at its pinned revision."""
    if name is DataSet.GAPA:
        from connote_training.gapa_data import fetch_gapa

        if mirror:
            raise InputError("--mirror is for the benchmarks; HF_ENDPOINT names a mirror for gapa")
        out = out or Path("data", name)
        print(f"{fetch_gapa(out):,} ratings")
    else:
        from connote_debias.fetch import GITHUB, fetch_benchmark

        out = out or Settings.load().bias_data / name
        print(f"{fetch_benchmark(name, out, mirror or GITHUB):,} items")
    print(f"wrote {out}", file=sys.stderr)
