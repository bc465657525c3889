"""An agent that a case starts by itself, as the only one of its cluster."""

import signal
from contextlib import contextmanager, suppress

from e2e.harness.api import NO_ANSWER
from parity.harness import Cluster

EMPTY_CLUSTER = Cluster(alone=True, agent=False)
BASE = """
name     = "solo"
data_dir = "{data_dir}"
server {{
  enabled          = true
  bootstrap_expect = 1
}}
client {{
  enabled           = true
  network_interface = "lo"
  options           = {{ "driver.allowlist" = "raw_exec,exec" }}
}}
plugin "raw_exec" {{
  config {{
    enabled = true
  }}
}}
"""


@contextmanager
def tried(case, *configs):
    """Gives the agent once its node is ready, or it has exited."""
    base = BASE.format(data_dir=case.sandbox.new_file("data-", "").with_suffix(".d"))
    agent = case.new_agent("solo", base, *configs)

    def settled():
        with suppress(*NO_ANSWER):
            reply = agent.api.request("GET", "/v1/nodes")
            return reply.status == 200 and [n for n in reply.json() if n["Status"] == "ready"]
        return not agent.running()

    agent.spawn()
    try:
        case.wait_until(settled, agent.log)
        yield agent
    finally:
        if agent.running():
            agent.process.signal(signal.SIGTERM)
            agent.wait_for_exit()


@contextmanager
def started(case, *configs):
    with tried(case, *configs) as agent:
        if not agent.running():
            raise AssertionError(f"the agent did not start:\n{agent.log()[-1500:]}")
        yield agent
