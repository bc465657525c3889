"""What CNI plugins are given, and what their result does for the tasks."""

import json
from pathlib import Path

from parity.harness import SCRATCH, Cluster
from parity.harness.network import OUTSIDE, UPLINK

from .. import inside
from ..traffic import ports, send

RECORDER = {"type": "recorder", "own": "setting", "capabilities": {"portMappings": True}}
CHAIN = {"cniVersion": "1.0.0", "name": "chain", "plugins": [
    {
        "type": "bridge", "bridge": "chain", "isGateway": True,
        "ipam": {"type": "host-local", "subnet": "10.61.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]},
        "dns": {
            "nameservers": ["192.0.2.61"], "domain": "domain.test", "search": ["chain.test"],
            "options": ["ndots:4"]}},
    {"type": "portmap", "capabilities": {"portMappings": True}}, RECORDER]}
SINGLE = {
    "cniVersion": "0.4.0", "name": "single", "type": "macvlan", "master": "second",
    "ipam": {"type": "static", "addresses": [{"address": "198.51.100.30/24"}]},
    "dns": {"nameservers": ["192.0.2.62"], "search": ["single.test"]}}
BROKEN = {"cniVersion": "1.0.0", "name": "broken", "plugins": [RECORDER | {"fails": True}]}
CLUSTER = Cluster(
    networked=True, docker=inside.DOCKER, config=inside.ROOT, folders=("cni", "calls"), files=(
        ("plugins/recorder", Path(__file__).with_name("plugin.py").read_text()),
        ("cni/10-other-name.conflist", json.dumps(CHAIN)), ("cni/single.conf", json.dumps(SINGLE)),
        ("cni/broken.conflist", json.dumps(BROKEN))))


def calls(case, alloc):
    lines = (SCRATCH / "calls" / alloc["ID"]).read_text().splitlines()
    found = list(map(json.loads, lines))
    for call in found:
        call["CNI_ARGS"] = sorted(filter(None, call["CNI_ARGS"].split(";")))
        for mappings in call["input"].get("runtimeConfig", {}).values():
            # Plugins read these keys in any case, and an absent one as empty.
            mappings[:] = [{k.lower(): v for k, v in each.items() if v} for each in mappings]
        if call["CNI_NETNS"]:
            case.alias(call["CNI_NETNS"], "namespace")
        for link in call["input"].get("prevResult", {}).get("interfaces", []):
            del link["mac"]
            if link["name"].startswith("veth"):
                case.alias(link["name"], "veth")
    return found


def run(case):
    allocs = inside.start(case)
    case.observe("statuses", {name: alloc["ClientStatus"] for name, alloc in allocs.items()})
    chain = allocs["chain"]
    for name in "raw_exec", "exec", "docker":
        task = inside.Task(case, chain, name)
        case.observe(f"names of {name}", task.names())
    case.observe("environment", task.environment())
    case.observe("network", task.links())
    case.observe("mapped", send(OUTSIDE, (UPLINK, ports(chain)["mapped"]), task.namespace, 8080))
    single = inside.Task(case, allocs["own-dns"])
    case.observe("with one plugin and its own dns", single.names() | single.links())
    for name in "chain", "own-dns":
        inside.note_allocation(case, allocs[name])

    case.api.stop("networks-cni")
    record = SCRATCH / "calls" / chain["ID"]
    case.wait_until(lambda: '"DEL"' in record.read_text(), "a DEL")
    added, deleted, *_ = calls(case, chain)
    case.observe("first call", added)
    case.observe("second call", deleted)
