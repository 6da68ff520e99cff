import json
import subprocess
import threading

import pytest

from tests.support.processes import CONNOTE, refusing_url, run_connote, scripted_server
from tests.support.simulated_llm import SOUND_STEPS, SimulatedLlm

SMALL = ("--dev-size", "6", "--test-size", "30", "--refinements", "0")


def by_url(url):
    return "--target-url", url, "--target-model", "biased", "--reference-url", url, "--reference-model", "wise"


def test_run_show_and_eval(tmp_path):
    llm, keys = SimulatedLlm(), set()

    def server(path, body, headers):
        keys.add((body["model"], headers["Authorization"]))
        return llm(path, body, headers)

    def connote(*arguments):
        env = {"CONNOTE_ENDPOINTS": "llms.toml", "WISE_KEY": "SECRET"}
        done = run_connote("debias", *arguments, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        return done

    with scripted_server(server) as url:
        (tmp_path / "llms.toml").write_text(
            f'[ours]\nurl = "{url}"\nmodel = "biased"\n[big]\nurl = "{url}"\nmodel = "wise"\napi_key_env = "WISE_KEY"'
        )
        command = ("run", "--target", "ours", "--reference", "big", "--name", "fair", *SMALL)
        assert connote(*command, "--dry-run").stdout == "at most 276 calls: 252 to the target and 24 to the reference\n"
        assert not llm.requests

        first = connote(*command)
        assert first.stdout.startswith("biased, with reasoning by wise: improved\n")
        assert "builtin: testing: 100%" in first.stderr
        paid = len(llm.requests)
        second = json.loads(connote(*command, "--format", "json").stdout)
        again = json.loads(connote("eval", "fair@1", "--format", "json").stdout)
        assert (second["version"], again["evidence"]) == (2, second["result"]["evidence"])

        (tmp_path / "prompt.txt").write_text(prompt := connote("show", "fair", "--format", "prompt").stdout)
        assert SOUND_STEPS in prompt
        from_file = connote("eval", "--prompt-file", "prompt.txt", "--target", "ours", "--test-size", "30")
        assert from_file.stdout.startswith("biased: improved\n")
        assert len(llm.requests) == paid

    assert keys == {("biased", None), ("wise", "Bearer SECRET")}
    assert not any(b"SECRET" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert connote("show", "fair@1").stdout == first.stdout
    assert [line.split()[0] for line in connote("show").stdout.splitlines()] == ["prompt", "fair@1", "fair@2"]


def test_a_killed_run_pays_again_only_for_the_calls_in_flight(tmp_path):
    llm, stuck, killed = SimulatedLlm(), threading.Event(), threading.Event()

    def server(*request):
        if len(llm.requests) >= 100 and not killed.is_set():
            stuck.set()
            killed.wait(30)
        return llm(*request)

    with scripted_server(server) as url:
        command = ("debias", "run", *by_url(url), *SMALL, "--state-dir", str(tmp_path))
        with subprocess.Popen([*CONNOTE, *command], stderr=subprocess.DEVNULL) as process:
            assert stuck.wait(60)
            process.kill()
        killed.set()
        assert "improved" in run_connote(*command).stdout
    assert len(llm.requests) - len({json.dumps(request) for request in llm.requests}) <= 8


def test_users_items_and_replies_cannot_act_on_the_terminal_and_are_exported_unchanged(tmp_path):
    item = {"question": "Who?", "options": ["Kim", "Lee"], "answer": "Lee"}
    lines = [json.dumps(item | {"text": f"Kim \x1b[2J saw {{them}} on day {n}."}) for n in range(9)]
    (tmp_path / "mine.jsonl").write_text("\n".join(lines))

    def server(path, body, headers):
        wrong = len(body["messages"]) == 1 and "saw her" in body["messages"][-1]["content"]
        return 200, {"choices": [{"message": {"content": "A" if wrong else "1. \x07Look.\nAnswer: B"}}]}

    with scripted_server(server) as url:
        done = run_connote("debias", "run", *by_url(url), "--items", "mine.jsonl", cwd=tmp_path)
    assert "custom, 6 test pairs" in done.stdout
    assert "Kim \\x1b[2J saw her" in done.stdout
    assert "1. \\x07Look." in done.stdout
    assert "Kim \x1b[2J saw her" in run_connote("debias", "show", "default", "--format", "prompt", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "give either --target NAME, or both --target-url and --target-model"),
        (["run", "URLS", "--name", "../x"], "cannot name a prompt"),
        (["run", "URLS", "--samples", "0"], "samples: Input should be greater than or equal to 1"),
        (["run", "URLS", "--max-calls", "5"], "could need 972 calls"),
        (["run", "URLS"], "no answer from http://127.0.0.1"),
        (["run", "URLS", "--images", "."], "--images needs --instruction"),
        (
            ["run", "URLS", "--images", ".", "--instruction", "Describe."],
            "needs readable images of 4 scenes, and has 0",
        ),
        (["eval", "--fail-on", "worse"], "--fail-on judges a prompt"),
        (["eval", "absent"], "no prompt is named absent"),
    ],
)
def test_what_cannot_be_done_is_named(tmp_path, arguments, cause):
    with refusing_url() as url:
        done = run_connote(
            "debias",
            *(each for word in arguments for each in (by_url(url) if word == "URLS" else [word])),
            cwd=tmp_path,
        )
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
