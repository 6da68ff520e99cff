"""Every choice that shapes the embedded model. The defaults made the one that ships."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from connote_core.errors import InputError
from connote_core.types import Record
from connote_core.validation import first_error

HEAD_WIDTH = 32


class _Section(Record):
    model_config = ConfigDict(extra="forbid")


class Schedule(_Section):
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat


class TeacherRecipe(Schedule):
    model: str
    """A Hugging Face encoder, by id or folder."""
    epochs: PositiveInt = 5
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 2e-4


class StudentRecipe(Schedule):
    embeddings: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The WordPiece encoder whose vocabulary and word vectors the student starts from."""
    vocabulary_size: PositiveInt = 30_000
    """The most frequent English tokens to keep, besides those that the labelled phrases use."""
    width: Annotated[int, Field(gt=0, multiple_of=HEAD_WIDTH)] = 128
    layers: NonNegativeInt = 2
    int8: bool = True
    """Store the word vectors as bytes."""
    epochs: PositiveInt = 10
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 2e-3


class Recipe(_Section):
    name: str = "lite-1"
    seed: NonNegativeInt = 0
    teachers: Annotated[tuple[TeacherRecipe, ...], Field(min_length=1)] = (
        TeacherRecipe(model="sentence-transformers/all-MiniLM-L6-v2"),
        TeacherRecipe(model="sentence-transformers/all-MiniLM-L12-v2"),
    )
    pool_size: Annotated[int, Field(ge=100)] = 100_000
    student: StudentRecipe = StudentRecipe()

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except ValidationError as error:
            raise InputError(f"{path}: {first_error(error)}") from error
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
