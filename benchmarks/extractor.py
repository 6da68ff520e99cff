"""Measure the local extractor's speed, memory and scaling, in CPU time on one core.

    python benchmarks/extractor.py NOVELS_FOLDER [--captions FILE.jsonl ...]

Each captions file has a `text` on each line, and is read with cues and without them (`narrow`), by turns.
Where spaCy and its en_core_web_sm model are installed, their tagger and parser are timed in the same run.
"""

import argparse
import importlib
import json
import os
import re
import resource
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from connote_extractor.local import LocalExtractor

SPACY_SAMPLE_WORDS = 50_000
ROUNDS = 7
SHORT, LONG = 25_000, 100_000
# Each is an opening, a piece that is repeated to fill the length, and a close.
HARD_INPUTS = {
    "no punctuation": ("", "a tall man with long hair and blue eyes meets a woman whose face is round ", ""),
    "one adjective": ("She has ", "long ", "hair"),
    "one predicate": ("Her hair is ", "long, ", "and dark"),
    "one possessive": ("The ", "man's ", "long hair"),
    "one list of clothes": ("She wears ", "a red hat, ", "and a coat"),
    "one impression": ("She is ", "very elegant, ", "and tall"),
    "one word": ("", "x", " hair"),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_novels(paths: list[Path]) -> float:
    """Read each novel as one text, and return the words a second."""
    extractor = LocalExtractor()
    words = mentions = 0
    seconds = 0.0
    for path in paths:
        text = path.read_text(encoding="utf-8")
        words += len(text.split())
        start = time.process_time()
        found = extractor.describe(text)
        mentions += len(found.attributes) + len(found.cues)
        seconds += time.process_time() - start
    print(f"novels: {len(paths)} files, {words:,} words, {mentions:,} mentions, {words / seconds:,.0f} words/s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"peak memory: {peak:.0f} MiB")
    return words / seconds


def time_captions(path: Path) -> None:
    texts = [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines()]
    extractors = (LocalExtractor(), LocalExtractor(narrow=True))
    rounds = [[cpu_seconds(partial(describe_all, each, texts)) for each in extractors] for _ in range(ROUNDS)]
    full, narrow = (len(texts) / min(seconds) for seconds in zip(*rounds, strict=True))
    cues = describe_all(extractors[0], texts) / len(texts)
    print(
        f"{path.name}: {full:,.0f}/s with {cues:.2f} cues each, {narrow:,.0f}/s without: {narrow / full:.1f}x the time"
    )


def describe_all(extractor: LocalExtractor, texts: list[str]) -> int:
    return sum(len(extractor.describe(text).cues) for text in texts)


def time_scaling() -> None:
    extractor = LocalExtractor()

    def best_of_three(opening: str, piece: str, close: str, length: int) -> float:
        text = opening + piece * (length // len(piece)) + close
        return min(cpu_seconds(lambda: extractor.describe(text)) for _ in range(3))

    for name, pieces in HARD_INPUTS.items():
        short, long = (best_of_three(*pieces, length) for length in (SHORT, LONG))
        print(f"{name}: {long * 1000:.0f} ms for {LONG:,} characters, {long / short:.1f}x the time for {SHORT:,}")


def sample_paragraphs(paths: list[Path]) -> list[str]:
    """An equal share of words from the middle of each novel."""
    sample = []
    for path in paths:
        paragraphs = re.split(r"\n\s*\n", path.read_text(encoding="utf-8"))
        words = 0
        for paragraph in paragraphs[len(paragraphs) // 2 :]:
            if words >= SPACY_SAMPLE_WORDS / len(paths):
                break
            sample.append(" ".join(paragraph.split()))
            words += len(paragraph.split())
    return sample


def compare_with_spacy(paths: list[Path], words_a_second: float) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    try:
        spacy = importlib.import_module("spacy")
        pipeline = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
    except (ImportError, OSError) as error:
        print(f"spaCy: skipped ({error})")
        return
    sample = sample_paragraphs(paths)
    words = sum(len(paragraph.split()) for paragraph in sample)
    speed = words / cpu_seconds(lambda: sum(1 for _ in pipeline.pipe(sample, batch_size=64)))
    print(f"spaCy {spacy.__version__} tagger and parser: {words:,} words, {speed:,.0f} words/s")
    print(f"ratio: {words_a_second / speed:.1f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("novels", type=Path, help="a folder of .txt files")
    parser.add_argument("--captions", type=Path, nargs="+", default=[], help="JSON Lines files of descriptions")
    arguments = parser.parse_args()
    paths = sorted(arguments.novels.glob("*.txt"))
    if not paths:
        parser.error("the folder has no .txt files")
    print(f"construction: {cpu_seconds(LocalExtractor) * 1000:.0f} ms")
    for path in arguments.captions:
        time_captions(path)
    words_a_second = time_novels(paths)
    time_scaling()
    # Last, so that spaCy's heap is in neither the peak memory nor the garbage collector's time.
    compare_with_spacy(paths, words_a_second)


if __name__ == "__main__":
    main()
