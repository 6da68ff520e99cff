"""Measures any extractor, local or served, against labelled sentences."""

import json
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pydantic import AliasChoices, Field, ValidationError, field_validator

from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine
from connote_core.progress import OnStep
from connote_core.readers.decoding import file_lines
from connote_core.types import Extraction, Mention, Record, Subject
from connote_core.validation import first_error
from connote_predictor.normalise import normalise

_IGNORED_WORDS = frozenset({"a", "an", "and", "her", "his", "the", "their", "very"})
_SAME_WORD = {"blonde": "blond", "feet": "foot", "teeth": "tooth"}

_log = logging.getLogger(__name__)


class Label(Record):
    phrase: str = Field(validation_alias=AliasChoices("phrase", "text"))
    subject: Subject | None = None
    negated: bool | None = None


class LabelledSentence(Record):
    sentence: str = Field(validation_alias=AliasChoices("sentence", "text"))
    attributes: list[Label]

    @field_validator("attributes", mode="before")
    @classmethod
    def _phrases_may_be_bare(cls, labels: object) -> object:
        if isinstance(labels, list):
            return [{"phrase": label} if isinstance(label, str) else label for label in labels]
        return labels


class ExtractionEvaluation(Record):
    sentences: int
    failed: int
    """Sentences that the extractor could not do. They count as ones where it found nothing."""
    precision: float
    recall: float
    f1: float
    subject_accuracy: float | None
    """Among right finds, or null where the labels do not say."""
    negation_accuracy: float | None


def read_labelled(path: Path) -> list[LabelledSentence]:
    rows = []
    with file_lines(path) as lines:
        for number, line in enumerate(lines, start=1):
            try:
                rows += [LabelledSentence.model_validate(json.loads(line))] if line.strip() else []
            except ValidationError as error:
                raise InputError(f"line {number}: {first_error(error)}") from error
            except (ValueError, RecursionError) as error:
                raise InputError(f"line {number} is not valid JSON; the file must be JSON Lines") from error
        if not rows:
            raise InputError("holds no labelled sentences")
    return rows


def evaluate_extraction(
    engine: BlockingEngine, rows: Sequence[LabelledSentence], on_step: OnStep
) -> ExtractionEvaluation:
    finds = labels_found = failed = 0
    right: list[tuple[Mention, Label]] = []
    for row, result in zip(rows, engine.extract_many(row.sentence for row in rows), strict=True):
        on_step(result.index + 1, len(rows))
        if not isinstance(result, Extraction):
            failed += 1
            _log.warning("sentence %d: %s", result.index + 1, result.error.detail)
            continue
        finds += len(result.attributes)
        labels_found += sum(
            any(same_attribute(mention.phrase, label.phrase) for mention in result.attributes)
            for label in row.attributes
        )
        right += _paired(result.attributes, row.attributes)

    precision = len(right) / max(finds, 1)
    recall = labels_found / max(sum(len(row.attributes) for row in rows), 1)
    return ExtractionEvaluation(
        sentences=len(rows),
        failed=failed,
        precision=round(precision, 3),
        recall=round(recall, 3),
        f1=round(2 * precision * recall / (precision + recall), 3) if right else 0,
        subject_accuracy=_share([m.subject == label.subject for m, label in right if label.subject is not None]),
        negation_accuracy=_share([m.negated == label.negated for m, label in right if label.negated is not None]),
    )


def _paired(mentions: Sequence[Mention], labels: Sequence[Label]) -> list[tuple[Mention, Label]]:
    """Each right find with its label. Where several match: the same words, then the least used, then the closest."""
    pairs = []
    uses = [0] * len(labels)
    for mention in mentions:
        candidates = [
            (
                normalise(mention.phrase) != normalise(label.phrase),
                uses[place],
                (mention.subject != label.subject) + (mention.negated != label.negated),
                place,
            )
            for place, label in enumerate(labels)
            if same_attribute(mention.phrase, label.phrase)
        ]
        if candidates:
            *_, place = min(candidates)
            uses[place] += 1
            pairs.append((mention, labels[place]))
    return pairs


def same_attribute(first: str, second: str) -> bool:
    """The same noun, and at least half of the fewer modifiers. A bare noun matches only itself."""
    (noun, modifiers), (other_noun, other_modifiers) = _noun_and_modifiers(first), _noun_and_modifiers(second)
    fewer, more = sorted((modifiers, other_modifiers), key=len)
    enough_shared = len(fewer & more) >= len(fewer) / 2 if fewer else not more
    return bool(noun) and noun == other_noun and enough_shared


def _noun_and_modifiers(phrase: str) -> tuple[str, set[str]]:
    words = [word for word in re.findall("[a-z]+", normalise(phrase)) if word not in _IGNORED_WORDS]
    stems = [_SAME_WORD.get(word, word if word.endswith("ss") else word.removesuffix("s")) for word in words]
    return (stems[-1], set(stems[:-1])) if stems else ("", set())


def _share(verdicts: Sequence[bool]) -> float | None:
    return round(fmean(verdicts), 3) if verdicts else None
