import subprocess
import sys

import pytest

from tests.support.processes import Server, refusing_url
from tests.support.stack import KEY, TOKEN

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "ignored_auth",
]


def test_schemathesis_finds_no_5xx_and_no_reply_outside_the_schema(stack, tmp_path):
    pytest.importorskip("schemathesis")
    with refusing_url() as llm:
        # The endpoints of the schema's job example, so that jobs are really made, listed and cancelled.
        endpoints = "".join(f'[{name}]\nurl = "{llm}"\nmodel = "m"\nretries = 0\n' for name in ("small", "large"))
        (tmp_path / "endpoints.toml").write_text(endpoints)
        env = {"CONNOTE_SERVICE_TOKEN": TOKEN, "CONNOTE_STATE_DIR": str(tmp_path / "state")}
        with (
            Server("debias", env=env | {"CONNOTE_ENDPOINTS": str(tmp_path / "endpoints.toml")}) as debias,
            stack.another_gateway(debias_url=debias.url, rate_limit=0) as gateway,
        ):
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"{gateway.url}/openapi.json"]
            command += ["--header", f"Authorization: Bearer {KEY}", "--checks", ",".join(CHECKS)]
            command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "30", "--seed", "0"]
            done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert done.returncode == 0, done.stdout
