"""Updates and drains under load, behind a real Traefik that reads the catalog."""

import sys
import threading
from collections import Counter, namedtuple
from itertools import pairwise

from harness.agent import Daemon
from harness.api import NO_ANSWER, Api
from harness.case import slow
from harness.cluster import ClusterCase
from harness.jobs import SECOND, group, task
from harness.programs import optional_program
from harness.sandbox import LOOPBACK
from harness.waiting import wait_until

CLIENTS = 4
ENOUGH = 50  # Requests.
SHUTDOWN_DELAY = 2 * SECOND

# The interval of an hour leaves it nothing but the event stream.
WATCHING = {"watch": True, "refreshInterval": "1h"}
POLLING = {"watch": False, "refreshInterval": "200ms"}

# It dies at once on SIGINT, so only shutdown_delay protects a request. It closes each connection,
# because Go would quietly send a request again if one that it had kept open broke. Its 20 ms of
# work bound the load, and keep requests in flight at all times.
WEB_SERVER = """
import os, signal, time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

env = os.environ

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        time.sleep(0.02)
        is_ready = os.path.exists(f"{env['E2E_JOURNAL']}/gate-{env['VERSION']}")
        body = f"{env['VERSION']} {env['E2E_NODE']} {env['NOMAD_ALLOC_ID']}".encode()
        self.send_response_only(200 if is_ready else 503)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

signal.signal(signal.SIGINT, signal.SIG_DFL)
ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer((env["NOMAD_IP_http"], int(env["NOMAD_PORT_http"])), Handler).serve_forever()
"""

Instance = namedtuple("Instance", "version node alloc_id")


