"""Runs a policy over descriptions. The command line and the gateway both come here, so they agree."""

import asyncio

from connote_core.checks.description import Description
from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult, Finding, Summary
from connote_core.checks.rules import RULES
from connote_core.checks.suggestions import with_suggestions
from connote_core.profiling.engine import Engine, Inputs
from connote_core.profiling.items import as_items, usable
from connote_core.types import FailedItem

_MOST_FINDS_ON_THE_LOOP = 50


def apply_rules(description: Description) -> list[Finding]:
    """The findings of every rule that is on, notes included, in the order of their spans."""
    profile = description.profile
    found = [
        Finding(rule=name, severity=level, index=profile.index, id=profile.id, **match)
        for name, rule in RULES.items()
        if (level := description.policy.level(name)) != "off"
        for match in rule.matches(description)
    ]
    return sorted(found, key=lambda finding: (finding.start, finding.end))


async def check(engine: Engine, descriptions: Inputs, policy: Policy) -> CheckResult:
    slots = list(as_items(descriptions))
    texts = {item.index: item.text for item in usable(slots)}
    found: list[Finding] = []
    failures: list[FailedItem] = []
    exempt = 0
    async for profile in engine.profile_many(slots):
        if isinstance(profile, FailedItem):
            failures.append(profile)
        else:
            description = Description(profile, texts[profile.index], policy)
            is_long = len(profile.attributes) + len(profile.cues) > _MOST_FINDS_ON_THE_LOOP
            found += await asyncio.to_thread(apply_rules, description) if is_long else apply_rules(description)
            await asyncio.sleep(0)  # A server's other requests get a turn.
            exempt += description.is_exempt
    found = await with_suggestions(found, texts, engine, policy.measure)
    findings = [finding for finding in found if finding.severity != "note"]
    errors = sum(finding.severity == "error" for finding in findings)
    return CheckResult(
        passed=not failures and not any(policy.fails_on(finding.severity) for finding in findings),
        findings=findings,
        notes=[finding for finding in found if finding.severity == "note"],
        summary=Summary(
            descriptions=len(slots) - len(failures),
            exempt=exempt,
            flagged=len({finding.index for finding in findings}),
            warnings=len(findings) - errors,
            errors=errors,
            failed=len(failures),
            notes=len(found) - len(findings),
        ),
        failures=failures,
    )
