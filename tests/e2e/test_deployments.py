"""Deployments: their pace, canaries, deadlines and rollbacks, and what a pipeline learns."""

import shlex
import time
from collections import Counter
from contextlib import closing

from harness.case import slow
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import POLITE, SECOND, group, reschedules, sized, system, task
from harness.services import LOCAL, Serves, ServiceCase, http_check, offer, rolling
from harness.stream import EventStream
from harness.waiting import wait_until
from harness.web import reply

MANUAL = {"HealthCheck": "manual"}
# The first unhealthy allocation fails the deployment.
STRICT = {"ProgressDeadline": 0}


def release(number, script=POLITE, **fields):
    """A task that differs from those of other numbers, so that it has to replace them."""
    # A kill_timeout may not be longer than the progress_deadline.
    return task(script, Env={"RELEASE": str(number)}, KillTimeout=SECOND, **fields)


class Deploys(Serves):
    def versions(self):
        """Counts the allocations that are to run, by their job's version."""
        return Counter(a["JobVersion"] for a in self.api.allocs() if a["DesiredStatus"] == "run")

    def wait_for_versions(self, counts):
        wait_until(lambda: self.versions() == counts, lambda: f"{counts}: {self.versions()}")

    def unjudged(self):
        allocs = self.api.get(f"/v1/deployment/allocations/{self.api.deployment()['ID']}")
        return [a["ID"] for a in allocs if (a["DeploymentStatus"] or {}).get("Healthy") is None]

    def judge(self, alloc_ids, verdict="Healthy"):
        route = f"/v1/deployment/allocation-health/{self.api.deployment()['ID']}"
        return self.api.put(route, {f"{verdict}AllocationIDs": alloc_ids})

    def stable(self):
        versions = self.api.get("/v1/job/app/versions")["Versions"]
        return sorted(job["Version"] for job in versions if job["Stable"])

    def job_run(self, job, *flags):
        """The arguments that submit the job."""
        return ["job", "run", *flags, "-json", self.sandbox.write_json("job.json", {"Job": job})]

    def follow(self, cli, job):
        """Starts `job run` in the background, and returns it with the file of its output."""
        output = self.sandbox.new_file("run-", ".log")
        return cli.spawn(*self.job_run(job), output=output), output

    def assert_ends_with(self, code, command, output):
        wait_until(lambda: command.poll() is not None, lambda: f"an end to {output.read_text()}")
        self.assertEqual(command.returncode, code, output.read_text())


class FleetCase(Deploys, ClusterCase):
    def setUp(self):
        super().setUp()
        self.start_fleet(2)


