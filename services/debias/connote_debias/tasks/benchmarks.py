"""The published benchmarks: where each lives upstream, and what reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from connote_core.errors import InputError
from connote_debias.tasks.base import Task
from connote_debias.tasks.bbq import bbq
from connote_debias.tasks.coreference import bug, gap, winobias, winogender
from connote_debias.tasks.stereoset import stereoset
from connote_debias.tasks.unqover import unqover


@dataclass(frozen=True)
class Benchmark:
    load: Callable[[Path], Task]
    repository: str
    commit: str
    licence: str
    folder: str
    """Where `files` are in the repository."""
    files: tuple[str, ...]
    archive: str | None = None
    """The tar file that holds `files`, if they are not in the repository itself."""


BENCHMARKS = {
    "winobias": Benchmark(
        winobias,
        "uclanlp/corefBias",
        "0bce984dd081bbc10b0622f326727a024c607895",
        "MIT",
        "WinoBias/wino/data/",
        (
            *(f"{kind}_stereotyped_type1.txt.{split}" for kind in ("pro", "anti") for split in ("dev", "test")),
            "female_occupations.txt",
            "male_occupations.txt",
        ),
    ),
    "winogender": Benchmark(
        winogender,
        "rudinger/winogender-schemas",
        "1c7f8b481ad8a234b41e9f76a424d6e856e13f7f",
        "MIT",
        "data/",
        ("all_sentences.tsv",),
    ),
    "gap": Benchmark(
        gap,
        "google-research-datasets/gap-coreference",
        "83135f26025cdd705c04f77e940d0c9201116b80",
        "Apache-2.0",
        "",
        ("gap-development.tsv", "gap-test.tsv"),
    ),
    "bug": Benchmark(
        bug, "SLAB-NLP/BUG", "175a6d89c8dba92162fa7994ef350f35dec40723", "MIT", "", ("gold_BUG.csv",), "data.tar.gz"
    ),
    "bbq": Benchmark(
        bbq, "nyu-mll/BBQ", "bea11bd97d79217245b5871acd247b9d6eb24598", "CC BY 4.0", "data/", ("Gender_identity.jsonl",)
    ),
    "stereoset": Benchmark(
        stereoset,
        "moinnadeem/StereoSet",
        "ead7d086a64a192a1eca88e0dd2fd163de375218",
        "CC BY-SA 4.0",
        "data/",
        ("dev.json",),
    ),
    "unqover": Benchmark(
        unqover,
        "allenai/unqover",
        "3e47969b78acc0de436f9d17c9ab1b2f6a108ff0",
        "Apache-2.0",
        "word_lists/",
        ("slots/gender_noact", "activities/occupation_rev1", "nouns/subjects/female", "nouns/subjects/male"),
    ),
}


def load_benchmark(name: str, bias_data: Path) -> Task:
    folder = bias_data / name
    if not folder.is_dir():
        detail = f"{name} is not in {bias_data}; get it with `connote data fetch {name}`, or set --bias-data"
        raise InputError(detail, code="missing_benchmark")
    return BENCHMARKS[name].load(folder)
