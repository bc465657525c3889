"""The routes behind the web page, and how the page itself is served."""

import json
import re

from harness.acl import AclCase
from harness.case import Case
from harness.cluster import IMPATIENT, ClusterCase
from harness.job_sets import job_set, replicated
from harness.jobs import GATED, SECOND, batch, on, service, sized, task, unplaceable
from harness.metrics import Scrape
from harness.remote_exec import Session
from harness.services import rolling
from harness.waiting import wait_until

READER = 'namespace "default" { policy = "read" }\n'
NODE_READER = 'node { policy = "read" }\n'


def troubles(api):
    """In their order, by kind and name."""
    return {(each["Kind"], each["Name"]): each for each in api.get("/v1/overview")["Troubles"]}


def codes(trouble):
    return {reason["Code"] for reason in trouble["Reasons"]}


def sites(api, **query):
    return {n["Name"]: n for zone in api.get("/v1/map", **query)["Zones"] for n in zone["Nodes"]}


def find(api, text):
    return [(each["Kind"], each["Name"]) for each in api.get(f"/v1/find/{text}")]


class Overview(ClusterCase):
    settings = IMPATIENT

    def test_failures_come_before_waits_and_healthy_work_is_only_counted(self):
        self.start_client()
        self.api.run(service(sized(cpu=100, memory=200)))
        self.assertEqual(troubles(self.api), {})
        self.api.placement_failure(service(sized(memory=5000), name="big"))
        failed = self.api.run(batch(task("exit 3"), name="sum"), "failed")
        self.sets.run(job_set(replicated("worker", "exit 4")), "Failed")
        found = troubles(self.api)
        self.assertEqual(
            [(name, each["Failing"]) for (_, name), each in found.items()],
            [("sum", True), ("set", True), ("big", False)])
        self.assertEqual(codes(found["job", "big"]), {"no-capacity"})
        self.assertEqual(found["job", "sum"]["Failure"]["AllocID"], failed["ID"])
        self.assertIn("Exit Code: 3", found["job", "sum"]["Failure"]["Message"])
        self.assertIn("Exit Code: 4", found["jobset", "set"]["Failure"]["Message"])
        overview = self.api.get("/v1/overview")
        self.assertEqual(overview["Allocations"], {"Starting": 0, "Running": 1, "Unknown": 0})
        self.assertEqual(overview["Capacity"]["MemoryMB"], {"Total": 1000, "Used": 200})

        for name in "big", "sum":
            self.api.stop(name)
        self.sets.delete()
        wait_until(lambda: not troubles(self.api), lambda: f"the end of {troubles(self.api)}")

    def test_work_that_runs_well_but_must_leave_its_node(self):
        self.start_fleet(1)
        patient = {"Operator": "Exists", "Effect": "NoExecute", "Duration": 600 * SECOND}
        self.api.run(service(Tolerations=[patient]))
        self.drover("node", "taint", "fake-0", "bad:NoExecute")
        self.api.wait_for_reason("tolerates")
        self.assertEqual(
            {subject: codes(each) for subject, each in troubles(self.api).items()},
            {("job", "app"): {"tolerating"}})

    def test_many_dead_nodes_leave_room_for_their_zone_and_their_work(self):
        doomed = self.start_fleet(120, "doomed")
        self.api.run(service() | on("doomed-0"))
        doomed.terminate()
        wait_until(lambda: self.api.get("/v1/overview")["Nodes"]["Down"] == 120, "all to be down")
        wait_until(lambda: ("job", "app") in troubles(self.api), "the job to be listed")
        overview = self.api.get("/v1/overview")
        self.assertEqual(overview["Troubles"][0]["Kind"], "zone")
        self.assertIn("zone-held", codes(overview["Troubles"][0]))
        self.assertLessEqual(len(overview["Troubles"]), 100)
        self.assertEqual(len(overview["Troubles"]) + overview["MoreTroubles"], 122)
        self.assertEqual(Scrape(self.api).value("failing"), 122)


