"""Whether `connote compare` gives the right verdict on planted changes, and how often it fails chance pairs.

    python -m benchmarks.verdicts RUN.jsonl [OTHER_RUN.jsonl]

With two runs over the same images, each chance pair deals every image's two descriptions to the sides at random.
"""

import json
import random
import sys
from pathlib import Path

import connote
from benchmarks.planted import CHANGES, planted
from connote.runs.comparison import compare_pairs
from connote.runs.labels import as_label
from connote.runs.pair_measures import TOLERANCES
from connote.runs.pairs import Pair, compare_row
from connote.runs.reading import Entry
from connote_core.checks.description import Description
from connote_core.checks.policy import Policy


def rows(records):
    return {
        each["id"]: (
            Entry(each["id"], each["text"], as_label(each.get("gender"))),
            compare_row(Description(profile, each["text"], Policy())),
        )
        for each, profile in zip(records, connote.profile_many(records), strict=True)
    }


def chance_failures(first, second, images, trials=200):
    both_ways = [(Pair(first[id_], second[id_]), Pair(second[id_], first[id_])) for id_ in first]
    failed = 0
    for seed in range(trials):
        chance = random.Random(seed)
        pairs = [chance.choice(ways) for ways in chance.sample(both_ways, images)]
        failed += not compare_pairs(pairs, missing=[], added=0, tolerances=TOLERANCES, seed=seed).passed
    return f"{failed} of {trials} chance pairs of {images} images fail"


def main():
    runs = [list(map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())) for path in sys.argv[1:]]
    for name, (_, _, expected) in CHANGES.items():
        comparison = planted([each["text"] for each in runs[0]], name)
        moved = ", ".join(each.measure for each in comparison.changes if each.regressed or each.improved)
        print(f"{'right' if comparison.verdict == expected else 'WRONG'}  {name}: {comparison.verdict} ({moved})")
    if len(runs) == 2:
        first, second = map(rows, runs)
        for images in sorted({min(size, len(first)) for size in (30, 100, 200, len(first))}):
            print(chance_failures(first, second, images))


if __name__ == "__main__":
    main()
