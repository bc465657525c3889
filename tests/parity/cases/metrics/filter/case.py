"""The longest prefix decides, for a scrape and for a sink alike."""

from contextlib import closing

from e2e.harness import collectors
from parity.harness import Cluster

from ..readings import EXACT, MEASURED, Scrape

CLUSTER = Cluster(alone=True, config="""
telemetry {
  prometheus_metrics   = true
  publish_node_metrics = true
  datadog_address      = "127.0.0.1:8125"
  collection_interval  = "200ms"
  disable_hostname     = true
  filter_default       = false
  prefix_filter = [
    "+nomad.client.host", "-nomad.client.host.cpu", "+nomad.client.host.cpu.idle",
    "+nomad.client.upt", "+nomad.client.host.disk", "-nomad.client.host.disk",
  ]
}
""")


def run(case):
    with closing(collectors.udp(8125)) as datadog:
        def rounds():
            return sum("status:ready" in line for line in datadog.lines("nomad.client.uptime:"))

        case.wait_until(lambda: rounds() >= 3, "a whole round of metrics")
        case.observe("sent", [name for name in (*EXACT, *MEASURED) if datadog.lines(f"{name}:")])
    scrape = Scrape(case)
    case.observe("scraped", scrape.present())
    case.observe("labels", [labels for labels, _ in scrape.series("nomad.client.uptime")])