class Map(ClusterCase):
    def test_zones_nodes_and_tenants(self):
        self.start_fleet(11, datacenters="a,b", cpu=1000, memory=1000)
        alloc = self.api.run(service(sized(cpu=100, memory=250)) | on("fake-2"))
        self.drover("node", "taint", "fake-2", "gpu=true:NoSchedule")
        self.assertEqual(list(sites(self.api, zone="a")), [f"fake-{n}" for n in range(0, 11, 2)])
        site = sites(self.api)["fake-2"]
        self.assertEqual(sites(self.api, node=site["ID"]), {"fake-2": site})
        self.assertEqual(
            [site[key] for key in ("CPU", "Memory", "Count", "Taints")],
            [10, 25, 1, ["gpu=true:NoSchedule"]])
        self.assertEqual(
            [(each["ID"], each["State"]) for each in site["Allocations"]],
            [(alloc["ID"], "running")])

    def test_a_move_is_shown_until_it_is_over(self):
        def wait_for_moves(*expected):
            def moves():
                return [(m["From"], m["To"], m["State"]) for m in self.api.get("/v1/map")["Moves"]]

            wait_until(lambda: moves() == list(expected), lambda: f"{expected}, not {moves()}")

        one = self.start_client("one")
        self.api.run(service(
            task(GATED, KillTimeout=30 * SECOND), Migrate={"MinHealthyTime": 1},
            DisruptionBudget={"MinAvailable": 1}))
        self.addCleanup(self.journal.open_gate, "exit")
        self.journal.process()
        wait_for_moves()
        self.drover("node", "drain", "-enable", "-detach", "one")
        wait_for_moves((one.node_id, "", "waiting"))
        self.assertTrue(sites(self.api)["one"]["Draining"])
        two = self.start_client("two")
        wait_for_moves((one.node_id, two.node_id, "stopping"))
        self.journal.open_gate("exit")
        wait_for_moves()
        self.assertEqual([site["Count"] for site in sites(self.api).values()], [0, 1])


class Find(ClusterCase):
    def test_by_part_of_a_name_or_the_start_of_an_id(self):
        self.start_fleet(1, "rack", meta={"zone": "north"})
        deployment = self.api.deploy(rolling(name="track/one"))
        (alloc,) = self.api.allocs("track/one")
        self.sets.submit(job_set(replicated("worker"), name="bracket", suspend=True))
        self.assertLessEqual(
            {("job", "track/one"), ("jobset", "bracket"), ("node", "rack-0")},
            set(find(self.api, "rack")))
        self.assertEqual(find(self.api, "c1/nor"), [("zone", "dc1/north")])
        self.assertEqual(find(self.api, "nothing"), [])
        for each, expected in (
            (alloc["ID"], ("allocation", alloc["Name"])), (alloc["NodeID"], ("node", "rack-0")),
            (alloc["EvalID"], ("evaluation", "track/one")),
            (deployment["ID"], ("deployment", "track/one")),
        ):
            for text in each, each[:8].upper():
                self.assertEqual(find(self.api, text), [expected])

    def test_an_exact_match_is_first_however_many_contain_it(self):
        for name in *(f"my-web-{n}" for n in range(12)), "web":
            self.api.register(unplaceable(name))
        found = find(self.api, "web")
        self.assertEqual((found[0], len(found)), (("job", "web"), 11))


