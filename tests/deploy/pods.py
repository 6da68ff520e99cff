"""Runs a rendered chart's pods as processes, doing what a kubelet and the cluster's DNS would.

Three things are changed: each Service is a port on loopback, each volume is a folder, and a server listens on loopback.
"""

import base64
import re
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import httpx

from tests.deploy.chart import program, require_known_settings, run
from tests.support.processes import Process, eventually, free_port

_PATH = f"{Path(sys.executable).parent}:/usr/bin:/bin"


class Pods:
    def __init__(self, manifests, folder):
        self.manifests, self.processes = manifests, {}
        self._folder = folder
        self.root = folder / "root"
        """The home and working folder, which a real pod cannot write to."""
        self.root.mkdir()
        self._ports = defaultdict(free_port)
        self._secrets = {}
        for secret in manifests.of_kind("Secret").values():
            data = {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}
            self._secrets[secret["metadata"]["name"]] = data

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes.values():
            process.kill()

    def start(self, *components):
        """All at once, as a cluster gives no order."""
        components = components or [name for name in self.manifests.pods if name != "test"]
        launches = {name: self._command(name, self.manifests.container(name)) for name in components}
        for name, (command, env) in launches.items():
            for container in self.manifests.pods[name]["spec"].get("initContainers", []):
                self.run(name, container)
            if name == "redis":
                command += ["--bind", "127.0.0.1", "--port", self._ports[name]]
            self.processes[name] = Process(["sh", "-c", 'cd "$0" && exec "$@"', self.root, *command], None, env)
            self.processes[name].launch()
        for name in components:
            eventually(partial(self._has_started, name), seconds=600)
        return self

    def run(self, component, container):
        command, env = self._command(component, container)
        return run(*command, env=env)

    def terminate(self, component):
        self.processes[component].popen.terminate()

    def stop(self, component):
        """Send SIGTERM, and return the exit status."""
        self.terminate(component)
        return self.processes[component].wait()

    def probe(self, component, kind):
        container = self.manifests.container(component)
        probe = container[f"{kind}Probe"]
        if "exec" in probe:
            name, *arguments = probe["exec"]["command"]
            arguments = ["-h", "127.0.0.1", "-p", self._ports[component], *arguments]
            return run(name, *arguments, env=self.env(component), check=False).returncode == 0
        assert probe["httpGet"]["port"] == container["ports"][0]["name"]
        try:
            return self.get(component, probe["httpGet"]["path"]).is_success
        except httpx.TransportError:
            return False

    def url(self, component):
        return f"http://127.0.0.1:{self._ports[component]}"

    def env(self, component):
        return self._resolve(component, self.manifests.container(component), {})[1]

    def get(self, component, path):
        """With no key or token."""
        return httpx.get(self.url(component) + path, timeout=60)

    def post(self, component, path, body):
        """As another service would."""
        headers = {"Authorization": f"Bearer {self.env(component)['CONNOTE_SERVICE_TOKEN']}"}
        return httpx.post(self.url(component) + path, json=body, headers=headers, timeout=60)

    def gateway(self):
        headers = {"Authorization": f"Bearer {self.env('gateway')['CONNOTE_API_KEYS'].split()[0]}"}
        return httpx.Client(base_url=self.url("gateway"), headers=headers, timeout=60)

    def _has_started(self, component):
        process = self.processes[component]
        assert process.popen.poll() is None, "".join(process.log)
        time.sleep(0.05)
        return self.probe(component, "startup")

    def _command(self, component, container):
        (name, *arguments), env = self._resolve(component, container, self._mounts(component, container))
        installed = Path(sys.executable).with_name(name)
        command = [str(installed) if installed.exists() else program(name), *arguments]
        return command, {"PATH": _PATH, "HOME": str(self.root)} | env

    def _mounts(self, component, container):
        return {mount["mountPath"]: self._volume(component, mount) for mount in container.get("volumeMounts", [])}

    def _resolve(self, component, container, moved_paths):
        """Return the container's command and variables, with its secrets, addresses and paths filled in."""
        env = {}

        def localised(text):
            text = re.sub(r"\$\((\w+)\)", lambda found: env.get(found[1], found[0]), text)
            text = re.sub(r"\b(connote-\w+):(\d+)", lambda found: self._address(*found.groups()), text)
            for path, folder in moved_paths.items():
                if Path(text).is_relative_to(path):
                    return folder + text.removeprefix(path)
            return text

        for variable in container["env"]:
            secret = variable.get("valueFrom", {}).get("secretKeyRef")
            value = self._secrets[secret["name"]][secret["key"]] if secret else localised(variable["value"])
            env[variable["name"]] = value
        require_known_settings(env)
        if "CONNOTE_PORT" in env:
            [port] = self.manifests.container(component)["ports"]
            assert (env["CONNOTE_HOST"], int(env["CONNOTE_PORT"])) == ("0.0.0.0", port["containerPort"])
            env |= {"CONNOTE_HOST": "127.0.0.1", "CONNOTE_PORT": str(self._ports[component])}
        return [*map(localised, container["command"] + container.get("args", []))], env

    def _address(self, service_name, port):
        service = self.manifests.named("Service", service_name)["spec"]
        [component] = self.manifests.selected_by(service["selector"])
        [target] = [each["targetPort"] for each in service["ports"] if each["port"] == int(port)]
        assert target == self.manifests.container(component)["ports"][0]["name"]
        return f"127.0.0.1:{self._ports[component]}"

    def _volume(self, component, mount):
        folder = self._folder / component / mount["name"]
        folder.mkdir(parents=True, exist_ok=True)
        for volume in self.manifests.pods[component]["spec"].get("volumes", []):
            if volume["name"] == mount["name"] and "configMap" in volume:
                for name, text in self.manifests.named("ConfigMap", volume["configMap"]["name"])["data"].items():
                    (folder / name).write_text(text)
        return str(folder)
