"""The functions for which Nomad needs Consul, and executeTemplate, which it must be allowed.

Nomad reads a stand-in. Drover reads the same facts from its own catalog and variables.
"""

from e2e.harness.api import describe
from parity.harness import Cluster

from ..sheets import ITEMS, observe_sheet
from ..trials import job, task, template
from .stand_in import INSTANCES, serving

CLUSTER = Cluster(alone=True, config="""
client {
  template {
    function_denylist = ["plugin", "writeToFile"]
  }
}
""")


def empty_key(case):
    """What an empty key renders, or None if the task waits for it."""
    def settled():
        return [
            alloc for alloc in case.api.allocs("empty-key")
            if alloc["ClientStatus"] in ("complete", "failed") or "Missing" in describe(alloc)]

    case.api.register(job("empty-key", task(Templates=[template('[{{ key "" }}]')])))
    return case.read(case.wait_until(settled, "an end or a wait")[0], "main/local/out")


def run(case):
    case.start()
    case.wait_until(lambda: len(case.api.get("/v1/service/web")) == len(INSTANCES), "instances")
    with serving():
        observe_sheet(case, ITEMS)
        case.observe("an empty key", empty_key(case))
