"""Names, kinds, labels and units, for work that runs, has ended and waits."""

from parity.harness import Cluster

from ..readings import EXACT, MEASURED, WEB_JOB, wait_for_totals

CLUSTER = Cluster(alone=True, config="""
telemetry {
  prometheus_metrics            = true
  publish_allocation_metrics    = true
  publish_node_metrics          = true
  in_memory_collection_interval = "1s"
}
""")
MEBIBYTE = 2**20


def run_jobs(case):
    case.start(WEB_JOB)
    case.alias_id(case.wait_for_allocs(case.submit("failing.nomad.hcl"), "failed")[0]["ID"], "bad")
    case.submit("blocked.nomad.hcl")
    case.submit("parent.nomad.hcl")
    child = case.api.put("/v1/job/parent/dispatch", {})["DispatchedJobID"]
    case.alias(child.partition("/dispatch-")[2], "dispatch")
    case.alias_id(case.wait_for_allocs(child, "complete")[0]["ID"], "child")


def exact_values(case, scrape, name):
    """Nomad's gauges outlive their task by a minute, so only the running one's are compared."""
    of_usage = name.endswith(".allocated")
    return {
        " ".join(f"{key}={text}" for key, text in sorted(case.normalise(labels).items())): value
        for labels, value in scrape.series(name, **{"job": "web.v1"} if of_usage else {})}


def label_names(scrape, name):
    mine = [labels for labels, _ in scrape.series(name) if labels.get("job", "web.v1") == "web.v1"]
    return sorted({" ".join(sorted(labels)) for labels in mine})


def json_gauge(case):
    return next((
        gauge for gauge in case.api.get("/v1/metrics")["Gauges"]
        if gauge["Name"] == "nomad.client.allocs.memory.allocated"
        and gauge["Labels"]["job"] == "web.v1"), None)


def run(case):
    run_jobs(case)
    scrape = wait_for_totals(
        case,
        ("nomad.client.allocations.terminal", {}, 2),
        ("nomad.client.allocs.cpu.allocated", {"job": "web.v1"}, 150),
        ("nomad.client.allocs.complete", {}, 1),
        ("nomad.nomad.job_summary.complete", {}, 1),
        ("nomad.nomad.job_status.dead", {}, 2),
        ("nomad.nomad.blocked_evals.total_blocked", {}, 1))
    case.observe("kinds", {name: scrape.kind(name) for name in (*EXACT, *MEASURED)})
    case.observe("values", {name: exact_values(case, scrape, name) for name in EXACT})
    case.observe("labels", {name: label_names(scrape, name) for name in MEASURED})
    case.observe("units", {
        "a core is idle or busy for 100%": round(
            scrape.total("nomad.client.host.cpu.idle", cpu="cpu0")
            + scrape.total("nomad.client.host.cpu.total", cpu="cpu0")) == 100,
        "the host's memory is in bytes":
            scrape.total("nomad.client.host.memory.total") > 100 * MEBIBYTE})
    gauge = case.wait_until(lambda: json_gauge(case), "a gauge in JSON")
    case.observe("a gauge in JSON", gauge | {"Value": float(gauge["Value"])})
