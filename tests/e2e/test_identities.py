"""Who gets an identity, for how long it counts, and what outlasts a restart or a rotation."""

import base64
import json
from contextlib import closing

from harness.acl import AclCase
from harness.agent import drover_binary
from harness.cluster import ClusterCase
from harness.jobs import GATED, POLITE, SECOND, batch, service, task, template
from harness.task_api import TaskApi
from harness.vault import claims_of
from harness.waiting import wait_until

OWN = "/v1/var/nomad/jobs/app"
BRIEF = {"Name": "brief", "TTL": 2 * SECOND, "File": True, "Filepath": "secrets/nomad_token"}
KEYRING = ("operator", "root", "keyring")


def key_of(jwt):
    return json.loads(base64.urlsafe_b64decode(jwt.split(".")[0] + "=="))["kid"]


class WithIdentity:
    def start(self, script=POLITE, **fields):
        self.one = self.start_client()
        self.api.put_variable(password="own")
        self.alloc = self.api.run(service(task(script, **fields or {"Identity": {"File": True}})))
        self.process = self.journal.process()
        self.secrets = self.one.alloc_dir(self.alloc) / "main/secrets"

    def jwt(self):
        return (self.secrets / "nomad_token").read_text()

    def socket(self):
        return TaskApi(self.secrets, self.jwt())


class Guarded(WithIdentity, AclCase):
    def test_it_counts_through_the_grace_and_no_longer(self):
        self.start(GATED)
        user = self.api.using(self.jwt())
        self.api.stop()
        self.journal.wait_for("main INT")
        self.assertEqual(self.socket().get(OWN)["Items"], {"password": "own"})
        self.journal.open_gate("exit")
        self.api.wait_for_alloc("complete")
        self.assert_refused(user.request("GET", OWN), "its allocation has ended", 403)
        self.assertEqual(self.audit(type="denial")[-1]["target"], OWN)

    def test_the_audit_log_names_the_task(self):
        self.start()
        self.assert_denied(self.socket().request("DELETE", "/v1/job/app"))
        who = self.audit(type="denial")[-1]["who"]
        self.assertEqual(
            [who[key] for key in ("name", "job", "task", "alloc_id")],
            ["workload", "app", "main", self.alloc["ID"]])

    def test_a_task_may_follow_services_and_no_other_events(self):
        self.start()
        for topic, status in ("Service", 200), ("Job", 403), ("*", 403):
            with closing(self.socket().connect()) as connection:
                connection.request(
                    "GET", f"/v1/event/stream?topic={topic}", headers=self.socket().headers())
                self.assertEqual(connection.getresponse().status, status)

    def test_no_restore_trusts_a_removed_key_again(self):
        """They go through the node, whose answer must outlast the wait for the audit log."""
        self.start()
        snapshot, old = str(self.sandbox.path / "snap"), key_of(self.jwt())
        self.drover(*KEYRING, "rotate", "-now", "-full")
        self.drover("operator", "snapshot", "save", snapshot)
        wait_until(lambda: self.api.request(
            "DELETE", f"/v1/operator/keyring/key/{old}", force="true").status == 200, "a removal")
        for _ in range(2):
            self.drover(
                "operator", "snapshot", "restore", f"-address={self.one.api.address}", snapshot)
            self.assert_refused(self.api.using(self.jwt()).request("GET", OWN), "keyring", 403)
        self.assertRegex(self.drover(*KEYRING, "list").text, f"{old[:8]} +removed")

    def test_the_token_and_the_socket_outlast_both_agents(self):
        self.start()
        before = self.jwt()
        for agent in self.server, self.one:
            agent.kill()
            agent.start()
        self.probe(self.one)
        self.assertEqual(self.jwt(), before)
        self.assertEqual(self.socket().get(OWN)["Items"], {"password": "own"})
        self.assert_undisturbed(self.alloc, self.process)

    def test_the_command_line_finds_the_socket(self):
        self.one = self.start_client()
        self.api.put_variable(password="own")
        script = (
            f"DROVER_ADDR=$NOMAD_UNIX_ADDR {drover_binary()} "
            "var get -item password nomad/jobs/app")
        alloc = self.api.run(batch(task(script, Identity={"Env": True})), "complete")
        self.assertEqual(self.api.logs(alloc).strip(), "own")

    def test_a_bound_policy_opens_a_variable_to_a_waiting_template(self):
        self.start_client()
        self.api.put_variable("shared/db", password="first")
        reads = template('{{ with nomadVar "shared/db" }}{{ .password }}{{ end }}', Splay=0)
        self.api.register(service(task(Templates=[reads])))
        _, *remedy, _, _ = self.api.wait_for_reason("shared/db")["Remedy"].split()
        rules = 'namespace "default" {\nvariables {\npath "*" { capabilities = ["read"] }\n}\n}'
        self.drover(*remedy, "db", "-", stdin=rules)
        alloc, process = self.api.wait_for_alloc("running"), self.journal.process()

        self.drover("acl", "policy", "delete", "db")
        self.api.put_variable("shared/db", password="second")
        self.api.wait_for_reason("shared/db")
        self.assertEqual(self.api.fs("cat", alloc, "main/local/out").text, "first")
        self.assert_undisturbed(alloc, process)


