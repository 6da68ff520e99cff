import csv
import io
import json
import os
import select
import subprocess
import sys

import httpx
import pytest

import connote
from tests.support.processes import CONNOTE, json_lines, refusing_url, run_connote, running_server, scripted_server

TEXT = "A person with a firm jaw and long hair."
JSONL = ("--format", "jsonl")


def test_the_table_shows_both_attributes_with_bars():
    done = run_connote("profile", TEXT, env={"PYTHONIOENCODING": "utf-8"})
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[2].split() == [
        "a",
        "firm",
        "jaw",
        "3.2",
        "██▊",
        "6.1",
        "█████▎",
        "4.3",
        "███▊",
        "-2.9",
        "man",
        "human",
    ]
    assert done.stdout.splitlines()[3].startswith("  long hair ")


def test_a_terminal_without_unicode_gets_plain_bars():
    done = run_connote("profile", f"😀 {TEXT}", env={"PYTHONIOENCODING": "ascii"})
    assert "6.1 ##### " in done.stdout


@pytest.mark.parametrize(
    ("command", "path", "field"),
    [
        ("profile", "profiles", "descriptions"),
        ("score", "scores", "phrases"),
        ("extract", "attributes", "descriptions"),
    ],
)
def test_the_command_and_the_server_give_equal_results(server_url, tmp_path, command, path, field):
    inputs = [
        {"id": f"n{number}", "text": f"{number} men with grey beards. She is {word}."}
        for number in range(150)
        for word in ("tall", "bald")
    ]
    (tmp_path / "in.json").write_text(json.dumps(inputs))
    expected = httpx.post(f"{server_url}/v1/{path}", json={field: inputs}, timeout=60).json()
    for where in ([], ["--url", server_url]):
        assert (
            json.loads(run_connote(command, "--file", tmp_path / "in.json", "--format", "json", *where).stdout)
            == expected
        )


def test_arguments_files_and_standard_input_are_numbered_as_one(tmp_path):
    (tmp_path / "a.csv").write_text("ID;Alt\nx;He is bald.\n", encoding="utf-16")
    done = run_connote(
        "extract", TEXT, "--file", tmp_path / "a.csv", "--file", "-", *JSONL, stdin=b"She has freckles.\n"
    )
    assert [(row["index"], row["id"], row["attributes"][0]["phrase"]) for row in json_lines(done.stdout)] == [
        (0, "0", "a firm jaw"),
        (1, "x", "a bald head"),
        (2, "2", "freckles"),
    ]


def test_reading_options():
    done = run_connote("extract", "--split", "paragraph", *JSONL, stdin=b"She has long\nhair.\n\nHe is tall.")
    assert [row["attributes"][0]["phrase"] for row in json_lines(done.stdout)] == ["long hair", "a tall build"]
    done = run_connote("score", "--field", "b", "--no-lookup", "--format", "csv", stdin=b"a,b\n1,long hair\n")
    assert [(row["phrase"], row["source"]) for row in csv.DictReader(io.StringIO(done.stdout))] == [
        ("long hair", "model")
    ]


def test_a_bad_item_or_file_is_named_and_the_rest_are_done(tmp_path):
    (tmp_path / "bad.csv").write_bytes(bytes(range(256)))
    done = run_connote(
        "profile",
        b"caf\xe9",
        "--file",
        tmp_path / "bad.csv",
        "--file",
        tmp_path / "gone\x1b",
        "--file",
        "-",
        *JSONL,
        stdin=b'{"text": "x"}\n{"torn\n',
    )
    assert [row.get("error", {}).get("code") for row in json_lines(done.stdout)] == [
        "invalid_unicode",
        None,
        "unreadable_record",
    ]
    assert done.returncode == 2
    for message in ("bad.csv: is a binary file", "gone\\x1b: cannot be read: No such file", "2 of 3 items failed"):
        assert message in done.stderr


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["score", "x", "--model", "no such model"], {}, "neither a folder nor"),
        (["score", "x"], {"CONNOTE_QUEUE_SIZE": "many"}, "CONNOTE_QUEUE_SIZE: Input should be a valid integer"),
        (["score", "x", "--url", "localhost"], {}, "URL must look like"),
        (["extract", "x", "--narrow"], {"CONNOTE_URL": "http://127.0.0.1:1"}, "--narrow has no effect with --url"),
        (["extract", "x", "--vocabulary", "missing.toml"], {}, "missing.toml"),
        (["extract", "--file", "."], {}, "cannot be read"),
        (["serve", "--host", "0.0.0.0"], {}, "--allow-unauthenticated"),
        (["serve", "--port", "0", "--model", "no such model"], {}, "neither a folder nor"),
        (["serve", "--port", "70000"], {}, "port: Input should be less"),
        (["evaluate", "--calibrate"], {}, "give either --ratings"),
    ],
)
def test_a_command_that_cannot_start_says_why(arguments, env, cause):
    done = run_connote(*arguments, env=env)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_an_unreachable_server_is_exit_2():
    with refusing_url() as url:
        done = run_connote("profile", TEXT, "--url", url, "--format", "json")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"no answer from {url}" in done.stderr


