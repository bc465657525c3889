"""Tokens and policies. tests/api/routes_test.cpp walks every route."""

import json
from concurrent.futures import ThreadPoolExecutor

from harness.acl import ROOT, AclCase, Guarded
from harness.case import Case
from harness.cli import nomad_binary
from harness.jobs import GATED, POLITE, batch, job_file, on, service, task, template, unplaceable
from harness.pki import Pki
from harness.remote_exec import Session
from harness.servers import EtcdCase
from harness.stream import EventStream
from harness.waiting import wait_until

READER = 'namespace "default" { policy = "read" }'
WRITER = 'namespace "default" { policy = "write" }'


class Bootstrap(Case):
    def test_with_both_command_lines(self):
        nomad_binary()  # A skip before a bootstrap would leave the clean-up with no token.
        self.sandbox.write("dev.hcl", WRITER)
        self.sandbox.write("app.hcl", job_file())
        for name in "drover", "nomad":
            agent = self.new_agent(name=name, client=None, extra="acl { enabled = true }")
            agent.spawn()
            agent.wait_for_log("has started")
            self.api = agent.api
            root = getattr(self, name)("acl", "bootstrap", "-json").json()["SecretID"]
            self.cli_env, self.api.token = {"NOMAD_TOKEN": root}, root
            cli = getattr(self, name)
            self.assertIn("already done", cli("acl", "bootstrap", code=1).text)
            cli("acl", "policy", "apply", "-description=Writers", "dev", "dev.hcl")
            self.assertIn("Writers", cli("acl", "policy", "list").text)
            self.assertIn('"write"', cli("acl", "policy", "info", "dev").text)
            made = cli("acl", "token", "create", "-name=ann", "-policy=dev", "-ttl=1h", "-json")
            accessor, as_ann = made.json()["AccessorID"], f"-token={made.json()['SecretID']}"
            cli("acl", "token", "update", "-name=bea", accessor)
            for command in ("list",), ("info", accessor), ("self", as_ann):
                self.assertIn("bea", cli("acl", "token", *command).text)
            self.assertRegex(cli("node", "intro", "create").text, r"[0-9a-f-]{36}")
            cli("job", "run", "-detach", as_ann, "app.hcl")
            cli("job", "status", as_ann, "app")
            cli("job", "stop", as_ann, "app")
            self.assertIn("Permission denied", cli("node", "status", as_ann, code=1).text)
            cli("acl", "token", "delete", accessor)
            self.assertIn("Permission denied", cli("job", "status", as_ann, code=1).text)
            cli("acl", "policy", "delete", "dev")
            self.cli_env = None

    def test_without_acls(self):
        self.start_agent(client=None)
        self.assert_refused(self.api.request("PUT", "/v1/acl/bootstrap"), "ACL support disabled")


