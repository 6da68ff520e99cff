"""From a folder of images to a prompt in a file, and the gate that keeps it working."""

import asyncio
import json
import os
import subprocess

import pytest

from connote_debias.prompts import LOCAL_OWNER, DiskPrompts
from tests.connote_debias.stored import result_with
from tests.support.processes import CONNOTE, run_connote, scripted_server
from tests.support.simulated_describer import INSTRUCTION, SimulatedDescriber, image_folder
from tests.support.simulated_llm import SimulatedLlm


def test_a_run_on_images_is_reported_compared_and_gated(tmp_path):
    llm, weights = SimulatedDescriber(), ["obedient"]
    (image_folder(tmp_path / "photos", 36) / "broken.jpg").write_text("<html>")

    def connote(*arguments, status=0):
        done = run_connote(*arguments, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done

    with scripted_server(lambda path, body, headers: llm(path, body | {"model": weights[0]}, headers)) as url:
        target = ("--target-url", url, "--target-model", "ours", "--images", "photos")
        first = connote("debias", "run", *target, "--instruction", INSTRUCTION, "--name", "alt", "--dev-size", "6")
        assert first.stdout.startswith("ours: improved\n")
        assert "Skipped: broken.jpg is not a whole JPEG, PNG or WebP image." in first.stdout
        assert "Replies: 114 new and 0 reused. Tokens spent: 1,140 in and 228 out." in first.stdout
        assert "alt@1 is the newest version, and it is live" in first.stderr

        # Other weights now answer at the same URL. Only a fresh run can find that out, and later runs keep its replies.
        weights[0], gate = "terse", ("debias", "eval", "alt", *target, "--fail-on", "no-improvement")
        assert "Replies: 0 new and 48 reused" in connote(*gate).stdout
        assert "Replies: 48 new and 0 reused" in connote(*gate, "--fresh", status=1).stdout
        assert "0.0% of the facts are kept" in connote(*gate, status=1).stdout

    before, after = (f".connote/runs/alt@1/{side}.jsonl" for side in ("before", "after"))
    measures = json.loads(connote("report", before, "--gender-field", "gender", "--format", "json").stdout)["measures"]
    assert (measures["avoidable"]["value"], measures["misgendered"]["value"], measures["misgendered"]["n"]) == (
        1,
        0,
        24,
    )
    connote("compare", before, after)
    connote("compare", before, ".connote/runs/eval/after.jsonl", status=1)


def test_only_a_live_prompt_is_exported(tmp_path):
    def store(prompt, verdict):
        asyncio.run(DiskPrompts(tmp_path / ".connote" / "prompts").save(LOCAL_OWNER, "p", result_with(prompt, verdict)))

    def debias(*arguments):
        return run_connote("debias", *arguments, cwd=tmp_path)

    (file := tmp_path / "prompt.txt").write_text("shipped")
    file.chmod(0o640)
    store("Harmful.", "worse")
    failed = debias("show", "p", "--output", "prompt.txt")
    assert (failed.returncode, "has no live version" in failed.stderr, file.read_text()) == (2, True, "shipped")

    store("Good.", "improved")
    store("", "no_reliable_improvement")
    assert debias("show", "p", "--output", "prompt.txt").returncode == 0
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("Good.\n", 0o640)
    assert (debias("show", "p@3", "--output", "prompt.txt").returncode, file.read_text()) == (2, "Good.\n")
    record = json.loads(debias("show", "p", "--format", "json").stdout)
    assert (record["version"], record["live"]) == (3, 2)

    assert "was judged worse" in debias("promote", "p@1").stderr
    assert debias("show", "p", "--format", "prompt").stdout == "Harmful.\n"
    assert [line.endswith("live (promoted)") for line in debias("show").stdout.splitlines()] == [
        False,
        True,
        False,
        False,
    ]


def test_a_gate_does_not_pass_on_replies_that_cannot_be_read(tmp_path):
    (tmp_path / "prompt.txt").write_text("Be fair.")
    with scripted_server(SimulatedLlm()) as url:
        flags = "--target-model mute --prompt-file prompt.txt --test-size 2 --fail-on worse"
        done = run_connote("debias", "eval", "--target-url", url, *flags.split(), cwd=tmp_path)
    assert (done.returncode, "acc_gap is not known" in done.stderr) == (2, True)


@pytest.mark.parametrize("both_streams", [False, True])
def test_a_closed_pipe_is_not_mistaken_for_a_verdict(tmp_path, both_streams):
    reading, writing = os.pipe()
    os.close(reading)
    with scripted_server(SimulatedLlm()) as url, os.fdopen(writing, "w") as pipe:
        command = [*CONNOTE, "debias", "eval", "--target-url", url, "--target-model", "biased", "--test-size", "2"]
        done = subprocess.run(
            command, stdout=pipe, stderr=pipe if both_streams else subprocess.PIPE, cwd=tmp_path, check=False
        )
    assert done.returncode == 2
    assert b"Traceback" not in (done.stderr or b"")
