"""A real kube-apiserver on loopback. It validates and admits, but no pod runs."""

import json
import secrets
from contextlib import ExitStack

from tests.deploy.chart import program, run
from tests.support.processes import Process, eventually, free_port

# These stand in for the operators' own definitions, and check no field.
_CUSTOM_KINDS = {
    "ServiceMonitor": "monitoring.coreos.com/v1",
    "PrometheusRule": "monitoring.coreos.com/v1",
    "ScaledObject": "keda.sh/v1alpha1",
}


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._env = {"KUBECONFIG": str(folder / "kubeconfig"), "HOME": str(folder)}

    def __enter__(self):
        with ExitStack() as servers:
            self._start_api_server(servers, self._start_etcd(servers))
            self.create(*(_definition(*each) for each in _CUSTOM_KINDS.items()))
            # `kubectl wait` fails on a definition that has no conditions yet, and returns before discovery lists it.
            eventually(lambda: self.kubectl("get", ",".join(_CUSTOM_KINDS), check=False).returncode == 0, seconds=300)
            self._servers = servers.pop_all()
        return self

    def __exit__(self, *_):
        self._servers.close()

    def kubectl(self, *arguments, **options):
        return run("kubectl", *arguments, env=self._env, **options)

    def helm(self, *arguments, **options):
        return run("helm", *arguments, env=self._env, **options)

    def create(self, *manifests, options=(), check=True):
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": manifests})
        return self.kubectl("create", *options, "--filename=-", stdin=listed, check=check)

    def get(self, namespace, what):
        return json.loads(self.kubectl("get", what, "--namespace", namespace, "--output=json").stdout)

    def restricted_namespace(self):
        name = f"test-{secrets.token_hex(4)}"
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
        return name

    def _start_etcd(self, servers):
        url, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        flags = {
            "data-dir": self._folder / "etcd",
            "unsafe-no-fsync": "true",  # On a busy disk, writes would time out.
            "listen-client-urls": url,
            "advertise-client-urls": url,
            "listen-peer-urls": peer,
            "initial-advertise-peer-urls": peer,
            "initial-cluster": f"default={peer}",
        }
        servers.enter_context(Process(_command("etcd", flags), "ready to serve client requests"))
        return url

    def _start_api_server(self, servers, etcd_url):
        folder, port, token = self._folder, free_port(), secrets.token_hex(16)
        run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
        (folder / "tokens.csv").write_text(f"{token},test,test,system:masters\n")
        flags = {
            "etcd-servers": etcd_url,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "test",
            "service-account-key-file": folder / "accounts.key",
            "service-account-signing-key-file": folder / "accounts.key",
            "service-cluster-ip-range": "192.0.2.0/24",  # Reserved for examples. Nothing is sent there.
        }
        servers.enter_context(Process(_command("kube-apiserver", flags), "Serving securely"))
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(folder / "apiserver.crt")}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").touch(0o600)
        (folder / "kubeconfig").write_text(json.dumps(config))
        eventually(lambda: self.kubectl("get", "--raw=/readyz", check=False).returncode == 0, seconds=300)


def _command(name, flags):
    return [program(name), *(f"--{flag}={value}" for flag, value in flags.items())]


def _definition(kind, api_version):
    (group, version), plural = api_version.split("/"), f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }
