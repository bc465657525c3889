"""Namespaces divide jobs, and node pools divide nodes."""

from harness.cluster import ClusterCase
from harness.jobs import batch, service, system, task, unplaceable
from harness.waiting import wait_until


class Namespaces(ClusterCase):
    def setUp(self):
        super().setUp()
        self.api.put("/v1/namespace", {"Name": "team", "Description": "A team"})

    def test_same_name_is_two_jobs(self):
        self.start_client()
        script = "trap 'note exit-$NOMAD_NAMESPACE; exit' INT; note start-$NOMAD_NAMESPACE; idle"
        for namespace in ("default", "team"):
            self.api.register(service(task(script)) | {"Namespace": namespace})
        ours, _ = (self.journal.wait_for(f"main start-{n}").process() for n in ("default", "team"))
        for route in ("/v1/jobs", "/v1/allocations", "/v1/evaluations"):
            for query, expected in (
                ({}, {"default"}),
                ({"namespace": "team"}, {"team"}),
                ({"namespace": "*"}, {"default", "team"}),
            ):
                found = {item["Namespace"] for item in self.api.get(route, **query)}
                self.assertEqual(found, expected, (route, query))
        self.api.stop(namespace="team", purge="true")
        self.journal.wait_for("main exit-team")
        self.assertFalse(self.api.exists("/v1/job/app", namespace="team"))
        self.assert_undisturbed(self.api.wait_for_alloc("running"), ours)

    def test_pages_cross_namespaces(self):
        for namespace in ("default", "team"):
            self.api.put("/v1/jobs", {"Job": unplaceable()}, namespace=namespace)
        first = self.api.request("GET", "/v1/jobs", namespace="*", per_page=1)
        token = first.headers["X-Nomad-NextToken"]
        second = self.api.get("/v1/jobs", namespace="*", per_page=1, next_token=token)
        self.assertEqual([job["Namespace"] for job in first.json() + second], ["default", "team"])

    def test_is_deleted_only_without_living_jobs(self):
        self.api.register(unplaceable() | {"Namespace": "team"})
        self.server.kill()
        self.server.start()
        self.assertEqual(self.api.get("/v1/namespace/team")["Description"], "A team")
        self.assert_refused(self.api.request("DELETE", "/v1/namespace/team"), "job")
        self.api.stop(namespace="team")
        wait_until(lambda: self.api.request("DELETE", "/v1/namespace/team").status == 200, "a 200")
        self.assertEqual([n["Name"] for n in self.api.get("/v1/namespaces")], ["default"])

    def test_refusals(self):
        self.assert_refused(self.api.request("DELETE", "/v1/namespace/default"), "default")
        self.assert_refused(self.api.request("GET", "/v1/namespace/absent"), "not found", 404)
        for name in ("", "*", "two words", "x" * 129):
            self.assert_refused(self.api.request("PUT", "/v1/namespace", {"Name": name}), "name")


class Pools(ClusterCase):
    def setUp(self):
        super().setUp()
        self.start_client("plain")
        self.start_client("fast", 'node_pool = "gpu"')

    def test_job_stays_in_its_pool(self):
        for pool, nodes in (("default", ["plain"]), ("gpu", ["fast"]), ("all", ["fast", "plain"])):
            self.api.register(system(name=pool) | {"NodePool": pool})
            self.assertEqual(sorted(self.api.wait_for_layout(len(nodes), pool)), nodes)
        self.assertEqual([n["Name"] for n in self.api.get("/v1/node/pool/gpu/nodes")], ["fast"])
        self.assertEqual([job["ID"] for job in self.api.get("/v1/node/pool/gpu/jobs")], ["gpu"])

    def test_job_moves_with_its_pool(self):
        self.api.run(service())
        self.journal.process()
        self.api.register(service() | {"NodePool": "gpu"})
        self.assertEqual(self.journal.wait_for("main start", 2).node, "fast")
        self.assertEqual(self.journal.story(), ["main start", "main exit", "main start"])

    def test_pool_in_use_is_not_deleted(self):
        self.api.put("/v1/node/pools", {"Name": "empty"})
        self.api.placement_failure(batch() | {"NodePool": "empty"})
        for pool in ("all", "default", "gpu", "empty"):
            self.assert_refused(self.api.request("DELETE", f"/v1/node/pool/{pool}"), pool)
        self.api.stop(purge="true")
        self.api.request("DELETE", "/v1/node/pool/empty").json()
        self.assertEqual(
            [pool["Name"] for pool in self.api.get("/v1/node/pools")], ["all", "default", "gpu"])
