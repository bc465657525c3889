"""The base class of tests that hold termination hooks for a Drover cluster."""

from . import processes
from .api import NO_ANSWER
from .cluster import ClusterCase
from .jobs import SECOND, on, service
from .lifecycle import HoldsHooks
from .waiting import wait_until
from .web import Web, reply

INSTANCE_ID = "unique.platform.aws.instance-id"
ONE_NEEDED = {"Migrate": {"MinHealthyTime": SECOND // 5}, "DisruptionBudget": {"MinAvailable": 1}}


def node_of(instance_id):
    return instance_id.replace("i-", "node-")


class Proxy(Web):
    """Stands before an API. Any `trouble` answers in its place, for paths that have `only`."""

    def __init__(self, api):
        self.trouble, self.only = None, ""
        self._api = api
        super().__init__()
        self.otherwise = self._answer

    def _answer(self, request):
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        if (trouble := self.trouble) and self.only in request.path:
            return trouble(request)
        connection = self._api.connect()
        connection.request(request.command, request.path, body)
        response = connection.getresponse()
        headers = {name: value for name, value in response.getheaders() if name.startswith("X-")}
        reply(response.status, response.read(), **headers)(request)


class HookCase(HoldsHooks, ClusterCase):
    """The instance i-0 has the node node-0, and so on.

    `left_on` has, for each instance that has ended, what still ran there at that moment.
    """

    def setUp(self):
        super().setUp()
        self.agents, self.left_on = {}, {}
        self.autoscaling.on_end = self.on_end

    def cluster_flags(self):
        return {"address": self.api.address}

    def start_node(self, instance_id="i-0", client=""):
        meta = f'meta = {{ "{INSTANCE_ID}" = "{instance_id}" }}\n'
        self.agents[instance_id] = self.start_client(node_of(instance_id), meta + client)
        return self.agents[instance_id]

    def start_fake_nodes(self, count=1):
        return self.start_fleet(count, "node", meta={INSTANCE_ID: "i-{n}"})

    def pin(self, instance_id, *tasks):
        """Runs a job that can go nowhere else, and whose budget so blocks a drain."""
        job = service(*tasks, name=f"on-{instance_id}", **ONE_NEEDED)
        return self.api.run(job | on(node_of(instance_id)))

    def unpin(self, *instance_ids):
        for instance_id in instance_ids:
            self.api.stop(f"on-{instance_id}")

    def on_end(self, instance):
        node = node_of(instance.id)
        if instance.id in self.agents:  # Its processes are the witnesses, whatever the server says.
            starts = (n for n in self.journal.notes() if (n.word, n.node) == ("start", node))
            self.left_on[instance.id] = [note.task for note in starts if processes.find(note.pid)]
            return
        try:
            self.left_on[instance.id] = [
                alloc["JobID"] for alloc in self.api.get("/v1/allocations")
                if (alloc["NodeName"], alloc["ClientStatus"]) == (node, "running")]
        except NO_ANSWER:
            self.left_on[instance.id] = ["the server is away"]

    def is_cordoned(self, instance_id):
        return self.api.nodes()[node_of(instance_id)]["SchedulingEligibility"] == "ineligible"

    def wait_for_cordon(self, instance_id):
        wait_until(lambda: self.is_cordoned(instance_id), f"the cordon of {instance_id}")

    def wait_for_reason(self, instance_id, code):
        """Returns the instance's entry, once it waits for this."""
        def matching():
            entry = self.handler.entry(instance_id)
            return entry if (entry.get("Reason") or {}).get("Code") == code else None

        return wait_until(matching, lambda: f"{instance_id} {code}: {self.handler.status()}")

    def assert_drained(self, *instances):
        """Each ends with CONTINUE, and with nothing left on its node."""
        for instance in instances:
            ending = instance.wait_for_end()
            self.assertEqual((ending, self.left_on[instance.id]), ("CONTINUE", []), instance.id)

    def assert_nothing_completed(self):
        self.assertEqual(self.autoscaling.calls_to("CompleteLifecycleAction"), [])
