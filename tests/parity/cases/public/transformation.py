"""The one change that makes a public job safe to run on a single node with no network.

It is made to the job as the product itself has parsed it. Whatever is not named here stays.
"""

import re
from pathlib import PurePosixPath

from parity.harness import SCRATCH

from ..docker.archives import PROBE_IMAGE
from ..docker.probe import SCRIPT

HOST = SCRATCH / "host"  # Stands for every path and volume of the machine.
CNI_NETWORK = "any"  # Stands for every CNI network.
PLACEMENT = "Constraints", "Affinities", "Spreads"
ACTION = re.compile(r"\{\{.*?\}\}", re.S)
READS_VAULT = re.compile(r"\{\{[^}]*\b(secrets?|pkiCert)\b")
# With no Consul, Nomad would wait for ever. These find nothing, as the functions that they replace.
WITHOUT_CONSUL = {"service": "nomadService", "key": "env", "keyExists": "env"}


def transform(job, namespace, server):
    """Changes the job in place. Each has its own namespace, as many share a name."""
    _drop(job, *PLACEMENT, "Reschedule")
    job |= {"Namespace": namespace, "Region": "global", "NodePool": "default", "Datacenters": ["*"]}
    if job.get("Periodic"):  # Only the forced launch may happen.
        job["Periodic"] |= {"Spec": "0 0 1 1 * 2099", "Specs": None}
    for group in job["TaskGroups"]:
        _group(group, job["Type"])
        for task in group["Tasks"]:
            _task(task, server)


def _drop(holder, *keys):
    for key in keys:
        holder.pop(key, None)


def _group(group, kind):
    """One instance, which gets one try."""
    _drop(group, *PLACEMENT, "Scaling")
    group["Count"] = 1
    group["EphemeralDisk"]["SizeMB"] = 300
    group["RestartPolicy"] |= {"Attempts": 0, "Mode": "fail"}
    if kind in ("service", "batch"):
        group["ReschedulePolicy"] = {"Attempts": 0, "Unlimited": False}
    for volume in (group.get("Volumes") or {}).values():
        volume["Source"] = "host"
    for network in group.get("Networks") or []:
        if (network.get("Mode") or "").startswith("cni/"):
            network["Mode"] = f"cni/{CNI_NETWORK}"
    _ports(group)
    _services(group)


def _ports(holder):
    """Static ports become dynamic ones."""
    for network in holder.get("Networks") or []:
        static = [port | {"Value": 0} for port in network.pop("ReservedPorts", None) or []]
        network["DynamicPorts"] = (network.get("DynamicPorts") or []) + static


def _services(holder):
    """The probe would pass no check. A new name keeps a template from racing its own service."""
    for service in holder.get("Services") or []:
        _drop(service, "Checks", "CheckRestart")
        service |= {"Provider": "nomad", "Name": f"x-{service['Name']}"}


def _task(task, server):
    _drop(task, *PLACEMENT)
    task["RestartPolicy"] |= {"Attempts": 0, "Mode": "fail"}
    resources = task["Resources"]
    _drop(resources, "Devices", "Cores")
    resources["CPU"] = min(resources.get("CPU") or 100, 1000)
    resources["MemoryMB"] = max(32, min(resources["MemoryMB"], 1024))
    if resources.get("MemoryMaxMB") and 0 < resources["MemoryMaxMB"] < resources["MemoryMB"]:
        resources["MemoryMaxMB"] = resources["MemoryMB"]
    _ports(resources)
    _services(task)
    for artifact in task.get("Artifacts") or []:
        _artifact(artifact, server)
    _without_vault(task)
    for template in task.get("Templates") or []:
        template["EmbeddedTmpl"] = ACTION.sub(_action, template.get("EmbeddedTmpl") or "")
    (_container if task["Driver"] == "docker" else _process)(task["Config"])


def _without_vault(task):
    """No Vault has these jobs' roles and secrets. The cases in vault/ compare those."""
    if task.pop("Vault", None):
        _drop(task, "Secrets")
        task["Templates"] = [
            each for each in task.get("Templates") or []
            if not READS_VAULT.search(each.get("EmbeddedTmpl") or "")]


def _artifact(artifact, server):
    """It keeps its file's name. A repository becomes an archive."""
    source = artifact["GetterSource"]
    name = "repository.zip" if source.startswith("git::") else source.rpartition("/")[2]
    artifact |= {"GetterSource": f"{server}/{name}", "GetterOptions": None}


def _action(match):
    return re.sub(
        rf'\b({"|".join(WITHOUT_CONSUL)})(?= +")', lambda name: WITHOUT_CONSUL[name[0]], match[0])


def _process(config):
    """The old command becomes arguments of the probe, so its interpolation is still compared."""
    old = [config["command"], *config.get("args", [])]
    config |= {"command": "/bin/busybox", "args": ["sh", "-c", SCRIPT, "probe", *old]}


def _container(config):
    """Likewise. Two keys go, since they start only on a machine that has every capability."""
    _drop(config, "privileged", "ulimit")
    config |= {"image": PROBE_IMAGE, "entrypoint": ["/probe", *config.get("entrypoint", [])]}
    if config.get("network_mode", "host") not in ("host", "none", "bridge"):
        config["network_mode"] = "bridge"
    if "volumes" in config:
        config["volumes"] = [
            f"{HOST}:{volume.partition(':')[2]}" if volume.startswith("/") else volume
            for volume in config["volumes"]]
    for mount in *config.get("mount", []), *config.get("mounts", []):
        if PurePosixPath(mount.get("source", "")).is_absolute():
            mount["source"] = str(HOST)
