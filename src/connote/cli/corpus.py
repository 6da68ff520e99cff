"""The `corpus` command, which rates the attributes in a folder of books and compares groups."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from connote.cli.analyses import Out, deliver
from connote.cli.messages import COULD_NOT_FINISH, progress_bars, show_error
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.cli.profile import Encoding, Lookup
from connote.settings import Settings
from connote.wiring import build_engine, extractor_endpoint
from connote_analysis.corpus.worker import EngineSpec
from connote_analysis.reporting.folder import ResultFolder
from connote_core.extras import needs_extra

_BOOKS_AT_ONCE_ON_A_SERVER = 4
# The settings that can change a rating.
_CHOICES = {"url", "backend", "model", "revision", "dtype", "extractor", "narrow", "llm_url", "llm_model"}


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
        from connote_analysis.corpus.discovery import Metadata, find_books, read_metadata
        from connote_analysis.corpus.rating import rate_books
        from connote_analysis.corpus.report import corpus_report

    known = read_metadata(metadata) if metadata else Metadata()
    columns = list(dict.fromkeys(map(known.column, by or [])))
    cluster = cluster and known.column(cluster)
    books = find_books(folder, known, besides=filter(None, [out, metadata]))
    results = ResultFolder(out, "corpus")
    with progress_bars() as stages:
        rated = rate_books(
            books,
            engine_spec(settings),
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


def default_workers(settings: Settings) -> int:
    """One for each core, unless each would load a large model or multiply the calls to an LLM."""
    if settings.url:
        return _BOOKS_AT_ONCE_ON_A_SERVER
    is_lite = Path(settings.model, "model.onnx").expanduser().exists() if settings.model else True
    if not is_lite or settings.backend not in (None, "lite") or settings.extractor == "llm":
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def engine_spec(settings: Settings) -> EngineSpec:
    files = [*settings.vocabulary, settings.human_ratings, settings.model and Path(settings.model).expanduser()]
    choices = settings.model_dump(include=_CHOICES)
    if settings.extractor == "llm" and settings.llm_endpoint and not settings.url:
        choices["llm_endpoint"] = extractor_endpoint(settings).model_dump(
            include={"url", "model", "parameters", "without"}
        )
    return EngineSpec(
        build=partial(build_engine, settings),
        max_description_characters=settings.max_description_characters,
        choices=choices,
        files=[file for file in files if file],
    )
