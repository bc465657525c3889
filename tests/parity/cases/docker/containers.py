"""A container's settings, as `docker inspect` gives them."""

import json
import os

from .archives import PROBE_IMAGE

ABSENT = "<absent>"


def find(engine, alloc, task):
    """Goes by the environment, as names and labels are among the things to compare."""
    wanted = {f"NOMAD_ALLOC_ID={alloc['ID']}", f"NOMAD_TASK_NAME={task}"}
    for entry in engine.get("/containers/json"):
        if any(alloc["ID"] in mount.get("Source", "") for mount in entry["Mounts"]):
            found = engine.get(f"/containers/{entry['Id']}/json")
            if wanted <= set(found["Config"]["Env"]):
                return found
    return None


def _flatten(value, path):
    """The engine takes null, "" and an empty list or object alike, so all are left out."""
    if isinstance(value, dict) and not path.endswith(("ExposedPorts", "Volumes")):
        for key, item in value.items():
            yield from _flatten(item, f"{path}.{key}" if path else key)
    elif value not in (None, "", [], {}):
        yield path, value


def settings(container):
    """One entry for each setting. The environment is left to the probe, which sees all of it."""
    config, host = dict(container["Config"]), dict(container["HostConfig"])
    del config["Env"]
    # The engine merges Binds and Mounts into its own list, which lacks only some options.
    mounts = {mount.pop("Destination"): mount for mount in map(dict, container["Mounts"])}
    del host["Binds"]
    for mount in host.pop("Mounts", None) or []:
        options = {key: value for key, value in mount.items() if key.endswith("Options")}
        options.pop("BindOptions", None)  # Its propagation is in the list.
        mounts[mount["Target"]] |= options
    # One set of capabilities can be spelled in many ways, so the probe reports the set itself.
    del host["CapAdd"], host["CapDrop"]
    host["Ulimits"] = sorted(host["Ulimits"] or [], key=json.dumps)
    host["CpuQuota"] //= os.cpu_count()
    networks = {
        name: {"IPAMConfig": network["IPAMConfig"], "Aliases": sorted(
            set(network["Aliases"] or []) - {container["Id"][:12]})}
        for name, network in container["NetworkSettings"]["Networks"].items()}
    flat = dict(_flatten({
        "Config": config, "HostConfig": host, "Mounts": mounts, "Networks": networks}, ""))
    return flat | {"Networks": sorted(networks)}


def engine_defaults(engine):
    """The settings of a container that asks for nothing, which vary with the engine's version."""
    made = json.loads(engine.request(
        "POST", "/containers/create", {"Image": PROBE_IMAGE, "Cmd": ["true"]}))
    route = f"/containers/{made['Id']}"
    found = settings(engine.get(f"{route}/json"))
    engine.request("DELETE", route)
    return found


def changes(before, after):
    """The entries of `after` that are new or other, and a mark for those that are gone."""
    return {
        key: after.get(key, ABSENT) for key in before.keys() | after.keys()
        if before.get(key, ABSENT) != after.get(key, ABSENT)}
