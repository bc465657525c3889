"""A job set's verdict, what is kept after it and for how long, and the commands."""

import time
from contextlib import closing
from pathlib import Path

from harness.api import events
from harness.case import AgentCase, ShowsFacts, needs_root
from harness.cluster import ClusterCase
from harness.job_sets import (
    GATED, POLITE, children, conditions, container, job_set, plain_job, pod, replicated)
from harness.jobs import batch, sized, task, unplaceable
from harness.stream import EventStream
from harness.waiting import outlast, wait_for_exit, wait_until

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
BY_LEADER = {"operator": "All", "targetReplicatedJobs": ["leader"]}


def led(code=0, worker=POLITE, **spec):
    """Its leader exits with `code` at the gate "finish", while two workers hold 800 MB."""
    return job_set(
        replicated("leader", f"echo led; note start; gate finish; note exit; exit {code}"),
        replicated("worker", pod(container(f"echo worked; {worker}", "worker", memory=400)), 2),
        successPolicy=BY_LEADER, **spec)


class SetCase(ClusterCase):
    def wait_for_workers(self):
        self.journal.process("leader")
        return [self.journal.process("worker", nth) for nth in (1, 2)]

    def logs(self, member):
        (name,) = member["TaskStates"]
        return self.api.logs(member, task=name)

    def wait_until_deleted(self, node, members):
        """Returns when the set was seen to be gone, once its records and files are too."""
        wait_until(lambda: not self.api.exists("/v1/jobset/set"), "the set to go")
        gone_at = time.time()
        for member in members:
            for route in (f"/v1/job/{member['JobID']}", f"/v1/allocation/{member['ID']}"):
                wait_until(lambda: not self.api.exists(route), f"{route} to go")
            wait_until(lambda: not node.alloc_dir(member).exists(), "its folder to go")
        self.assertEqual(self.sets.names(), [])
        return gone_at


class Verdict(SetCase):
    def check_workers_give_way(self, manifest, verdict):
        """Their room goes to waiting work at their exit, and not before. Returns the members."""
        self.one = self.start_client()
        (taken,) = self.sets.submit(manifest)["JobSets"]
        workers = self.wait_for_workers()
        members = self.sets.wait_for_members("running", 3)
        self.api.placement_failure(batch(sized("next", "note start", memory=800), name="next"))

        self.journal.open_gate("finish")
        decided = self.journal.wait_for("leader exit").time
        self.assert_on_time(self.journal.wait_for("worker TERM", 2).time - decided, 0)
        status = self.sets.wait_for_verdict(verdict, uid=taken["UID"])
        self.assertEqual(status["activeMembers"], 2)
        self.probe(self.one)
        self.assertEqual([worker.alive() for worker in workers], [True, True])

        self.journal.open_gate("exit")
        freed = self.journal.wait_for("worker exit", 2).time
        self.assert_on_time(self.journal.wait_for("next start").time - freed, 0)
        return members

    def check_kept(self):
        status = self.sets.wait_for(lambda s: s["activeMembers"] == 0, "the last exit")
        members = self.sets.members()
        self.assertEqual(sorted(map(self.logs, members)), ["led\n", "worked\n", "worked\n"])
        workers = [self.api.alloc(m) for m in members if m["JobID"] == "set-worker-0"]
        self.assertEqual([worker["Outcome"] for worker in workers], ["interrupted"] * 2)
        self.assertEqual(children(status)["set-worker-0"]["state"], "Stopped")
        return status

    def test_success_stops_the_workers_long_before_the_ttl(self):
        self.check_workers_give_way(led(0, GATED, ttlSecondsAfterFinished=3600), "Completed")
        self.assertEqual(conditions(self.check_kept()), {"Completed": "AllJobsCompleted"})
        self.assertEqual(self.api.wait_for_reason("kept with its logs", "set")["Code"], "ttl")

    def test_failure_stops_the_workers_with_no_ttl(self):
        members = self.check_workers_give_way(led(3, GATED), "Failed")
        status = self.check_kept()
        self.assertEqual(conditions(status), {"Failed": "FailedJobs"})
        self.assertIn("(first failed job: set-leader-0)", status["conditions"][-1]["message"])
        self.assertNotIn("expirationTime", status)
        self.sets.delete()
        self.wait_until_deleted(self.one, members)

    def test_ttl_of_zero_still_gives_the_workers_their_grace(self):
        members = self.check_workers_give_way(led(0, GATED, ttlSecondsAfterFinished=0), "Completed")
        self.wait_until_deleted(self.one, members)

    def test_worker_that_ignores_the_stop_is_killed_after_its_grace(self):
        self.start_client()
        deaf = container("trap 'note TERM' TERM; note start; idle", "worker")
        self.sets.submit(job_set(
            replicated("leader", "gate finish; note exit"),
            replicated("worker", pod(deaf, terminationGracePeriodSeconds=1)),
            successPolicy=BY_LEADER))
        worker = self.journal.process("worker")
        self.journal.open_gate("finish")
        self.assert_on_time(wait_for_exit(worker) - self.journal.wait_for("leader exit").time, 1)
        self.assertEqual(self.journal.story(), ["worker start", "leader exit", "worker TERM"])
        self.sets.wait_for_verdict("Completed")

    def test_reached_while_the_server_is_away(self):
        self.start_client()
        self.sets.submit(led())
        workers = self.wait_for_workers()
        self.server.kill()
        self.journal.open_gate("finish")
        self.journal.wait_for("leader exit")
        self.server.start()
        self.sets.wait_for_verdict("Completed")
        wait_for_exit(*workers)
        self.assertEqual(len(self.journal.notes("leader start")), 1)


