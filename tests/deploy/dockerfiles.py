"""Replays a Dockerfile with no container engine. A folder stands for each stage's file system."""

import json
import re
import shlex
import shutil
from fnmatch import fnmatch

from tests.deploy.chart import ROOT, run

_OWN_PATHS = re.compile(r"(?<![\w/])/(?=build\b|opt/connote\b|home/connote\b)")


def instructions(service, target=None):
    """Those that make the target, by default the last stage, from its base image on."""
    text = (ROOT / "services" / service / "Dockerfile").read_text().replace("\\\n", " ")
    stages = {}
    for word, rest in re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE):
        if word == "FROM":
            parent, _, name = rest.partition(" AS ")
            stage = stages[name] = [*stages.get(parent, [(word, parent)])]
        else:
            stage.append((word, rest))
    return stages[target] if target else stage


class Replay:
    """`base` is a virtual environment that has only pip, and stands for the base image's Python."""

    def __init__(self, service, target, folder, base):
        self.env, self.settings = {"PATH": f"{base}/bin:/usr/bin:/bin"}, {}
        self.root = self.workdir = folder / (target or "image")
        for word, rest in instructions(service, target):
            local = _OWN_PATHS.sub(f"{self.root}/", rest)
            if word == "WORKDIR":
                self.workdir = self.root / local
                self.workdir.mkdir(parents=True, exist_ok=True)
            elif word == "COPY" and rest.startswith("--from="):
                stage, source, _ = rest.removeprefix("--from=").split()
                self._take(Replay(service, stage, folder, base), source)
            elif word == "COPY":
                self._copy(*local.split())
            elif word == "RUN" and not rest.startswith("useradd"):
                run("sh", "-c", re.sub(r"--mount=\S+", "", local), env=self.env, cwd=self.workdir)
            elif word == "ENV":
                self.env |= dict(each.split("=", 1) for each in shlex.split(local.replace("$PATH", self.env["PATH"])))
            elif word in ("ENTRYPOINT", "CMD", "HEALTHCHECK"):
                self.settings[word] = json.loads(rest[rest.index("[") :])

    def _copy(self, *paths):
        *sources, destination = paths
        for source in sources:
            assert _is_in_the_context(source), f".dockerignore leaves out {source}"
            if (ROOT / source).is_dir():
                shutil.copytree(ROOT / source, self.workdir / destination, ignore=_ignored)
            else:
                shutil.copy(ROOT / source, self.workdir / destination)

    def _take(self, stage, path):
        """A virtual environment cannot be moved, so it is linked, and the rest of its stage is deleted."""
        (self.root / path[1:]).parent.mkdir(parents=True)
        (self.root / path[1:]).symlink_to(stage.root / path[1:])
        shutil.rmtree(stage.workdir)


def _ignored(folder, names):
    return [name for name in names if not _is_in_the_context(f"{folder}/{name}".removeprefix(f"{ROOT}/"))]


def _is_in_the_context(path):
    """The last line of .dockerignore that matches a path, or a folder above it, decides."""
    lines = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    matching = [line for line in lines if any(fnmatch(path, line.lstrip("!") + below) for below in ("", "/*"))]
    return not matching or matching[-1].startswith("!")
