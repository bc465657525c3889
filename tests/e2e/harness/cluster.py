"""The base classes of tests with a server and separate nodes."""

import itertools

from .case import Case, needs_root
from .jobs import batch, on, sized
from .network import HUB_ADDRESS, Network

# For the server block of a test that waits for a node to go down.
TTL_SECONDS = 2
DOWN_SECONDS = 4
IMPATIENT = f"""
  min_heartbeat_ttl = "{TTL_SECONDS}s"
  heartbeat_grace   = "{DOWN_SECONDS - TTL_SECONDS}s"
"""

OPEN = "allow_unauthenticated_network_access = true\n"

# Every node is of this size, whatever the machine.
NODE_SIZE = """
  cpu_total_compute = 1000
  memory_total_mb   = 1000
"""


class ClusterCase(Case):
    """Has a server without a node, `self.server`, with `settings` in its server block."""

    settings = ""

    def setUp(self):
        super().setUp()
        self._probes = itertools.count()
        self.start_server()

    def start_server(self, **options):
        self.server = self.new_agent(name="server", server=self.settings, client=None, **options)
        self.api = self.server.api
        self.server.start()

    def new_client(self, name, client="", servers=None, **options):
        addresses = ", ".join(f'"{address}"' for address in servers or [self.server.rpc_address])
        text = f"servers = [{addresses}]{NODE_SIZE}{client}"
        return self.new_agent(name=name, server=None, client=text, **options)

    def start_client(self, name="one", client="", **options):
        agent = self.new_client(name, client, **options)
        agent.start()
        return agent

    def start_bystander(self):
        """A healthy node that takes no work. With none, a lone node's silence is a blackout."""
        self.start_fleet(1, "bystander", node_pool="aside")

    def probe(self, agent):
        """Runs a small job on the node to its end. By then the node has had all earlier orders."""
        job = batch(sized("probe", "true", cpu=1, memory=10), name=f"probe-{next(self._probes)}")
        self.api.run(job | on(agent.name), "complete")

    def assert_undisturbed(self, alloc, process):
        current = self.api.alloc(alloc)
        self.assertEqual((current["DesiredStatus"], current["ClientStatus"]), ("run", "running"))
        self.assertTrue(process.alive())


@needs_root
class NetworkCase(ClusterCase):
    """Each node is on a `host` of its own, with no port open to the server or to the test."""

    def setUp(self):
        self.network = Network()
        self.addCleanup(self.network.close)
        self.network.enter()
        super().setUp()
        self.addCleanup(self.network.heal)

    def start_server(self):
        super().start_server(extra=f'addresses {{ rpc = "{HUB_ADDRESS}" }}\n{OPEN}')
        self.server.rpc_address = f"{HUB_ADDRESS}:{self.server.rpc_port}"

    def new_client(self, name, client="", **options):
        host = self.network.add_host()
        agent = super().new_client(name, client, host=host, **options)
        agent.host, agent.witness = host, self.api
        return agent