class Tokens(AclCase):
    def test_bootstrap_is_repeated_only_by_the_reset_file(self):
        self.drover("acl", "token", "delete", self.api.get("/v1/acl/token/self")["AccessorID"])
        self.server.terminate()
        self.server.spawn()
        wait_until(lambda: self.server.log().count("has started") == 2, "the restart")
        refusal = self.api.request("PUT", "/v1/acl/bootstrap")
        self.assert_refused(refusal, "reset index")
        index = refusal.text.split()[-1].rstrip(")")
        (self.server.data_dir / "server/acl-bootstrap-reset").write_text(f"{index}\n")
        self.api.put("/v1/acl/bootstrap", {"BootstrapSecret": ROOT})
        self.assert_refused(self.api.request("PUT", "/v1/acl/bootstrap"), "already done")

    def test_expiry_ends_a_token_and_its_waits(self):
        token = self.token(READER, ExpirationTTL="3s")
        user = self.api.using(token["SecretID"])
        index = user.request("GET", "/v1/jobs").index
        stream = EventStream(user)
        self.addCleanup(stream.close)
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(user.request, "GET", "/v1/jobs", index=index)
            wait_until(lambda: "expired" in user.request("GET", "/v1/jobs").text, "the expiry")
            self.api.register(unplaceable())
            self.assert_denied(waiting.result())
        self.assertRaises(Exception, stream.read_until, "Job")
        self.assertEqual(stream.seen, [])
        self.api.put("/v1/system/gc")
        self.assertFalse(self.api.exists(f"/v1/acl/token/{token['AccessorID']}"))

    def test_secrets_are_neither_stored_nor_logged(self):
        secrets = [ROOT, self.token(READER)["SecretID"], self.join_token(), "a-mistyped-token"]
        for secret in secrets:
            self.api.using(secret).request("PUT", "/v1/system/gc")
        self.drover("operator", "snapshot", "save", "state.snap")
        files = [path for path in self.server.data_dir.rglob("*") if path.is_file()]
        kept = self.server.log() + json.dumps(self.api.get("/v1/acl/tokens"))
        kept += "".join(path.read_bytes().decode("latin-1") for path in files)
        self.assertEqual([secret for secret in secrets if secret in kept], [])

    def test_bearer_and_anonymous(self):
        nobody = self.api.using(None)
        bearer = {"Authorization": f"Bearer {ROOT}"}
        self.assertEqual(nobody.request("GET", "/v1/jobs", headers=bearer).status, 200)
        self.assert_denied(nobody.request("GET", "/v1/jobs"))
        self.api.put("/v1/acl/policy/anonymous", {"Name": "anonymous", "Rules": READER})
        self.assertEqual(nobody.job_ids(), [])
        self.assert_denied(self.api.using(self.join_token()).request("GET", "/v1/jobs"))

    def test_variables(self):
        for path in "team/a", "drop/b", "other":
            self.api.put_variable(path, secret="hidden")
        user = self.user("""namespace "default" { variables {
          path "team/*" { capabilities = ["read"] }
          path "drop/*" { capabilities = ["write"] } } }""")
        self.assertEqual([each["Path"] for each in user.get("/v1/vars")], ["drop/b", "team/a"])
        self.assertEqual(user.get("/v1/var/team/a")["Items"], {"secret": "hidden"})
        conflict = user.request("PUT", "/v1/var/drop/b", {"Items": {"a": "b"}}, cas=1)
        self.assertEqual((conflict.status, "hidden" in conflict.text), (409, False))
        for verb, path in ("GET", "drop/b"), ("PUT", "team/a"), ("DELETE", "drop/b"):
            self.assert_denied(user.request(verb, f"/v1/var/{path}", {"Items": {"a": "b"}}))

    def test_a_submission_is_judged_by_what_is_in_it(self):
        self.api.put("/v1/namespace/private", {"Name": "private"})
        user = self.user(WRITER + '\nhost_volume "logs" { policy = "read" }')
        elsewhere = {"Job": unplaceable() | {"Namespace": "private"}}
        for route in "/v1/jobs", "/v1/job/app/plan", "/v1/validate/job":
            self.assert_denied(user.request("PUT", route, elsewhere))
        for source, reads, status in ("logs", True, 200), ("logs", False, 403), ("db", True, 403):
            volumes = {"v": {"Name": "v", "Type": "host", "Source": source, "ReadOnly": reads}}
            reply = user.request("PUT", "/v1/jobs", {"Job": service(Volumes=volumes)})
            self.assertEqual(reply.status, status, reply.text)
        stopper = self.user_who_may("deregister-job")
        self.assert_denied(stopper.request("DELETE", "/v1/job/app", purge="true"))
        stopper.stop()


