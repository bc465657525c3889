"""How often a task that ends is started again in place."""

from e2e.harness.api import events
from parity.harness.findings import ENDED, by_group

from ..journal import story


def run(case):
    service = case.submit("service.nomad.hcl")
    allocs = by_group(case, case.submit(), *ENDED)
    for name, alloc in allocs.items():
        case.observe(name, story(case, alloc))
    starts = [event["Time"] for event in events(allocs["recovers"], kind="Started")]
    case.observe("waits for the delay", starts[1] - starts[0] >= 5e8)
    case.observe("a service exits with 0", story(case, case.wait_for_allocs(service, *ENDED)[0]))
