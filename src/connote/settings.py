"""Every setting. Each is a `CONNOTE_*` variable, and a flag of the same name overrides it."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from connote_core.errors import InputError
from connote_core.types import Limits


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="CONNOTE_", env_ignore_empty=True, defer_build=False)

    url: str | None = Field(None, description="Have this Connote server do the work.")
    api_key: SecretStr | None = None
    timeout: PositiveFloat | None = Field(
        None, description="With --url: how many seconds to wait for the server to answer."
    )

    backend: Literal["lite", "transformers", "vllm"] | None = Field(
        None, description="What runs the model. By default, the one that fits --model."
    )
    model: str | None = Field(None, description="A model folder or Hugging Face id. By default, the embedded model.")
    revision: str | None = Field(None, description="The commit or tag of a Hugging Face model.")
    device: str = Field("auto", description="For transformers: auto, cpu, cuda, cuda:1 and so on.")
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = Field(
        "auto", description="For transformers and vllm. auto is bfloat16 on a GPU and float32 on a CPU."
    )
    cue_model: str | None = Field(
        None, description="The folder or Hugging Face id of a model for clothes and impressions."
    )
    human_ratings: Path | None = Field(
        None, description="Look phrases up in this ratings file or folder. with-test-split adds the paper's other 94."
    )
    workers: PositiveInt | None = Field(
        None, description="How many processes share a large input. By default, one for each core, up to 8."
    )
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
    llm_endpoint: str | None = Field(None, description="For --extractor llm: a name in --endpoints, in place of both.")
    llm_api_key: SecretStr | None = None
    llm_concurrency: PositiveInt = 8
    llm_timeout_seconds: PositiveFloat = 60

    endpoints: Path | None = Field(None, description="A TOML file that names LLMs, and says how to call each.")
    bias_data: Path = Field(Path("data"), description="The folder that holds the fetched bias benchmarks.")
    image_sets: Path | None = Field(None, description="A folder whose subfolders of images a job may name.")
    state_dir: Path = Field(Path(".connote"), description="Where prompts, jobs and LLM replies are kept on disk.")

    host: str = Field("127.0.0.1", description="The address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes any free one.")
    allow_unauthenticated: bool = Field(False, description="Listen beyond this machine, though anyone may then call.")
    api_keys: SecretStr | None = None
    api_keys_file: Path | None = None
    rate_limit: NonNegativeInt = 6_000
    service_token: SecretStr | None = None
    cors_origins: Annotated[list[str], NoDecode] = []
    allowed_hosts: Annotated[list[str], NoDecode] = []
    max_requests: PositiveInt = 1_024
    header_timeout_seconds: PositiveFloat = 20
    upload_timeout_seconds: PositiveFloat = 60
    send_timeout_seconds: PositiveFloat = 60
    shutdown_delay_seconds: NonNegativeFloat = 0
    drain_seconds: NonNegativeFloat = 20
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"

    predictor_url: str | None = None
    extractor_url: str | None = None
    debias_url: str | None = None
    service_timeout_seconds: PositiveFloat = 60
    redis_url: SecretStr | None = None
    cache_ttl_seconds: PositiveInt = 7 * 24 * 3600

    jobs_redis_url: SecretStr | None = None
    job_concurrency: PositiveInt = 2
    job_lease_seconds: int = Field(10, ge=2)
    max_jobs: PositiveInt = 20
    chat_timeout_seconds: PositiveFloat = 600

    @field_validator("vocabulary", mode="before")
    @classmethod
    def _split_like_path(cls, value: object) -> object:
        return value.split(os.pathsep) if isinstance(value, str) else value

    @field_validator("cors_origins", "allowed_hosts", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        return [origin.rstrip("/") for origin in value.replace(",", " ").split()] if isinstance(value, str) else value

    @field_validator("log_level", "log_format", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("api_key", "service_token", "llm_api_key")
    @classmethod
    def _fit_for_a_header(cls, value: SecretStr | None) -> SecretStr | None:
        """A secret made with `echo` ends in a line feed."""
        token = (revealed(value) or "").strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("it must be printable ASCII")
        return SecretStr(token) if token else None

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

    def has_credentials(self, service: str) -> bool:
        """Whether that server will ask its callers for a key or a token."""
        return bool((self.api_keys or self.api_keys_file) if service in ("all", "gateway") else self.service_token)

    @property
    def limits(self) -> Limits:
        return Limits(**{name: getattr(self, name) for name in Limits.model_fields})


def revealed(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None
