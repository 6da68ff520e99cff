"""What Connote returns. These models are the JSON contract and the Python API at once."""

from typing import Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, PositiveInt

from connote_core.errors import ConnoteError

Target = Literal["woman", "man", "nonbinary"]
Subject = Literal["woman", "man", "nonbinary", "unknown"]
Source = Literal["human", "model"]
BodyCategory = Literal[
    "hair", "facial-hair", "face", "eyes", "build", "body", "skin", "skin-tone",
    "scar", "marking", "disability", "makeup", "voice",
]  # fmt: skip
CueCategory = Literal["clothing", "accessory", "cultural-dress", "impression", "presentation"]
Category = Literal[BodyCategory, CueCategory]
Interval = tuple[float, float]

TARGETS: tuple[Target, ...] = get_args(Target)
BODY_CATEGORIES: tuple[BodyCategory, ...] = get_args(BodyCategory)
CUE_CATEGORIES: tuple[CueCategory, ...] = get_args(CueCategory)
IMPRESSION_CATEGORIES: tuple[CueCategory, ...] = ("impression", "presentation")
LOWEST_RATING = 1.0
HIGHEST_RATING = 7.0


class Record(BaseModel):
    """An immutable model that ignores unknown fields, so that an old client can read a newer server."""

    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)

    def to_json(self) -> str:
        """One line of ASCII JSON, which no terminal or line splitter can misread."""
        return self.model_dump_json(ensure_ascii=True)


class Ratings(Record):
    """How likely people are to say that each target has the attribute, from 1 to 7. They are not shares."""

    woman: float
    man: float
    nonbinary: float


class Intervals(Record):
    """90% intervals, as [low, high]."""

    woman: Interval
    man: Interval
    nonbinary: Interval
    lean: Interval


class Mention(Record):
    """An attribute or a cue, as found in a text."""

    phrase: str
    """Completes "A person has ___". It is normalised, so it need not equal the span."""
    start: int
    """Where the span starts, in code points of the text as sent."""
    end: int
    """Where the span ends, exclusive."""
    person: int
    """The owner. Owners are numbered from 0 in the order of their first attribute, and then of their first cue."""
    subject: Subject
    """The gender that the text itself states for the owner. It is never guessed."""
    negated: bool
    """Whether the text says that the owner lacks the attribute."""
    category: str
    """The kind of attribute, such as hair, build or skin-tone, or the kind of cue, such as clothing or impression."""


class Appearance(Record):
    """What one text says of how people look."""

    attributes: list[Mention]
    """The body and the voice, in the order of their spans."""
    cues: list[Mention] = []
    """Clothes, accessories and the writer's impressions, in the order of their spans."""
    labels: list[str | None] = []
    """For each owner, the words that first name them. It is empty when the extractor does not say."""


class Prediction(Record):
    """How readers gender one phrase."""

    ratings: Ratings
    intervals: Intervals | None
    """Null for a model that has no calibration."""
    top: Target
    """The highest-rated target. Show it to a reader only when `decisive` is true."""
    decisive: bool
    """False when the top two ratings cannot be told apart."""
    ranking: tuple[Target, Target, Target]
    distinctiveness: float
    """The highest rating minus the second."""
    lean: float
    """The woman rating minus the man rating."""
    source: Source
    """`human` when the ratings are published human means."""
    in_domain: bool
    """False when the phrase is not an English attribute or cue, and its ratings mean little."""


class Attribute(Prediction, Mention):
    """An attribute or a cue found in a text, with its ratings."""


class Person(Record):
    """One owner of attributes or cues."""

    subject: Subject
    ratings: Ratings | None
    """The mean over their attributes that are not negated, or null when there are none."""
    lean: float | None
    """The lean of that mean."""
    label: str | None = None
    """The words that first name them, such as "Alex" or "the runner"."""
    overall_lean: float | None = None
    """The lean of their attributes and cues together, in rating points."""


class Result(Record):
    """The outcome for one input."""

    index: int
    """The position in the input."""
    id: str
    """The caller's id, or else the index."""


class Profile(Result):
    """The rated attributes and cues of one description."""

    model: str
    attributes: list[Attribute]
    cues: list[Attribute] = []
    """Clothes, accessories and the writer's impressions."""
    people: list[Person]
    signal: float = 0.0
    """The largest size of `overall_lean` among people whose gender the text does not state."""


class Extraction(Appearance, Result):
    """The attributes and cues of one description, unrated."""


class _ScoreHeading(Result):
    # A base of its own only so that these fields come first in the JSON.
    model: str
    phrase: str


class Score(Prediction, _ScoreHeading):
    """The ratings of one phrase, as given."""


class Failure(Record):
    """Why one item could not be done."""

    code: str
    """Stable, for programs."""
    detail: str
    """For people; its wording may change."""

    @classmethod
    def of(cls, error: ConnoteError) -> Self:
        return cls(code=error.code, detail=error.detail)


class FailedItem(Result):
    """Stands in the place of an item that could not be done."""

    error: Failure


class ModelInfo(Record):
    """The model behind a predictor."""

    name: str
    backend: str
    calibrated: bool
    """Whether the model's ratings come with intervals."""
    human_rated_phrases: int
    """How many phrases are answered from published human ratings."""
    cue_model: str | None = None
    """The name of the model that rates clothes and impressions, if that is another one."""


class Limits(Record):
    """How much input is accepted. Nothing past a limit is truncated; it is refused."""

    max_body_bytes: PositiveInt = 8 * 1024 * 1024
    max_items: PositiveInt = 10_000
    max_description_characters: PositiveInt = 100_000
    max_phrase_characters: PositiveInt = 300
    max_finds: PositiveInt = 2_000
    """The attributes and cues of one description."""


class ServerInfo(Record):
    """What a server runs and what it accepts."""

    version: str
    model: ModelInfo
    limits: Limits
