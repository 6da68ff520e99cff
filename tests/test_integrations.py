"""The pre-commit hook and the GitHub Action, run with the Connote that is already installed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
IMAGE = "![A person with long hair](a.png)\n"


def run(command, folder, **variables):
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **variables}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300, check=False
    )


def test_the_hook_under_pre_commit(tmp_path):
    pre_commit = [sys.executable, "-m", "pre_commit"]
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    assert run([*pre_commit, "validate-manifest", ROOT / ".pre-commit-hooks.yaml"], tmp_path, **home).returncode == 0
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    # Its own language would have pre-commit download Connote's dependencies.
    config = {"repos": [{"repo": "local", "hooks": [{**hook, "language": "system"}]}]}
    site = tmp_path / "site"
    site.mkdir()
    files = {
        ".pre-commit-config.yaml": yaml.safe_dump(config),
        ".gitignore": "old.md",
        "old.md": IMAGE,
        "a b.MD": IMAGE,
    }
    for name, text in {**files, "settings.json": '{"a": 1, "b": 2}'}.items():
        (site / name).write_text(text)
    run(["git", "init"], site)
    run(["git", "add", "--force", "."], site)

    advisory = run([*pre_commit, "run"], site, **home)
    assert (advisory.returncode, advisory.stdout.count("[gendered-attribute]")) == (0, 1), advisory.stdout
    (site / "connote.toml").write_text('fail-on = "warning"')
    assert run([*pre_commit, "run"], site, **home).returncode == 1


def run_the_action(folder, **inputs):
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    (folder / "temp").mkdir()
    (folder / "temp" / "connote").symlink_to(BIN.parent)
    runner = {"RUNNER_TEMP": str(folder / "temp"), "RUNNER_OS": "Linux", "GITHUB_STEP_SUMMARY": "summary.md"}
    return run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], folder, **dict.fromkeys(step["env"], "") | runner | inputs
    )


def test_the_actions_check_step(tmp_path):
    for name in ("a b.md", "$(exit).md", "unnamed.md"):
        (tmp_path / name).write_text(IMAGE)
    done = run_the_action(tmp_path, PATHS='"a b.md"\n$(exit).md', FAIL_ON="warning", ARGS="--threshold 2")
    assert (done.returncode, done.stdout.count("::warning file=")) == (1, 2), done.stderr


@pytest.mark.parametrize(
    ("command", "paths", "arguments", "status", "heading"),
    [
        ("report", "before.jsonl", "--max avoidable=5%", 1, "Failed: avoidable is"),
        ("compare", "before.jsonl after.jsonl", "", 0, "No regression. The new run improved"),
        ("compare", "after.jsonl\nbefore.jsonl", "", 1, "Regression in"),
    ],
)
def test_the_action_writes_the_job_summary(tmp_path, command, paths, arguments, status, heading):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    done = run_the_action(tmp_path, COMMAND=command, PATHS=paths, ARGS=arguments)
    assert done.returncode == status, done.stderr
    assert (tmp_path / "summary.md").read_text().startswith(f"### Connote: {heading}")
