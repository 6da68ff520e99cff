"""`profile`, `score` and `extract`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from connote.cli.explain import explaining
from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.cli.running import Job, OutputFormat, run_job
from connote.cli.sources import InputSources
from connote.records.types import InputFormat, ReadOptions, Split
from connote.settings import Settings
from connote_core.profiling.engine import Engine, Inputs, Results
from connote_core.types import Extraction, Profile, Score

Texts = Annotated[list[str] | None, Argument(metavar="TEXT", help="Descriptions.", show_default=False)]
Phrases = Annotated[list[str] | None, Argument(metavar="PHRASE", help="Phrases.", show_default=False)]
Files = Annotated[
    list[str] | None,
    Option(
        "--file", "-f", metavar="PATH", help="A text, CSV, TSV, JSON, JSON Lines or Parquet file; - is standard input."
    ),
]
Field = Annotated[str | None, Option(metavar="NAME", help="The column, key or dotted path that holds the text.")]
IdField = Annotated[str | None, Option(metavar="NAME", help="The column, key or dotted path that holds the id.")]
Format = Annotated[OutputFormat, Option("--format", case_sensitive=False, help="How to write the results.")]
SplitBy = Annotated[Split, Option(case_sensitive=False, help="What one item of a plain text file is.")]
ReadAs = Annotated[
    InputFormat | None, Option(case_sensitive=False, help="Read files as this, whatever their names and contents.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="For files not in UTF-8, UTF-16 or Windows-1252.")]
CueRows = Annotated[bool, Option("--cues", help="In CSV, add rows for clothes and impressions.")]
Explain = Annotated[bool, Option("--explain", help="Name the local extractor's pattern that found each phrase.")]
Lookup = Annotated[bool, Option(help="Return published human ratings for the phrases that have them.")]


@with_settings("url", "workers", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def profile(
    settings: Settings,
    texts: Texts = None,
    files: Files = None,
    field: Field = None,
    id_field: IdField = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
    lookup: Lookup = True,
    cues: CueRows = False,
) -> None:
    """Find what descriptions say of how people look, and rate how readers gender it."""
    reading = ReadOptions(field=field, id_field=id_field, format=input_format, split=split, encoding=encoding)
    job = Job(Profile, "profiles", "text", partial(_profile_many, lookup), cues)
    run_job(job, settings, InputSources(texts or [], files or [], reading), output)


@with_settings("url", "workers", *PREDICTOR_FLAGS)
def score(
    settings: Settings,
    phrases: Phrases = None,
    files: Files = None,
    field: Field = None,
    id_field: IdField = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
    lookup: Lookup = True,
) -> None:
    """Rate phrases that complete "A person has ___"."""
    reading = ReadOptions(
        field=field, id_field=id_field, format=input_format, split=split, encoding=encoding, phrases=True
    )
    job = Job(Score, "scores", "phrase", partial(_score_many, lookup))
    run_job(job, settings, InputSources(phrases or [], files or [], reading), output)


@with_settings("url", "workers", *EXTRACTOR_FLAGS)
def extract(
    settings: Settings,
    texts: Texts = None,
    files: Files = None,
    field: Field = None,
    id_field: IdField = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
    cues: CueRows = False,
    explain: Explain = False,
) -> None:
    """Find what descriptions say of how people look, without rating it."""
    reading = ReadOptions(field=field, id_field=id_field, format=input_format, split=split, encoding=encoding)
    job = explaining(settings, cues) if explain else Job(Extraction, "results", "text", _extract_many, cues)
    run_job(job, settings, InputSources(texts or [], files or [], reading), output)


def _profile_many(lookup: bool, engine: Engine, inputs: Inputs) -> Results[Profile]:
    return engine.profile_many(inputs, lookup=lookup)


def _score_many(lookup: bool, engine: Engine, inputs: Inputs) -> Results[Score]:
    return engine.score_many(inputs, lookup=lookup)


def _extract_many(engine: Engine, inputs: Inputs) -> Results[Extraction]:
    return engine.extract_many(inputs)
