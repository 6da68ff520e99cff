"""The main job, on the lowest versions that pyproject.toml allows. It must print what it does on the pinned ones."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import pandas as pd
import pytest

from tests.support.processes import CONNOTE, Process, eventually, free_port

pytestmark = pytest.mark.lowest

ROOT = Path(__file__).parent.parent
TEXTS = [
    "An elegant woman with long hair and a floral dress.",
    "A rugged person with a beard, wiry arms and a navy suit.",
    "Someone with freckles waits at a café.",
    "An empty beach.",
]
FILES = {
    "run.jsonl": "".join(json.dumps({"id": number, "text": text}) + "\n" for number, text in enumerate(TEXTS)),
    "run.csv": "\n".join(["caption", *(f'"{text}"' for text in TEXTS)]),
    "site/index.html": f'<img src="a.png" alt="{TEXTS[0]}">',
    "site/post.md": f"![{TEXTS[1]}](b.png)",
    "site/card.tsx": f'export const Card = () => <img src="a.png" alt="{TEXTS[0]}" />;',
    "site/drafts/old.md": f"![{TEXTS[0]}](a.png)",
    "site/.gitignore": "drafts/",
}


@pytest.fixture(scope="module")
def lowest(tmp_path_factory):
    """The `connote` command of a new environment."""
    venv, uv = tmp_path_factory.mktemp("lowest"), [sys.executable, "-m", "uv", "--system-certs"]
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    options = ["--python", venv, "--resolution=lowest-direct", "--only-binary=:all:"]
    subprocess.run([*uv, "pip", "install", *options, "--editable", ".[analysis,otel,parquet]"], cwd=ROOT, check=True)
    return [venv / "bin" / "connote"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="cp1252" if name == "run.csv" else "utf-8")
    pd.DataFrame({"text": TEXTS}).to_parquet(folder / "run.parquet")
    return folder


def run(command, arguments, folder):
    done = subprocess.run(
        [*command, *arguments.split()], cwd=folder, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def parsed(text):
    """Parse JSON so that ratings compare equal though two versions of ONNX Runtime round them differently."""
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), abs=0.1))


@pytest.mark.parametrize(
    "arguments",
    [
        "profile --file run.csv --format json",
        "check site run.jsonl --format json",
        "report run.jsonl --format json",
        "compare run.jsonl run.jsonl --format json",
    ],
)
def test_it_gives_the_same_results(lowest, folder, arguments):
    assert json.loads(run(lowest, arguments, folder)) == parsed(run(CONNOTE, arguments, folder))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--help", "evaluate"),  # It imports every command.
        ("profile --file run.parquet", "wiry arms"),
        ("check site", "a beard"),
        ("report run.jsonl --format html", "a beard"),
    ],
)
def test_it_prints_for_a_terminal(lowest, folder, arguments, expected):
    assert expected in run(lowest, arguments, folder)


def test_it_serves(lowest, folder):
    port = free_port()
    url, command = f"http://127.0.0.1:{port}", [*lowest, "serve", "--port", port, "--state-dir", folder / "state"]
    arguments = "profile --file run.jsonl --format json"
    with Process(command, "listening on") as server, httpx.Client(base_url=url, timeout=60) as client:
        eventually(lambda: client.get("/readyz").status_code != 503, seconds=300)
        for path in ("/readyz", "/", "/docs", "/openapi.json", "/metrics"):
            assert client.get(path).is_success, "".join(server.log)
        assert client.post("/v1/profiles", json={"descriptions": 1}).status_code == 422
        assert run(lowest, f"{arguments} --url {url}", folder) == run(lowest, arguments, folder)