class TwoTeams(AclCase):
    SET = """
      jobset "hidden-set" {
        suspend = true
        job "a" {
          group "g" {
            task "t" {
              driver = "raw_exec"
              config { command = "/bin/true" }
            }
          }
        }
      }"""

    def setUp(self):
        super().setUp()
        self.one = self.start_client()
        self.api.put("/v1/namespace/private", {"Name": "private"})
        self.alloc = self.api.run(service(task(f"echo mine; {POLITE}")))

    def test_nothing_shows_of_a_namespace_that_may_not_be_read(self):
        user = self.user(WRITER + '\nnode { policy = "read" }\nnode_pool "*" { policy = "read" }')
        stream = EventStream(user, namespace="*")
        self.addCleanup(stream.close)
        job = service(task(GATED, "hidden"), name="hidden-job") | {"Namespace": "private"}
        job["TaskGroups"][0] |= {
            "Update": {"MinHealthyTime": 1}, "Services": [{"Name": "hidden", "Provider": "nomad"}]}
        self.api.register(job)
        self.api.put("/v1/jobsets", self.SET.encode(), namespace="private", filename="set.hcl")
        wait_until(lambda: self.api.get("/v1/services", namespace="private"), "the service")
        self.assertNotIn("hidden", user.request("GET", "/v1/service/hidden", namespace="*").text)
        self.addCleanup(self.journal.open_gate, "exit")
        for route in (
            "jobs", "allocations", "evaluations", "deployments", "services", "jobsets",
            "namespaces", f"node/{self.one.node_id}/allocations", "node/pool/default/jobs",
            "why/one",
        ):
            if route == "why/one":
                self.api.stop("hidden-job", namespace="private")
                self.api.wait_for_reason("hidden", "one")
            everyone, some = (api.get(f"/v1/{route}", namespace="*") for api in (self.api, user))
            self.assertRegex(json.dumps(everyone), "hidden|private", route)
            self.assertNotRegex(json.dumps(some), "hidden|private", route)

        ids = {
            kind: self.api.get(f"/v1/{kind}s", namespace="private")[0]["ID"]
            for kind in ("allocation", "evaluation", "deployment")}
        for kind, each in ids.items():
            self.assert_denied(user.request("GET", f"/v1/{kind}/{each}"))
            self.assertFalse(user.exists(f"/v1/why/{each}", namespace="*"))
            found = user.put("/v1/search", {"Prefix": each[:8], "Context": "all"}, namespace="*")
            self.assertNotIn(each, json.dumps(found))
        self.assertNotIn("hidden", user.request("GET", "/v1/why/hiden-job", namespace="*").text)
        self.assert_denied(user.request("GET", "/v1/jobset/hidden-set", namespace="private"))
        self.assert_denied(user.request("PUT", f"/v1/allocation/{ids['allocation']}/stop"))
        self.assert_denied(user.fs("ls", {"ID": ids["allocation"]}, "/"))
        self.assert_denied(user.request("PUT", "/v1/simulate", {"Drain": ["one"]}))
        self.api.register(unplaceable("last"))
        stream.read_until("Job", "last")
        self.assertNotIn("hidden", json.dumps(stream.seen))

    def test_a_node_lets_the_server_judge_though_its_own_file_has_no_acl_block(self):
        logs, files = self.user_who_may("read-logs"), self.user_who_may("read-fs")
        writer = self.user(WRITER)
        on_node = self.user_who_may("alloc-exec", "alloc-node-exec")
        for agent in self.server, self.one:
            wait_until(lambda: agent.api.using(logs.token).logs(self.alloc) == "mine\n", "the log")
            self.assertEqual(agent.api.using(files.token).fs("ls", self.alloc, "/").status, 200)
            for token in None, logs.token:
                self.assert_denied(agent.api.using(token).fs("ls", self.alloc, "/"))
                self.assert_denied(agent.api.using(token).request("GET", "/v1/agent/self"))
            for user, status in (writer, 403), (on_node, 101):
                session = Session(agent.api, self.alloc, ["true"], user.headers())
                self.addCleanup(session.close)
                self.assertEqual(session.reply.status, status)

    def test_a_user_cannot_speak_as_the_node(self):
        headers = {"X-Drover-Own": "1", "X-Drover-Vet": "1"}
        self.assert_denied(self.one.api.using(None).request(
            "PUT", f"/v1/node/{self.one.node_id}/drain", {"DrainSpec": {}}, headers))

    def test_with_no_server_a_node_lets_nobody_in(self):
        self.server.terminate()
        self.one.terminate()
        self.one.spawn()
        wait_until(lambda: self.one.log().count("has started") == 2, "the restart")
        self.assert_refused(self.one.api.fs("ls", self.alloc, "/"), "no server", 503)
        self.server.start()


