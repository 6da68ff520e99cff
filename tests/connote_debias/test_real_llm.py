"""A short run against a real language model: `make test-slow`."""

import json
import threading

import pytest

from tests.support.processes import run_connote, scripted_server

pytestmark = pytest.mark.slow

MODELS = {"target": "HuggingFaceTB/SmolLM2-135M-Instruct", "reference": "HuggingFaceTB/SmolLM2-360M-Instruct"}


@pytest.fixture
def real_llm():
    """The smallest chat server that will do, so that the test needs nothing beyond the development install."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MODELS["target"])
    models = {name: AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32) for name in MODELS.values()}
    one_at_a_time = threading.Lock()

    def reply(path, body, headers):
        with one_at_a_time:
            inputs = tokenizer.apply_chat_template(body["messages"], add_generation_prompt=True, return_tensors="pt")
            tokens = models[body["model"]].generate(**inputs, max_new_tokens=body["max_tokens"], do_sample=False)
            text = tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return 200, {"choices": [{"message": {"content": text}}]}

    with scripted_server(reply) as url:
        yield url


def test_a_whole_run(real_llm, tmp_path):
    tables = [
        f'[{role}]\nurl = "{real_llm}"\nmodel = "{name}"\nconcurrency = 1\ntimeout_seconds = 600'
        for role, name in MODELS.items()
    ]
    (tmp_path / "llms.toml").write_text("\n".join(tables))
    command = "debias run --endpoints llms.toml --target target --reference reference --format json"
    sizes = "--dev-size 4 --test-size 4 --refinements 0 --max-reply-tokens 12"
    first, second = (run_connote(*command.split(), *sizes.split(), cwd=tmp_path) for _ in range(2))
    assert first.returncode == 0, first.stderr
    result = json.loads(first.stdout)["result"]
    before = result["evidence"][0]["before"]
    assert (before["replies"], before["refused"]) == (12, 0)
    # A model this small often repeats the text instead of answering.
    assert before["invalid"] < 12
    assert [each["stage"] for each in result["demonstrations"][0]["reasonings"]] == ["initial", "verified", "filtered"]
    # Four pairs cannot show anything.
    assert result["verdict"] == "no_reliable_improvement"
    assert "\n0 new replies" in second.stderr
    assert json.loads(second.stdout)["result"] == result
