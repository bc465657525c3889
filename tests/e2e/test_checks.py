"""HTTP, TCP and script checks, and what depends on them."""

import socket
import time

from harness import processes
from harness.api import events
from harness.case import slow
from harness.cluster import ClusterCase
from harness.jobs import SECOND, job_file, restarts, service, task
from harness.sandbox import LOOPBACK
from harness.services import LOCAL, Serves, ServiceCase, check, http_check, offer, script_check
from harness.waiting import wait_for_exit, wait_until
from harness.web import make_certificate, redirect, reply


def silent(request):
    """Says nothing until the client leaves."""
    request.rfile.read()


class CheckCase(ServiceCase):
    def start(self, *checks, **group_fields):
        self.alloc = self.api.run(service(Services=[offer(*checks)], **group_fields))

    def wait_for(self, **statuses):
        return self.api.wait_for_checks(self.alloc, **statuses)

    def wait_for_visits(self, count, path="/health"):
        """That many more. A check is sent only when its last result has been taken in."""
        goal = len(self.web.visits_to(path)) + count
        wait_until(lambda: len(self.web.visits_to(path)) >= goal, f"{count} more checks")


class Network(CheckCase):
    def test_request_is_as_written(self):
        seen = []

        def record(request):
            body = request.rfile.read(int(request.headers["Content-Length"]))
            seen.append((request.command, request.path, body, request.headers))
            reply(204)(request)

        self.web.serve("/health", record)
        self.start(http_check(
            self.web, "/health?group=${NOMAD_GROUP_NAME}", Method="POST", Body='{"é": 1}',
            Header={"Host": ["app.example"], "X-Twice": ["a", "b"]}))
        self.wait_for(alive="success")
        method, target, body, headers = seen[0]
        self.assertEqual((method, target), ("POST", "/health?group=group"))
        self.assertEqual(body.decode(), '{"é": 1}')
        self.assertEqual(headers.get_all("Host"), ["app.example"])
        self.assertEqual(headers.get_all("X-Twice"), ["a", "b"])

    def test_each_kind_of_answer_with_either_command(self):
        other = self.start_web()
        self.web.serve("/nearby", reply(204))
        answers = {
            "fine": b"", "moved": redirect("/nearby"),
            "left": redirect(other.serve("/elsewhere", reply(500))), "busy": reply(429),
            "broken": reply(500, b"disk full"), "silent": silent}
        for name, answer in answers.items():
            self.web.serve(f"/{name}", answer)
        self.start(
            *(http_check(self.web, f"/{name}", name) for name in answers if name != "silent"),
            http_check(self.web, "/silent", "silent", Timeout=SECOND))
        results = self.wait_for(
            fine="success", moved="success", left="success", busy="failure", broken="failure",
            silent="failure")
        self.assertEqual(
            [results[name]["StatusCode"] for name in answers], [200, 204, 302, 429, 500, 0])
        self.assertRegex(results["silent"]["Output"], "time|1s")
        self.assertEqual(other.visits_to("/elsewhere"), [])
        self.api.wait_for_reason('"busy" of service "web" is warning')
        for cli in (self.drover, self.nomad):
            text = cli("alloc", "checks", self.alloc["ID"][:8]).text
            for fact in (*answers, "success", "failure", "disk full"):
                self.assertIn(fact, text)

    def test_https_needs_a_trusted_certificate_unless_told(self):
        web = self.start_web(certificate=make_certificate(self.sandbox.path))
        web.otherwise = b"fine"
        self.start(
            http_check(web, "/wary", "wary", Protocol="https"),
            http_check(web, "/trusting", "trusting", Protocol="https", TLSSkipVerify=True),
            http_check(web, "/plain", "plain"))
        results = self.wait_for(wary="failure", trusting="success", plain="failure")
        self.assertIn("certificate", results["wary"]["Output"])
        self.assertEqual({visit.target for visit in web.visits}, {"/trusting"})

    def test_tcp_follows_the_listener(self):
        port = self.sandbox.reserve_port()
        self.start(check("tcp", PortLabel=str(port)))
        self.assertIn("refused", self.wait_for(alive="failure")["alive"]["Output"])
        with socket.create_server((LOOPBACK, port)):
            self.wait_for(alive="success")
        self.wait_for(alive="failure")

    @slow
    def test_results_must_come_in_a_row(self):
        good, bad = b"fine", reply(500)
        self.web.serve("/health", good, bad, good, good, bad, good, bad, bad)
        self.start(http_check(self.web, SuccessBeforePassing=2, FailuresBeforeCritical=2))
        self.api.wait_for_instances(1)
        self.assertIn(len(self.web.visits), (4, 5))
        self.api.wait_for_instances(0)
        self.assertGreaterEqual(len(self.web.visits), 8)

    def test_checks_end_with_their_task(self):
        self.web.otherwise = b"fine"
        self.start(http_check(self.web))
        self.api.run(service(name="other", Services=[offer(http_check(self.web, "/other"))]))
        self.wait_for(alive="success")
        self.api.stop()
        self.api.wait_for_status(self.alloc, "complete")
        self.wait_for_visits(1, "/other")
        before = len(self.web.visits_to("/health"))
        self.wait_for_visits(2, "/other")
        self.assertEqual(len(self.web.visits_to("/health")), before)

    def test_mistakes_are_refused_by_name(self):
        usual = 'interval = "1s"\ntimeout = "1s"\n'
        for mention, text in (
            ("docker", usual + 'type = "docker"\nport = "80"'),
            ("path", usual + 'type = "http"\nport = "80"'),
            ("port", usual + 'type = "tcp"'),
            ('"absent"', usual + 'type = "tcp"\nport = "absent"'),
            ("task", usual + 'type = "script"\ncommand = "true"'),
            ("interval", 'type = "tcp"\nport = "80"\ninterval = "10ms"\ntimeout = "1s"'),
        ):
            with self.subTest(mention):
                source = job_file(group=f'service {{\nname = "web"\ncheck {{\n{text}\n}}\n}}')
                path = self.sandbox.write("app.nomad", source)
                self.assert_shows(["job", "validate", path], mention, code=1)