class Open(WithIdentity, ClusterCase):
    def test_the_socket_takes_only_a_real_identity(self):
        self.start()
        self.assertEqual(self.socket().job_ids(), ["app"])
        for route in "/v1/jobs", "/v1/agent/health", f"/v1/client/fs/ls/{self.alloc['ID']}":
            self.assert_refused(self.socket().using("text").request("GET", route), status=403)

    def test_no_user_gets_one_signed(self):
        self.start()
        route = f"/v1/node/{self.alloc['NodeID']}/task-identity"
        body = {"AllocID": self.alloc["ID"], "Task": "main", "Name": "default"}
        for api in self.api, self.one.api, self.socket():
            reply = api.request("PUT", route, body, {"X-Drover-Own": "1"})
            self.assert_refused(reply, "Permission denied", 403)

    def test_a_job_that_asks_for_none_makes_no_key(self):
        self.start_client()
        self.api.run(batch(task("true")), "complete")
        self.drover("operator", "snapshot", "save", str(self.sandbox.path / "snap"))
        shown = self.drover("operator", "snapshot", "inspect", str(self.sandbox.path / "snap"))
        self.assertIn("Allocations", shown.text)
        self.assertNotIn("Root keys", shown.text)

    def test_a_task_keeps_its_token_while_no_server_can_renew_it(self):
        self.start(Identities=[BRIEF])
        self.server.kill()
        last = self.jwt()
        self.server.start()
        wait_until(lambda: claims_of(self.jwt())["exp"] > claims_of(last)["exp"] + 1, "renewals")
        self.assert_undisturbed(self.alloc, self.process)

    def test_a_full_rotation_frees_the_old_key(self):
        self.start()
        old = key_of(self.jwt())
        for number in range(250):
            self.api.put_variable(f"many/{number}", value=str(number))
        self.drover(*KEYRING, "rotate", "-now")
        self.assertIn("variables", self.drover(*KEYRING, "remove", "-force", old, code=1).stderr)
        self.drover(*KEYRING, "rotate", "-now", "-full")
        route = f"/v1/operator/keyring/key/{old}"
        wait_until(lambda: "allocations" in self.api.request("DELETE", route).text, "resealing")
        self.assertEqual(self.socket().job_ids(), ["app"])
        self.drover(*KEYRING, "remove", "-force", old[:8])
        self.assert_refused(self.socket().request("GET", "/v1/jobs"), "keyring", 403)
        self.server.kill()
        self.server.start()
        self.assertEqual(
            [self.api.get(f"/v1/var/many/{number}")["Items"]["value"] for number in range(250)],
            [str(number) for number in range(250)])
        stored = b"".join(path.read_bytes() for path in self.server.data_dir.glob("*/state.db*"))
        self.assertNotIn(b'"dq"', stored)  # A part of each private key.

    def test_a_restore_keeps_running_tasks_tokens_valid(self):
        snapshot = str(self.sandbox.path / "snap")
        self.start(Identities=[BRIEF])
        self.drover("operator", "snapshot", "save", snapshot)
        old = key_of(self.jwt())
        self.drover(*KEYRING, "rotate", "-now")
        new = wait_until(lambda: {key_of(self.jwt())} - {old}, "a token of the new key")
        self.drover("operator", "snapshot", "restore", snapshot)
        published = {key["kid"] for key in self.api.get("/.well-known/jwks.json")["keys"]}
        self.assertEqual(published, {old} | new)


class Schedule(ClusterCase):
    settings = 'root_key_rotation_threshold = "4s"'

    def test_the_next_key_is_published_before_it_is_used(self):
        def states():
            return {key["KeyID"]: key["State"] for key in self.api.get("/v1/operator/keyring/keys")}

        (coming,) = wait_until(
            lambda: [key for key, state in states().items() if state == "prepublished"], "a key")
        published = self.api.get("/.well-known/jwks.json")["keys"]
        self.assertIn(coming, [key["kid"] for key in published])
        wait_until(lambda: states()[coming] == "active", "its turn")
