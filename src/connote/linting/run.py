"""Checks files in batches, and applies the comments and baselines that only this side knows of."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import NamedTuple, TypeVar

from connote.documents.found import Description
from connote.linting.baseline import Baseline
from connote.linting.config import Project, Projects
from connote.linting.document import Document, Reading
from connote.linting.paths import printable
from connote.linting.records import FileCheckResult, FileFailure, FileFinding, FileSummary, SkippedFile
from connote.linting.skipping import skipped
from connote.linting.walking import Source, Walked
from connote.settings import revealed
from connote.workers import Workers, batches_of
from connote_core.checks.checker import check
from connote_core.checks.policy import Policy
from connote_core.checks.records import CheckResult, Finding, Summary
from connote_core.errors import InputError
from connote_core.profiling.blocking import wait_for
from connote_core.profiling.engine import Engine, Inputs
from connote_core.profiling.items import Item, ItemOrError, as_items, usable
from connote_core.types import FailedItem

# A folder may hold these for reasons of its own: ".ts" is also video, YAML may be a template, and Parquet needs
# an extra.
_SKIPPED_IF_UNREADABLE = (".ts", ".mts", ".tab", ".yaml", ".yml", ".toml", ".parquet")

_FoundT = TypeVar("_FoundT", Finding, FailedItem)


@dataclass(frozen=True)
class _Batch:
    """Descriptions that share a policy. Findings and failures carry their item's id."""

    slots: list[ItemOrError]
    policy: Policy

    def __len__(self) -> int:
        return len(self.slots)


async def _check_here(engine: Engine, batch: _Batch) -> list[CheckResult]:
    return [await check(engine, usable(batch.slots), batch.policy)]


def _results(workers: Workers, batches: Iterable[_Batch]) -> Iterator[list[CheckResult]]:
    if not workers.settings.url:
        yield from workers.map(_check_here, batches)
        return
    from connote.linting.remote import RemoteChecker

    checker = RemoteChecker(workers.settings.url, revealed(workers.settings.api_key), workers.settings.timeout)
    try:
        for batch in batches:
            yield wait_for(checker(usable(batch.slots), batch.policy))
    finally:
        wait_for(checker.aclose())


def check_items(workers: Workers, descriptions: Inputs, policy: Policy) -> CheckResult:
    """Check any number of descriptions that come from no file."""
    slots = list(as_items(descriptions))
    # A server numbers each request from 0, so each item goes with its index as its id.
    numbered = (Item(slot.index, str(slot.index), slot.text) for slot in usable(slots))
    batches = (_Batch(batch, policy) for batch in batches_of(numbered))
    results = [result for batch in _results(workers, batches) for result in batch]

    def as_given(found: Iterable[_FoundT]) -> list[_FoundT]:
        return [each.model_copy(update={"index": int(each.id), "id": slots[int(each.id)].id}) for each in found]

    failures = [slot for slot in slots if isinstance(slot, FailedItem)]
    failures += as_given(each for result in results for each in result.failures)
    counts = sum((Counter(vars(result.summary)) for result in results), Counter[str]())
    return CheckResult(
        passed=not failures and all(result.passed for result in results),
        findings=as_given(each for result in results for each in result.findings),
        notes=as_given(each for result in results for each in result.notes),
        summary=Summary(**{**counts, "failed": len(failures)}),
        failures=sorted(failures, key=lambda failure: failure.index),
    )


class _Pending(NamedTuple):
    project: Project
    document: Document
    description: Description


