"""Job sets with the most children, and manifests that are costly to read."""

import json
from collections.abc import Callable

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import EVERYWHERE, collect

MOST_CHILDREN = 10_000
MOST_KINDS = 100
LARGEST_GANG = 16_384
MOST_DOCUMENTS = 100


def manifest(name: str, kinds: int, replicas: int, pods: int, gang: bool = False) -> Json:
    container = {"name": "main", "image": "none",
                 "resources": {"requests": {"cpu": "10m", "memory": "16Mi"}}}
    # The real node would otherwise join the cluster network, and change the machine's firewall.
    pod = {"restartPolicy": "Never", "hostNetwork": True, "containers": [container]}
    spec = {"parallelism": pods, "completions": pods, "template": {"spec": pod}}
    jobs = [{"name": f"kind{number}", "replicas": replicas, "template": {"spec": spec}}
            for number in range(kinds)]
    return {"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet",
            "metadata": {"name": name, "annotations": {"drover.io/gang": str(gang).lower()}},
            "spec": {"network": {"enableDNSHostnames": False}, "replicatedJobs": jobs}}


def most_children(turn: Turn) -> Json:
    children = min(MOST_CHILDREN, turn.stage.settings.big_count)
    return manifest("set", MOST_KINDS, children // MOST_KINDS, 2)


def one_gang(turn: Turn) -> Json:
    return manifest("set", 1, 1, min(LARGEST_GANG, turn.stage.settings.big_count), gang=True)


def most_documents(_: Turn) -> bytes:
    sets = (manifest(f"set{number}", 60, 1, 1) for number in range(MOST_DOCUMENTS))
    return "\n---\n".join(json.dumps(each, separators=(",", ":")) for each in sets).encode()


def life_of(name: str, body: Callable[[Turn], Json]) -> Scene:
    return Scene(name, [
        Case("submit", "PUT /v1/jobsets", body=body, prepares=True),
        Case("list", "GET /v1/jobsets", query=EVERYWHERE),
        Case("read", "GET /v1/jobset/*", "set"),
        Case("read", "GET /v1/jobset/*/allocations", "set"),
        Case("explain", "GET /v1/why/*", "set"),
        Case("survey", "GET /v1/overview"),
        Case("suspend", "PUT /v1/jobset/*/suspend", "set", prepares=True),
        Case("resume", "PUT /v1/jobset/*/resume", "set"),
        Case("delete", "DELETE /v1/jobset/*", "set", tidies=True),
        collect(),
    ])


SCENES = [
    Scene("manifests", [Case("100 sets of 60 kinds", "PUT /v1/validate/jobset",
                             body=most_documents)]),
    life_of("a set of the most children", most_children),
    life_of("the largest gang", one_gang),
]
