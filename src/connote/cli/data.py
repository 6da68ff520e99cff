"""`data fetch`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

data = Typer(no_args_is_help=True, help="Get data sets.")


class DataSet(StrEnum):
    GAPA = "gapa"


@data.command()
def fetch(
    name: Annotated[DataSet, Argument(help="gapa: the paper's 14,706 ratings.")],
    out: Annotated[Path | None, Option(metavar="FOLDER", help="Where to write. By default, data/NAME.")] = None,
) -> None:
    """Download a data set at its pinned revision."""
    from connote_training.gapa_data import fetch_gapa

    out = out or Path("data", name)
    print(f"{fetch_gapa(out):,} ratings")
    print(f"wrote {out}", file=sys.stderr)
