import os
import subprocess
import sys
import zipfile
from pathlib import Path

import typer

ROOT = Path(__file__).parents[2]

OFFLINE_RUN = """
import socket, sys

def refuse(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX):
        raise SystemExit("used the network")

sys.addaudithook(refuse)
from connote.cli import main
main()
"""


def test_the_wheel_runs_outside_the_checkout_with_no_network_or_home(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # -S leaves out the editable install, so only the wheel's own files can be found.
    path = os.pathsep.join([str(tmp_path / "site"), str(Path(typer.__file__).parents[1])])
    printed = subprocess.check_output(
        [
            sys.executable,
            "-S",
            "-c",
            OFFLINE_RUN,
            "profile",
            "--format",
            "csv",
            "A person with a firm jaw and wiry arms.",
        ],
        cwd=tmp_path,
        env={"PYTHONPATH": path, "HOME": str(tmp_path / "missing")},
        text=True,
    )
    assert [row.split(",")[3] for row in printed.splitlines()[1:]] == ["a firm jaw", "wiry arms"]
    assert list((tmp_path / "site").glob("connote_training/lexicon/*.csv"))
    assert list((tmp_path / "site").glob("*.dist-info/licenses/NOTICE"))
    assert not (tmp_path / "missing").exists()
