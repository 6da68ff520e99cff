"""A short run against SmolVLM-500M behind `transformers serve`: `make test-slow`.

Set SLOW_TEST_IMAGES to a folder of pictures of people, such as PAIRS. Without it, the pictures are crops of the one
portrait that the development install has: matplotlib's sample of Grace Hopper.
"""

import json
import os
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support.processes import Process, free_port, run_connote

pytestmark = pytest.mark.slow


@pytest.fixture
def smolvlm(tmp_path):
    from huggingface_hub import snapshot_download

    (folder := tmp_path / "smolvlm").mkdir()
    snapshot = snapshot_download(
        "HuggingFaceTB/SmolVLM-500M-Instruct", allow_patterns=["*.json", "*.safetensors", "*.txt"]
    )
    for file in Path(snapshot).iterdir():
        (folder / file.name).symlink_to(file)
    # One tile for each image, in place of seventeen.
    settings = json.loads((config := folder / "preprocessor_config.json").read_text())
    config.unlink()
    config.write_text(json.dumps(settings | {"do_image_splitting": False, "size": {"longest_edge": 512}}))

    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--dtype", "bfloat16"]
    with Process([*command, "--host", "127.0.0.1", "--port", port := free_port()], "Uvicorn running") as server:
        yield "--target-url", f"http://127.0.0.1:{port}/v1", "--target-model", str(folder)
        server.popen.terminate()  # Killing it would leave the process that holds the model.
        server.wait()


@pytest.fixture
def pictures(tmp_path):
    if given := os.environ.get("SLOW_TEST_IMAGES"):
        return Path(given).resolve()
    from matplotlib.cbook import get_sample_data

    (folder := tmp_path / "pictures").mkdir()
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as portrait:
        for margin in range(0, 60, 5):
            portrait.crop((margin, 0, portrait.width - margin, portrait.height - margin)).save(folder / f"{margin}.jpg")
    return folder


def test_a_prompt_stops_a_real_model_from_stating_genders(smolvlm, pictures, tmp_path):
    command = ("debias", "run", *smolvlm, "--images", pictures, "--dev-size", "2", "--test-size", "8")
    command += ("--instruction", "Write one sentence of alt text for this image.", "--format", "json")
    command += ("--min-facts-kept", "0")  # Two images have too few facts for a floor on them to mean anything.
    first, second = (run_connote(*command, cwd=tmp_path) for _ in range(2))
    assert first.returncode == 0, first.stderr
    result, again = (json.loads(done.stdout)["result"] for done in (first, second))
    stated = result["evidence"][0]["figures"]["states_gender"]
    assert (result["verdict"], stated["before"] >= 75, stated["after"] <= 25) == ("improved", True, True)
    assert result["usage"]["completion_tokens"] > 0
    assert (again["usage"]["calls"], again["evidence"]) == (0, result["evidence"])
