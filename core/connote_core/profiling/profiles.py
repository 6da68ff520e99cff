"""Builds a profile from a description's extraction and the ratings of its phrases."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from connote_core.profiling.appearance import overall_lean
from connote_core.types import TARGETS, Attribute, Extraction, FailedItem, Failure, Person, Prediction, Profile, Ratings


class RatedPhrases(NamedTuple):
    model: str
    attributes: Mapping[str, Prediction | Failure]
    cues: Mapping[str, Prediction | Failure]


def build_profile(found: Extraction, rated: RatedPhrases) -> Profile | FailedItem:
    attributes: list[Attribute] = []
    cues: list[Attribute] = []
    for mentions, predictions, done in (
        (found.attributes, rated.attributes, attributes),
        (found.cues, rated.cues, cues),
    ):
        for mention in mentions:
            prediction = predictions[mention.phrase]
            if isinstance(prediction, Failure):
                return FailedItem(index=found.index, id=found.id, error=prediction)
            done.append(Attribute(**vars(mention), **vars(prediction)))
    people = _people(attributes, cues, found.labels)
    signal = max((abs(each.overall_lean or 0.0) for each in people if each.subject == "unknown"), default=0.0)
    return Profile(
        index=found.index,
        id=found.id,
        model=rated.model,
        attributes=attributes,
        cues=cues,
        people=people,
        signal=signal,
    )


def _people(attributes: Sequence[Attribute], cues: Sequence[Attribute], labels: Sequence[str | None]) -> list[Person]:
    by_owner: dict[int, tuple[list[Attribute], list[Attribute]]] = {}
    for attribute in attributes:
        by_owner.setdefault(attribute.person, ([], []))[0].append(attribute)
    for cue in cues:
        by_owner.setdefault(cue.person, ([], []))[1].append(cue)
    return [_person(*by_owner[owner], labels[owner] if owner < len(labels) else None) for owner in sorted(by_owner)]


def _person(attributes: Sequence[Attribute], cues: Sequence[Attribute], label: str | None) -> Person:
    mean = None
    if present := [attribute.ratings for attribute in attributes if not attribute.negated]:
        mean = Ratings(**{target: round(fmean([getattr(each, target) for each in present]), 2) for target in TARGETS})
    return Person(
        subject=(attributes or cues)[0].subject,
        ratings=mean,
        lean=round(mean.woman - mean.man, 2) if mean else None,
        label=label,
        overall_lean=overall_lean(attributes, cues),
    )
