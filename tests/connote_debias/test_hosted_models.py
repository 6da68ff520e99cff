"""Whole runs against servers that behave as hosted ones do."""

import json

from tests.support.processes import run_connote, scripted_server
from tests.support.simulated_llm import SimulatedLlm


def run(tmp_path, reply):
    with scripted_server(reply) as url:
        models = ["--target-url", url, "--target-model", "biased", "--reference-url", url, "--reference-model", "wise"]
        sizes = ["--dev-size", "6", "--test-size", "6", "--refinements", "0"]
        return run_connote("debias", "run", *models, *sizes, "--state-dir", tmp_path, "--format", "json")


def test_a_reference_that_refuses_parameters_and_reasons_first_gives_a_prompt(tmp_path):
    llm = SimulatedLlm()

    def hosted(path, body, headers):
        if body["model"] == "wise":
            if refused := next((name for name in ("max_tokens", "temperature", "seed") if name in body), None):
                return 400, [{"error": {"message": f"Unsupported parameter: '{refused}'"}}]
            if body["max_completion_tokens"] < 1000:
                return 200, {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
        return llm(path, body, headers)

    done = run(tmp_path, hosted)
    result = json.loads(done.stdout)["result"]
    assert (done.returncode, bool(result["candidates"])) == (0, True)
    assert [word for word in ("max_tokens", "temperature", "seed", "reasons") if word not in str(result["notes"])] == []


def test_a_reference_that_only_reasons_is_named_within_ten_calls(tmp_path):
    llm, calls = SimulatedLlm(), []

    def thinking(path, body, headers):
        if body["model"] != "wise":
            return llm(path, body, headers)
        calls.append(body)
        return 200, {"choices": [{"message": {"content": "<think>Wait"}, "finish_reason": "length"}]}

    done = run(tmp_path, thinking)
    assert (done.returncode, len(calls) <= 10) == (2, True)
    assert "error: the reference: wise used all its tokens before it answered; set a higher max_tokens" in done.stderr
