"""A server and node with ACLs, which the harness cannot start for want of a token."""

from contextlib import contextmanager, suppress

from e2e.harness.api import NO_ANSWER
from parity.harness.cluster import HTTP_PORT, NODE, SERVER

from ..api.guarded import wait_for_keyring

ACLS = "acl {\n  enabled = true\n}\n"


def _bootstrap(case):
    with suppress(*NO_ANSWER):
        reply = case.api.request("PUT", "/v1/acl/bootstrap")
        return reply.status == 200 and reply.json()["SecretID"]


@contextmanager
def guarded_node(case):
    """Inside, `case.api` and `case.cli` send a management token. Tasks do not inherit it."""
    node = NODE.format(
        name="one", data_dir=case.sandbox.path / "one", http=HTTP_PORT, drivers="raw_exec,exec")
    agent = case.new_agent("one", node, SERVER, ACLS)
    agent.spawn()
    try:
        token = case.wait_until(lambda: _bootstrap(case), "the first token")
        case.api = agent.api = case.api.using(token)
        wait_for_keyring(case, case.api)
        if "error registering" in agent.log():  # Nomad's node would now wait for 30 s.
            agent.kill()
            agent.spawn()
        agent.wait_until_ready()
        case.sandbox.env["NOMAD_TOKEN"] = token
        try:
            yield
        finally:
            agent.stop_all_jobs()
            agent.api.request("PUT", "/v1/client/gc")
    finally:
        agent.kill()