class CheckRun:
    def __init__(self, workers: Workers, projects: Projects, reading: Reading, *, use_baselines: bool = True) -> None:
        self.checked_files: list[str] = []
        self.emptied_files: list[str] = []
        """Data files that gave no description. A new baseline drops their entries."""
        self._workers = workers
        self._projects = projects
        self._reading = reading
        self._baseline = cache(lambda path: Baseline(path) if path and use_baselines else None)
        self._baseline(projects.default.config.baseline)  # A missing one is an error even if nothing is found.
        self._counts: Counter[str] = Counter()
        self._findings: list[FileFinding] = []
        self._failures: list[FileFailure] = []
        self._skipped: dict[str, SkippedFile] = {}
        self._fails_the_policy = False

    def over(self, sources: Iterable[Walked]) -> FileCheckResult:
        sent: deque[tuple[_Batch, dict[str, _Pending]]] = deque()
        for results in _results(self._workers, self._batches(sources, sent)):
            self._gather(*sent.popleft(), results)
        severities = Counter(f"{finding.severity}s" for finding in self._findings)
        counts = {**self._counts, **severities, "files": len(self.checked_files), "failed": len(self._failures)}
        found = sorted(self._findings, key=lambda each: (each.path, each.line, each.column))
        checked = set(self.checked_files)  # One that a folder skips may also have been named.
        unread = [each for path, each in sorted(self._skipped.items()) if path not in checked]
        kinds = dict(Counter(each.kind for each in unread).most_common())
        return FileCheckResult(
            passed=not (self._fails_the_policy or self._failures),
            findings=[each for each in found if each.severity != "note"],
            notes=[each for each in found if each.severity == "note"],
            summary=FileSummary.model_validate({**counts, "skipped": len(unread), "skipped_by_kind": kinds}),
            skipped=unread,
            failures=sorted(self._failures, key=lambda each: (each.path, each.line or 0)),
        )

    def _batches(self, sources: Iterable[Walked], sent: deque[tuple[_Batch, dict[str, _Pending]]]) -> Iterator[_Batch]:
        """Adds each batch to `sent`, with where its descriptions came from."""
        for project, pending in groupby(self._descriptions(sources), key=lambda each: each.project):
            waiting: dict[str, _Pending] = {}
            for slots in batches_of(_as_slots(pending, waiting)):
                sent.append((_Batch(slots, project.policy), {slot.id: waiting.pop(slot.id) for slot in slots}))
                yield sent[-1][0]

    def _descriptions(self, sources: Iterable[Walked]) -> Iterator[_Pending]:
        for source in sources:
            outcome = self._read(source) if isinstance(source, Source) else source
            if isinstance(outcome, FileFailure):
                self._failures.append(outcome)
            elif isinstance(outcome, SkippedFile):
                self._skipped[outcome.path] = outcome
            else:
                project, document = outcome
                self.checked_files.append(document.name)
                self._failures += document.failures
                self._counts["computed"] += document.computed
                yield from (_Pending(project, document, each) for each in document.descriptions if not each.is_blank)

    def _read(self, source: Source) -> tuple[Project, Document] | FileFailure | SkippedFile:
        project = self._projects.of(source.path.parent)
        may_be_unreadable = not source.was_named and source.name.lower().endswith(_SKIPPED_IF_UNREADABLE)
        try:
            document = Document(source, project.config, self._reading)
        except InputError as error:
            if may_be_unreadable:
                return skipped(source.name, "unreadable", error.detail)
            return FileFailure(path=printable(source.name), line=None, detail=error.detail)
        if may_be_unreadable and document.failures and not document.descriptions:
            return skipped(source.name, "unreadable", f"is {document.failures[0].detail}")
        if document.is_data_without_descriptions:
            self.emptied_files.append(document.name)
            return skipped(source.name, "with no descriptions", "is data in which no description was found")
        return project, document

    def _gather(self, batch: _Batch, pending: dict[str, _Pending], results: Iterable[CheckResult]) -> None:
        failed = [slot for slot in batch.slots if isinstance(slot, FailedItem)]
        for result in results:
            failed += result.failures
            self._counts["descriptions"] += result.summary.descriptions
            self._counts["exempt"] += result.summary.exempt
            kept = [each for each in result.findings if self._keep(each, pending[each.id])]
            self._counts["flagged"] += len({each.id for each in kept})
            for note in result.notes:
                self._keep(note, pending[note.id])
        for item in failed:
            _, document, description = pending[item.id]
            self._failures.append(document.failure(description.offset, item.error.detail))

    def _keep(self, finding: Finding, pending: _Pending) -> bool:
        """Report a finding, unless a comment or the baseline excuses it."""
        project, document, description = pending
        if document.is_disabled(finding, description):
            self._counts["disabled"] += finding.severity != "note"
            return False
        placed = document.placed(finding, description)
        if (baseline := self._baseline(project.config.baseline)) and baseline.claims(placed):
            self._counts["baselined"] += finding.severity != "note"
            return False
        self._findings.append(placed)
        self._fails_the_policy |= project.policy.fails_on(finding.severity)
        return True


def _as_slots(pending: Iterable[_Pending], waiting: dict[str, _Pending]) -> Iterator[ItemOrError]:
    """Notes in `waiting` where each slot came from."""

    def texts() -> Iterator[str]:
        for index, each in enumerate(pending):
            waiting[str(index)] = each
            yield each.description.excerpt.text

    return as_items(texts())
