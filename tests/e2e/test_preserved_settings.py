"""What -preserve-counts and -preserve-resources make of a job is as valid as any other job."""

from harness.case import Case
from harness.jobs import job_file, service, task
from harness.services import LOCAL

NOWHERE = {"Datacenters": ["nowhere"]}


def scaled(count, least=0, most=10):
    return service(Count=count, Scaling={"Min": least, "Max": most}) | NOWHERE


def with_ports(*labels, cpu=10, **fields):
    """The ports are in the task's resources, which is their older place."""
    networks = [{"DynamicPorts": [{"Label": label} for label in labels]}] if labels else []
    return task(Resources={"CPU": cpu, "MemoryMB": 128, "Networks": networks}, **fields)


class Counts(Case):
    def setUp(self):
        super().setUp()
        self.start_agent(client=None)
        self.api.register(scaled(5))

    def offer(self, job):
        return self.api.request("PUT", "/v1/jobs", {"Job": job, "PreserveCounts": True})

    def stored(self):
        job = self.api.get("/v1/job/app")
        return job["Version"], job["TaskGroups"][0]["Count"]

    def test_count_must_fit_the_new_bounds(self):
        for job, mention in (scaled(1, most=2), "max"), (scaled(8, least=7), "min"):
            with self.subTest(mention):
                self.assert_refused(self.offer(job), mention, 400)
                self.assertEqual(self.stored(), (0, 5))

    def test_count_that_fits_is_kept(self):
        self.offer(scaled(1, most=5)).json()
        self.assertEqual(self.stored(), (1, 5))

    def test_command_line_gives_the_cause(self):
        text = job_file(group="count = 1\nscaling { max = 2 }")
        said = self.drover("job", "run", "-detach", "-preserve-counts", "-", stdin=text, code=1)
        self.assertIn("max", said.text)


class Resources(Case):
    def setUp(self):
        super().setUp()
        self.start_agent(client=LOCAL)

    def update(self, job):
        """Returns the CPU and the labels of the ports that its task then has."""
        self.api.put("/v1/jobs", {"Job": job, "PreserveResources": True})
        resources = self.api.get("/v1/job/app")["TaskGroups"][0]["Tasks"][0]["Resources"]
        ports = (port for each in resources["Networks"] or [] for port in each["DynamicPorts"])
        return resources["CPU"], [port["Label"] for port in ports]

    def test_new_port_is_not_dropped(self):
        self.api.register(service(with_ports(cpu=20)) | NOWHERE)
        web = {"Name": "web", "Provider": "nomad", "PortLabel": "http"}
        self.assertEqual(self.update(service(with_ports("http", Services=[web]))), (20, ["http"]))
        (instance,) = self.api.wait_for_instances(1)
        self.assertGreater(instance["Port"], 0)

    def test_port_that_moved_to_the_group_does_not_come_back(self):
        self.api.register(service(with_ports("http", cpu=20)) | NOWHERE)
        moved = service(with_ports(), Networks=[{"DynamicPorts": [{"Label": "http"}]}])
        self.assertEqual(self.update(moved | NOWHERE), (20, []))