class Keeping(SetCase):
    settings = """
        job_gc_interval         = "100ms"
        job_gc_threshold        = "100ms"
        eval_gc_threshold       = "100ms"
        batch_eval_gc_threshold = "100ms"
    """

    def finish(self, **spec):
        self.sets.submit(led(**spec))
        self.wait_for_workers()
        self.journal.open_gate("finish")
        return self.sets.wait_for_members("complete", 3)

    def outlive_an_ordinary_job(self, node, name):
        self.api.register(batch(task("note start; gate " + name, name), name=name))
        folder = node.alloc_dir(self.api.wait_for_alloc("running", name))
        self.journal.open_gate(name)
        wait_until(
            lambda: not folder.exists() and not self.api.exists(f"/v1/job/{name}"), f"{name} to go")

    def test_children_and_logs_outlive_every_collection_and_restart(self):
        one = self.start_client("one", 'gc_interval = "100ms"\ngc_max_allocs = 1')
        members = self.finish(ttlSecondsAfterFinished=3600)
        for name in ("before", "after"):
            self.api.put("/v1/system/gc")
            self.api.put("/v1/client/gc", node_id=one.node_id)
            self.assert_refused(
                self.api.request("GET", f"/v1/client/allocation/{members[0]['ID']}/gc"), "job set")
            self.outlive_an_ordinary_job(one, name)
            self.assertEqual(self.api.job_ids(), ["set-leader-0", "set-worker-0"])
            self.assertEqual(
                sorted(map(self.logs, self.sets.members())), ["led\n", "worked\n", "worked\n"])
            if name == "before":
                for agent in (self.server, one):
                    agent.kill()
                    agent.start()
        self.assertEqual(len(self.journal.notes("worker start")), 2)

        self.sets.submit(led(ttlSecondsAfterFinished=0))
        self.wait_until_deleted(one, members)

    def test_ttl_counts_from_the_verdict_across_a_crash(self):
        ttl = 6  # So that counting from the restart would be too late.
        one = self.start_client()
        members = self.finish(ttlSecondsAfterFinished=ttl)
        decided = self.journal.wait_for("leader exit").time
        self.server.kill()
        outlast(4)
        self.server.start()
        self.assert_on_time(self.wait_until_deleted(one, members) - decided, ttl)

    def test_files_go_from_a_node_that_was_away_at_the_deletion(self):
        one = self.start_client()
        members = self.finish()
        one.kill()
        self.sets.delete()
        self.server.kill()
        self.server.start()
        self.assertTrue(one.alloc_dir(members[0]).exists())
        one.start()
        self.wait_until_deleted(one, members)


