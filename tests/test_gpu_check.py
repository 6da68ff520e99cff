import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import pytest

pytest.importorskip("peft")

# What a bare GPU machine lacks. vLLM is hidden only to keep this quick.
BARE = "import sys; sys.modules.update(dict.fromkeys(['pydantic', 'onnxruntime', 'fastapi', 'vllm']))"


def test_the_gpu_check_passes_on_a_cpu_with_only_torch_transformers_and_peft():
    script = f"{BARE}; from benchmarks.gpu_check import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "--device", "cpu", "--random", "tiny", "--phrases", "40"],
        cwd=Path(__file__).parent.parent,
        env={**os.environ, "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines() if line.endswith(": ok")] == ["float32", "bfloat16"]


def test_no_batch_is_timed_twice_and_the_median_is_reported(monkeypatch):
    from benchmarks import gpu_check

    check = gpu_check.Check(Namespace(device="cpu", random="tiny", phrases=40))
    times, timed = iter([0.01, *[1] * 99]), []
    monkeypatch.setattr(gpu_check, "seconds", lambda work, _device: work() or next(times))
    rate = check._median_rate(timed.append, budget=200)
    assert sum(map(len, timed)) == 3 * 40
    assert rate == len(timed[0]) / 3


def test_the_share_of_the_matrix_product_rate_is_given_for_each_batch_size(monkeypatch, capsys):
    from benchmarks import matmul_share

    monkeypatch.setattr(sys, "argv", ["", "--device", "cpu", "--shape", "tiny", "--batch-tokens", "256", "512"])
    matmul_share.main()
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines() if "%" in line] == ["256", "512"]
