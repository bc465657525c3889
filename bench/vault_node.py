"""An agent with a real Vault beside it, on loopback. Vault is left out of every measurement."""

import http.client
import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import processes
from agent import Agent, free_ports, fresh_agent
from api import LOOPBACK, BenchmarkError, Json, wait_until

SECRET_PATH = "secret/data/bench"
ROOT_TOKEN = "root"
# The denylist is that of offline.hcl, less Vault.
CONFIG = """
client {{
  options = {{
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul"
    "driver.allowlist"     = "raw_exec,exec"
  }}
}}
vault {{
  enabled = true
  address = "http://{host}:{port}"
  default_identity {{
    aud = ["vault.io"]
    ttl = "1h"
  }}
}}
"""


def _write(port: int, path: str, **fields: Json) -> None:
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=30)) as connection:
        connection.request("PUT", f"/v1/{path}", json.dumps(fields), {"X-Vault-Token": ROOT_TOKEN})
        response = connection.getresponse()
        if response.status not in (200, 204):
            raise BenchmarkError(f"Vault: {path}: {response.status} {response.read()[:300]!r}")


def _start_vault(port: int) -> int:
    """Returns its pid, once it holds the secret."""
    def takes_the_secret() -> bool:
        with suppress(ConnectionError, BenchmarkError):
            _write(port, SECRET_PATH, data={"password": "a" * 32})
            return True
        return False

    binary = shutil.which(os.environ.get("VAULT_BIN") or "vault")
    if not binary:
        raise BenchmarkError("needs vault: set VAULT_BIN or put it on PATH")
    vault = subprocess.Popen(
        [binary, "server", "-dev", "-dev-no-store-token", f"-dev-root-token-id={ROOT_TOKEN}",
         f"-dev-listen-address={LOOPBACK}:{port}"],
        env={"HOME": "/nonexistent"}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL)
    wait_until(takes_the_secret, "Vault", timeout=30)
    return vault.pid


def _trust(port: int, agent: Agent) -> None:
    jwks = "/.well-known/jwks.json"
    wait_until(lambda: agent.api.get(jwks)["keys"], "signing key")
    rules = {"path": {SECRET_PATH: {"capabilities": ["read"]}}}
    _write(port, "sys/policies/acl/bench", policy=json.dumps(rules))
    _write(port, "sys/auth/jwt-nomad", type="jwt")
    _write(
        port, "auth/jwt-nomad/config", jwks_url=f"http://{LOOPBACK}:{agent.api.port}{jwks}",
        jwt_supported_algs=["RS256", "EdDSA"], default_role="bench")
    _write(
        port, "auth/jwt-nomad/role/bench", role_type="jwt", bound_audiences=["vault.io"],
        user_claim="nomad_job_id", token_period="30m", token_policies=["bench"])


@contextmanager
def agent_with_vault(binary: str) -> Iterator[Agent]:
    """Any task with a vault block may read SECRET_PATH."""
    (port,) = free_ports(1)
    try:
        pid = _start_vault(port)
        with fresh_agent(binary, extra=CONFIG.format(host=LOOPBACK, port=port)) as agent:
            agent.load_generators.add(pid)
            agent.wait_for_node()
            _trust(port, agent)
            yield agent
    finally:
        processes.kill_descendants()
