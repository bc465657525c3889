"""The audit log."""

import json

from harness.acl import AclCase
from harness.case import Case
from harness.jobs import batch, service, task
from harness.waiting import wait_for_exit


class Audit(AclCase):
    def test_changes_denials_and_stops_each_get_one_line(self):
        one = self.start_client()
        token = self.token('namespace "default" { policy = "write" }')
        user = one.api.using(token["SecretID"])
        alloc, process = user.run(service()), self.journal.process()
        user.request("GET", "/v1/nodes")
        user.put(f"/v1/client/allocation/{alloc['ID']}/signal", {"Signal": "SIGCONT"})
        user.plan(service())
        user.stop()
        wait_for_exit(process)
        theirs = [line for line in self.audit() if line.get("who", {}).get("name") == token["Name"]]
        self.assertEqual(
            [(line["type"], line["method"], line["target"].split("/")[-1]) for line in theirs],
            [("change", "PUT", "jobs"), ("denial", "GET", "nodes"), ("change", "PUT", "signal"),
             ("change", "DELETE", "app")])
        self.assertEqual((theirs[0]["objects"], theirs[0]["status"]), (["default/app"], 200))
        who = theirs[0]["who"]
        self.assertEqual(who["accessor_id"], token["AccessorID"])
        self.assertEqual(who["via_node_id"], one.node_id)
        self.assertRegex(who["address"], r"^127\.0\.0\.1:\d+$")
        self.api.wait_for_alloc("complete")
        self.api.run(batch(task("exit 1"), name="bad"), "failed")
        self.api.run(batch(task("true"), name="good"), "complete")
        self.assertEqual(
            [(line["name"], line["cause"]) for line in self.audit(type="stop")],
            [("app.group[0]", "job-stop"), ("bad.group[0]", "task-failure")])

    def test_strangers_cannot_fill_the_disk(self):
        for _ in range(1300):
            self.api.using(None).request("GET", "/v1/jobs", padding="x" * 1000)
        self.api.request("PUT", "/v1/system/gc", region="elsewhere")
        lines = self.audit()
        dropped = sum(line.get("lines_dropped_before", 0) for line in lines)
        self.assertGreater(dropped, 0)
        self.assertEqual(len(self.audit(type="denial")) + dropped, 1300)
        self.assertEqual(max(len(line["target"]) for line in lines), 256)
        self.assertEqual(lines[-1]["who"]["name"], "Bootstrap Token")


class AuditFile(Case):
    def start(self, **sink):
        self.path = self.sandbox.path / "logs/audit.log"
        lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in sink.items())
        block = f'audit {{\n enabled = true\n sink "a" {{\n path = "{self.path}"\n{lines}\n}}\n}}'
        self.start_agent(client=None, extra=block)

    def test_it_rotates(self):
        self.start(rotate_bytes=1, rotate_max_files=2)
        for number in range(5):
            self.api.put_variable(f"v{number}", a="b")
        lines = [json.loads(path.read_text()) for path in sorted(self.path.parent.iterdir())]
        self.assertEqual([line["target"][-2:] for line in lines], ["v2", "v3", "v4"])

    def test_no_change_is_taken_while_it_cannot_be_written(self):
        self.start()
        self.path.unlink()
        self.path.symlink_to("/dev/full")
        self.agent.reload()
        first = self.api.request("PUT", "/v1/var/first", {"Items": {"a": "b"}})
        self.assert_refused(first, "the request has taken effect", 503)
        self.assert_refused(self.api.request("DELETE", "/v1/var/first"), "audit log", 503)
        self.path.unlink()
        self.agent.reload()
        self.api.put_variable("second", a="b")
        statuses = [json.loads(line)["status"] for line in self.path.read_text().splitlines()]
        self.assertEqual(statuses, [200, 503, 200])