class Scripts(CheckCase):
    def test_exit_codes_output_and_environment(self):
        self.start(
            script_check('echo "$NOMAD_TASK_NAME in $(basename "$PWD")"', "fine"),
            script_check("exit 1", "warning"), script_check("echo sad >&2; exit 2", "failing"),
            script_check("head -c 10000000 /dev/zero | tr '\\0' '\\377'", "chatty"),
            script_check("", "absent", Command="/no/such/program"))
        results = self.wait_for(
            fine="success", warning="failure", failing="failure", chatty="success",
            absent="failure")
        self.assertEqual(results["fine"]["Output"].strip(), "main in main")
        self.assertIn("sad", results["failing"]["Output"])
        self.assertIn("/no/such/program", results["absent"]["Output"])
        self.assertLess(len(results["chatty"]["Output"]), 2**16)
        self.api.wait_for_reason('"warning" of service "web" is warning')

    def test_script_follows_the_task_that_it_runs_in(self):
        in_helper = offer(script_check("true", TaskName="helper"))
        self.alloc = self.api.run(service(task(Services=[in_helper]), task(name="helper")))
        self.wait_for(alive="success")
        self.drover("alloc", "restart", "-task", "helper", self.alloc["ID"])
        self.journal.process("helper", 2)
        restarted = time.time()
        wait_until(
            lambda: self.wait_for(alive="success")["alive"]["Timestamp"] > restarted + 1,
            "a pass in the new process")

    def test_script_that_hangs_is_killed_with_its_children(self):
        def hanging():
            return [p for p in processes.descendants() if p.name == "tail"]

        script = "trap '' INT TERM HUP; tail -f /dev/null & wait"
        self.start(script_check(script, Timeout=2 * SECOND, Interval=600 * SECOND))
        process = self.journal.process()
        gone_at = wait_for_exit(*wait_until(hanging, "the script"))
        self.assert_on_time(gone_at - self.journal.wait_for("main start").time, 2)
        self.assertIn("did not end within 2s", self.wait_for(alive="failure")["alive"]["Output"])
        self.assertTrue(process.alive())

    def test_script_that_hangs_holds_up_no_other_check_and_no_stop(self):
        self.web.otherwise = b"fine"
        hung = [script_check("sleep 600", f"hung-{n}", Timeout=600 * SECOND) for n in range(12)]
        self.start(*hung, script_check("true", "quick"), http_check(self.web))
        self.wait_for(alive="success", quick="success")
        began = time.time()
        self.api.stop()
        self.api.wait_for_status(self.alloc, "complete")
        self.assert_on_time(time.time() - began, 0)


