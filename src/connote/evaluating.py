"""`connote.check`, `connote.report` and `connote.compare`: the three commands as functions."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, overload

from connote.api import shared_engine
from connote.linting.config import Projects
from connote.linting.document import Reading
from connote.linting.ignoring import Ignoring
from connote.linting.records import FileCheckResult
from connote.linting.run import CheckRun, check_items
from connote.linting.walking import sources
from connote.runs.comparison import compare_runs
from connote.runs.reading import RunOptions, RunSource, records_as_inputs
from connote.runs.records import Comparison, Report
from connote.runs.report import report_run
from connote.settings import Settings
from connote.workers import Workers
from connote_core.checks.records import CheckResult
from connote_core.profiling.items import Input


@overload
def check(descriptions: os.PathLike[str], *, url: str | None = None, **policy: Any) -> FileCheckResult: ...
@overload
def check(descriptions: Input | Iterable[Input], *, url: str | None = None, **policy: Any) -> CheckResult: ...
def check(
    descriptions: os.PathLike[str] | Input | Iterable[Input], *, url: str | None = None, **policy: Any
) -> CheckResult | FileCheckResult:
    """Check one description, a list of strings or records, or the file or folder at a `Path`.

    Keywords are the settings of `connote.toml`, such as `fail_on="warning"`, and override the working folder's.
    """
    projects, workers = Projects(**policy), _workers(url)
    if isinstance(descriptions, os.PathLike):
        found = sources([os.fspath(descriptions)], Ignoring(projects), _warn)
        return CheckRun(workers, projects, Reading(_warn)).over(found)
    if isinstance(descriptions, str) and Path(descriptions[-100:]).suffix and os.path.isfile(descriptions):  # noqa: PTH113
        _warn(f"{descriptions} is taken as the text itself; to check the file, pass a pathlib.Path")
    many = [descriptions] if isinstance(descriptions, str | Mapping) else descriptions
    inputs = records_as_inputs(many, RunOptions(_warn, projects.default.config.field))
    return check_items(workers, inputs, projects.default.policy)


def report(
    run: RunSource,
    *,
    gender_field: str | None = None,
    id_field: str | None = None,
    limits: Mapping[str, float] | None = None,
    seed: int = 0,
    url: str | None = None,
    **policy: Any,
) -> Report:
    """Measure one run: a file's path, or a list of strings or records. `limits` is the command's `--max`."""
    project = Projects(**policy).default
    options = RunOptions(_warn, project.config.field, id_field, gender_field)
    return report_run(run, options, project.policy, _workers(url), limits or {}, seed)


def compare(
    old: RunSource,
    new: RunSource,
    *,
    gender_field: str | None = None,
    id_field: str | None = None,
    tolerances: Mapping[str, float] | None = None,
    seed: int = 0,
    url: str | None = None,
    **policy: Any,
) -> Comparison:
    """Compare two runs over the same images. Each is a file's path, or a list of strings or records."""
    project = Projects(**policy).default
    options = RunOptions(_warn, project.config.field, id_field, gender_field)
    return compare_runs(old, new, options, project.policy, _workers(url), tolerances or {}, seed)


def _workers(url: str | None) -> Workers:
    """One process, since a spawned one would run the caller's script again."""
    return Workers(Settings.load(url=url, workers=1), shared_engine(url))


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=2)
