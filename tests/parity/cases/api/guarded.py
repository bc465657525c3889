"""A server with ACLs, which the harness cannot start for want of a token."""

from contextlib import contextmanager, suppress

from e2e.harness.api import NO_ANSWER
from parity.harness.cluster import Cluster

GUARDED = Cluster(alone=True, agent=False)
CONFIG = """
name     = "one"
data_dir = "{data_dir}"
server {{
  enabled          = true
  bootstrap_expect = 1
}}
acl {{
  enabled = true
}}
"""


@contextmanager
def guarded_server(case):
    def leads():
        with suppress(*NO_ANSWER):
            reply = case.api.request("GET", "/v1/status/leader")
            return reply.status == 200 and reply.json()

    agent = case.new_agent("one", CONFIG.format(data_dir=case.sandbox.path / "one"))
    agent.spawn()
    try:
        case.wait_until(leads, "a leader")
        yield
    finally:
        agent.kill()


def wait_for_keyring(case, api):
    """Nomad makes the key for variables and signatures a while after its election."""
    case.wait_until(
        lambda: api.request("PUT", "/v1/var/ready", {"Items": {"a": "b"}}).status == 200, "a key")
