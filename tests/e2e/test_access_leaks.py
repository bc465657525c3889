"""What a token may not have, it gets by no other format, rule or route."""

import json

from harness.acl import AclCase
from harness.case import AgentCase, needs_root
from harness.isolation import host_volume, mount, volume
from harness.job_sets import JobSets, container, job_set, plain_job, pod, replicated
from harness.jobs import batch, service, task, template
from harness.metrics import wait_for_metric

WRITER = 'namespace "default" { policy = "write" }\n'


def mounting(path, read_only=False):
    """The spec of a pod that writes a file there."""
    main = container(
        "echo written > /data/file",
        volumeMounts=[{"name": "data", "mountPath": "/data", "readOnly": read_only}])
    volumes = [{"name": "data", "hostPath": {"path": str(path)}}]
    return pod(main, runtimeClassName="exec", hostNetwork=True, volumes=volumes)


class HostPaths(AclCase):
    def setUp(self):
        super().setUp()
        self.open, self.closed = map(self.sandbox.shared_folder, ("open", "closed"))
        (self.closed / "below").mkdir()

    def start_node(self):
        volumes = host_volume("open", self.open) + host_volume("closed", self.closed)
        return self.start_client("one", volumes)

    def sets_of(self, policy):
        """Of a user who may write to "open", and has this policy for "closed"."""
        rules = WRITER + 'host_volume "open" { policy = "write" }\n'
        rules += f'host_volume "closed" {{ policy = "{policy}" }}' if policy else ""
        return JobSets(self.user(rules))

    def test_denied_volume_is_refused_however_it_is_written(self):
        self.start_node()
        paths = [f"{self.sandbox.path}/{end}" for end in ("closed", "/closed/", "closed/below")]
        for policy in "deny", None:
            sets = self.sets_of(policy)
            for number, path in enumerate(paths):
                with self.subTest(policy=policy, path=path):
                    job = plain_job(mounting(path), name=f"{policy}-{number}".lower(), suspend=True)
                    self.assert_denied(sets.offer(job))
        both = job_set(
            replicated("fine", mounting(self.open)), replicated("not", mounting(self.closed)),
            suspend=True)
        self.assert_denied(sets.offer(both))
        self.assert_refused(sets.offer(plain_job(mounting(self.open / "../closed"), suspend=True)))
        self.assertEqual(self.sets.names(), [])

    def test_right_to_read_is_no_right_to_write(self):
        self.start_node()
        sets = self.sets_of("read")
        sets.submit(plain_job(mounting(self.closed, read_only=True), name="reads", suspend=True))
        self.assert_denied(sets.offer(plain_job(mounting(self.closed), suspend=True)))

    def test_job_cannot_borrow_the_type_of_a_manifest(self):
        self.start_node()
        main = task(Driver="exec", VolumeMounts=[mount("data", "/data")])
        job = batch(main, Volumes={"data": volume(str(self.closed), Type="host-path")})
        self.assert_refused(self.user(WRITER).request("PUT", "/v1/jobs", {"Job": job}))

    @needs_root
    def test_node_that_joins_later_gives_no_more(self):
        """When the manifest comes, no node says which volume holds its path."""
        sets = self.sets_of("deny")
        reply = sets.offer(plain_job(mounting(self.closed), name="early"))
        self.assertIn(reply.status, (200, 403), reply.text)
        one = self.start_node()
        sets.run(plain_job(mounting(self.open), name="allowed"))
        self.probe(one)
        self.assertEqual([(path / "file").exists() for path in (self.open, self.closed)],
                         [True, False])


