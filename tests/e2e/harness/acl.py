"""The base class of tests with ACLs."""

import itertools
import json

from .cluster import ClusterCase

ROOT = "11111111-2222-3333-4444-555555555555"
ENABLED = 'acl {\n enabled = true\n token_min_expiration_ttl = "1s"\n}\naudit { enabled = true }\n'


class Guarded:
    """Mixed into a ClusterCase. `self.api` and the command lines have a management token."""

    cli_env = {"NOMAD_TOKEN": ROOT}
    _names = itertools.count()

    def start_server(self, **options):
        super().start_server(extra=ENABLED, token=ROOT, **options)

    def join_token(self, **fields):
        return self.api.put("/v1/acl/identity/client-introduction-token", fields)["JWT"]

    def start_client(self, name="one", client="", **options):
        flags = ["-client-intro-token", self.join_token()]
        return super().start_client(name, client, flags=flags, token=ROOT, **options)

    def token(self, rules, **fields):
        name = f"policy{next(self._names)}"
        self.api.put(f"/v1/acl/policy/{name}", {"Name": name, "Rules": rules})
        body = {"Name": name, "Type": "client", "Policies": [name]} | fields
        return self.api.put("/v1/acl/token", body)

    def user(self, rules):
        return self.api.using(self.token(rules)["SecretID"])

    def user_who_may(self, *capabilities):
        return self.user(f'namespace "default" {{ capabilities = {json.dumps(capabilities)} }}')

    def assert_denied(self, reply):
        self.assert_refused(reply, "Permission denied", 403)

    def audit(self, server=None, **fields):
        """The lines that have these fields."""
        path = (server or self.server).data_dir / "audit/audit.log"
        lines = map(json.loads, path.read_text().splitlines())
        return [line for line in lines if fields.items() <= line.items()]


class AclCase(Guarded, ClusterCase):
    pass
