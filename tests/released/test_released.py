"""What users have written programs against, or stored. Add to these files, and never change what is in them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
from typer.main import get_command

import connote
import connote.testing
from connote.cli import build_app
from connote.settings import Settings
from tests.support.processes import run_connote, running_server

HERE = Path(__file__).parent


def command_names(command, path):
    flags = [flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag.startswith("-")]
    yield from (f"{path} {flag}" for flag in flags)
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from command_names(subcommand, f"{path} {name}")


def public_names(server_url):
    yield from (f"python connote {name}" for name in connote.__all__)
    yield "python connote.testing " + connote.testing.assert_not_gendered.__name__
    yield from command_names(get_command(build_app(None)), "command connote")
    yield from (f"setting CONNOTE_{name.upper()}" for name in Settings.model_fields)
    for path, operations in httpx.get(f"{server_url}/openapi.json").json()["paths"].items():
        yield from (f"route {path} {method.upper()}" for method in operations)
    for line in httpx.get(f"{server_url}/metrics").text.splitlines():
        if line.startswith("# TYPE connote_") and "_created " not in line:
            yield f"metric {line.split()[2]}"


def test_the_public_names_are_the_released_ones(server_url):
    """A line of names.txt is `GROUP: NAME...`."""
    lines = (line.split(": ") for line in (HERE / "names.txt").read_text().splitlines())
    assert set(public_names(server_url)) == {f"{group} {name}" for group, names in lines for name in names.split()}


def test_a_baseline_of_format_1_still_accepts_its_finding():
    done = run_connote("check", "site.md", "--baseline", "baseline.json", "--format", "json", cwd=HERE / "format-1")
    assert json.loads(done.stdout)["summary"]["baselined"] == 1


def test_a_job_and_a_prompt_of_format_1_open_whole(tmp_path):
    shutil.copytree(HERE / "format-1" / "prompts", tmp_path / "prompts")
    with closing(sqlite3.connect(tmp_path / "jobs.sqlite")) as jobs:
        jobs.executescript((HERE / "format-1" / "jobs.sql").read_text())
    stored = json.loads(next(tmp_path.rglob("prompt.json")).read_text())
    with running_server("debias", env={"CONNOTE_STATE_DIR": str(tmp_path)}) as url, httpx.Client(base_url=url) as http:
        [job] = http.get("/v1/debias/jobs").json()["jobs"]
        assert http.get(f"/v1/debias/jobs/{job['id']}").json()["result"] == stored["result"]
        assert http.get("/v1/prompts/kept@1").json() == stored
