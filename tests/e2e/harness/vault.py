"""A real Vault in development mode, on loopback. What it holds is lost when it exits."""

import base64
import json
import re
import ssl

from .agent import Daemon
from .api import Api
from .postgres import ADMIN, ADMIN_PASSWORD
from .programs import optional_program
from .sandbox import LOOPBACK
from .waiting import wait_until

ROOT_TOKEN = "root"
AUTH_PATH, DEFAULT_ROLE, AUDIENCE = "jwt-nomad", "nomad-workloads", "vault.io"
DEFAULT_IDENTITY = f"""
  default_identity {{
    aud = ["{AUDIENCE}"]
    ttl = "1h"
  }}
"""
ROLE = {
    "role_type": "jwt", "bound_audiences": [AUDIENCE], "user_claim": "/nomad_job_id",
    "user_claim_json_pointer": True, "token_type": "service", "token_period": "30m",
    "claim_mappings": {name: name for name in ("nomad_namespace", "nomad_job_id", "nomad_task")}}
CREATE_USER = """CREATE ROLE "{{name}}" LOGIN PASSWORD '{{password}}'"""


def claims_of(jwt):
    """The signature is not checked."""
    return json.loads(base64.urlsafe_b64decode(jwt.split(".")[1] + "=="))


class Vault(Daemon):
    """KV 2 is mounted at secret/, and KV 1 at kv/. With `tls`, `ca_file` is its authority's."""

    is_server = False

    def __init__(self, sandbox, port=None, tls=False):
        binary = optional_program("VAULT_BIN")
        port = port or sandbox.reserve_port()
        self._folder = sandbox.shared_folder(f"vault-{port}")
        self.ca_file = self._folder / "vault-ca.pem" if tls else None
        self.api = Api(port, tls=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if tls else None)
        self.address = self.api.address
        # It would otherwise take the next port too, which may be another test's.
        settings = sandbox.write(f"vault-{port}/vault.hcl", "disable_clustering = true\n")
        super().__init__(sandbox, "vault", [
            "env", "-i", f"HOME={self._folder}", binary, "server", "-dev", "-dev-no-store-token",
            f"-dev-root-token-id={ROOT_TOKEN}", f"-dev-listen-address={LOOPBACK}:{port}",
            f"-config={settings}",
            *(["-dev-tls", f"-dev-tls-cert-dir={self._folder}"] if tls else [])])

    def start(self):
        self._log.write_text("")  # The last run's key is of no use.
        super().start()
        self.write("sys/mounts/kv", type="kv")

    def ready(self):
        if "Root Token:" not in self.log():
            return False
        if self.ca_file:
            self.api.tls.load_verify_locations(self.ca_file)
        return self.request("GET", "secret/config").status == 200

    @property
    def env(self):
        """For a command that is to manage it."""
        authority = {"VAULT_CACERT": str(self.ca_file)} if self.ca_file else {}
        return {"VAULT_ADDR": self.address, "VAULT_TOKEN": ROOT_TOKEN} | authority

    def config(self, more=DEFAULT_IDENTITY):
        """An agent's `vault` block."""
        authority = f'  ca_file = "{self.ca_file}"\n' if self.ca_file else ""
        return f'vault {{\n  enabled = true\n  address = "{self.address}"\n{authority}{more}\n}}\n'

    # Requests. A path has no /v1/.

    def request(self, verb, path, body=None, token=ROOT_TOKEN, **query):
        """Accepts any status."""
        return self.api.request(verb, f"/v1/{path}", body, {"X-Vault-Token": token}, **query)

    def _data(self, verb, path, body=None):
        reply = self.request(verb, path, body)
        return None if reply.status == 204 else reply.json().get("data")

    def read(self, path):
        """The reply's data, or None if there is nothing at the path."""
        reply = self.request("GET", path)
        return None if reply.status == 404 else reply.json()["data"]

    def write(self, path, /, **fields):
        return self._data("PUT", path, fields)

    def delete(self, path):
        self._data("DELETE", path)

    def keys(self, path):
        reply = self.request("LIST", path)
        return [] if reply.status == 404 else reply.json()["data"]["keys"]

    # Who may do what

    def trust(self, jwks_url, path=AUTH_PATH):
        """The usual setup, in which a job may read secret/NAMESPACE/JOB and what is below that.

        Vault fetches the keys at once, so they must be served by then.
        """
        self.write(f"sys/auth/{path}", type="jwt")
        self.write(
            f"auth/{path}/config", jwks_url=jwks_url, default_role=DEFAULT_ROLE,
            jwt_supported_algs=["RS256", "EdDSA"])
        alias = f"identity.entity.aliases.{self.read(f'sys/auth/{path}')['accessor']}.metadata"
        own = "secret/data/{{%s.nomad_namespace}}/{{%s.nomad_job_id}}" % (alias, alias)
        policy = DEFAULT_ROLE if path == AUTH_PATH else f"{DEFAULT_ROLE}-{path}"
        self.put_policy(policy, {own: "read", f"{own}/*": "read", "secret/metadata/*": "list"})
        self.write(f"auth/{path}/role/{DEFAULT_ROLE}", **ROLE, token_policies=[policy])

    def put_policy(self, name, rights):
        """`rights` maps paths to capabilities, as {"kv/app/*": "read list"}."""
        rules = {path: {"capabilities": words.split()} for path, words in rights.items()}
        self.write(f"sys/policies/acl/{name}", policy=json.dumps({"path": rules}))

    def put_role(self, name, rights=None, path=AUTH_PATH, **fields):
        """A role that any task may take, and a policy of the same name.

        Its tokens can be renewed for ever, unless `token_explicit_max_ttl` is among the fields.
        """
        self.put_policy(name, rights or {"sys/leases/renew": "update"})
        self.write(f"auth/{path}/role/{name}", **ROLE | {"token_policies": [name]} | fields)

    # Secrets

    def put_kv1(self, path, /, **items):
        """An item named ttl tells readers how soon to read again."""
        self.write(f"kv/{path}", **items)

    def put_kv2(self, path, /, **items):
        self.write(f"secret/data/{path}", data=items)

    def enable_pki(self, mount="pki"):
        """MOUNT/issue/any then issues for any name. Returns the authority's certificate."""
        self.write(f"sys/mounts/{mount}", type="pki")
        root = self.write(f"{mount}/root/generate/internal", common_name="root", key_type="ec")
        self.write(
            f"{mount}/roles/any", allow_any_name=True, key_type="ec", not_before_duration="1s",
            ttl="1h")
        return root["certificate"]

    def enable_database(self, postgres, mount="database"):
        self.write(f"sys/mounts/{mount}", type="database")
        url = "postgresql://{{username}}:{{password}}@%s:%d/postgres" % (LOOPBACK, postgres.port)
        self.write(
            f"{mount}/config/postgres", plugin_name="postgresql-database-plugin",
            connection_url=f"{url}?sslmode=disable", allowed_roles="*", username=ADMIN,
            password=ADMIN_PASSWORD)

    def put_database_role(self, name, ttl="1h", max_ttl="24h", mount="database"):
        """Each read of MOUNT/creds/NAME then makes a user, which lasts as long as its lease."""
        self.write(
            f"{mount}/roles/{name}", db_name="postgres", creation_statements=CREATE_USER,
            default_ttl=ttl, max_ttl=max_ttl)

    # Tokens and leases

    def token(self, token):
        """What Vault knows of it, or None once it has expired or been revoked."""
        reply = self.request("PUT", "auth/token/lookup", {"token": token})
        return None if reply.status == 403 else reply.json()["data"]

    def revoke_token(self, token):
        self.write("auth/token/revoke", token=token)

    def lease(self, lease_id):
        """Its issue_time, expire_time, last_renewal and ttl, or None once it has gone."""
        reply = self.request("PUT", "sys/leases/lookup", {"lease_id": lease_id})
        return None if reply.status == 400 else reply.json()["data"]

    def leases(self, path):
        """The ids of those that reads of a path have made. Each login has one, at its path."""
        return [f"{path}/{key}" for key in self.keys(f"sys/leases/lookup/{path}")]

    # What it was asked

    def start_audit(self):
        self.write("sys/config/auditing/request-headers/X-Vault-Namespace", hmac=False)
        self.write(
            "sys/audit/file", type="file",
            options={"file_path": str(self._folder / "audit.log"), "log_raw": "true"})

    def requests(self):
        """Those since `start_audit`, less the root token's: path, operation, data, headers."""
        *lines, _unfinished = (self._folder / "audit.log").read_text().split("\n")
        asked = (entry["request"] for entry in map(json.loads, lines) if entry["type"] == "request")
        return [
            request for request in asked
            if request.get("client_token") != ROOT_TOKEN and request["path"] != "sys/audit/test"]

    # Outages. `freeze` and `thaw` are a Daemon's.

    def seal(self):
        self.write("sys/seal")

    def unseal(self):
        self.write("sys/unseal", key=re.search(r"Unseal Key: (\S+)", self.log())[1])
        wait_until(self.ready, "Vault to serve again")
