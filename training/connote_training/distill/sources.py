"""Gathers what there is to learn from. All phrases are keyed by their normalised form."""

import csv
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine
from connote_core.progress import Stages, unwatched
from connote_core.readers.decoding import file_lines
from connote_core.readers.tables import read_table
from connote_predictor.normalise import normalise
from connote_predictor.ratings_file import BUNDLED_RATINGS, RatedPhrase, parse_rating, read_ratings
from connote_training.evaluation.ratings import model_scores, ratings_of

LEXICON = Path(__file__).parent.parent / "lexicon"
OUT_OF_DOMAIN = Path(__file__).parent.parent / "out_of_domain.csv"
CHECK_FILE = "ratings_check.csv"

Ratings = dict[str, tuple[float, float, float]]


@dataclass(frozen=True)
class Sources:
    human: dict[str, RatedPhrase]
    """No network trains on these phrases, under any source's label. They only fit the final blend."""
    check: frozenset[str]
    """The human-rated phrases that the lexicon's writers never saw."""
    models: dict[str, Ratings]
    """Model-labelled ratings by source. The first is the lexicon."""
    norms: dict[str, float]
    """Word to gender, from 1 (feminine) to 7 (masculine)."""
    out_of_domain: list[str]
    out_of_domain_check: list[str]

    @property
    def lexicon(self) -> Ratings:
        return next(iter(self.models.values()))


def gather(
    data: Path | None,
    *,
    ratings: Sequence[Path] = (),
    norms: Path | None = None,
    served: BlockingEngine | None = None,
    lexicon: Path = LEXICON,
    stages: Stages = unwatched,
) -> Sources:
    """In `data`, `ratings*.csv` are human ratings and each `teacher*.csv` is a source of model labels."""
    if data is not None and not data.is_dir():
        raise InputError(f"{data} is not a folder")
    human_files = list(ratings) or (sorted(data.glob("ratings*.csv")) if data else [BUNDLED_RATINGS])
    if not human_files:
        raise InputError(f"{data} holds no ratings*.csv; name human ratings with --ratings")
    human = read_ratings(*human_files)
    check = [read_ratings(path) for path in human_files if path.name == CHECK_FILE]

    label_files = {"lexicon": lexicon} | {path.stem: path for path in sorted(data.glob("teacher*.csv") if data else [])}
    rated = {
        name: {key: each for key, each in read_ratings(path).items() if key not in human}
        for name, path in label_files.items()
    }
    if not rated["lexicon"]:
        raise InputError(f"{lexicon} holds only human-rated phrases, which are never trained on")
    models = {name: {key: each.means for key, each in phrases.items()} for name, phrases in rated.items() if phrases}
    if served is not None:
        scores = model_scores(served, rated["lexicon"], stages("Asking the served teacher"))
        models["served"] = dict(zip(rated["lexicon"], map(tuple, ratings_of(scores).tolist()), strict=True))

    with OUT_OF_DOMAIN.open(encoding="utf-8", newline="") as file:
        others = sorted({normalise(row["phrase"]) for row in csv.DictReader(file)} - {*human, *rated["lexicon"], ""})
    return Sources(
        human=human,
        check=frozenset().union(*check),
        models=models,
        norms=_read_norms(norms) if norms else {},
        out_of_domain=[phrase for phrase in others if not _held_out(phrase)],
        out_of_domain_check=[phrase for phrase in others if _held_out(phrase)],
    )


def _held_out(phrase: str) -> bool:
    return zlib.crc32(phrase.encode()) % 10 == 0


def _read_norms(path: Path) -> dict[str, float]:
    """The first column is the word and the second its mean, as in the Glasgow Norms."""
    norms = {}
    with file_lines(path) as lines:
        table = read_table(lines, lambda names: names[0].lower() in ("word", "words"))
        for row in table.rows if table else ():
            if len(row.cells) < 2:
                raise InputError(f"line {row.line} needs a word and then its rating")
            norms[normalise(row.cells[0])] = parse_rating(row.cells[1], row.line)
        if not norms:
            raise InputError("holds no words")
    return norms