class DeniedNamespace(AclCase):
    VARIABLES = 'variables {\n path "*" { capabilities = ["read", "write", "destroy"] }\n}'
    WIDE = f'namespace "*" {{\n policy = "read"\n {VARIABLES}\n}}\n'

    def setUp(self):
        super().setUp()
        self.api.put("/v1/namespace/prod", {"Name": "prod"})
        self.api.put("/v1/var/hidden", {"Items": {"word": "kept"}}, namespace="prod")
        self.api.put_variable("shown", word="plain")

    def assert_shut_out(self, user):
        for verb in "GET", "PUT", "DELETE":
            with self.subTest(verb):
                body = {"Items": {"word": "changed"}}
                self.assert_denied(user.request(verb, "/v1/var/hidden", body, namespace="prod"))
            self.api.put("/v1/var/hidden", {"Items": {"word": "kept"}}, namespace="prod")
        self.assertEqual([each["Path"] for each in user.get("/v1/vars", namespace="*")], ["shown"])
        for namespace in "prod", "*":
            for verb, route, body in (
                ("GET", "/v1/vars", None), ("GET", "/v1/find/hid", None),
                ("PUT", "/v1/search", {"Prefix": "hid", "Context": "all"}),
            ):
                reply = user.request(verb, route, body, namespace=namespace)
                self.assertNotIn("hidden", reply.text)
        self.assertNotIn("prod", json.dumps(user.get("/v1/namespaces")))

    def test_deny_covers_its_variables(self):
        self.assert_shut_out(self.user(self.WIDE + 'namespace "prod" { policy = "deny" }'))

    def test_so_does_a_pattern_in_another_policy(self):
        rules = {"wide": self.WIDE, "shut": 'namespace "pr*" { capabilities = ["deny"] }'}
        for name, text in rules.items():
            self.api.put(f"/v1/acl/policy/{name}", {"Name": name, "Rules": text})
        token = self.api.put("/v1/acl/token", {"Type": "client", "Policies": list(rules)})
        self.assert_shut_out(self.api.using(token["SecretID"]))

    def test_closer_rule_still_wins_over_a_wide_deny(self):
        user = self.user(
            f'namespace "*" {{ policy = "deny" }}\nnamespace "prod" {{\n{self.VARIABLES}\n}}')
        self.assertEqual(user.get("/v1/var/hidden", namespace="prod")["Items"], {"word": "kept"})


class Metrics(AclCase):
    def test_only_readable_namespaces_are_named(self):
        one = self.start_client()
        self.api.put("/v1/namespace/private", {"Name": "private"})
        self.api.register(service(task(name="hidden"), name="hidden") | {"Namespace": "private"})
        self.api.register(service(name="shown"))
        wait_for_metric(one.api, "task_instances", {"hidden": 1, "shown": 1}, by="job_name")
        agents = 'agent { policy = "read" }\n'
        for rules, sees_own in (agents + WRITER, True), (agents, False):
            token = self.token(rules)["SecretID"]
            for agent in self.server, one:
                for form in "json", "prometheus":
                    reply = agent.api.using(token).request("GET", "/v1/metrics", format=form)
                    self.assertEqual(reply.status, 200, reply.text)
                    named = [name for name in ("hidden", "private", "shown") if name in reply.text]
                    self.assertEqual(named, ["shown"] if sees_own and agent is one else [])


class DispatchedMeta(AgentCase):
    TEXT = "${node.unique.id} ${NOMAD_ALLOC_ID} ${OWN} ${PASSWORD} $${x} ${"

    def test_it_stays_text_and_the_jobs_own_is_filled_in(self):
        main = task(
            'printf "%s\\n" "$NOMAD_META_word" "$COPY" "$1" "$(< local/out)" "$NOMAD_META_own"',
            Env={"COPY": "${NOMAD_META_word}", "OWN": "of-the-job"},
            Templates=[
                template("PASSWORD=hunter2", "secrets/env", Envvars=True),
                template('{{ env "NOMAD_META_word" }}')])
        main["Config"]["args"] += ["bash", "${NOMAD_META_word}"]
        self.api.register(batch(main) | {
            "ParameterizedJob": {"MetaRequired": ["word"]}, "Meta": {"own": "${node.datacenter}"}})
        child = self.api.put("/v1/job/app/dispatch", {"Meta": {"word": self.TEXT}})
        name = child["DispatchedJobID"]
        lines = self.api.logs(self.api.wait_for_alloc("complete", name)).splitlines()
        self.assertEqual(lines, [self.TEXT] * 4 + ["dc1"])
        self.assertEqual(self.api.get(f"/v1/job/{name}")["Meta"]["word"], self.TEXT)
