"""`profile`, `score` and `extract`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from connote.cli.options import EXTRACTOR_FLAGS, PREDICTOR_FLAGS, with_settings
from connote.cli.running import Job, OutputFormat, run_job
from connote.cli.sources import InputSources
from connote.settings import Settings
from connote.wiring import build_engine
from connote_core.readers.fields import TextField
from connote_core.readers.inputs import InputFormat, ReadOptions, Split
from connote_core.types import Extraction, Profile, Score

Texts = Annotated[list[str] | None, Argument(metavar="TEXT", help="Descriptions.", show_default=False)]
Phrases = Annotated[list[str] | None, Argument(metavar="PHRASE", help="Phrases.", show_default=False)]
Files = Annotated[
    list[str] | None,
    Option("--file", "-f", metavar="PATH", help="A text, CSV, TSV, JSON or JSON Lines file; - is standard input."),
]
Field = Annotated[str | None, Option(metavar="NAME", help="The column or key that holds the text.")]
Format = Annotated[OutputFormat, Option("--format", case_sensitive=False, help="How to write the results.")]
SplitBy = Annotated[Split, Option(case_sensitive=False, help="What one item of a plain text file is.")]
ReadAs = Annotated[
    InputFormat | None, Option(case_sensitive=False, help="Read files as this, whatever their names and contents.")
]
Encoding = Annotated[str | None, Option(metavar="NAME", help="For files not in UTF-8, UTF-16 or Windows-1252.")]
Lookup = Annotated[bool, Option(help="Return published human ratings for the phrases that have them.")]


@with_settings("url", *PREDICTOR_FLAGS, *EXTRACTOR_FLAGS)
def profile(
    settings: Settings,
    texts: Texts = None,
    files: Files = None,
    field: Field = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
    lookup: Lookup = True,
) -> None:
    """Find the attributes in descriptions, and rate them."""
    reading = ReadOptions(TextField.for_descriptions(field), input_format, split, encoding)
    job = Job(Profile, "profiles", "text", partial(build_engine(settings).profile_many, lookup=lookup))
    run_job(job, InputSources(texts or [], files or [], reading), output)


@with_settings("url", *PREDICTOR_FLAGS)
def score(
    settings: Settings,
    phrases: Phrases = None,
    files: Files = None,
    field: Field = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
    lookup: Lookup = True,
) -> None:
    """Rate phrases that complete "A person has ___"."""
    reading = ReadOptions(TextField.for_phrases(field), input_format, split, encoding)
    job = Job(Score, "scores", "phrase", partial(build_engine(settings).score_many, lookup=lookup))
    run_job(job, InputSources(phrases or [], files or [], reading), output)


@with_settings("url", *EXTRACTOR_FLAGS)
def extract(
    settings: Settings,
    texts: Texts = None,
    files: Files = None,
    field: Field = None,
    output: Format = OutputFormat.TABLE,
    split: SplitBy = Split.LINE,
    input_format: ReadAs = None,
    encoding: Encoding = None,
) -> None:
    """Find the attributes in descriptions, without rating them."""
    reading = ReadOptions(TextField.for_descriptions(field), input_format, split, encoding)
    job = Job(Extraction, "results", "text", build_engine(settings).extract_many)
    run_job(job, InputSources(texts or [], files or [], reading), output)
