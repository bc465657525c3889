"""Demanding jobs arrive at a cluster that is 90% full, and need more than its free room."""

from collections import Counter
from functools import partial

from api import Json
from cluster import DATACENTER_NAME
from fleet import CPU_MHZ
from scaling.placement import place
from scaling.report import ZERO, Target
from scaling.testbed import ZONES, Run, Testbed, fresh_testbed
from scaling.workload import Workload, service

ROOM_PER_NODE = 100
FILLED_PER_NODE = 90
DEMANDING_JOBS = 160  # each has an allocation for every ten nodes: 16% of the room in all
FIRST_STATIC_PORT = 8000
PREEMPTION_ON = b'{"PreemptionConfig": {"ServiceSchedulerEnabled": true}}'
sized_service = partial(service, cpu=CPU_MHZ // ROOM_PER_NODE)


def demands(number: int) -> Json:
    """Constraints, a spread, a static port and dynamic ports, in turn."""
    constraints = [{"LTarget": DATACENTER_NAME, "Operand": "!=", "RTarget": ZONES[0]},
                   {"LTarget": "${meta.rack}", "Operand": "regexp", "RTarget": "[02468]$"}]
    static_port = {"Label": "web", "Value": FIRST_STATIC_PORT + number}
    kinds = (
        {"Constraints": constraints},
        {"Spreads": [{"Attribute": DATACENTER_NAME, "Weight": 100}]},
        {"Networks": [{"ReservedPorts": [static_port]}]},
        {"Networks": [{"DynamicPorts": [{"Label": "web"}, {"Label": "admin"}]}]},
    )
    return kinds[number % len(kinds)]


def check(testbed: Testbed, filler: Workload, demanding: Workload) -> None:
    """Looks closely at the last job of each kind, which came when no room was free."""
    def hosts(allocations: list[Json]) -> list[tuple[str, int]]:
        names = (allocation["NodeName"].split("-") for allocation in allocations)
        return [(zone, int(number)) for zone, number in names]

    report, api = testbed.report, testbed.api
    totals = filler.totals(api)
    excess = filler.wanted + demanding.wanted - testbed.node_count * ROOM_PER_NODE
    report.add("allocations preempted", totals["Complete"], "", Target(least=excess))
    constrained, spread, static, dynamic = (
        api.get(f"/v1/job/{job_id}/allocations") for job_id in demanding.ids[-4:])
    preemptors = [api.get(f"/v1/allocation/{each['ID']}") for each in dynamic[:20]]
    victims = [api.get(f"/v1/allocation/{victim}")
               for preemptor in preemptors for victim in preemptor["PreemptedAllocations"]]
    evicted = sum(victim["DesiredStatus"] == "evict" for victim in victims)
    report.add(f"evictions traced to {len(preemptors)} newcomers", evicted, "", Target(least=1))
    misplaced = sum(zone == ZONES[0] or number % 2 for zone, number in hosts(constrained))
    report.add("a job's allocations against its constraints", misplaced, "", ZERO)
    report.add("a job's clashes of a static port", len(static) - len(set(hosts(static))), "", ZERO)
    shares = Counter(zone for zone, _ in hosts(spread))
    report.add("a spread job's gap between zones",
               max(shares.values()) - min(shares[zone] for zone in ZONES))


def mixed(run: Run) -> None:
    with fresh_testbed(run) as testbed:
        count = max(1, testbed.node_count // 10)
        filler = Workload(
            "filler", testbed.node_count * FILLED_PER_NODE // count, count,
            lambda job_id, _: sized_service(job_id, count=count, priority=20))
        demanding = Workload(
            "demanding", DEMANDING_JOBS, count,
            lambda job_id, n: sized_service(job_id, count=count, group_keys=demands(n)))
        testbed.agent.api.request("PUT", "/v1/operator/scheduler/configuration", PREEMPTION_ON)
        if testbed.join_fleet() and place(testbed, filler, "fill") and place(testbed, demanding):
            with testbed.phase("check", partial(filler.progress, testbed.api)):
                check(testbed, filler, demanding)
