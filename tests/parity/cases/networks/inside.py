"""The cluster of the network cases, and what a task that only sleeps could see."""

import json
import os
import subprocess
from pathlib import Path

from e2e.harness import processes
from e2e.harness.api import describe
from parity.harness import Cluster, environment
from parity.harness.findings import by_group

from ..api.answers import Answers
from ..docker import archives, containers

ROOT = """
client {
  chroot_env {
    "/bin/busybox"     = "/bin/busybox"
    "/etc/group"       = "/etc/group"
    "/etc/hosts"       = "/etc/hosts"
    "/etc/passwd"      = "/etc/passwd"
    "/etc/resolv.conf" = "/etc/resolv.conf"
  }
}
"""
# Nomad holds a bridge allocation's namespace open with a container of this image.
DOCKER = 'infra_image = "localhost/pause:test"\ngc { image = false }'
NODE = Cluster(networked=True, config=ROOT, docker=DOCKER)
# tasks/environment compares these.
NOT_OF_NETWORKS = "DROVER_RUN_ID", "NOMAD_CPU_CORES", "NOMAD_PARENT_CGROUP", "TMPDIR"


def install_pause_image(engine):
    script = "trap exit TERM; sleep 600 & wait"
    archives.install(engine, "localhost/pause:test", Cmd=["sh", "-c", script])


def start(case, file="job.nomad.hcl"):
    """Gives each group's allocation once it runs or has failed, with aliases."""
    install_pause_image(case.engine)
    allocs = by_group(case, case.submit(file), "running", "failed")
    for name, alloc in allocs.items():
        case.alias_alloc(alloc, name)
    return allocs


def alias_addresses(case, allocs):
    """For networks in which an address is left to chance, or to the order of the starts."""
    addresses = {
        address: f"{key} of {name}" for name, alloc in allocs.items()
        for key, address in (alloc.get("NetworkStatus") or {}).items()
        if key.startswith("Address") and address}
    for address, label in addresses.items():
        case.alias(address, label)


def alias_container_addresses(case, alloc, task):
    container = containers.find(case.engine, alloc, task)
    for network in container["NetworkSettings"]["Networks"].values():
        for key in "IPAddress", "GlobalIPv6Address":
            if network[key]:
                case.alias(network[key], f"{key} of {alloc['TaskGroup']}")


def note_allocation(case, alloc):
    shared = alloc["AllocatedResources"]["Shared"]
    Answers(case).note(f"allocation {alloc['TaskGroup']}", {
        "NetworkStatus": alloc.get("NetworkStatus"), "Ports": shared.get("Ports"),
        "Networks": shared.get("Networks")})


class Task:
    def __init__(self, case, alloc, name="main"):
        marks = {f"NOMAD_ALLOC_ID={alloc['ID']}", f"NOMAD_TASK_NAME={name}"}

        def found():
            living = (processes.find(int(pid)) for pid in os.listdir("/proc") if pid.isdigit())
            return [p for p in living if p and p.name == "busybox" and marks <= {*p.environment()}]

        self._process = case.wait_until(found, lambda: describe(case.api.alloc(alloc)))[0]
        self._proc = Path(f"/proc/{self._process.pid}")
        self.namespace = self._proc / "ns/net"
        # Both products name a container by 12 random digits, which Drover takes from the id.
        for name in filter(None, (self._container(), alloc["ID"].replace("-", "")[:12])):
            case.alias(name, "container")

    def _container(self):
        _, found, rest = self._process.read("mountinfo").partition("/containers/")
        return found and rest[:12]

    def _run(self, *command):
        return subprocess.check_output(
            ["nsenter", f"--target={self._process.pid}", *command], text=True)

    def environment(self):
        found = environment(self._process.read("environ"))
        return {name: value for name, value in found.items() if name not in NOT_OF_NETWORKS}

    def _file(self, path):
        read = subprocess.run(
            ["nsenter", f"--target={self._process.pid}", "--mount", "--root", "/bin/busybox",
             "cat", path], capture_output=True, text=True)
        return read.stdout if read.returncode == 0 else None

    def names(self):
        """The files as a resolver reads them: no comments, and one space between words."""
        def entries(path):
            text = self._file(path)
            lines = (" ".join(line.partition("#")[0].split()) for line in (text or "").splitlines())
            return text and list(filter(None, lines))

        settings = entries("/etc/resolv.conf")
        return {
            "host name": self._run("--uts", "uname", "-n").strip(),
            "hosts": entries("/etc/hosts"),
            "resolv.conf": settings and sorted(settings, key=lambda line: line.split()[0])}

    def _ip(self, *arguments):
        return json.loads(self._run("--net", "ip", "-json", *arguments))

    def links(self):
        """Less the tunnels that some kernels put in every namespace, and link-local addresses."""
        def addresses(link):
            return [
                f"{each['local']}/{each['prefixlen']}" for each in link["addr_info"]
                if each["scope"] != "link"]

        links = {
            link["ifname"]: {
                "up": "UP" in link["flags"], "mtu": link["mtu"], "addresses": addresses(link)}
            for link in self._ip("address") if link["link_type"] in ("ether", "loopback")}
        routes = [
            f"{route['dst']} via {route.get('gateway', 'the link')} on {route['dev']}"
            for family in ("-4", "-6") for route in self._ip(family, "route")
            if not route["dst"].startswith("fe80")]
        return {"links": links, "routes": sorted(routes)}
