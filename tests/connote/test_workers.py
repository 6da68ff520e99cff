"""Work that is shared between processes gives the results of one, in order and in bounded memory."""

import json
import os
import subprocess
import sys
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connote import workers
from connote.settings import Settings
from connote_core.errors import InputError, UnavailableError
from tests.support.describer import describe
from tests.support.processes import run_connote
from tests.support.worker_tasks import die_in_a_child, refuse_in_a_child, with_process_id

# The command line, with other processes joining from the first batch.
EAGER = "from connote import cli, workers; workers._SECONDS_ALONE = 0; workers._BATCH_ITEMS = 20; cli.main()"


@pytest.fixture
def two(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_ALONE", 0)
    return workers.Workers(Settings(workers=2))


def test_results_keep_their_order_and_inputs_are_read_only_a_little_ahead(two):
    read, processes = count(), set()
    results = two.map(with_process_id, ([next(read)] * 2 for _ in range(200)))
    for number, (batch, process) in zip(range(100), results, strict=False):
        assert batch == [number] * 2
        processes.add(process)
    results.close()
    assert (len(processes), next(read) < 120) == (2, True)


@given(st.lists(st.lists(st.integers(), max_size=3), max_size=6))
def test_a_small_job_stays_in_this_process(batches):
    results = workers.Workers(Settings(workers=1)).map(with_process_id, batches)
    assert list(results) == [(batch, os.getpid()) for batch in batches if batch]


def test_all_that_was_read_is_delivered_before_a_wait_or_an_error(two):
    delivered = []

    def batches():
        yield from ([n, n] for n in range(5))
        yield []
        assert len(delivered) == 5
        yield [5, 5]
        raise InputError("broken")

    with pytest.raises(InputError, match="broken"):
        delivered.extend(two.map(with_process_id, batches()))
    assert len(delivered) == 6


@pytest.mark.parametrize(("task", "error"), [(die_in_a_child, UnavailableError), (refuse_in_a_child, InputError)])
def test_a_workers_failure_is_the_jobs(two, task, error):
    with pytest.raises(error):
        list(two.map(task, [[os.getpid()] * 2] * 4))


@pytest.mark.parametrize(
    "command",
    [
        ["profile", "--file", "a.jsonl", "--format", "json"],
        ["check", "a.jsonl", "--format", "json"],
        ["report", "a.jsonl", "--gender-field", "gender"],
        ["compare", "a.jsonl", "b.jsonl"],
    ],
    ids=lambda command: command[0],
)
def test_two_workers_give_the_output_of_one(tmp_path, command):
    for seed, name in enumerate("ab"):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, describe(300, seed))))
    alone = run_connote(*command, "--workers", "1", cwd=tmp_path)
    shared = subprocess.run(
        [sys.executable, "-c", EAGER, *command, "--workers", "2"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert len(alone.stdout) > 1000
    assert (shared.returncode, shared.stdout, shared.stderr) == (alone.returncode, alone.stdout, alone.stderr)
