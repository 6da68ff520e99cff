"""Builds the images with buildah and runs a rendered chart's pods in them. It needs no daemon and no registry."""

import json
import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.deploy.chart import ROOT, program, run
from tests.deploy.pods import Pods

_STAND_IN = "localhost/stand-in-python"


class Builder:
    """A private buildah store, with a copy of the repository to build from."""

    def __init__(self, folder):
        if os.geteuid():
            pytest.skip("buildah's chroot isolation needs root")
        self.folder = folder
        self.source, self._wheels = folder / "source", folder / "wheels"
        self.command = [program("buildah"), f"--root={folder}/store", f"--runroot={folder}/run"]
        # Cache mounts and layers in transit go under TMPDIR.
        self.env = {"BUILDAH_ISOLATION": "chroot", "TMPDIR": str(folder)}

    def __enter__(self):
        self._copy_source()
        self._download_wheels()
        self._make_base()
        return self

    def __exit__(self, *_):
        self.buildah("rm", "--all")
        self.buildah("rmi", "--all", "--force")

    def buildah(self, *arguments, **options):
        return run(*self.command, *arguments, env=self.env, **options)

    def make(self, *targets):
        """Build as a user would, through the Makefile."""
        options = ["--format=docker", "--layers", "--pull-never", f"--build-arg=BASE_IMAGE={_STAND_IN}"]
        build = " ".join([*self.command, "build", *options, f"--volume={self._wheels}:/wheels:ro"])
        run("make", *targets, f"BUILD={build}", cwd=self.source, env=self.env)

    def inspect(self, image):
        return json.loads(self.buildah("inspect", "--type=image", image).stdout)["Docker"]

    def create_container(self, image):
        return self.buildah("from", "--pull-never", image).stdout.strip()

    def root_of(self, container):
        return Path(self.buildah("mount", container).stdout.strip())

    def _copy_source(self):
        for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split(
            "\0"
        ):
            if (ROOT / name).is_file():
                (self.source / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / name, self.source / name)

    def _download_wheels(self):
        """The host's pip knows its own index, proxy and certificates, and the build then needs none of them."""
        download = ["-m", "pip", "download", "--quiet", "--only-binary=:all:", "--dest", self._wheels]
        run(sys.executable, *download, "--no-deps", "--requirement", ROOT / "deploy" / "locks" / "cpu.txt")
        run(sys.executable, *download, "--constraint", ROOT / "constraints.txt", "hatchling")

    def _make_base(self):
        """Debian 12 stands in for the official image. It has Python 3.11, and gets its pip in /usr/local too."""
        root = self.folder / "debian"
        options = ["--variant=apt", "--include=passwd,python3-venv", '--aptopt=Acquire::Retries "5"']
        run("mmdebstrap", "--quiet", *options, "bookworm", root)
        run("chroot", root, "/usr/bin/python3", "-m", "venv", "/usr/local")
        (root / "etc" / "pip.conf").write_text("[global]\nno-index = true\nfind-links = /wheels\n")
        container = self.buildah("from", "scratch").stdout.strip()
        self.buildah("add", container, root, "/")
        self.buildah("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", container)
        self.buildah("commit", "--format=docker", "--rm", container, _STAND_IN)
        shutil.rmtree(root)


class Containers(Pods):
    """Pods that run in their images, with their volumes mounted. They share the host's network and its Redis binary."""

    def __init__(self, manifests, folder, builder):
        super().__init__(manifests, folder)
        self._builder = builder
        self.containers = {}

    def __exit__(self, *details):
        for component, process in self.processes.items():
            if process.popen.poll() is None and component in self.containers:
                for child in psutil.Process(process.popen.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
        super().__exit__(*details)

    def main_process(self, component):
        """The one that a container runtime would signal. Those above it are buildah's."""
        descendants = psutil.Process(self.processes[component].popen.pid).children(recursive=True)
        return next(each for each in descendants if each.name() == "connote")

    def terminate(self, component):
        if component in self.containers:
            self.main_process(component).send_signal(signal.SIGTERM)
        else:
            super().terminate(component)

    def _command(self, component, container):
        if not re.match(r"localhost/connote-", container["image"]):
            return super()._command(component, container)
        command, env = self._resolve(component, container, {})
        security = self.manifests.pods[component]["spec"]["securityContext"]
        options = [f"--env={name}={value}" for name, value in env.items()]
        for path, folder in self._mounts(component, container).items():
            shutil.chown(folder, group=security["fsGroup"])
            Path(folder).chmod(0o2770)
            options.append(f"--volume={folder}:{path}")
        # A new one each time, so that only volumes outlast a restart.
        self.containers[component] = self._builder.create_container(container["image"])
        return [
            *self._builder.command,
            "run",
            "--cap-drop=ALL",
            *options,
            self.containers[component],
            *command,
        ], self._builder.env
