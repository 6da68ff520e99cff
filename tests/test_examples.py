"""Runs each page's examples, in order, in a folder that has the files that they name.

A command that needs a large model, a cluster or a long time is not run. Its flags, target or extra must still exist.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from connote_predictor.backends.lite import BUNDLED_CUE_MODEL, BUNDLED_MODEL
from connote_predictor.ratings_file import BUNDLED_RATINGS
from tests.support.processes import running_server, scripted_server
from tests.support.raters import simulate
from tests.support.simulated_describer import SimulatedDescriber, image_folder
from tests.support.simulated_llm import SimulatedLlm

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]
TEXTS = ["She has long hair and a firm jaw.", "He has a beard and green eyes.", "Someone with freckles."]

STAND_INS = f"""
set -eo pipefail
connote() {{
    case $1 in serve | train | distill | export | verify) set -- "$@" --help ;; esac
    {sys.executable} -m connote "$@"
}}
curl() {{ command curl --silent --show-error --fail-with-body "$@"; }}
make() {{ command make --dry-run --directory {ROOT} "$@"; }}
pip() {{ grep --fixed-strings --line-regexp "$2" extras.txt; }}
docker() {{ :; }}; helm() {{ :; }}; kubectl() {{ :; }}  # tests/deploy covers these.
"""


def any_llm(path, body, headers, simulated=SimulatedLlm()):  # noqa: B008
    if body is None:
        return 404, {}
    asked = body["messages"][-1]["content"]
    if isinstance(asked, list):
        return SimulatedDescriber()(path, {**body, "model": "obedient"}, headers)
    if "response_format" in body or asked.startswith("How likely"):
        text = json.dumps({"attributes": []}) if "response_format" in body else str(len(asked) % 7 + 1)
        return 200, {"choices": [{"message": {"content": text}}]}
    return simulated(path, {**body, "model": "biased" if body["model"] in ("ours", "small") else "wise"}, headers)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with scripted_server(any_llm) as llm:
        tables = [f'[{name}]\nurl = "{llm}"\nmodel = "{name}"\n' for name in ("ours", "big", "small", "large")]
        (folder / "endpoints.toml").write_text("".join(tables))
        env = {"CONNOTE_ENDPOINTS": str(folder / "endpoints.toml"), "CONNOTE_STATE_DIR": str(folder)}
        with running_server(env=env) as connote:
            yield connote, llm, folder / "endpoints.toml"


def furnish(folder, endpoints):
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    run = "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(TEXTS))
    files = {
        "extras.txt": "\n".join(f".[{extra}]" for extra in extras),
        "captions.csv": "\n".join(["caption", *TEXTS]),
        "chapter.txt": "\n\n".join(TEXTS),
        "main.jsonl": run,
        "branch.jsonl": run,
        "labelled.jsonl": json.dumps({"sentence": TEXTS[2], "attributes": ["freckles"]}),
        "books.csv": "file,author_gender\n" + "".join(f"{n}.txt,{('female', 'male')[n % 2]}\n" for n in range(4)),
        **{f"novels/{n}.txt": "\n\n".join(TEXTS * (n + 1)) for n in range(4)},
        "ratings.csv": simulate(0).drop(columns="truth").to_csv(index=False),
        "deploy/.keep": "",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    image_folder(folder / "photos", 24)
    shutil.copy(endpoints, folder)
    shutil.copytree(ROOT / "examples", folder / "examples")
    for name in ("held_out.csv", "last-year.csv"):
        shutil.copy(BUNDLED_RATINGS, folder / name)
    shutil.copytree(BUNDLED_CUE_MODEL, folder / "my-cues")
    for name in ("my-lite", "my-model"):
        shutil.copytree(BUNDLED_MODEL, folder / name)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, servers, tmp_path):
    if missing := [program for program in ("bash", "curl", "make", "openssl") if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    connote, llm, endpoints = servers
    furnish(tmp_path, endpoints)
    text = re.sub(r"(http://)?(localhost|127\.0\.0\.1):8000", connote, page.read_text("utf-8"))
    text = re.sub(r"http://(localhost:8080|127\.0\.0\.1:8001)/v1|https://llm\.example\.com/v1", llm, text)
    env = {"COLUMNS": "80", "PYTHONIOENCODING": "utf-8", "GITHUB_STEP_SUMMARY": "summary.md"}

    def run(*command):
        environment = {**os.environ, **env, "CONNOTE_ENDPOINTS": "endpoints.toml"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-1000:]}\n{done.stderr}"
        return done.stdout

    blocks = BLOCK.findall(text)
    for language, block in blocks:
        if language == "sh":
            run("bash", "-c", STAND_INS + block)
        elif language == "console":
            command, _, shown = block.removeprefix("$ ").partition("\n")
            # A line of "..." stands for lines that the page leaves out.
            pattern = "(?:.*\n)*?".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
            printed = run("bash", "-c", STAND_INS + command)
            assert re.fullmatch(pattern, printed), printed
    if python := [block for language, block in blocks if language == "python"]:
        run(sys.executable, "-c", "\n".join(python))
