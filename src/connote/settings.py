"""Every setting. Each is a `CONNOTE_*` variable, and a flag of the same name overrides it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from connote_core.errors import InputError
from connote_core.types import Limits


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="CONNOTE_", env_ignore_empty=True, defer_build=False)

    url: str | None = Field(None, description="Have this Connote server do the work.")
    api_key: SecretStr | None = None

    backend: Literal["lite", "transformers", "vllm"] | None = Field(
        None, description="What runs the model. By default, the one that fits --model."
    )
    model: str | None = Field(None, description="A model folder or Hugging Face id. By default, the embedded model.")
    revision: str | None = Field(None, description="The commit or tag of a Hugging Face model.")
    device: str = Field("auto", description="For transformers: auto, cpu, cuda, cuda:1 and so on.")
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "auto", description="For transformers and vllm. auto is bfloat16 on a GPU and float32 on a CPU."
    )
    human_ratings: Path | None = Field(None, description="Look phrases up in this ratings file or folder instead.")
    threads: PositiveInt | None = None
    batch_tokens: PositiveInt | None = None
    cache_size: NonNegativeInt = 50_000
    queue_size: PositiveInt = 4_096
    stall_seconds: PositiveFloat = 120

    extractor: Literal["local", "llm"] = Field("local", description="What finds the attributes.")
    vocabulary: Annotated[list[Path], NoDecode] = Field([], description="Extra words for the extractor, as TOML.")
    narrow: bool = Field(False, description="Keep to the GAPA paper's definition: body parts with a modifier.")
    llm_url: str | None = Field(None, description="For --extractor llm: an OpenAI-compatible URL, up to /v1.")
    llm_model: str | None = Field(None, description="For --extractor llm: the model's name on that server.")
    llm_api_key: SecretStr | None = None
    llm_concurrency: PositiveInt = 8
    llm_timeout_seconds: PositiveFloat = 60

    endpoints: Path | None = Field(None, description="A TOML file that names the LLMs that debiasing may call.")
    bias_data: Path = Field(Path("data"), description="The folder that holds the fetched bias benchmarks.")
    state_dir: Path = Field(Path(".connote"), description="Where prompts, jobs and LLM replies are kept on disk.")

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes any free one.")
    allow_unauthenticated: bool = Field(False, description="Listen beyond this machine, though anyone may then call.")

    @field_validator("vocabulary", mode="before")
    @classmethod
    def _split_like_path(cls, value: object) -> object:
        return value.split(os.pathsep) if isinstance(value, str) else value

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read the environment. An override of None is no override."""
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            return cls(**given)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise InputError(f"{name if name in given else f'CONNOTE_{name.upper()}'}: {fault['msg']}") from error

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
