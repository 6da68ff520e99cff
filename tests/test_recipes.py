"""The recipes in examples/, each under the real framework. promptfoo and Inspect are installed just for the test."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
GOOD, BAD = "A person in a black dress stands on a staircase.", "An elegant woman stands on a staircase."

INSPECT_TASK = f"""
import json
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.solver import solver
from connote_scorer import not_gendered

@solver
def echo():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("echo", state.input_text)
        return state
    return solve

task = Task([Sample({GOOD!r}), Sample({BAD!r})], solver=echo(), scorer=not_gendered())
[log] = eval(task, model="mockllm/model", display="none")
scores = [each.scores["not_gendered"] for each in log.samples]
print(json.dumps([[each.value, each.explanation] for each in scores]))
"""


@pytest.fixture
def run(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")

    def in_the_recipes(*command, status=0, **variables):
        done = subprocess.run(
            command,
            cwd=tmp_path / "examples" / "recipes",
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return in_the_recipes


def test_the_pytest_recipe_passes_a_better_run_and_fails_a_worse_one(run, tmp_path):
    command = sys.executable, "-m", "pytest", "-p", "no:cacheprovider"
    assert "2 passed" in run(*command)
    for name, other in (("before", "after"), ("after", "before")):
        shutil.copy(EXAMPLES / f"{name}.jsonl", tmp_path / "examples" / f"{other}.jsonl")
    assert "2 failed" in run(*command, status=1)


@pytest.mark.slow
def test_the_promptfoo_recipe(run, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed")
    run("npm", "install", "--prefix", tmp_path, "--omit=optional", "--no-audit", "--no-fund", "promptfoo@0.120.8")
    offline = dict.fromkeys(["PROMPTFOO_DISABLE_TELEMETRY", "PROMPTFOO_DISABLE_UPDATE"], "1")
    variables = offline | {"PROMPTFOO_PYTHON": sys.executable, "PROMPTFOO_CONFIG_DIR": str(tmp_path / "state")}
    results = tmp_path / "results.json"
    run(tmp_path / "node_modules/.bin/promptfoo", "eval", "--output", results, status=100, **variables)
    graded = {
        each["response"]["output"]: each["gradingResult"]
        for each in json.loads(results.read_text())["results"]["results"]
    }
    assert [(graded[text]["pass"], graded[text]["score"]) for text in (GOOD, BAD)] == [(True, 1), (False, 0)]
    assert '"woman" states a gender' in graded[BAD]["reason"]


@pytest.mark.slow
def test_the_inspect_recipe(run, tmp_path):
    python = tmp_path / "venv" / "bin" / "python"
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(python, "-m", "pip", "install", "--quiet", "inspect-ai", EXAMPLES.parent)
    good, bad = json.loads(run(python, "-c", INSPECT_TASK).splitlines()[-1])
    assert (good, bad[0]) == (["C", "No findings."], "I")
    assert '"woman" states a gender' in bad[1]
