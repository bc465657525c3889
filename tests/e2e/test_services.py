"""The catalog: who is in it, when, and how it is read."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from harness.case import slow
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import GATED, SECOND, job_file, restarts, service, task
from harness.sandbox import LOOPBACK
from harness.services import Serves, ServiceCase, http_check, offer
from harness.stream import EventStream
from harness.waiting import wait_until
from harness.web import reply

PORT = {"Networks": [{"DynamicPorts": [{"Label": "http"}]}]}


class Membership(ServiceCase):
    def test_instance_is_listed_only_while_healthy(self):
        stream = self.enterContext(closing(EventStream(self.api, topic="Service:web")))
        alloc = self.api.run(service(Services=[offer(http_check(self.web))]))
        self.api.wait_for_checks(alloc, alive="failure")
        empty = self.api.request("GET", "/v1/service/web")
        self.assertEqual((empty.json(), self.api.get("/v1/services")), ([], []))
        with ThreadPoolExecutor() as pool:
            woken = pool.submit(self.api.instances, index=empty.index)
            self.web.serve("/health", b"fine")
            (instance,) = woken.result()
        self.assertEqual(instance["AllocID"], alloc["ID"])
        self.web.serve("/health", reply(500))
        stream.read_until("Service", instance["ID"], Type="ServiceDeregistration")
        self.assertEqual(
            [event["Type"] for event in stream.seen],
            ["ServiceRegistration", "ServiceDeregistration"])
        self.assertEqual(self.api.instances(), [])

    def check_withdrawn_before_the_delay(self, job, end):
        alloc = self.api.run(job)
        self.journal.process()
        self.api.wait_for_instances(1)
        end(alloc)
        self.api.wait_for_instances(0)
        withdrawn_at = time.time()
        self.assertEqual(self.journal.story(), ["main start"])
        self.assertGreater(self.journal.wait_for("main exit").time - withdrawn_at, 1)

    def test_withdrawn_before_the_groups_shutdown_delay(self):
        job = service(Services=[offer()], ShutdownDelay=2 * SECOND)
        self.check_withdrawn_before_the_delay(job, lambda _: self.api.stop())

    def test_withdrawn_before_the_tasks_shutdown_delay_at_a_restart(self):
        job = service(task(Services=[offer()], ShutdownDelay=2 * SECOND))
        self.check_withdrawn_before_the_delay(
            job, lambda alloc: self.api.put(f"/v1/client/allocation/{alloc['ID']}/restart", {}))
        self.api.wait_for_instances(1)

    def test_task_that_has_crashed_is_not_listed(self):
        self.api.run(service(Services=[offer()], RestartPolicy=restarts(1, delay=600)))
        self.api.wait_for_instances(1)
        self.journal.process().kill()
        self.assertEqual(self.api.wait_for_instances(0), [])

    def test_task_that_lingers_is_not_listed(self):
        self.api.run(service(task(GATED, KillTimeout=30 * SECOND), Services=[offer()]))
        self.journal.process()
        self.api.wait_for_instances(1)
        self.api.stop(purge="true")
        self.assertEqual(self.api.instances(), [])
        self.journal.open_gate("exit")

    def test_address_port_and_tags_with_either_command(self):
        tags = ["dc=${node.datacenter}", "port=${NOMAD_PORT_http}"]
        script = 'note "$NOMAD_ADDR_http"; idle'
        alloc = self.api.run(service(task(script), **PORT, Services=[
            offer(PortLabel="http", Tags=tags), offer(name="${JOB}-admin", PortLabel="81")]))
        (instance,) = self.api.wait_for_instances(1)
        (note,) = wait_until(self.journal.notes, "the task's address")
        self.assertEqual(note.word, f"{LOOPBACK}:{instance['Port']}")
        for cli in (self.drover, self.nomad):
            listed, info = cli("service", "list").text, cli("service", "info", "web").text
            for fact in ("web", "app-admin", "dc=dc1"):
                self.assertIn(fact, listed)
            for fact in (note.word, f"port={instance['Port']}", alloc["ID"][:8]):
                self.assertIn(fact, info)
            self.assertEqual(cli("service", "info", "-json", "app-admin").json()[0]["Port"], 81)
        for route in ("/v1/job/app/services", f"/v1/allocation/{alloc['ID']}/services"):
            self.assertEqual([s["ServiceName"] for s in self.api.get(route)], ["web", "app-admin"])

    def test_unknown_service_is_an_error_with_either_command(self):
        # A script can wait for a service by the exit code.
        for cli in (self.drover, self.nomad):
            self.assertIn("No service registrations", cli("service", "info", "web", code=1).text)

    def test_new_tags_restart_nothing(self):
        self.api.run(service(Services=[offer(Tags=["old"])]))
        process = self.journal.process()
        self.api.register(service(Services=[offer(Tags=["new"])]))
        wait_until(lambda: [i["Tags"] for i in self.api.instances()] == [["new"]], "the new tag")
        self.assertTrue(process.alive())


class Catalog(Serves, ClusterCase):
    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.fleet = self.start_fleet(2, datacenters="a,b")

    def test_consul_provider_is_served_with_a_warning(self):
        source = job_file(group='service { name = "web" }').replace("nowhere", "a")
        path = self.sandbox.write("app.nomad", source)
        for cli in (self.drover, self.nomad):
            for command in (["validate"], ["run", "-detach"]):
                self.assertIn("built-in catalog", cli("job", *command, path).text)
        self.api.wait_for_instances(1)
        self.assertEqual(self.api.register(service(Services=[offer()]))["Warnings"], "")

    def test_filter_choose_and_pages(self):
        def allocs(**query):
            return {instance["AllocID"] for instance in self.api.instances(**query)}

        self.api.register(service(Count=6, Services=[offer(Tags=["n${NOMAD_ALLOC_INDEX}"])]))
        everyone = self.api.wait_for_instances(6)
        in_a = {each["AllocID"] for each in everyone if each["Datacenter"] == "a"}
        self.assertEqual(allocs(filter='Datacenter == "a"'), in_a)
        for cli in (self.drover, self.nomad):
            found = cli("service", "info", "-json", "-filter", '"n3" in Tags', "web").json()
            self.assertEqual([each["Tags"] for each in found], [["n3"]])
        self.assertEqual([len(allocs(choose=f"{n}|key")) for n in (2, 99)], [2, 6])
        self.assertLess(allocs(choose="2|key"), allocs(choose="3|key"))
        self.assertGreater(len({frozenset(allocs(choose=f"2|{key}")) for key in range(20)}), 1)
        self.assert_refused(self.api.request("GET", "/v1/service/web", choose="2"), "choose", 400)
        token = self.api.request("GET", "/v1/service/web", per_page=4).headers["X-Nomad-NextToken"]
        self.assertEqual(allocs(per_page=4) ^ allocs(per_page=4, next_token=token), allocs())

    def test_namespaces_are_apart(self):
        self.api.put("/v1/namespace", {"Name": "team"})
        self.api.register(service(Services=[offer(Tags=["ours"])]))
        self.api.register(service(Services=[offer(Tags=["theirs"])]) | {"Namespace": "team"})
        self.assertEqual(self.api.wait_for_instances(1, namespace="team")[0]["Tags"], ["theirs"])
        self.assertEqual(self.api.wait_for_instances(1)[0]["Tags"], ["ours"])
        for cli in (self.drover, self.nomad):
            self.assertNotIn("theirs", cli("service", "list").text)
            self.assertRegex(cli("service", "list", "-namespace", "*").text, "web +team .*theirs")
            self.assertIn("theirs", cli("service", "info", "-namespace", "team", "web").text)

    def test_server_restart_keeps_the_catalog(self):
        self.api.register(service(Count=2, Services=[offer()]))
        before = self.api.wait_for_instances(2)
        self.server.kill()
        self.server.start()
        self.assertEqual([i["ID"] for i in self.api.instances()], [i["ID"] for i in before])

    @slow
    def test_instance_goes_with_its_node(self):
        doomed = self.start_fleet(1, "doomed", datacenters="c")
        self.api.register(service(Services=[offer()]) | {"Datacenters": ["c"]})
        self.api.wait_for_instances(1)
        doomed.kill()
        self.api.wait_for_node("doomed-0", "down")
        self.assertEqual((self.api.instances(), self.api.get("/v1/services")), ([], []))