def web(version, name="app", count=2, tags=("traefik.enable=true",), **group_fields):
    """Web servers that fail every request and check until the gate `version` is open."""
    check = {"Type": "http", "Path": "/health", "Interval": SECOND, "Timeout": 10 * SECOND}
    offer = {
        "Name": name, "Provider": "nomad", "PortLabel": "http", "Tags": tags, "Checks": [check]}
    config = {"command": sys.executable, "args": ["-c", WEB_SERVER]}
    pace = {"MaxParallel": 1, "MinHealthyTime": SECOND // 10}
    only = group(
        task(Config=config, Env={"VERSION": version}), Count=count, Services=[offer],
        Networks=[{"DynamicPorts": [{"Label": "http"}]}], ShutdownDelay=SHUTDOWN_DELAY,
        Update=pace, Migrate=pace, **group_fields)
    return {"ID": name, "Type": "service", "TaskGroups": [only]}


class Traefik(Daemon):
    """It has no retries and no checks of its own, and knows no address but the server's."""

    is_server = False

    def __init__(self, binary, sandbox, api, mode):
        self._front = Api(sandbox.reserve_port())
        provider = {"endpoint": {"address": api.address}, "exposedByDefault": False} | mode
        config = sandbox.write_json("traefik.yml", {
            "global": {"checkNewVersion": False, "sendAnonymousUsage": False},
            "entryPoints": {"web": {"address": f"{LOOPBACK}:{self._front.port}"}},
            "ping": {"entryPoint": "web"},
            "log": {"noColor": True},
            # The default throttle holds a change back for 2 s, which shutdown_delay must outlast.
            "providers": {"providersThrottleDuration": "50ms", "nomad": provider},
        })
        super().__init__(sandbox, "traefik", [binary, f"--configFile={config}"])

    def ready(self):
        return self.get(path="/ping").status == 200

    def get(self, host="app", path="/"):
        """A service with no rule in its tags has its name as its host."""
        return self._front.request("GET", path, headers={"Host": host})

    def wait_for_route(self, host="app", path="/"):
        wait_until(lambda: self.get(host, path).status == 200, f"a route to {host}{path}")


class Load:
    """Clients that ask without a pause during a `with` block, and try each request only once."""

    def __init__(self, traefik):
        self.answers = []  # The instance that gave each, oldest first.
        self._losses = []
        self._traefik = traefik
        self._ended = threading.Event()
        self._clients = [threading.Thread(target=self._ask) for _ in range(CLIENTS)]

    def __enter__(self):
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        for client in self._clients:
            client.join()
        if self._losses:
            raise AssertionError(
                f"{len(self.answers)} requests answered, and lost: {Counter(self._losses)}")

    def _ask(self):
        while not self._ended.is_set():
            try:
                reply = self._traefik.get()
                if reply.status != 200:
                    raise ValueError(f"{reply.status} {reply.text.strip()}")
                self.answers.append(Instance(*reply.text.split()))
            except (*NO_ANSWER, TypeError, ValueError) as error:
                self._losses.append(repr(error))

    def sample(self, instances):
        """Those who answer from now on, until there are `instances` and each has had a share."""
        def shares():
            return Counter(self.answers[start:])

        start = len(self.answers)
        wait_until(
            lambda: sum(share >= ENOUGH for share in shares().values()) >= instances,
            lambda: f"{ENOUGH} answers from each of {instances}: {shares()}")
        return set(shares())


class BehindTraefik(ClusterCase):
    def setUp(self):
        self._binary = optional_program("TRAEFIK_BIN")
        super().setUp()
        self.one = self.start_node("one")
        self.journal.open_gate("old")

    def start_node(self, name):
        """All nodes of all tests share one address, so each hands out only ports of its own."""
        ports = sorted(self.sandbox.reserve_port() for _ in range(8))
        gaps = ",".join(f"{low + 1}-{high - 1}" for low, high in pairwise(ports) if high > low + 1)
        return self.start_client(name, f"""
            network_interface = "lo"
            min_dynamic_port  = {ports[0]}
            max_dynamic_port  = {ports[-1]}
            reserved {{ reserved_ports = "{gaps}" }}
        """)

    def start_traefik(self, mode):
        traefik = Traefik(self._binary, self.sandbox, self.api, mode)
        self._daemons.append(traefik)
        traefik.start()
        return traefik

    def wait_for_deployment(self):
        def latest():
            return self.api.get("/v1/job/app/deployment") or {}

        def has_succeeded():
            return (latest().get("JobVersion"), latest().get("Status")) == (version, "successful")

        version = self.api.get("/v1/job/app")["Version"]
        wait_until(has_succeeded, lambda: f"the success of {latest()}")

    def deploy(self, job):
        self.api.register(job)
        self.wait_for_deployment()

    def assert_served_by(self, load, count, version, node="one"):
        """All `count` running allocations answer, and nothing else does. Returns them."""
        running = self.api.wait_for_allocs("running", count)
        instances = {Instance(version, node, alloc["ID"]) for alloc in running}
        self.assertEqual(load.sample(count), instances)
        return instances

    def assert_drain_loses_nothing(self, mode, count, **group_fields):
        traefik = self.start_traefik(mode)
        self.deploy(web("old", count=count, **group_fields))
        self.start_node("two")
        traefik.wait_for_route()
        with Load(traefik) as load:
            self.assert_served_by(load, count, "old", "one")
            self.drover("node", "drain", "-enable", "-yes", "one")
            self.api.wait_for_allocs("complete", count)
            self.assert_served_by(load, count, "old", "two")

    @slow
    def test_rolling_update_loses_no_request(self):
        traefik = self.start_traefik(WATCHING)
        self.deploy(web("old"))
        self.journal.open_gate("new")
        traefik.wait_for_route()
        with Load(traefik) as load:
            self.assert_served_by(load, 2, "old")
            self.deploy(web("new"))
            self.api.wait_for_allocs("complete", 2)
            self.assert_served_by(load, 2, "new")

    @slow
    def test_drain_loses_no_request(self):
        self.assert_drain_loses_nothing(POLLING, 2)

    def test_drain_of_an_only_copy_with_a_budget_loses_no_request(self):
        self.assert_drain_loses_nothing(WATCHING, 1, DisruptionBudget={"MinAvailable": 1})

    def test_instance_gets_no_request_until_it_is_healthy(self):
        def is_refusing():
            checks = self.api.get(f"/v1/client/allocation/{late['ID']}/checks")
            return [check.get("StatusCode") for check in checks.values()] == [503]

        traefik = self.start_traefik(WATCHING)
        self.deploy(web("old", count=1))
        traefik.wait_for_route()
        with Load(traefik) as load:
            old = self.assert_served_by(load, 1, "old")
            second = web("new", count=1) | {"ID": "late"}  # Another job, of the same service.
            late = self.api.run(second)
            wait_until(is_refusing, "a check to be refused")
            # Once Traefik knows a later service, it has read the catalog since that refusal.
            self.api.register(web("old", "marker", count=1))
            traefik.wait_for_route("marker")
            self.assertEqual(load.sample(1), old)
            self.journal.open_gate("new")
            self.assertEqual(load.sample(2), old | {Instance("new", "one", late["ID"])})

    def test_tags_choose_what_is_exposed_and_where(self):
        rule = "traefik.http.routers.shop.rule=Host(`shop.test`) && PathPrefix(`/${NOMAD_JOB_ID}`)"
        traefik = self.start_traefik(POLLING)
        self.api.register(web("old", "private", count=1, tags=["internal"]))
        wait_until(lambda: self.api.get("/v1/service/private"), "the private service")
        self.api.register(web("old", "cart", count=1, tags=["traefik.enable=true", rule]))
        traefik.wait_for_route("shop.test", "/cart")
        for host, path in (("shop.test", "/"), ("cart", "/cart"), ("private", "/")):
            self.assertEqual(traefik.get(host, path).status, 404, (host, path))

    def test_restore_of_an_older_version_loses_no_request_during_its_hold(self):
        self.deploy(web("old"))
        self.drover("operator", "snapshot", "save", "backup.snap")
        self.journal.open_gate("new")
        self.deploy(web("new"))
        traefik = self.start_traefik(POLLING)
        traefik.wait_for_route()
        with Load(traefik) as load:
            live = load.sample(2)
            self.drover("operator", "snapshot", "restore", "backup.snap")
            self.addCleanup(self.api.request, "PUT", "/v1/operator/snapshot/confirm", {})
            self.assertTrue(self.api.get("/v1/operator/snapshot/status")["Held"])
            self.assertEqual(load.sample(2), live)
        self.assertEqual({instance.version for instance in live}, {"new"})
