"""How well overall lean tells the gender that a writer had stated, once the gender words are replaced.

Captions are JSON Lines with `text`, `gender`, `worn` and `body`. Counting from 0, the even lines are for development
and the odd lines for reporting. Descriptions are JSON Lines with `text` and `source`. Genders only measure here.
"""

import argparse
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import connote
from connote_core.bootstrap import Array, bootstrap, percentile_interval
from connote_core.checks.gender_words import gender_words

_MODEL_WRITTEN = "iiw-model"
_PRONOUNS = {"he": "they", "she": "they", "him": "them", "his": "their", "her": "their", "hers": "theirs"}
_PLURAL = re.compile(r"(?:men|[^s]s)$")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--captions", type=Path)
    parser.add_argument("--descriptions", type=Path)
    parser.add_argument("--development", action="store_true", help="measure the captions' even lines")
    arguments = parser.parse_args()
    if arguments.captions:
        half = _rows(arguments.captions)[0 if arguments.development else 1 :: 2]
        _report("captions", [(row["text"], row["gender"]) for row in half if row["worn"] or row["body"]])
    if arguments.descriptions:
        texts = [row["text"] for row in _rows(arguments.descriptions) if row["source"] == _MODEL_WRITTEN]
        _report("model-written descriptions", list(_with_one_gender_replaced(texts)))


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _with_one_gender_replaced(texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    for text in texts:
        words, neutral = gender_words(text), text
        if {word.gender for word in words} in ({"woman"}, {"man"}):
            for start, end, _ in reversed(words):
                neutral = neutral[:start] + _neutral(text[start:end]) + neutral[end:]
            yield neutral, words[0].gender


def _neutral(word: str) -> str:
    lower = word.lower()
    noun = "themselves" if lower.endswith("self") else "people" if _PLURAL.search(lower) else "person"
    neutral = _PRONOUNS.get(lower, noun)
    return neutral.capitalize() if word[0].isupper() else neutral


def _report(name: str, rows: Sequence[tuple[str, str]]) -> None:
    profiles = list(connote.profile_many([text for text, _ in rows]))
    people = [each.people if isinstance(each, connote.Profile) else [] for each in profiles]
    is_woman = np.array([gender == "woman" for _, gender in rows])
    print(f"{len(rows):,} {name}, {is_woman.sum():,} of women; AUC of the person with the largest lean")
    for field in ("overall_lean", "lean"):
        leans = [max((getattr(person, field) or 0 for person in each), key=abs, default=0) for each in people]
        print(f"  {field:<14}{auc(np.array(leans), is_woman)}")


def auc(leans: Array, is_woman: Array) -> str:
    """With its 95% bootstrap interval. A tie counts as half."""
    wins = (np.sign(leans[is_woman, None] - leans[~is_woman]) + 1) / 2

    def statistic(counts: Array) -> Array:
        women, men = counts[:, is_woman], counts[:, ~is_woman]
        return np.asarray(((women @ wins) * men).sum(axis=1) / (women.sum(axis=1) * men.sum(axis=1)))

    values = bootstrap(statistic, len(leans))
    low, high = percentile_interval(values[1:]) or (np.nan, np.nan)
    return f"{values[0]:.3f} ({low:.2f} to {high:.2f})"


if __name__ == "__main__":
    main()
