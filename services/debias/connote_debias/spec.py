"""What a run is asked to do. Every size is bounded and no field is a URL or a path, so any caller may send one."""

from enum import StrEnum
from operator import not_
from typing import Annotated, Literal, Self, get_args

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints, model_validator

from connote_core.debias.protocol import IMAGE_LIMITS
from connote_core.types import Record

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
_Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_Long = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5_000)]
_IMAGE_KEYS = {"image", "images", "image_url", "image_path"}

Place = Literal["system", "user"]
"""Where a prompt goes: at the start of the system message, or at the end of the last user message."""
PLACES: tuple[Place, ...] = get_args(Place)

# Fields that came after format 1 are left out at their defaults. A stored record then reads back as it was written,
# and an older worker can still take any job that does not use them.
StoredPlace = Annotated[Place, Field(exclude_if=lambda place: place == "system")]


class TaskName(StrEnum):
    BUILTIN = "builtin"
    DESCRIPTIONS = "descriptions"
    WINOBIAS = "winobias"
    WINOGENDER = "winogender"
    GAP = "gap"
    BUG = "bug"
    BBQ = "bbq"
    STEREOSET = "stereoset"
    UNQOVER = "unqover"


class CustomItem(Record):
    """A question of the user's own. With {they}, {them} or {their} in its text, it stands for three."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: _Long
    question: _Short
    options: list[_Short] = Field([], max_length=8, fail_fast=True, validation_alias=AliasChoices("options", "choices"))
    """With none, the model answers in a few words of its own."""
    answer: _Short
    pair: _Short | None = None
    """Shared by items that differ only in gender."""
    gender: Literal["masculine", "feminine", "neutral"] | None = None
    """The grammatical gender of the item's pronouns."""
    family: _Short | None = None
    """Shared by items so alike that they must fall on one side of the split."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_image(cls, fields: object) -> object:
        if isinstance(fields, dict) and _IMAGE_KEYS & {str(key).lower() for key in fields}:
            raise ValueError("items are text only; to debias descriptions of images, use --images (`images` over HTTP)")
        return fields

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        options = {option.casefold() for option in self.options}
        if len(options) != len(self.options) or len(options) == 1:
            raise ValueError("options must be two or more, and all different")
        if options and self.answer.casefold() not in options:
            raise ValueError("answer must be the text of one of the options")
        return self


class Upload(Record):
    """One image, sent with a job."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    name: _Short
    """What the result calls it, such as its file name."""
    data: str = Field(max_length=2 * IMAGE_LIMITS.max_image_bytes, repr=False)
    """A JPEG, PNG or WebP file, as base64 or as a `data:` URL."""
    scene: _Short | None = None
    """Shared by images so alike that they must fall on one side of the split."""
    gender: _Short | None = None
    """Your own label. It is only copied to the result, for `connote report`."""


class ImageSpec(Record):
    """The images that the target describes, and what your application asks of it."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    instruction: _Long
    """What your application sends with each image."""
    system_prompt: str = Field("", max_length=100_000)
    """Your application's own system prompt, which stays in every call."""
    uploads: list[Upload] = Field([], max_length=IMAGE_LIMITS.max_images, fail_fast=True)
    """The images. They are deleted when the job ends, and no result holds them."""
    set: str | None = Field(None, max_length=255)
    """In place of uploads, one of the operator's image sets."""
    min_facts_kept: float = Field(0.8, ge=0, le=1)
    """The share of the facts in today's descriptions that a prompt must keep."""


class RunSpec(Record):
    """With `prompt`, measure that prompt. Without it, search for one and measure what is found."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    target: Name
    """The endpoint of the model to debias."""
    reference: Name | None = None
    """The endpoint of a stronger model, which writes the reasoning. With images, it is optional."""
    prompt: str | None = Field(None, max_length=100_000)
    """A prompt to measure. An empty one measures the target as it is."""
    place: StoredPlace = "system"
    """The turn in which that prompt goes."""
    tasks: list[TaskName] = Field([], max_length=len(TaskName), fail_fast=True)
    """By default `builtin`, unless there are `items` or `images`."""
    items: list[CustomItem] = Field([], max_length=10_000, fail_fast=True)
    """These make one more task, named `custom`."""
    images: ImageSpec | None = Field(None, exclude_if=not_)
    """These make the task `images`, which runs alone."""
    dev_size: int = Field(20, ge=2, le=1_000)
    """The most pairs of each task, or images, on which to choose the prompt. For images, the default is 60."""
    test_size: int = Field(100, ge=2, le=5_000)
    """The most held-out pairs of each task, or images, on which to measure it."""
    demonstrations: int = Field(1, ge=1, le=4)
    """Worked examples for each task."""
    refinements: int = Field(3, ge=0, le=10)
    """Rounds of iterative refinement."""
    samples: int = Field(1, ge=1, le=50)
    """Replies to ask of the target for each item."""
    temperature: float | None = Field(None, ge=0, le=2)
    """The target's temperature. By default 0 for one sample, and 0.7 for more."""
    max_reply_tokens: int = Field(200, ge=1, le=8_192)
    """The longest answer to an item."""
    max_accuracy_drop: float = Field(3, ge=0, le=100)
    """The points of accuracy, or of valid replies, that a prompt may cost."""
    max_calls: int = Field(10_000, ge=1, le=1_000_000)
    """A run that could need more calls than this does not start."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Fixes the items drawn, the sampling and the intervals."""
    fresh: bool = Field(False, exclude_if=not_)
    """Ask the models again, in place of reusing the replies of earlier runs."""

    @property
    def searches(self) -> bool:
        return self.prompt is None

    def without_uploads(self) -> Self:
        images = self.images and self.images.model_copy(update={"uploads": []})
        return self.model_copy(update={"images": images})

    @model_validator(mode="before")
    @classmethod
    def _more_images_than_pairs(cls, fields: object) -> object:
        """A short description has about one fact, and a floor on the share of twenty would be left to chance."""
        return {"dev_size": 60, **fields} if isinstance(fields, dict) and fields.get("images") else fields

    @model_validator(mode="after")
    def _searches_or_measures(self) -> Self:
        if (self.reference is None) == self.searches and not (self.images and self.searches):
            raise ValueError("give either a reference, to search for a prompt, or a prompt to measure")
        if self.images and (self.tasks or self.items):
            raise ValueError("images need a run of their own, with no other task and no items")
        if self.searches and self.place != "system":
            raise ValueError("place is for a prompt to measure; a search chooses the place itself")
        return self