class Absence(SetCase):
    def test_worker_on_a_silent_node_is_stopped_when_that_returns(self):
        away = self.start_client("away")
        self.start_client("here")
        self.sets.submit(job_set(
            replicated("leader", pod(container("gate finish"), nodeName="here")),
            replicated("worker", pod(container(name="worker"), nodeName="away")),
            successPolicy=BY_LEADER, ttlSecondsAfterFinished=0))
        worker = self.journal.process("worker")
        members = self.sets.wait_for_members("running", 2)
        away.kill()
        self.journal.open_gate("finish")
        wait_until(lambda: not self.sets.names(), "the set to go")
        self.assertTrue(worker.alive())
        away.start()
        self.wait_until_deleted(away, members)
        self.assertEqual(self.journal.story(), ["worker start", "worker exit"])


class FullDisk(SetCase):
    @needs_root
    def test_logs_go_last_and_an_event_says_so(self):
        self.sandbox.mount_small_disk(self.sandbox.path / "one/alloc", 100)
        one = self.start_client(
            "one", 'gc_interval = "200ms"\ngc_disk_usage_threshold = 50\ndisk_total_mb = 10000')
        fill = "head -c {}M /dev/zero > $NOMAD_TASK_DIR/big; echo filled".format
        self.sets.run(plain_job(fill(30)))
        (member,) = self.sets.members()
        ordinary = self.api.run(batch(task(fill(15)), name="ordinary"), "complete")
        # The disk fills only once both have ended. Until then, the set's logs are all there is.
        self.api.run(batch(task(fill(10) + "; idle"), name="straw"))
        wait_until(lambda: not one.alloc_dir(ordinary).exists(), "the younger folder to go")
        self.assertEqual(self.logs(member), "filled\n")

        self.api.run(batch(task(fill(30) + "; idle"), name="living"))
        status = self.sets.wait_for(lambda s: s["events"][-1]["reason"] == "LogsRemoved", "news")
        self.assertIn(member["ID"][:8], status["events"][-1]["message"])
        self.assertEqual(len(events(self.api.alloc(member), kind="Logs Removed")), 1)
        wait_until(lambda: not list(one.alloc_dir(member).rglob("big")), "its files to go")
        self.assertEqual(status["terminalState"], "Completed")
        self.assertIn("LogsRemoved", self.drover("jobset", "status", "set").text)
        self.drover("jobset", "logs", "set", code=1)


