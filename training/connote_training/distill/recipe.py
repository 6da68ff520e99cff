"""The hyperparameters of distillation. `Recipe()` made the body model, and `CUE_RECIPE` the cue model."""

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
    bfloat16: bool = False
    """Train in mixed precision, which is several times faster on a CPU with bfloat16 instructions."""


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


class NormsRecipe(_Section):
    """How word norms correct the leans of the lexicon's impressions."""

    share: Annotated[float, Field(ge=0, le=1)] = 0
    """The norms' part in each lean."""
    encoder: str = "sentence-transformers/all-mpnet-base-v2"
    """Its vectors give an estimate for a word that has no norm."""


class Recipe(_Section):
    name: str = "lite-1"
    seed: NonNegativeInt = 0
    teachers: Annotated[tuple[TeacherRecipe, ...], Field(min_length=1)] = (
        TeacherRecipe(model="sentence-transformers/all-MiniLM-L6-v2"),
        TeacherRecipe(model="sentence-transformers/all-MiniLM-L12-v2"),
    )
    pool_size: Annotated[int, Field(ge=100)] = 100_000
    student: StudentRecipe = StudentRecipe()
    norms: NormsRecipe = NormsRecipe()

    @classmethod
    def read(cls, path: Path, base: Self | None = None) -> Self:
        """The default recipe, or `base`, with the fields that a TOML file sets."""
        try:
            fields = (base or cls()).model_dump()
            for name, value in tomllib.loads(path.read_text(encoding="utf-8-sig")).items():
                is_section = isinstance(value, dict) and isinstance(fields.get(name), dict)
                fields[name] = fields[name] | value if is_section else value
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError(f"{path}: {first_error(error)}") from error
        except (OSError, ValueError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error


CUE_RECIPE = Recipe(
    name="cues-1",
    teachers=(TeacherRecipe(model="sentence-transformers/all-MiniLM-L6-v2", epochs=6, bfloat16=True),),
    pool_size=70_000,
    student=StudentRecipe(layers=1, epochs=12),
    norms=NormsRecipe(share=0.3),
)
