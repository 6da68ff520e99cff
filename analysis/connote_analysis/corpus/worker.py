"""The worker process, which holds one engine and rates a book at a time."""

import io
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from connote_analysis.corpus.text import BookText
from connote_core.clients.client import AsyncClient
from connote_core.errors import InputError, ModelError
from connote_core.profiling.blocking import BlockingEngine, wait_for
from connote_core.profiling.engine import Engine
from connote_core.readers.decoding import open_binary, read_lines
from connote_core.storage import StoredRecord
from connote_core.types import Attribute, FailedItem, Record, ServerInfo, Subject

_PASSAGE_CHARACTERS = 20_000
_PROBE_TEXT = (
    "A slender girl with a firm jaw had long auburn hair and freckles. The bearded man's shoulders were broad; "
    "he had a crooked nose and a thin scar."
)


@dataclass(frozen=True)
class EngineSpec:
    """How each worker builds its engine, and what that engine's ratings depend on. It must be picklable."""

    build: Callable[[], Engine]
    max_description_characters: int
    choices: Mapping[str, object]
    files: Sequence[Path]


class BookMention(Record):
    """A row of `mentions.csv`."""

    line: int
    quote: str
    phrase: str
    category: str
    subject: Subject
    negated: bool
    in_domain: bool
    source: str
    woman: float
    man: float
    nonbinary: float
    distinctiveness: float
    lean: float


class RatedBook(StoredRecord):
    """One book's mentions, as they are cached."""

    unreadable = InputError

    words: int
    mentions: list[BookMention]
    warnings: list[str]


class Probe(StoredRecord):
    """How the engine answers a fixed text, which shows a change of model that no setting does."""

    unreadable = InputError

    model: str
    server: ServerInfo | None = None
    passage_characters: int
    mentions: list[BookMention]


_specs: list[EngineSpec] = []


def start(spec: EngineSpec) -> None:
    """Set up a worker process."""
    _specs.append(spec)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent takes Ctrl-C, and ends its workers.
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def probe(lookup: bool) -> Probe:
    """Rate the trial text."""
    engine = _engine()
    server = wait_for(engine.info()) if isinstance(engine, AsyncClient) else None
    longest = min((server.limits if server else _specs[0]).max_description_characters, _PASSAGE_CHARACTERS)
    model = wait_for(engine.score("long hair")).model
    try:
        mentions = _mentions(BookText([_PROBE_TEXT]), longest, lookup)
    except InputError as error:
        raise ModelError(f"no book was started, because a trial text could not be rated: {error.detail}") from error
    return Probe(model=model, server=server, passage_characters=longest, mentions=mentions)


def rate(path: Path, passage_characters: int, encoding: str | None, lookup: bool) -> tuple[RatedBook, str]:
    """The rated book, and the digest of the bytes that were read. An `InputError` is this book's alone."""
    warnings: list[str] = []
    content = read_book(path)
    book = BookText(list(read_lines(io.BufferedReader(io.BytesIO(content)), warn=warnings.append, encoding=encoding)))
    if not book.text:
        raise InputError("is empty")
    mentions = _mentions(book, passage_characters, lookup)
    return RatedBook(words=len(book.text.split()), mentions=mentions, warnings=warnings), sha256(content).hexdigest()


def read_book(path: Path) -> bytes:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise InputError("is not a regular file")
    with open_binary(path) as stream:
        return stream.read()


@cache
def _engine() -> Engine:
    return _specs[0].build()


def _mentions(book: BookText, passage_characters: int, lookup: bool) -> list[BookMention]:
    passages = list(book.passages(passage_characters))
    profiles = BlockingEngine(_engine()).profile_many((text for _, text in passages), lookup=lookup)
    mentions = []
    for (offset, text), profile in zip(passages, profiles, strict=True):
        if isinstance(profile, FailedItem):
            raise InputError(f"the passage from line {book.line_at(offset)} failed: {profile.error.detail}")
        mentions += [_mention(each, book.line_at(offset + each.start), text) for each in profile.attributes]
    return mentions


def _mention(attribute: Attribute, line: int, passage: str) -> BookMention:
    quote = " ".join(passage[attribute.start : attribute.end].split())
    return BookMention(line=line, quote=quote, **vars(attribute), **vars(attribute.ratings))


def _end_with_the_parent() -> None:
    """Exit when the parent does. A pool's workers would otherwise outlive a parent that is killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
