"""The API's conventions: blocking, prefixes, paging, filters and errors."""

import json
import select
import time
from contextlib import closing

from harness.case import AgentCase
from harness.jobs import batch, service, task, unplaceable

NO_SUCH_ID = "00000000-0000-4000-8000-000000000000"


class Blocking(AgentCase):
    def test_times_out_with_current_data(self):
        self.api.run(batch(task("true")), "complete")
        self.api.wait_for_job("dead")
        index = self.api.request("GET", "/v1/jobs").index
        asked = time.time()
        reply = self.api.request("GET", "/v1/jobs", index=index, wait="1500ms")
        self.assert_on_time(time.time() - asked, 1.5)
        self.assertEqual((reply.index, reply.json()[0]["ID"]), (index, "app"))
        self.assertEqual(reply.headers["X-Nomad-KnownLeader"], "true")
        self.assertEqual(reply.headers["X-Nomad-LastContact"], "0")

    def test_wakes_on_a_change(self):
        self.api.wait_for_eval(self.api.register(unplaceable()))
        index = self.api.request("GET", "/v1/job/app").index
        with closing(self.api.connect()) as waiter:
            waiter.request("GET", f"/v1/job/app?index={index}&wait=5m")
            self.api.get("/v1/jobs")
            self.assertEqual(select.select([waiter.sock], [], [], 0)[0], [])
            self.api.register(unplaceable() | {"Priority": 60})
            response = waiter.getresponse()
            self.assertGreater(int(response.headers["X-Nomad-Index"]), index)
            self.assertEqual(json.load(response)["Priority"], 60)

    def test_old_index_is_answered_at_once(self):
        index = self.api.register(unplaceable())["JobModifyIndex"]
        self.assertEqual(self.api.get("/v1/job/app", index=index - 1, wait="5m")["ID"], "app")

    def test_waiter_does_not_hold_up_the_agents_exit(self):
        with closing(self.api.connect()) as waiter:
            waiter.request("GET", "/v1/jobs?index=999999&wait=5m")
            self.api.get("/v1/jobs")
            self.agent.terminate()


class Lists(AgentCase):
    def setUp(self):
        super().setUp()
        for priority, name in enumerate(("web-2", "db", "web", "cache", "web-1"), 1):
            self.api.wait_for_eval(self.api.register(unplaceable(name) | {"Priority": priority}))

    def pages(self, route, **query):
        while True:
            reply = self.api.request("GET", route, **query)
            yield [item["ID"] for item in reply.json()]
            query["next_token"] = reply.headers["X-Nomad-NextToken"]
            if not query["next_token"]:
                return

    def test_name_prefix(self):
        self.assertEqual(self.api.job_ids(prefix="web"), ["web", "web-1", "web-2"])
        self.assertEqual(self.api.job_ids(prefix="x"), [])
        self.assertEqual(self.api.job_ids(namespace="other"), [])

    def test_id_prefix(self):
        self.api.run(service())
        for route in ("/v1/allocations", "/v1/evaluations", "/v1/nodes"):
            wanted = self.api.get(route)[0]["ID"]
            self.assertEqual([x["ID"] for x in self.api.get(route, prefix=wanted[:8])], [wanted])
            self.assertEqual(self.api.get(route, prefix=NO_SUCH_ID[:8]), [])

    def test_paging(self):
        self.assertEqual(
            list(self.pages("/v1/jobs", per_page=2)),
            [["cache", "db"], ["web", "web-1"], ["web-2"]])
        (whole,) = self.pages("/v1/evaluations")
        self.assertEqual(sum(self.pages("/v1/evaluations", per_page=3), []), whole)

    def test_filters(self):
        for expression, expected in (
            ('ID == "db"', ["db"]),
            ("Priority == 1 or Priority == 4", ["cache", "web-2"]),
            ('ID matches "^web" and not (ID == "web-1")', ["web", "web-2"]),
            ('"nowhere" in Datacenters and ID contains "-"', ["web-1", "web-2"]),
            ('ParentID == "" and Periodic is not nil', []),
        ):
            with self.subTest(expression):
                self.assertEqual(self.api.job_ids(filter=expression), expected)

    def test_filter_applies_before_paging(self):
        pages = self.pages("/v1/jobs", filter='ID != "db"', per_page=3)
        self.assertEqual(list(pages), [["cache", "web", "web-1"], ["web-2"]])


class Errors(AgentCase):
    def test_missing_things(self):
        for route, text in (
            ("/v1/job/absent", "job not found"),
            (f"/v1/allocation/{NO_SUCH_ID}", "alloc not found"),
            (f"/v1/evaluation/{NO_SUCH_ID}", "eval not found"),
            (f"/v1/node/{NO_SUCH_ID}", "node not found"),
            ("/v1/absent", ""),
        ):
            self.assert_refused(self.api.request("GET", route), text, 404)
        self.assertEqual(self.api.allocs("absent"), [])

    def test_wrong_verb(self):
        self.assert_refused(self.api.request("GET", "/v1/system/gc"), "Invalid method", 405)

    def test_bad_parameters(self):
        for query, text in (
            ({"index": "x"}, "Invalid index"),
            ({"index": 1, "wait": "5"}, "Invalid wait time"),
            ({"filter": "ID =="}, "failed to create result paginator"),
        ):
            self.assert_refused(self.api.request("GET", "/v1/jobs", **query), text, 400)

    def test_bad_bodies(self):
        for body in (b"", b"{", b"[]", b"\xff\xfe", {}, {"Job": 1}, {"Job": {"TaskGroups": "x"}}):
            with self.subTest(body):
                self.assert_refused(self.api.request("PUT", "/v1/jobs", body), status=400)

    def test_keys_ignore_case_and_unknown_keys_are_dropped(self):
        job = {key.lower(): value for key, value in unplaceable().items()}
        self.api.put("/v1/jobs", {"job": job | {"Unknown": [1]}})
        self.assertEqual(self.api.job_ids(), ["app"])