class Restarts(CheckCase):
    @slow
    def test_limit_after_grace_and_under_the_restart_policy(self):
        rule = {"Limit": 2, "Grace": SECOND}
        self.start(http_check(self.web, CheckRestart=rule), RestartPolicy=restarts(1))
        alloc = self.api.wait_for_status(self.alloc, "failed")
        self.assertEqual(self.journal.story(), ["main start", "main exit"] * 2)
        start, end = self.journal.notes()[:2]
        self.assert_on_time(end.time - start.time, 2)
        told = events(alloc, kind="Restart Signaled")[0]["DisplayMessage"]
        self.assertIn('"alive" unhealthy', told)

    def test_only_the_task_of_the_service_restarts_and_warnings_may_be_ignored(self):
        def watched(name, **rule):
            watcher = http_check(self.web, f"/{name}", name, CheckRestart={"Limit": 1} | rule)
            return task(name=name, Services=[offer(watcher, name=name)])

        self.web.serve("/main", reply(429), b"fine")
        self.web.serve("/calm", reply(429))
        tasks = watched("main", Grace=1), watched("calm", Grace=1, IgnoreWarnings=True)
        self.alloc = self.api.run(service(*tasks, RestartPolicy=restarts(1)))
        self.journal.wait_for("main start", 2)
        self.wait_for(main="success", calm="failure")
        self.assertEqual(len(self.journal.notes("calm start")), 1)
        self.assertEqual(self.journal.notes("calm exit"), [])


class Fleet(Serves, ClusterCase):
    def setUp(self):
        super().setUp()
        self.web = self.start_web()
        self.one = self.start_client("one", LOCAL)

    def test_drain_waits_for_the_checks_of_the_replacement(self):
        self.web.serve("/one", b"fine")
        alloc = self.api.run(service(
            Services=[offer(http_check(self.web, "/${node.unique.name}"))],
            DisruptionBudget={"MinAvailable": 1}, Migrate={"MinHealthyTime": SECOND // 10}))
        process = self.journal.process()
        self.api.wait_for_instances(1)
        self.start_client("two", LOCAL)
        self.drover("node", "drain", "-enable", "-detach", "-no-deadline", "one")
        wait_until(lambda: len(self.web.visits_to("/two")) > 1, "two failed checks")
        self.assert_shows(["why", "app"], "budget:", "HTTP 404")
        self.assert_undisturbed(alloc, process)
        self.web.serve("/two", b"fine")
        self.assert_shows(["node", "drain", "-monitor", "one"], "Drain complete")
        self.assertEqual([each["NodeID"] for each in self.api.instances()],
                         [self.api.nodes()["two"]["ID"]])

    def test_agent_restart_causes_no_flap(self):
        self.web.serve("/health", b"fine")
        rule = {"Limit": 3, "Grace": 1}
        checks = http_check(self.web, SuccessBeforePassing=2), script_check(
            "true", "script", CheckRestart=rule)
        alloc = self.api.run(service(Services=[offer(*checks)]))
        self.api.wait_for_instances(1)
        index = self.api.request("GET", "/v1/service/web").index
        for end in (self.one.kill, self.one.terminate):
            end()
            self.one.start()
            goal = len(self.web.visits) + 2
            wait_until(lambda: len(self.web.visits) >= goal, "the checks to go on")
        self.api.wait_for_checks(alloc, alive="success", script="success")
        self.assertEqual(self.api.request("GET", "/v1/service/web").index, index)
        self.assertEqual(self.journal.story(), ["main start"])
        self.web.serve("/health", reply(500))
        self.api.wait_for_instances(0)
