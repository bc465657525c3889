"""The base classes of tests in which tasks use a real Vault."""

from .cluster import ClusterCase
from .jobs import GATED, task, template
from .postgres import Postgres
from .vault import Vault
from .waiting import wait_until

CREDENTIALS = "database/creds/app"
LOGIN = "auth/jwt-nomad/login"
USER = template(
    '{{ with secret "%s" }}{{ .Data.username }} {{ .Data.password }} {{ .LeaseID }}{{ end }}'
    % CREDENTIALS, "secrets/db", Splay=0)


def reader(*templates, script=GATED, role="app", **fields):
    return task(script, Vault={"Role": role}, Templates=list(templates), **fields)


def reads(path, item="value", **fields):
    return template(
        '{{ with secret "%s" }}{{ .Data.%s }}{{ end }}' % (path, item), "secrets/out",
        **{"Splay": 0} | fields)


class VaultCase(ClusterCase):
    """The server and the node `one` use `self.vault`, whose role `app` may read kv/app/*."""

    tls = False
    role = {}
    rights = {"kv/app/*": "read", CREDENTIALS: "read"}

    def start_server(self, **options):
        self.vault = self.keep(Vault(self.sandbox, tls=self.tls))
        self.vault.start()
        super().start_server(extra=self.vault.config(), **options)

    def setUp(self):
        super().setUp()
        self.addCleanup(self.journal.open_gate, "exit")
        self.vault.trust(f"{self.api.address}/.well-known/jwks.json")
        self.vault.put_role("app", self.rights, **self.role)
        self.one = self.start_client(extra=self.vault.config())

    def secret_file(self, alloc, name):
        return (self.one.alloc_dir(alloc) / "main/secrets" / name).read_text()


class DatabaseCase(VaultCase):
    """Vault also leases users of a real PostgreSQL."""

    lease = {"ttl": "6s"}

    def setUp(self):
        super().setUp()
        self.postgres = self.keep(Postgres(self.sandbox))
        self.postgres.start()
        self.vault.enable_database(self.postgres)
        self.vault.put_database_role("app", **self.lease)

    def user_of(self, alloc):
        """Its name, its password and its lease."""
        return self.secret_file(alloc, "db").split()

    def wait_for_renewals(self, lease, count):
        seen = {self.vault.lease(lease)["last_renewal"]}
        wait_until(
            lambda: seen.add(self.vault.lease(lease)["last_renewal"]) or len(seen) > count,
            f"{count} renewals")