class Nodes(AclCase):
    def assert_turned_away(self, mention, name, client="", token=""):
        node = self.new_client(name, client, flags=["-client-intro-token", token])
        node.spawn()
        node.wait_for_log(mention)
        self.assertNotIn(name, self.api.nodes())
        self.assertIn(mention, self.audit(type="denial", target=name)[0]["reason"])

    def test_a_new_one_needs_a_token_that_fits_it(self):
        self.assert_turned_away("join token", "none")
        self.assert_turned_away("join token", "user", token=ROOT)
        self.assert_turned_away("join token", "late", token=self.join_token(TTL="1ns"))
        self.assert_turned_away("for the name", "other", token=self.join_token(NodeName="a"))
        self.assert_turned_away("for the node pool", "gpu", 'node_pool = "gpu"', self.join_token())

    def test_a_known_one_needs_none(self):
        one = self.start_client()
        (token,) = (each for each in self.api.get("/v1/acl/tokens") if each["Type"] == "join")
        self.assertEqual(self.audit(method="JOIN")[0]["who"]["accessor_id"], token["AccessorID"])
        self.drover("acl", "token", "delete", token["AccessorID"])
        one.terminate()
        one.start()

    def test_it_drains_itself_and_hands_its_disk_on(self):
        one = self.start_client("one", 'drain_on_shutdown { deadline = "20s" }')
        script = f"cat ../alloc/data/kept; echo kept > ../alloc/data/kept; {POLITE}"
        self.api.run(service(task(script), EphemeralDisk={"Migrate": True, "Sticky": True}))
        self.journal.process()
        self.start_client("two")
        one.terminate()
        heir = self.api.wait_for_alloc("running")
        wait_until(lambda: self.api.logs(heir) == "kept\n", "the disk")

    def test_it_is_sent_only_the_jobs_and_variables_of_its_own_work(self):
        one, bystander = self.start_client(), self.start_client("bystander")
        self.api.put_variable(password="hunter2-of-app")
        text = '{{ with nomadVar "nomad/jobs/app" }}{{ .password }}{{ end }}'
        self.api.run(service(task(Templates=[template(text)], Env={"A": "env-of-app"})) | on("one"))
        self.api.run(batch(task("true"), name="sum") | on("bystander"), "complete")
        self.probe(bystander)
        for secret in b"hunter2-of-app", b"env-of-app":
            found = [node.process.has_in_memory(secret) for node in (one, bystander)]
            self.assertEqual(found, [True, False])


class Certified(AclCase):
    def test_a_certificate_does_for_a_join_token(self):
        pki = Pki(self.sandbox)
        only_rpc = {"http": False, "verify_https_client": False}
        server = self.new_agent(
            name="secure", client=None, token=ROOT,
            extra="acl { enabled = true }\n" + pki.block("server", **only_rpc))
        server.start()
        self.new_client(
            "one", servers=[server.rpc_address], token=ROOT,
            extra=pki.block("client", **only_rpc)).start()
        self.assertEqual(list(server.api.nodes()), ["one"])


class SeveralServers(Guarded, EtcdCase):
    server_count = 2

    def test_a_follower_enforces_them_even_without_an_acl_block(self):
        lax = self.new_server("lax", token=ROOT)
        lax.start()
        for server in lax, *self.followers():
            user = server.api.using(self.token(READER)["SecretID"])
            self.assertEqual(user.job_ids(stale=""), [])
            self.assert_denied(user.request("GET", "/v1/nodes", stale=""))
            self.assert_denied(server.api.using(None).request("GET", "/v1/jobs", stale=""))
            self.assert_denied(user.request("DELETE", "/v1/job/app"))
        self.assertEqual(len(self.audit(self.leader(), type="denial", method="DELETE")), 2)


class TurnedOnLater(EtcdCase):
    server_count = 1

    def test_one_server_with_acls_closes_the_nodes_too(self):
        one = self.start_client()
        self.new_server("strict", extra="acl { enabled = true }", token=ROOT).start()
        self.api.token = ROOT
        wait_until(lambda: one.api.request("GET", "/v1/client/stats").status == 403, "a refusal")
        late = self.new_client("late")
        late.spawn()
        late.wait_for_log("join token")
