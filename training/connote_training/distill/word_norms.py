"""Word norms: people's ratings of single words, from 1 (feminine) to 7 (masculine).

They answer another question than ours, but they are the only human data on clothes and impressions. One part of
them improves the cue lexicon's labels. The other is held out, to check the cue model and to size its intervals.
"""

import csv
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from connote_core.errors import InputError
from connote_core.readers.decoding import file_lines
from connote_core.readers.tables import read_table
from connote_core.types import HIGHEST_RATING, LOWEST_RATING
from connote_predictor.margins import MIDDLE_RATING
from connote_predictor.normalise import normalise
from connote_predictor.ratings_file import csv_files, parse_rating
from connote_training.evaluation.metrics import Matrix

GARMENTS = Path(__file__).parent.parent / "norm_garments.csv"
IMPRESSION_NOUNS = ("look", "appearance", "style", "manner", "air", "bearing", "presence", "demeanor", "attitude")

Ratings = dict[str, tuple[float, float, float]]

_IMPRESSION = re.compile(rf"(?:very )?([a-z]+)(?: (?:{'|'.join(IMPRESSION_NOUNS)}))?")
_RIDGE_PENALTY = 0.5
_FEWEST_TO_FIT = 3


@dataclass(frozen=True)
class SplitNorms:
    training: dict[str, float]
    """By word."""
    held_out: dict[str, dict[str, float]]
    """For things worn and for impressions, by the phrase that the model is asked."""


def read_norms(path: Path) -> dict[str, float]:
    """Read a file, or a folder of them. The first column is the word and the second its mean. Repeats are averaged."""
    means = defaultdict(list)
    for file in csv_files(path):
        for word, mean in _read_file(file).items():
            means[word].append(mean)
    if not means:
        raise InputError(f"{path}: holds no CSV files")
    return {word: fmean(each) for word, each in means.items()}


def split_norms(norms: Mapping[str, float], lexicon: Collection[str]) -> SplitNorms:
    """Hold out every garment, and half of the adjectives that the lexicon rates as impressions."""
    with GARMENTS.open(encoding="utf-8", newline="") as file:
        garments = {normalise(row["word"]): normalise(row["phrase"]) for row in csv.DictReader(file)}
    adjectives = {word: f"{word} look" for word in _adjectives(lexicon) if zlib.crc32(word.encode()) % 2 == 0}
    # The norms list "tie", "tie (neck)" and "tie (bind)". A word is held out in all its senses, and in both numbers.
    stems = {_stem(word) for word in (*garments, *adjectives)}
    return SplitNorms(
        training={word: mean for word, mean in norms.items() if _stem(word) not in stems},
        held_out={
            kind: {phrase: norms[word] for word, phrase in phrases.items() if word in norms}
            for kind, phrases in (("worn", garments), ("impressions", adjectives))
        },
    )


def words_to_embed(lexicon: Collection[str], norms: Collection[str]) -> list[str]:
    return sorted({*_adjectives(lexicon), *filter(str.isalpha, norms)})


def pulled_towards_norms(
    lexicon: Ratings, norms: Mapping[str, float], vectors: Mapping[str, Matrix], share: float
) -> Ratings:
    """Give the norms `share` of each impression's lean. An adjective that they lack is estimated from its vector."""
    leans = {word: lexicon[f"{word} look"][0] - lexicon[f"{word} look"][1] for word in _adjectives(lexicon)}
    if len(rated := [word for word in leans if word in norms]) < _FEWEST_TO_FIT:
        return lexicon
    points_a_step = np.std([leans[word] for word in rated]) / np.std([norms[word] for word in rated])
    estimated = {**_estimated_norms(norms, vectors), **norms}
    shifts = {word: share * (points_a_step * (MIDDLE_RATING - estimated[word]) - lean) for word, lean in leans.items()}

    def pulled(phrase: str) -> tuple[float, float, float]:
        match = _IMPRESSION.fullmatch(phrase)
        half = shifts.get(match[1], 0) / 2 if match else 0
        woman, man, nonbinary = np.clip(np.add(lexicon[phrase], (half, -half, 0)), LOWEST_RATING, HIGHEST_RATING)
        return float(woman), float(man), float(nonbinary)

    return {phrase: pulled(phrase) for phrase in lexicon}


def _estimated_norms(norms: Mapping[str, float], vectors: Mapping[str, Matrix]) -> dict[str, float]:
    """Ridge regression from a word's vector to its norm."""
    features = np.array([vector / np.linalg.norm(vector) for vector in vectors.values()])
    is_rated = np.array([word in norms for word in vectors])
    features -= features[is_rated].mean(axis=0)
    rated, means = features[is_rated], np.array([norms[word] for word in vectors if word in norms])
    weights = np.linalg.solve(rated.T @ rated + _RIDGE_PENALTY * np.eye(rated.shape[1]), rated.T @ means)
    return dict(zip(vectors, (features @ weights + means.mean()).tolist(), strict=True))


def _adjectives(lexicon: Collection[str]) -> list[str]:
    return [word for phrase in lexicon if (word := phrase.removesuffix(" look")) != phrase and word.isalpha()]


def _stem(entry: str) -> str:
    return entry.partition(" ")[0].removesuffix("s")


def _read_file(path: Path) -> dict[str, float]:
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
