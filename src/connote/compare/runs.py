"""Reads a run, and reduces each of its descriptions to what is compared."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from connote.check.config import Config
from connote.check.document import ID_FIELDS, Document, Reading, record_id
from connote.check.walking import STANDARD_INPUT, Source, absolute
from connote_core.checks.policy import Policy, plain_phrase
from connote_core.checks.rules import Review
from connote_core.engine import Engine
from connote_core.errors import InputError
from connote_core.readers.documents.found import Description
from connote_core.reports.findings import failure_line
from connote_core.types import Attribute, FailedItem, Target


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


def id_field_of(runs: Sequence[Run]) -> str | None:
    """The usual field that best tells images apart. A caption's own id may differ from run to run."""
    fields = [field for field in ("image_id", *ID_FIELDS) if any(any(run.ids(field)) for run in runs)]
    unique = (
        field for field in fields if all(len(set(run.ids(field)) - {None}) == len(run.descriptions) for run in runs)
    )
    return next(unique, fields[0] if fields else None)


def texts_by_id(run: Run, field: str | None) -> dict[str, str]:
    """With no field, a description's id is its position."""
    ids: list[str | None] = run.ids(field) if field else [*map(str, range(len(run.descriptions)))]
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
        review = Review(profile, texts[profile.id], policy)
        present = {(each.person, each.phrase) for each in profile.attributes if each.in_domain and not each.negated}
        rated = {plain_phrase(each.phrase): each for each in profile.attributes if review.counts(each)}
        observations.append(Observation(bool(review.findings()), review.stated_genders, len(present), rated))
    return observations
