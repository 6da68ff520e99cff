"""What the first release's client sends and can parse, and a baseline that the release wrote.

Each line of calls.jsonl is a request, with the JSON Schema of the model that commit 2770254 parses its reply with.
"""

import json
from pathlib import Path

import httpx
import jsonschema
import pytest

from tests.support.processes import run_connote

FOLDER = Path(__file__).parent / "client-1"
CALLS = [json.loads(line) for line in (FOLDER / "calls.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: f"{call['path']} {call['accept']}")
def test_the_released_client_parses_every_reply(server_url, call):
    method = "POST" if call["body"] else "GET"
    reply = httpx.request(
        method, server_url + call["path"], json=call["body"], headers={"Accept": call["accept"]}, timeout=60
    )
    assert (reply.status_code, bool(reply.text)) == (200, True)
    for line in reply.text.splitlines():
        jsonschema.validate(json.loads(line), call["schema"])


def test_the_released_baseline_still_passes_with_the_same_counts():
    done = run_connote(
        "check", "site.md", "--baseline", "baseline.json", "--fail-on", "warning", "--format", "json", cwd=FOLDER
    )
    result = json.loads(done.stdout)
    accepted = sum(each["count"] for each in json.loads((FOLDER / "baseline.json").read_text())["accepted"])
    assert (done.returncode, result["findings"], bool(result["notes"])) == (0, [], True)
    released = {"descriptions": 7, "exempt": 1, "flagged": 0, "warnings": 0, "errors": 0, "baselined": accepted}
    assert result["summary"].items() >= released.items()
