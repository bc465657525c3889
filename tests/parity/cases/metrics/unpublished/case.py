"""What is there when neither the node's nor the allocations' usage is published."""

from parity.harness import Cluster

from ..readings import WEB_JOB, wait_for_totals

CLUSTER = Cluster(alone=True, config="""
client {
  node_class = "large"
}
telemetry {
  prometheus_metrics = true
  use_node_name      = true
}
""")


def run(case):
    case.start(WEB_JOB)
    scrape = wait_for_totals(
        case,
        ("nomad.client.allocations.running", {}, 1),
        ("nomad.nomad.job_summary.running", {}, 1),
        ("nomad.nomad.job_status.running", {}, 1),
        ("nomad.nomad.heartbeat.active", {}, 1))
    case.observe("scraped", scrape.present())
    case.observe("series", scrape.series("nomad.client.allocated.cpu"))
