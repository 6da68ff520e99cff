"""Reads a run, and reduces each of its descriptions to what is compared."""

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from connote.documents.found import Description
from connote.linting.config import Config
from connote.linting.document import ID_FIELDS, Document, Reading, record_id
from connote.linting.formats.text import counted, failure_line
from connote.linting.paths import absolute
from connote.linting.walking import Source
from connote_core.checks import description as checked
from connote_core.checks.checker import apply_rules
from connote_core.checks.gender_words import gender_words
from connote_core.checks.policy import Policy, plain_phrase
from connote_core.errors import InputError
from connote_core.profiling.engine import Engine
from connote_core.readers.decoding import STANDARD_INPUT
from connote_core.types import Attribute, FailedItem, Target

_WORD = re.compile(r"[^\W\d]+")
_FUNCTION_WORDS = re.compile(
    "an?|and|are|as|at|be|by|for|from|has|have|in|is|its?|of|on|or|that|the|their|there|this|to|who|with"
)
# Enough to make one word of "skateboard" and "skateboarding".
_STEM_LETTERS = 5


@dataclass(frozen=True)
class Run:
    name: str
    descriptions: Sequence[Description]

    def ids(self, field: str) -> list[str | None]:
        return [record_id(description, field) for description in self.descriptions]


@dataclass(frozen=True, slots=True)
class Observation:
    flagged: bool
    genders: frozenset[Target]
    """Those that the text states."""
    attributes: int
    """All that it gives, whether the policy counts their ratings or not."""
    rated: Mapping[str, Attribute]
    """Those whose ratings count, by their plain phrase."""
    stems: frozenset[str]
    """What it says besides gender. Only a text that states one needs them."""


def read_run(name: str, config: Config, reading: Reading) -> Run:
    try:
        document = Document(Source(name, absolute(name), is_standard_input=name == STANDARD_INPUT), config, reading)
    except InputError as error:
        raise InputError(f"{name}: {error.detail}", code=error.code) from error
    for failure in document.failures:
        raise InputError(failure_line(failure))
    if not document.descriptions:
        raise InputError(f"{name}: holds no descriptions")
    return Run(name, document.descriptions)


def by_position(old: Run, new: Run) -> tuple[dict[str, str], dict[str, str]]:
    if len(old.descriptions) != len(new.descriptions):  # One that is missing would shift all that follow it.
        raise InputError(
            f"{old.name} has {counted(len(old.descriptions), 'description')} and {new.name} has "
            f"{len(new.descriptions):,}, with no ids to pair them by; name the image's field with --id-field"
        )
    before, after = ({str(n): each.excerpt.text for n, each in enumerate(run.descriptions)} for run in (old, new))
    return before, after


def id_field_of(runs: Sequence[Run]) -> str | None:
    """The usual field that best tells images apart. A caption's own id may differ from run to run."""
    fields = [field for field in ("image_id", *ID_FIELDS) if any(any(run.ids(field)) for run in runs)]
    unique = (
        field for field in fields if all(len(set(run.ids(field)) - {None}) == len(run.descriptions) for run in runs)
    )
    return next(unique, fields[0] if fields else None)


def texts_by_id(run: Run, field: str) -> dict[str, str]:
    ids = run.ids(field)
    if None in ids:
        raise InputError(f"{run.name}: description {ids.index(None) + 1} has no {field!r}; choose with --id-field")
    [(commonest, count)] = Counter(ids).most_common(1)
    if count > 1:
        raise InputError(
            f"{run.name}: the {field} {commonest!r} is a duplicate, with {count} descriptions; "
            "name one text with --field, or another id with --id-field"
        )
    return {str(id_): each.excerpt.text for id_, each in zip(ids, run.descriptions, strict=True)}


async def observe(engine: Engine, name: str, texts: Mapping[str, str], policy: Policy) -> list[Observation]:
    observations = []
    async for profile in engine.profile_many([{"id": id_, "text": text} for id_, text in texts.items()]):
        if isinstance(profile, FailedItem):
            raise InputError(f"{name}: id {profile.id}: {profile.error.detail}", code=profile.error.code)
        review = checked.Description(profile, texts[profile.id], policy)
        genders = frozenset(word.gender for word in review.gender_words)
        present = {(each.person, each.phrase) for each in profile.attributes if each.in_domain and not each.negated}
        rated = {plain_phrase(each.phrase): each for each in profile.attributes if review.counts(each)}
        stems = _stems(texts[profile.id]) if genders else frozenset()
        observations.append(
            Observation(any(f.severity != "note" for f in apply_rules(review)), genders, len(present), rated, stems)
        )
    return observations


def _stems(text: str) -> frozenset[str]:
    stating = {word.start for word in gender_words(text)}
    words = (word[0].lower() for word in _WORD.finditer(text) if word.start() not in stating)
    return frozenset(sys.intern(word[:_STEM_LETTERS]) for word in words if not _FUNCTION_WORDS.fullmatch(word))
