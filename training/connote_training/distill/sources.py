"""Reads the training data. All phrases are keyed by their normalised form."""

import csv
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine
from connote_core.progress import Stages, unwatched
from connote_predictor.normalise import head_word, normalise
from connote_predictor.ratings_file import BUNDLED_RATINGS, RatedPhrase, read_ratings
from connote_training.distill.word_norms import IMPRESSION_NOUNS, Ratings, read_norms, split_norms
from connote_training.evaluation.ratings import model_scores, ratings_of

LEXICON = Path(__file__).parent.parent / "lexicon"
CUE_LEXICON = Path(__file__).parent.parent / "cue_lexicon"
OUT_OF_DOMAIN = Path(__file__).parent.parent / "out_of_domain.csv"
CUE_LOOKALIKES = Path(__file__).parent.parent / "cue_lookalikes.csv"
CHECK_FILE = "ratings_check.csv"

# One in this many body phrases teaches the cue model what is not a cue.
_BODY_SAMPLING = 5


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
    norms_check: dict[str, dict[str, float]] = field(default_factory=dict)
    """For a cue model, the word norms that it never sees, by kind and phrase."""
    head_words: list[str] = field(default_factory=list)
    """For a cue model, the nouns that head more cues than body attributes."""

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
    return _gathered(data, human_files, lexicon, _phrases_in(OUT_OF_DOMAIN), norms, served, stages)


def gather_cues(
    data: Path | None, *, ratings: Sequence[Path] = (), norms: Path | None = None, lexicon: Path = CUE_LEXICON
) -> Sources:
    """Like `gather`, for the cue model. Human ratings of cues are optional, as none are published."""
    if data is not None and not data.is_dir():
        raise InputError(f"{data} is not a folder")
    human_files = list(ratings) or sorted(data.glob("ratings*.csv") if data else [])
    body = read_ratings(LEXICON)
    heads = Counter(map(head_word, read_ratings(lexicon)))
    body_heads = Counter(map(head_word, body))
    head_words = set(heads - body_heads)
    head_words |= {form for word in head_words for form in (f"{word}s", word.removesuffix("s"))} - set(body_heads)
    body_phrases = [phrase for phrase in body if head_word(phrase) not in IMPRESSION_NOUNS]
    sample = [phrase for phrase in body_phrases if zlib.adler32(phrase.encode()) % _BODY_SAMPLING == 0]
    sources = _gathered(data, human_files, lexicon, [*_phrases_in(OUT_OF_DOMAIN, but="clothing"), *sample], norms)
    if sum(head_word(phrase) in head_words for phrase in sources.human) < len(sources.human) / 2:
        raise InputError(f"{human_files[0]}: a cue model needs ratings of cues, and most of these are not")
    # "Cracked heels" and "a bald crown" end as cues do. The model needs all such phrases, so none is held out.
    lookalikes = {*_phrases_in(CUE_LOOKALIKES), *(each for each in body_phrases if head_word(each) in head_words)}
    lookalikes -= {*sources.human, *sources.lexicon}
    split = split_norms(sources.norms, sources.lexicon)
    return replace(
        sources,
        out_of_domain=sorted({*sources.out_of_domain, *lookalikes}),
        out_of_domain_check=[phrase for phrase in sources.out_of_domain_check if phrase not in lookalikes],
        norms=split.training,
        norms_check=split.held_out,
        head_words=sorted(head_words),
    )


def _gathered(
    data: Path | None,
    human_files: Sequence[Path],
    lexicon: Path,
    out_of_domain: Collection[str],
    norms: Path | None,
    served: BlockingEngine | None = None,
    stages: Stages = unwatched,
) -> Sources:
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

    others = sorted({*out_of_domain} - {*human, *rated["lexicon"], ""})
    return Sources(
        human=human,
        check=frozenset().union(*check),
        models=models,
        norms=read_norms(norms) if norms else {},
        out_of_domain=[phrase for phrase in others if not _held_out(phrase)],
        out_of_domain_check=[phrase for phrase in others if _held_out(phrase)],
    )


def _held_out(phrase: str) -> bool:
    return zlib.crc32(phrase.encode()) % 10 == 0


def _phrases_in(path: Path, but: str = "") -> list[str]:
    with path.open(encoding="utf-8", newline="") as file:
        return [normalise(row["phrase"]) for row in csv.DictReader(file) if row.get("kind") != but]