class Access(AclCase):
    def test_each_route_shows_only_what_the_token_may_see(self):
        self.start_fleet(1, "machine", client_intro_token=self.join_token())
        self.api.put("/v1/namespace/private", {"Name": "private"})
        self.api.run(service(name="mine"))
        self.api.placement_failure(unplaceable("mine-waits"))
        pinned = service(name="hidden", DisruptionBudget={"MinAvailable": 1})
        self.api.register(pinned | {"Namespace": "private"})
        wait_until(lambda: self.api.get("/v1/overview")["Allocations"]["Running"] == 2, "both")
        (hidden,) = self.api.get("/v1/allocations", namespace="private")
        self.drover("node", "drain", "-enable", "-detach", "machine-0")
        wait_until(lambda: ("job", "hidden") in troubles(self.api), "the drain to wait")

        both, reader, operator = map(self.user, (READER + NODE_READER, READER, NODE_READER))
        for route in "overview", "map", "find/hid", f"find/{hidden['ID'][:8]}":
            self.assertIn("hidden", json.dumps(self.api.get(f"/v1/{route}")), route)
            for user in both, operator:
                self.assertNotRegex(
                    json.dumps(user.get(f"/v1/{route}")), f"hidden|private|{hidden['ID'][:8]}")
            self.assert_denied(self.api.using(None).request("GET", f"/v1/{route}"))
        self.assertIn(("node", "machine-0"), troubles(operator))
        self.assertEqual({kind for kind, _ in troubles(reader)}, {"job"})
        overview = reader.get("/v1/overview")
        self.assertEqual(sum(overview["Jobs"].values()), 2)
        self.assertEqual([overview[key] for key in ("Zones", "Nodes", "Capacity")], [None] * 3)
        self.assert_denied(reader.request("GET", "/v1/map"))
        self.assertEqual(find(reader, "ine"), [("job", "mine"), ("job", "mine-waits")])
        self.assertEqual(find(operator, "ine"), [("node", "machine-0")])

    def test_capabilities(self):
        route = "/v1/acl/capabilities"
        for name in "team-a", "team-secret", "other":
            self.api.put(f"/v1/namespace/{name}", {"Name": name})
        user = self.user(
            'namespace "team-*" { capabilities = ["read-fs"] }\n'
            'namespace "team-secret" { policy = "deny" }\n' + NODE_READER)
        self.assertEqual(user.get(route), {
            "ACLs": True, "Management": False, "Namespaces": {"team-a": ["read-fs", "read-logs"]},
            "Node": ["read"], "Operator": [], "Agent": [], "ListsVariables": False})
        root = self.api.get(route)
        self.assertEqual((root["Management"], len(root["Namespaces"])), (True, 4))
        self.assertIn("submit-job", root["Namespaces"]["team-secret"])
        self.assert_refused(self.api.using("unknown").request("GET", route), status=403)
        self.assertEqual(self.api.using(None).request("GET", "/ui/").status, 200)

    def test_exec_takes_its_token_as_a_subprotocol(self):
        def open_session(agent, offers):
            headers = {"Sec-WebSocket-Protocol": offers, "Origin": agent.api.address}
            session = Session(agent.api, alloc, ["echo", "hello"], headers)
            self.addCleanup(session.close)
            return session

        one = self.start_client()
        alloc = self.api.run(service())
        allowed = self.user_who_may("alloc-exec", "alloc-node-exec").token
        for offers in f"drover, bearer.{allowed}", f"bearer.{allowed},drover":
            session = open_session(self.server, offers)
            self.assertEqual((session.finish(), session.output["stdout"]), (0, b"hello\n"))
            self.assertEqual(session.reply.headers.get_all("Sec-WebSocket-Protocol"), ["drover"])
        self.assertFalse(one.process.has_in_memory(allowed.encode()))
        session = open_session(one, f"drover, bearer.{allowed}")
        self.assertEqual(session.finish(), 0)
        self.assertEqual(session.reply.headers["Sec-WebSocket-Protocol"], "drover")
        for agent in self.server, one:
            for offers in "drover", f"drover, bearer.{self.user(READER).token}":
                self.assert_denied(open_session(agent, offers).reply)


class Page(Case):
    def test_every_view_is_one_page_that_loads_only_its_own_files(self):
        self.start_agent()
        for route in "/", "/ui":
            self.assertEqual(self.api.request("GET", route).headers["Location"], "/ui/")
        page = self.api.request("GET", "/ui/")
        self.assertEqual(self.api.request("GET", "/ui/jobs/a/b@default").text, page.text)
        policy = page.headers["Content-Security-Policy"]
        for rule in "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'":
            self.assertIn(rule, policy)
        self.assertNotIn("unsafe", policy)
        self.assertEqual(page.headers["X-Content-Type-Options"], "nosniff")
        types = {
            self.api.request("GET", link).headers.get_content_type()
            for link in re.findall(r'(?:src|href)="(/[^"]*)"', page.text)}
        self.assertEqual(types, {"text/javascript", "text/css", "image/svg+xml"})
        for name in "absent.js", "../../v1/jobs":
            self.assert_refused(self.api.request("GET", f"/ui/assets/{name}"))

    def test_a_link_from_another_site_reaches_the_page_and_not_the_api(self):
        self.start_agent()
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
        self.assertEqual(self.api.request("GET", "/ui/jobs/app", headers=headers).status, 200)
        for route in "overview", "map", "find/app", "acl/capabilities", "metrics":
            self.assertEqual(self.api.request("GET", f"/v1/{route}").status, 200)
            self.assert_refused(self.api.request("GET", f"/v1/{route}", headers=headers), "Origin")

    def test_it_can_be_turned_off(self):
        self.start_agent(extra="ui { enabled = false }")
        for route in "/ui/", "/ui/jobs", "/ui/assets/app.js":
            self.assert_refused(self.api.request("GET", route), "ui.enabled", 404)
        self.assertFalse(self.api.get("/v1/agent/self")["config"]["UI"]["Enabled"])
        self.assertEqual(troubles(self.api), {})