def test_a_stream_that_is_cut_off_keeps_what_arrived():
    event = {"event": "profile", **connote.profile(TEXT).model_dump(mode="json")}
    with scripted_server(lambda *_: (200, f"{json.dumps(event)}\n".encode())) as url:
        done = run_connote("profile", TEXT, TEXT, "--url", url, "--format", "json")
    assert (done.returncode, len(json.loads(done.stdout)["profiles"])) == (2, 1)
    assert "was cut off" in done.stderr


def test_a_port_in_use_is_named(server_url):
    assert "already in use" in run_connote("serve", "--port", server_url.rpartition(":")[2]).stderr


def test_a_flag_overrides_its_variable(tmp_path):
    (tmp_path / "own.csv").write_text("attribute,woman,man,nonbinary\nlong hair,1,2,3\n")
    done = run_connote(
        "score", "long hair", *JSONL, "--human-ratings", tmp_path / "own.csv", env={"CONNOTE_HUMAN_RATINGS": "missing"}
    )
    assert json.loads(done.stdout)["ratings"] == {"woman": 1, "man": 2, "nonbinary": 3}


def test_the_predictor_can_be_served_alone():
    with running_server("predictor") as url, connote.Client(url) as client:
        assert client.score("thin arms") == connote.score("thin arms")
        with pytest.raises(connote.ResponseError, match="Not Found"):
            client.extract(TEXT)


def piped(*arguments, **streams):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([*CONNOTE, *map(str, arguments)], **streams)


@pytest.mark.skipif(os.name != "posix", reason="needs select on pipes")
def test_each_line_of_a_pipe_is_answered_before_the_next_is_sent():
    with piped("profile", *JSONL) as process:
        for index in range(3):
            process.stdin.write(f"{TEXT}\n".encode())
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["index"] == index


@pytest.mark.parametrize("output", ["table", "jsonl"])
def test_a_reader_that_stops_early_gets_no_traceback(tmp_path, output):
    (tmp_path / "long.txt").write_text(f"{TEXT}\n" * 5_000)
    with piped("profile", "--file", tmp_path / "long.txt", "--format", output) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal_and_kept_out_of_the_results(tmp_path):
    (tmp_path / "a.txt").write_text(f"{TEXT}\n" * 20)
    screen, terminal = os.openpty()
    done = subprocess.run(
        [*CONNOTE, "profile", "--file", tmp_path / "a.txt", *JSONL],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        check=True,
    )
    shown = os.read(screen, 100_000)
    os.close(screen)
    os.close(terminal)
    assert b"Reading" in shown
    assert len(json_lines(done.stdout.decode())) == 20


def run_without(packages, *arguments):
    script = f"import sys; sys.modules.update(dict.fromkeys({packages})); from connote.cli import main; main()"
    return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=False)


def test_the_main_job_imports_nothing_heavy():
    assert (
        "a firm jaw"
        in run_without(["torch", "transformers", "fastapi", "httpx", "huggingface_hub"], "profile", TEXT).stdout
    )


@pytest.mark.parametrize(
    ("arguments", "extra"),
    [
        (["distill", "--out", "x"], "train"),
        (["train", "--ratings", "x", "--out", "x"], "train"),
        (["export", "--out", "x"], "transformers"),
        (["score", "x", "--backend", "vllm"], "vllm"),
    ],
)
def test_a_missing_extra_names_its_install_line(arguments, extra):
    done = run_without(["torch", "transformers", "peft", "onnx"], *arguments)
    assert done.returncode == 2
    assert f'pip install ".[{extra}]"' in done.stderr
