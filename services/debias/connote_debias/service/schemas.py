"""The bodies of the debias routes that hold the method's own records."""

from pydantic import ConfigDict, Field

from connote_core.debias.protocol import DebiasSchemas, Job
from connote_core.types import Record
from connote_debias.prompts import NAME_PATTERN, ListedPrompt, PromptRecord
from connote_debias.results import CallEstimate, RunResult
from connote_debias.spec import RunSpec


class JobRequest(RunSpec):
    """With `prompt`, measure that prompt. Without it, search for one and measure what is found."""

    model_config = ConfigDict(
        defer_build=False, json_schema_extra={"examples": [{"target": "small", "reference": "large"}]}
    )

    name: str | None = Field(None, pattern=NAME_PATTERN)
    """Store the prompt as the next version of this. Without it, a search uses `default`, and a measurement nothing."""

    def spec(self) -> RunSpec:
        return RunSpec(**{field: value for field, value in self if field != "name"})


class JobWithResult(Job):
    result: RunResult | None = None


class PromptList(Record):
    prompts: list[ListedPrompt]
    total: int
    """How many there are, on this page and the others."""


SCHEMAS = DebiasSchemas(JobRequest, CallEstimate, JobWithResult, PromptRecord, PromptList)
