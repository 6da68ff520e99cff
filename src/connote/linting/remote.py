"""Has a gateway run the check."""

from collections.abc import Sequence

from pydantic import ValidationError

from connote.connection import ReportingConnection
from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult, Summary
from connote_core.clients.connection import bearer
from connote_core.clients.request_splitting import in_parts_that_fit
from connote_core.errors import ResponseError
from connote_core.profiling.items import Item
from connote_core.types import Failure
from connote_core.validation import first_error

# The reply is not streamed, and a large model on a busy server takes its time.
_TIMEOUT_SECONDS = 300


class RemoteChecker:
    def __init__(self, url: str, api_key: str | None, timeout: float | None) -> None:
        self._connection = ReportingConnection(
            url, timeout=timeout or _TIMEOUT_SECONDS, retries=3, headers=bearer(api_key)
        )

    async def aclose(self) -> None:
        await self._connection.aclose()

    async def __call__(self, items: Sequence[Item], policy: Policy) -> list[CheckResult]:
        """One result a request. A server, or a proxy before it, may take less than the default limits."""
        return await in_parts_that_fit(items, lambda part: self._request(part, policy), _too_large)

    async def _request(self, items: Sequence[Item], policy: Policy) -> list[CheckResult]:
        body = {
            "descriptions": [{"id": item.id, "text": item.text} for item in items],
            # Only what was changed, which an older server is likelier to know.
            "policy": policy.model_dump(mode="json", exclude_defaults=True),
        }
        try:
            result = CheckResult.model_validate_json(await self._connection.fetch("/v1/checks", body))
        except ValidationError as error:
            raise ResponseError(f"{self._connection.name} is not a Connote server: {first_error(error)}") from error
        lengths = {item.id: len(item.text) for item in items}
        if (
            result.summary.descriptions + len(result.failures) != len(items)
            or any(failure.id not in lengths for failure in result.failures)
            or any(not 0 <= each.start < each.end <= lengths.get(each.id, 0) for each in result.findings + result.notes)
        ):
            raise ResponseError(f"{self._connection.name} did not answer for the descriptions that were sent")
        return [result]


def _too_large(item: Item, failure: Failure) -> CheckResult:
    return CheckResult(passed=False, findings=[], summary=Summary(failed=1), failures=[item.failed(failure)])
