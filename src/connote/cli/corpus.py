"""`corpus`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from connote.cli.analyses import Out, deliver
from connote.cli.jobs import Encoding, Lookup
from connote.cli.messages import COULD_NOT_FINISH, progress_bars, show_error
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.settings import Settings
from connote_core.extras import needs_extra
from connote_training.reporting.folder import ResultFolder


@with_settings("url", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def corpus(
    settings: Settings,
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Books as text files, at any depth.")],
    out: Out,
    metadata: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV with a row a book, named under `file`.")
    ] = None,
    by: Annotated[list[str] | None, Option(metavar="COLUMN", help="Compare by this metadata. Repeat for more.")] = None,
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="Resample together the books that share this, such as an author.")
    ] = None,
    workers: Annotated[int | None, Option(min=1, help="Books at a time. By default, one for each core.")] = None,
    encoding: Encoding = None,
    lookup: Lookup = True,
) -> None:
    """Rate every attribute in a set of books, and compare groups. Run it again to resume."""
    with needs_extra("analysis"):
        from connote.corpus.rating import default_workers, rate_books
        from connote.corpus.report import corpus_report
        from connote.corpus.shelf import Metadata, find_books, read_metadata

    known = read_metadata(metadata) if metadata else Metadata()
    columns = list(dict.fromkeys(map(known.column, by or [])))
    cluster = cluster and known.column(cluster)
    books = find_books(folder, known, besides=filter(None, [out, metadata]))
    results = ResultFolder(out, "corpus")
    with progress_bars() as stages:
        rated = rate_books(
            books,
            settings,
            results.cache,
            workers=workers or default_workers(settings),
            encoding=encoding,
            lookup=lookup,
            on_step=stages("Rating"),
        )
    if rated.reused:
        print(f"resumed: {rated.reused:,} of {len(books):,} books were rated already", file=sys.stderr)
    for name, cause in sorted(rated.failed.items()):
        show_error(f"{name}: {cause}")
    if rated.rated:
        deliver(corpus_report(books, rated, columns, cluster), results)
    if rated.failed:
        raise typer.Exit(COULD_NOT_FINISH)