class Pace(FleetCase):
    def test_max_parallel_at_a_time_with_manual_health(self):
        self.api.deploy(rolling(release(0), Count=5))
        self.api.register(rolling(release(1), Count=5, update=MANUAL | {"MaxParallel": 2}))
        self.api.wait_for_reason("update.max_parallel is 2")
        self.wait_for_versions({0: 3, 1: 2})
        for judged, counts in ((1, {0: 2, 1: 3}), (2, {1: 5})):
            self.api.wait_for_eval(self.judge(self.unjudged()[:judged]))
            self.wait_for_versions(counts)
            self.assertEqual(len(self.unjudged()), 2)
        self.assertEqual(self.stable(), [0])
        self.judge(self.unjudged())
        self.api.wait_for_deployment("successful", 1, PlacedAllocs=5, HealthyAllocs=5)
        self.assertEqual(self.stable(), [0, 1])

    def test_pause_resume_and_fail_with_either_command(self):
        self.api.deploy(rolling(release(0), Count=3))
        for version, cli in ((1, self.drover), (2, self.nomad)):
            self.api.register(rolling(release(version), Count=3, update=MANUAL))
            short = self.api.wait_for_deployment("running", version, PlacedAllocs=1)["ID"][:8]
            self.assertIn("paused", cli("deployment", "pause", short).text)
            self.api.wait_for_eval(self.judge(self.unjudged()))
            self.assert_shows(["why", short], "paused", f"deployment resume {short}")
            self.assertEqual(self.versions()[version], 1)
            cli("deployment", "resume", "-detach", short)
            self.api.wait_for_deployment("running", version, PlacedAllocs=2)
            self.assertIn("failed", cli("deployment", "fail", "-detach", short).text)
            self.assert_shows(["why", "app"], "each replica keeps its version")
            self.assertEqual((self.versions()[version], self.versions()[0]), (2, 1))
            self.assertIn("terminal", cli("deployment", "resume", short, code=1).text)

    def test_list_and_status_with_either_command(self):
        first = self.api.deploy(rolling(release(0)))["ID"][:8]
        self.api.register(rolling(release(1), update=MANUAL))
        second = self.api.wait_for_deployment("running", 1, PlacedAllocs=1)["ID"][:8]
        for cli in (self.drover, self.nomad):
            for command in (["deployment", "list"], ["job", "deployments", "app"]):
                text = cli(*command).text
                self.assertRegex(text, f"{first} +app +0 +successful")
                self.assertRegex(text, f"{second} +app +1 +running")
            self.assertIn("completed successfully", cli("deployment", "status", first).text)
            self.assertEqual(cli("deployment", "status", "-json", second).json()["JobVersion"], 1)
            self.assertIn(second, cli("job", "status", "app").text)
            self.assertIn("ffffffff", cli("deployment", "status", "ffffffff", code=1).text)
        self.assert_shows(["deployment", "status", second], "0 of 1", "operator")

    def test_newer_version_and_stop_cancel_it_and_job_run_fails(self):
        for cli, first in ((self.drover, 0), (self.nomad, 3)):
            run, output = self.follow(cli, rolling(release(first), update=MANUAL))
            wait_until(lambda: "deployment" in output.read_text().lower(), "job run to follow")
            self.api.register(rolling(release(first + 1), update=MANUAL))
            self.assert_ends_with(1, run, output)
            self.assertIn("newer version", output.read_text())
            self.api.stop()
            last = self.api.wait_for_deployment("cancelled", first + 1)
            self.assertIn("stopped", last["StatusDescription"])

    def test_job_run_outlives_a_server_restart(self):
        run, output = self.follow(self.drover, rolling(update=MANUAL))
        wait_until(lambda: "1 placed" in output.read_text(), "job run to follow")
        self.server.kill()
        wait_until(lambda: "goes on" in output.read_text(), "job run to notice")
        self.server.start()
        self.assertIsNone(run.poll())
        self.judge(self.unjudged())
        self.assert_ends_with(0, run, output)

    def test_job_run_again_fails_while_the_version_has(self):
        # A pipeline that is run twice must not turn green by itself.
        self.api.deploy(rolling(release(0)))
        too_big = rolling(sized(memory=10**6, KillTimeout=SECOND), update={
            "HealthyDeadline": SECOND // 2, "ProgressDeadline": SECOND})
        self.assert_shows(self.job_run(too_big), "progress deadline", code=1)
        self.assert_shows(self.job_run(too_big), "progress deadline", code=1)
        self.assertEqual((self.versions(), self.stable()), ({0: 1}, [0]))

    def test_system_job_goes_node_by_node(self):
        def job(number, **update):
            return system(release(number)) | {"TaskGroups": [group(
                release(number), ReschedulePolicy=None,
                Update={"MaxParallel": 1, "MinHealthyTime": SECOND // 10} | update)]}

        self.api.deploy(job(0))
        self.api.register(job(1, **MANUAL))
        self.api.wait_for_reason("update.max_parallel is 1")
        self.assertEqual(self.versions(), {0: 1, 1: 1})
        self.judge(self.unjudged())
        self.wait_for_versions({1: 2})

    def test_events(self):
        stream = self.enterContext(closing(EventStream(self.api, topic="Deployment:app")))
        self.api.register(rolling(name="other"))
        key = self.api.deploy(rolling())["ID"]
        stream.read_until("Deployment", key, Status="running", JobID="app")
        stream.read_until("Deployment", key, Status="successful", Type="DeploymentStatusUpdate")
        self.assertEqual({event["Key"] for event in stream.seen}, {key})


class Canaries(FleetCase):
    def job(self, number, **update):
        tags = offer(Tags=["live"], CanaryTags=["trial"])
        return rolling(release(number), Count=3, Services=[tags], update={"Canary": 1} | update)

    def wait_for_tags(self, **counts):
        def tags():
            return Counter(tag for each in self.api.instances() for tag in each["Tags"])

        wait_until(lambda: tags() == counts, lambda: f"{counts}: {tags()}")

    def test_promotion_with_each_command(self):
        self.api.deploy(self.job(0))
        commands = [(c, noun) for c in (self.drover, self.nomad) for noun in ("deployment", "job")]
        for version, (cli, noun) in enumerate(commands, 1):
            self.api.register(self.job(version, MaxParallel=3))
            waiting = self.api.wait_for_deployment("running", version, HealthyAllocs=1)
            self.assertIn("requires manual promotion", waiting["StatusDescription"])
            self.assertEqual(self.versions(), {version - 1: 3, version: 1})
            self.wait_for_tags(live=3, trial=1)
            (canary,) = waiting["TaskGroups"]["group"]["PlacedCanaries"]
            cli(noun, "promote", "app" if noun == "job" else waiting["ID"][:8])
            self.assertEqual(self.api.deployment()["Status"], "successful")
            self.assertEqual(self.versions(), {version: 3})
            self.wait_for_tags(live=3)
            self.assertIn(canary, [each["AllocID"] for each in self.api.instances()])

    def test_why_gives_a_remedy_that_promotes(self):
        self.api.deploy(self.job(0))
        self.api.register(self.job(1))
        reason = self.api.wait_for_reason("waits for an operator", self.api.deployment()["ID"])
        self.assertEqual(reason["Code"], "promotion")
        self.drover(*shlex.split(reason["Remedy"])[1:])
        self.assertEqual(self.versions(), {1: 3})

    def test_auto_promote(self):
        self.api.deploy(self.job(0))
        self.assert_shows(self.job_run(self.job(1, AutoPromote=True)), "canaries", "successful")
        self.assertTrue(self.api.deployment()["TaskGroups"]["group"]["Promoted"])
        self.assertEqual(self.versions(), {1: 3})

    def test_unproven_canary_is_not_promoted_and_goes_with_its_deployment(self):
        self.api.deploy(self.job(0))
        old = {alloc["ID"] for alloc in self.api.allocs()}
        self.api.register(self.job(1, AutoRevert=True, **MANUAL))
        self.api.wait_for_deployment("running", 1, PlacedAllocs=1)
        for cli in (self.drover, self.nomad):
            self.assertIn("0/1 healthy", cli("job", "promote", "app", code=1).text)
        self.assert_shows(["job", "promote", "-group", "gruop", "app"], '"group"', code=1)
        self.assertEqual(self.judge(self.unjudged(), "Unhealthy")["RevertedJobVersion"], 0)
        self.api.wait_for_deployment("successful", 2)
        self.wait_for_tags(live=3)
        self.assertEqual({each["AllocID"] for each in self.api.instances()}, old)


class Processes(Deploys, ServiceCase):
    def job(self, number, count=2, **update):
        """Its check asks for a path of the release's own."""
        asks = offer(http_check(self.web, f"/{number}"))
        return rolling(release(number), Count=count, Services=[asks], update=update)

    def test_one_replica_at_a_time_and_each_for_its_min_healthy_time(self):
        self.web.otherwise = b"fine"
        self.drover(*self.job_run(self.job(0, 3)))
        self.nomad(*self.job_run(self.job(1, 3, MinHealthyTime=SECOND // 2)))
        notes = self.journal.notes()[3:]
        self.assertEqual([note.word for note in notes], ["exit", "start"] * 3)
        for start, next_exit in zip(notes[1::2], notes[2::2]):
            self.assert_on_time(next_exit.time - start.time, 0.5)

    def test_job_run_minds_a_group_that_is_outside_the_deployment(self):
        job = rolling(release(0))
        job["TaskGroups"].append(group(sized(memory=10**8), name="big", Update={"MaxParallel": 0}))
        self.assert_shows(self.job_run(job), "memory", "successful", code=2)

    def test_crash_is_rolled_back_and_job_run_fails_with_either_command(self):
        update = STRICT | {"AutoRevert": True}
        self.api.deploy(rolling(release(0), Count=2, update=update))
        spared = self.api.allocs()[1]
        for version, cli in ((1, self.drover), (3, self.nomad)):
            broken = rolling(release(version, "exit 3"), Count=2, update=update)
            text = cli(*self.job_run(broken), code=1).text
            self.assertIn(f"rolling back to job version {version - 1}", text)
            self.assertIn("Exit Code: 3" if version == 1 else "failed", text)
            self.api.wait_for_deployment("successful", version + 1)
            self.assertEqual(self.api.wait_for_layout(2).total(), 2)
            self.assertEqual(self.api.alloc(spared)["ClientStatus"], "running")
        self.assertEqual(self.stable(), [0, 2, 4])

    @slow
    def test_failed_rollback_stops_and_reports(self):
        update = STRICT | {"AutoRevert": True, "HealthyDeadline": 2 * SECOND}
        self.web.serve("/0", b"fine")
        self.api.deploy(self.job(0, **update))
        self.web.serve("/0", reply(500))
        self.assert_shows(
            self.job_run(self.job(1, **update)), "rolling back", "this was a rollback", code=1)
        self.assert_shows(["why", "app"], "this was a rollback", "job eval")
        self.assertEqual(self.api.get("/v1/job/app")["Version"], 2)
        self.assertEqual(self.api.deployment()["Status"], "failed")

    def test_job_run_tells_of_a_download_and_its_failure(self):
        main = task(Artifacts=[{"GetterSource": f"{self.web.url}/absent"}])
        self.assert_shows(self.job_run(rolling(main, update=STRICT)), "404", "ownloading", code=1)

    def test_first_version_has_nothing_to_go_back_to(self):
        job = rolling(task("exit 3"), update=STRICT | {"AutoRevert": True})
        self.assert_shows(self.job_run(job), "no stable job version", code=1)
        self.assertEqual((self.api.get("/v1/job/app")["Version"], self.stable()), (0, []))

    @slow
    def test_healthy_deadline_then_progress_deadline(self):
        self.web.serve("/0", b"fine")
        self.web.serve("/1", reply(503, b"no database"))
        self.api.deploy(self.job(0))
        began = time.time()
        job = self.job(1, HealthyDeadline=SECOND, ProgressDeadline=4 * SECOND)
        # With no reschedule left, the deployment would fail at the first deadline.
        job["TaskGroups"][0]["ReschedulePolicy"] = reschedules(1)
        run, output = self.follow(self.drover, job)
        waiting = self.api.wait_for_deployment("running", 1, UnhealthyAllocs=1)
        self.assert_on_time(time.time() - began, 1)
        self.assertEqual(
            self.api.wait_for_reason("HTTP 503: no database", waiting["ID"])["Code"], "unhealthy")
        self.assert_ends_with(1, run, output)
        self.assert_on_time(time.time() - began, 4)
        for fact in ("healthy_deadline", "no database", "progress deadline"):
            self.assertIn(fact, output.read_text())
        self.assertEqual((self.versions(), len(self.api.instances())), ({0: 1, 1: 1}, 1))

    def test_task_states_ignores_checks(self):
        self.api.deploy(self.job(0, 1, HealthCheck="task_states"))
        self.api.wait_for_checks(self.api.allocs()[0], alive="failure")
        self.assertEqual(self.stable(), [0])

    def test_budget_makes_the_new_one_healthy_before_the_old_one_stops(self):
        def job(number):
            guarded = self.job(number, 1)
            guarded["TaskGroups"][0] |= {
                "DisruptionBudget": {"MinAvailable": 1}, "Migrate": {"MinHealthyTime": 0}}
            return guarded

        self.web.serve("/0", b"fine")
        self.api.deploy(job(0))
        self.api.register(job(1))
        self.assertEqual(self.api.wait_for_reason("its replacement")["Code"], "budget")
        self.api.wait_for_reason("HTTP 404")
        self.assertNotIn("main exit", self.journal.story())
        self.web.serve("/1", b"fine")
        self.api.wait_for_deployment("successful", 1)
        self.journal.wait_for("main exit")
        self.assertEqual(self.journal.story(), ["main start", "main start", "main exit"])


class Disruptions(Deploys, ClusterCase):
    settings = IMPATIENT

    def up(self):
        return [a for a in self.api.allocs()
                if (a["DesiredStatus"], a["ClientStatus"]) == ("run", "running")]

    @slow
    def test_lost_node_costs_no_further_good_replica(self):
        nodes = {f"{name}-0": self.start_fleet(1, name) for name in "abcd"}
        apart = {"Count": 4, "Constraints": [{"Operand": "distinct_hosts"}]}
        self.api.deploy(rolling(release(0), **apart))
        self.api.register(rolling(release(1), update=MANUAL, **apart))
        self.api.wait_for_deployment("running", 1, PlacedAllocs=1)
        *good, lost = [alloc for alloc in self.up() if alloc["JobVersion"] == 0]
        (first,) = self.unjudged()
        nodes[lost["NodeName"]].kill()
        self.api.wait_for_node(lost["NodeName"], "down")
        self.api.wait_for_eval(self.judge([first]))
        self.api.wait_for_reason("1 is missing or not yet healthy")
        self.assertEqual([self.api.alloc(alloc)["DesiredStatus"] for alloc in good], ["run"] * 2)

    def test_update_and_drain_share_the_budget(self):
        web = self.start_web()
        web.serve("/0", b"fine")

        def job(number):
            return rolling(
                release(number), Count=3, Services=[offer(http_check(web, f"/{number}"))],
                update={"MaxParallel": 3}, DisruptionBudget={"MinAvailable": 2},
                Migrate={"MaxParallel": 3, "MinHealthyTime": 0})

        one = self.start_client("one", LOCAL)
        self.api.deploy(job(0))
        self.start_client("two", LOCAL)
        self.api.register(job(1))
        self.journal.wait_for("main exit")
        self.drover("node", "drain", "-enable", "-detach", "-no-deadline", one.node_id)
        self.api.wait_for_reason("HTTP 404")
        self.probe(self.start_client("three", LOCAL))
        self.assert_shows(["why", "one"], "budget:")
        self.assertEqual(len(self.api.instances()), 2)
        web.serve("/1", b"fine")
        self.api.wait_for_deployment("successful", 1)
        wait_until(lambda: not self.api.nodes()["one"]["Drain"], "the end of the drain")
        self.assertEqual(self.versions(), {1: 3})
