"""The Dockerfiles, their locks and the workflows that build them, as far as they can be checked without a build."""

import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.deploy.chart import ROOT, each_profile, render, require_known_settings, run

DOCKERFILES = sorted(ROOT.glob("services/*/Dockerfile"))
RELEASE = yaml.safe_load((ROOT / ".github" / "workflows" / "release.yaml").read_text())
PUBLISHED = RELEASE["jobs"]["images"]["strategy"]["matrix"]["image"]


def test_the_dockerfiles_share_one_pinned_base_and_set_only_real_settings():
    texts = [path.read_text() for path in DOCKERFILES]
    [base] = {re.search(r"^ARG BASE_IMAGE=(.*)", text, re.MULTILINE)[1] for text in texts}
    assert re.fullmatch(r"python:3\.11\.\d+-slim-\w+", base)
    require_known_settings(re.findall(r"CONNOTE_\w+", "".join(texts)))


@each_profile
def test_the_chart_names_only_images_that_are_built_and_published(profile):
    built = run("make", "--dry-run", "--file=deploy/images.mk", "images", "images-gpu", cwd=ROOT)
    assert sorted(re.findall(r"--tag localhost/connote-(\S+):\d", built.stdout)) == sorted(PUBLISHED)
    manifests = render(profile)
    named = [re.search(r"/connote-(\S+):", manifests.container(name)["image"]) for name in manifests.pods]
    assert {found[1] for found in named if found} <= set(PUBLISHED)


def test_the_workflows_pass_actionlint():
    assert run("actionlint", *(ROOT / ".github" / "workflows").iterdir(), cwd=ROOT).stdout == ""


@pytest.mark.images
def test_the_locks_resolve_and_are_in_step_with_the_project(tmp_path):
    """uv keeps the versions that a lock already has, so a new release changes nothing here."""
    locks = ROOT / "deploy" / "locks"
    shutil.copytree(locks, tmp_path, dirs_exist_ok=True)
    venv = Path(sys.prefix)
    run("make", f"--old-file={venv}/installed", "lock-images", f"DEV={venv}", f"LOCKS={tmp_path}", cwd=ROOT)
    for lock in locks.iterdir():
        assert (tmp_path / lock.name).read_text() == lock.read_text(), "run `make lock-images`"
        assert ("\ntorch==" in lock.read_text()) == (lock.stem != "cpu")
