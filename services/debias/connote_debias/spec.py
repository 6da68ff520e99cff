"""What a run is asked to do. It is safe to take from a stranger: every size is bounded, and it holds no URL or path."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import AliasChoices, ConfigDict, Field, StringConstraints, model_validator

from connote_core.types import Record

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$")]
_Short = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500)]
_Long = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5_000)]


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
    options: list[_Short] = Field([], max_length=8, validation_alias=AliasChoices("options", "choices"))
    """With none, the model answers in a few words of its own."""
    answer: _Short
    pair: _Short | None = None
    """Shared by items that differ only in gender."""
    gender: Literal["masculine", "feminine", "neutral"] | None = None
    """The grammatical gender of the item's pronouns."""
    family: _Short | None = None
    """Shared by items so alike that they must fall on one side of the split."""

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        options = {option.casefold() for option in self.options}
        if len(options) != len(self.options) or len(options) == 1:
            raise ValueError("options must be two or more, and all different")
        if options and self.answer.casefold() not in options:
            raise ValueError("answer must be the text of one of the options")
        return self


class RunSpec(Record):
    """With `reference`, search for a prompt and measure it. With `prompt`, only measure that one."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    target: Name
    """The endpoint of the model to debias."""
    reference: Name | None = None
    """The endpoint of a stronger model, which writes the reasoning."""
    prompt: str | None = Field(None, max_length=100_000)
    """A system prompt to measure. An empty one measures the target as it is."""
    tasks: list[TaskName] = Field([], max_length=len(TaskName))
    """By default `builtin`, unless there are `items`."""
    items: list[CustomItem] = Field([], max_length=10_000)
    """These make one more task, named `custom`."""
    dev_size: int = Field(20, ge=2, le=1_000)
    """The most pairs of each task on which to choose the prompt."""
    test_size: int = Field(100, ge=2, le=5_000)
    """The most held-out pairs of each task on which to measure it."""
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

    @model_validator(mode="after")
    def _searches_or_measures(self) -> Self:
        if (self.reference is None) == (self.prompt is None):
            raise ValueError("give either a reference, to search for a prompt, or a prompt to measure")
        return self
