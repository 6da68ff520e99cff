"""Runs a policy over descriptions. The command line and the gateway both come here, so they agree."""

from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult, Finding, Summary
from connote_core.checks.rules import Review
from connote_core.checks.suggestions import with_suggestions
from connote_core.profiling.engine import Engine, Inputs
from connote_core.profiling.items import as_items, usable
from connote_core.types import FailedItem


async def check(engine: Engine, descriptions: Inputs, policy: Policy) -> CheckResult:
    slots = list(as_items(descriptions))
    texts = {item.index: item.text for item in usable(slots)}
    findings: list[Finding] = []
    failures: list[FailedItem] = []
    exempt = 0
    async for profile in engine.profile_many(slots):
        if isinstance(profile, FailedItem):
            failures.append(profile)
        else:
            review = Review(profile, texts[profile.index], policy)
            findings += review.findings()
            exempt += review.is_exempt
    errors = sum(finding.severity == "error" for finding in findings)
    return CheckResult(
        passed=not failures and not any(policy.fails_on(finding.severity) for finding in findings),
        findings=await with_suggestions(findings, engine, policy.measure),
        summary=Summary(
            descriptions=len(slots) - len(failures),
            exempt=exempt,
            flagged=len({finding.index for finding in findings}),
            warnings=len(findings) - errors,
            errors=errors,
            failed=len(failures),
        ),
        failures=failures,
    )
