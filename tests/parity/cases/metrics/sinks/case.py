"""The lines that statsd, statsite and Datadog's agent receive."""

from contextlib import closing

from e2e.harness import collectors
from parity.harness import Cluster

from ..readings import WEB_JOB

CLUSTER = Cluster(alone=True, config="""
telemetry {
  statsd_address                    = "127.0.0.1:8125"
  statsite_address                  = "127.0.0.1:8126"
  datadog_address                   = "127.0.0.1:8127"
  datadog_tags                      = ["site:north", "bare"]
  collection_interval               = "200ms"
  publish_allocation_metrics        = true
  include_alloc_metadata_in_metrics = true
  allowed_metadata_keys_in_metrics  = ["team-name"]
}
""")
# Each is awaited with the value that it has once the job runs.
VALUES = {
    "nomad.client.allocated.memory": 64,
    "nomad.client.allocs.memory.allocated": 64 * 2**20,
    "nomad.client.allocs.running": 1,
    "nomad.nomad.job_status.running": 1,
    "nomad.nomad.job_summary.running": 1,
}


def run(case):
    with (closing(collectors.udp(8125)) as statsd, closing(collectors.tcp(8126)) as statsite,
          closing(collectors.udp(8127)) as datadog):
        statsite.wait_for("nomad.")
        case.start(WEB_JOB)
        for title, sink in {"statsd": statsd, "statsite": statsite, "datadog": datadog}.items():
            case.observe(title, [sink.wait_for(name, f":{n}") for name, n in VALUES.items()])
