import os
import subprocess
import sys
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