class Commands(ShowsFacts, AgentCase):
    @property
    def cli(self):
        return self.drover

    def file(self, manifest):
        return self.sandbox.write_json("set.json", manifest)

    def spawn(self, *arguments):
        output = self.sandbox.new_file("output-", ".txt")
        return self.cli.spawn(*arguments, output=output), output

    def assert_ends(self, command, output, code, *facts):
        wait_until(lambda: command.poll() is not None, lambda: f"the end of {output.read_text()}")
        self.assertEqual(command.returncode, code, output.read_text()[-1000:])
        for fact in facts:
            self.assertIn(fact, output.read_text())

    def test_run_wait_exits_by_the_verdict_even_with_a_ttl_of_zero(self):
        for code, facts in ((0, ["completed"]), (3, ["has failed", "BackoffLimitExceeded"])):
            path = self.file(plain_job(f"exit {code}", ttlSecondsAfterFinished=0))
            self.assert_shows(["jobset", "run", "-wait", path], *facts, code=min(code, 1))
            self.assert_shows(["jobset", "status"], "No job sets")

    def test_run_wait_outlasts_the_server_and_fails_if_the_set_is_deleted(self):
        waiter, output = self.spawn("jobset", "run", "-wait", self.file(plain_job()))
        process = self.journal.process()
        wait_until(lambda: "set-job-0" in output.read_text(), "it to follow the set")
        self.agent.kill()
        self.agent.start()
        self.assertIsNone(waiter.poll(), output.read_text())
        self.assert_shows(["jobset", "delete", "set"], "deleted")
        self.assertFalse(process.alive())
        self.assert_ends(waiter, output, 1, "deleted")

    def test_logs_and_status_cover_every_attempt(self):
        say = "echo $NOMAD_TASK_NAME says $DROVER_ATTEMPT"
        self.cli("jobset", "run", self.file(job_set(
            replicated("first", say),
            replicated("second", f"{say} >&2; gate finish; [ $DROVER_ATTEMPT = 1 ]",
                       after={"first": "Complete"}),
            failurePolicy={"maxRestarts": 1})))
        follower, output = self.spawn("jobset", "logs", "-f", "set")
        wait_until(lambda: "second says 0" in output.read_text(), output.read_text)
        self.journal.open_gate("finish")
        self.assert_ends(follower, output, 0)
        expected = [f"{name} says {attempt}" for name in ("first", "second") for attempt in (0, 1)]
        for text in (output.read_text(), self.cli("jobset", "logs", "set").text):
            lines = [line.split("| ") for line in text.splitlines() if "| " in line]
            self.assertEqual(sorted(line for _, line in lines), expected)
            for label, line in lines:
                self.assertIn(f"set-{line.split()[0]}-0", label)
        self.assert_shows(
            ["jobset", "status", "se"], "AllJobsCompleted", "set-second-0 failed",
            *(member["ID"][:8] for member in self.sets.members()))
        self.assertEqual(self.cli("jobset", "status", "-json", "set").json(), self.sets.get())

    def test_a_set_and_its_children_lead_to_each_other(self):
        self.sets.run(job_set(replicated("work", "echo hello")))
        self.assert_shows(["status", "set"], "AllJobsCompleted")
        self.assertRegex(self.cli("status", "set-work-0").text, r"Job Set +=? *set\n")
        self.assert_shows(["status", "se"], "jobsets: set", "set-work-0", code=1)

    def test_logs_refuse_a_name_that_the_set_lacks(self):
        self.sets.run(job_set(replicated("work", "echo hello")))
        for kind in ("group", "task"):
            self.assert_shows(["jobset", "logs", f"-{kind}", "work", "set"], "| hello")
            self.assert_shows(["jobset", "logs", f"-{kind}", "wrok", "set"],
                              f'no {kind} "wrok"', '"work"', code=1)

    def test_logs_are_followed_to_the_end_with_a_ttl_of_zero(self):
        script = "echo first; gate finish; seq 200000; echo last"
        self.sets.submit(plain_job(script, ttlSecondsAfterFinished=0))
        follower, output = self.spawn("jobset", "logs", "-f", "set")
        wait_until(lambda: "| first" in output.read_text(), output.read_text)
        self.journal.open_gate("finish")
        self.assert_ends(follower, output, 0, "| 200000\n", "| last\n")

    def test_children_are_ordinary_jobs_to_either_command_but_cannot_be_changed(self):
        self.sets.submit(job_set(replicated("work", f"echo hello; {POLITE}")))
        process = self.journal.process("work")
        (member,) = self.sets.wait_for_members("running", 1)
        child = self.api.get("/v1/job/set-work-0")
        scaling = {"Count": 2, "Target": {"Group": "work"}}
        for route, body in (
            ("/v1/jobs", {"Job": child | {"Priority": 70}}),
            ("/v1/jobs", {"Job": batch(name="set-work-0")}),
            ("/v1/job/set-work-0/scale", scaling),
        ):
            self.assert_refused(self.api.request("PUT", route, body), "job set")
        for cli in (self.drover, self.nomad):
            text = cli("job", "status", "set-work-0").text
            for fact in ("batch", "running", member["ID"][:8]):
                self.assertIn(fact, text)
            self.assertEqual(cli("alloc", "logs", member["ID"]).stdout, "hello\n")
        self.assertTrue(process.alive())
        self.sets.suspend()
        wait_for_exit(process)
        for command in (["start", "set-work-0"], ["revert", "set-work-0", "0"]):
            self.assert_shows(["job", *command], "job set", code=1)

    def test_stopping_a_child_fails_the_set_whatever_its_policy(self):
        rules = [{"action": "RestartJobSetAndIgnoreMaxRestarts"}]
        self.sets.submit(job_set(replicated("work", replicas=2), failurePolicy={"rules": rules}))
        running = [self.journal.process("work", nth) for nth in (1, 2)]
        self.cli("job", "stop", "set-work-1")
        status = self.sets.wait_for_verdict("Failed")
        self.assertIn("set-work-1", status["conditions"][-1]["message"])
        self.assertEqual(status["restarts"], 0)
        wait_for_exit(*running)
        self.cli("job", "start", "set-work-1", code=1)

    def test_stopping_a_child_that_waits_to_run_again_fails_the_set_too(self):
        self.sets.submit(plain_job())
        self.journal.process()
        self.cli("jobset", "suspend", "set")
        self.cli("job", "stop", "set-job-0")
        (job,) = self.sets.wait_for_verdict("Failed")["jobs"]
        self.assertEqual(job["reason"], "Stopped")

    def test_purge_hides_a_child_and_its_set_keeps_the_logs(self):
        self.sets.run(plain_job("echo kept"))
        self.cli("job", "stop", "-purge", "set-job-0")
        self.cli("system", "gc")
        self.assertEqual(self.api.job_ids(), [])
        self.assert_shows(["jobset", "logs", "set"], "| kept")

    def test_submitting_again_never_runs_anything_twice(self):
        manifest = plain_job("note start; gate finish")
        uid = self.sets.submit(manifest)["JobSets"][0]["UID"]
        self.journal.process()
        self.assertEqual(self.sets.submit(manifest)["JobSets"][0]["UID"], uid)
        self.assert_refused(self.sets.offer(plain_job("true")), "delete")
        self.journal.open_gate("finish")
        self.sets.wait_for_verdict("Completed")
        self.assert_shows(["jobset", "run", "-wait", self.file(manifest)], "delete it first")
        self.assert_shows(["jobset", "suspend", "set"], "completed", code=1)
        self.assertEqual(len(self.sets.members()), 1)

    def test_set_of_a_deleted_ones_name_starts_after_its_exits(self):
        self.sets.submit(plain_job(GATED))
        self.journal.process()
        self.cli("jobset", "delete", "-detach", "set")
        self.journal.wait_for("main TERM")
        self.assertEqual(self.sets.names(), [])
        self.sets.submit(plain_job("note again"))
        self.api.wait_for_reason("waits for the exit", "set")
        self.journal.open_gate("exit")
        self.sets.wait_for_verdict("Completed")
        self.assertEqual(
            self.journal.story(), ["main start", "main TERM", "main exit", "main again"])
        self.assertEqual(len(self.sets.members()), 1)

    def test_delete_now_cuts_the_grace_short(self):
        self.sets.submit(plain_job(GATED))
        process = self.journal.process()
        deleter, output = self.spawn("jobset", "delete", "set")
        self.journal.wait_for("main TERM")
        self.assertIsNone(deleter.poll())
        began = time.time()
        self.cli("jobset", "delete", "-now", "set")
        self.assert_on_time(wait_for_exit(process) - began, 0)
        self.assert_ends(deleter, output, 0, "deleted")
        self.assert_shows(["jobset", "delete", "set"], "not found", code=1)

    def test_namespaces_divide_sets_and_their_events(self):
        manifest = plain_job("note $NOMAD_NAMESPACE; [ $NOMAD_NAMESPACE = team ] || idle")
        self.assert_refused(self.sets.offer(manifest, namespace="team"), "team")
        self.api.put("/v1/namespace", {"Name": "team"})
        self.api.register(unplaceable("set-job-0"))
        self.assert_refused(self.sets.offer(manifest), "set-job-0")
        self.api.stop("set-job-0", purge="true")
        with closing(EventStream(self.api, topic="JobSet", namespace="team")) as stream:
            self.sets.submit(manifest)
            self.cli("jobset", "run", "-wait", "-namespace", "team", self.file(manifest))
            self.assertEqual(self.sets.names(namespace="*"), ["set", "set"])
            self.cli("namespace", "delete", "team", code=1)
            self.cli("jobset", "delete", "-namespace", "team", "set")
            stream.read_until("JobSet", "set", Type="JobSetDeleted")
        seen = [event["Payload"]["JobSet"] for event in stream.seen]
        self.assertEqual({each["metadata"]["namespace"] for each in seen}, {"team"})
        states = dict.fromkeys(each["status"]["state"] for each in seen)
        self.assertEqual(list(states), ["running", "completed", "deleted"])
        self.assertTrue(self.journal.wait_for("main default").process().alive())
        self.assertEqual(self.sets.status()["state"], "running")

    def test_example_pipeline(self):
        folder = f"folder={self.sandbox.tmp}/report"
        self.cli("jobset", "run", "-wait", "-var", folder, EXAMPLES / "report.jobset.hcl")
        self.assert_shows(["jobset", "logs", "report"], "2001 to 3000", "The total is 4501500")
        self.assertEqual(self.sets.get("report")["spec"]["ttlSecondsAfterFinished"], 3600)
