"""When a job set's jobs start, when they and it have succeeded or failed, and what follows."""

import time
from collections import Counter

from harness.case import AgentCase, slow
from harness.cluster import IMPATIENT, ClusterCase
from harness.job_sets import (
    GATED, children, conditions, container, job_set, plain_job, pod, replicated)
from harness.jobs import batch, sized
from harness.journal import SHELL_FUNCTIONS
from harness.waiting import wait_for_exit, wait_until

POD_BACK_OFF_SECONDS = 10
INDEX = "$JOB_COMPLETION_INDEX"


def failing(times, code=1):
    """A script that fails this many times in the test, and then succeeds."""
    runs = 'grep -c "^$NOMAD_TASK_NAME start " "$E2E_JOURNAL/notes"'
    return f"note start; gate fail; [ $({runs}) -gt {times} ] && exit 0; note exit; exit {code}"


def rule(action, *targets, **fields):
    return {"action": action, "targetReplicatedJobs": list(targets)} | fields


def policy(*rules, restarts=0):
    return {"failurePolicy": {"maxRestarts": restarts, "rules": list(rules)}}


def on_exit(action, *codes):
    return {"action": action, "onExitCodes": {"operator": "In", "values": list(codes)}}


def on_disruption(action):
    rules = [{"action": action, "onPodConditions": [{"type": "DisruptionTarget"}]}]
    return {"podFailurePolicy": {"rules": rules}}


def probed(name):
    """A pod that is ready once it has started and the gate "ready" is open."""
    mark = "$NOMAD_TASK_DIR/ready"
    probe = {"exec": {"command": ["/bin/bash", "-c", f"test -e {mark}"]}, "periodSeconds": 1}
    return pod(container(f"note start; gate ready; touch {mark}; idle", name, readinessProbe=probe))


def states(status):
    return {name: job["state"] for name, job in children(status).items()}


def wait_out_back_off(api):
    """Until only the exits of its last attempt hold the set back."""
    def messages():
        return [reason["Message"] for reason in api.get("/v1/why/set")["Reasons"]]

    api.wait_for_reason("waits for the exit of 1 member", "set")
    wait_until(lambda: not any("before restart" in each for each in messages()), messages)


class Success(AgentCase):
    def test_any_needs_one_target_and_all_needs_every_one(self):
        script = "gate $DROVER_JOBSET-$DROVER_RANK"
        for name, operator in (("any", "Any"), ("all", "All")):
            self.sets.submit(job_set(
                replicated("target", script, replicas=2), replicated("other", "true"),
                replicated("endless"), name=name,
                successPolicy={"operator": operator, "targetReplicatedJobs": ["target"]}))
            self.sets.wait_for_child(f"{name}-other-0", "Succeeded", name)
            self.assertEqual(self.sets.status(name)["terminalState"], "")
            self.journal.open_gate(f"{name}-1")
        self.assertEqual(states(self.sets.wait_for_verdict("Completed", "any")), {
            "any-target-0": "Stopped", "any-target-1": "Succeeded", "any-other-0": "Succeeded",
            "any-endless-0": "Stopped"})

        self.sets.wait_for_child("all-target-1", "Succeeded", "all")
        self.sets.wait_for_child("all-target-0", "Ready", "all")
        status = self.sets.status("all")
        counts = {"name": "target", "ready": 1, "active": 1, "succeeded": 1, "failed": 0}
        self.assertLessEqual(counts.items(), status["replicatedJobsStatus"][0].items())
        self.assertEqual(status["terminalState"], "")
        self.journal.open_gate("all-0")
        self.sets.wait_for_verdict("Completed", "all")


class Failure(AgentCase):
    def test_restarts_back_off_until_they_are_spent(self):
        self.journal.open_gate("fail")
        manifest = job_set(replicated("work", failing(9)), **policy(restarts=2))
        status = self.sets.run(manifest, "Failed")
        self.assertEqual(conditions(status), {"Failed": "ReachedMaxRestarts"})
        self.assertEqual((status["restarts"], status["restartsCountTowardsMax"]), (2, 2))
        self.assertEqual([each["attempt"] for each in status["earlierAttempts"]], [0, 1])
        starts, exits = self.journal.notes("work start"), self.journal.notes("work exit")
        self.assertEqual(len(starts), 3)
        for start, end, delay in zip(starts[1:], exits, (1, 2)):
            self.assert_on_time(start.time - end.time, delay)

    def test_attempts_never_overlap_even_across_a_crash(self):
        self.sets.submit(job_set(
            replicated("done", "note start"), replicated("flaky", failing(1)),
            replicated("slow", GATED), **policy(rule("RestartJobSet", name="again"), restarts=1)))
        self.journal.process("slow")
        self.sets.wait_for_child("set-done-0", "Succeeded")
        self.journal.open_gate("fail")
        self.journal.wait_for("slow TERM")
        self.assertEqual(
            conditions(self.sets.status()), {"RestartingJobSet": "FailurePolicy_again"})
        self.agent.kill()
        self.agent.start()
        wait_out_back_off(self.api)
        self.assertIn("waits for the exit of 1 member", self.drover("jobset", "status", "set").text)
        self.assertEqual(len(self.sets.members()), 3)

        self.journal.open_gate("exit")
        for name in ("done", "flaky", "slow"):
            self.assertGreater(
                self.journal.wait_for(f"{name} start", 2).time,
                self.journal.wait_for("slow exit").time)
        self.sets.wait_for(lambda status: not conditions(status), "the end of the restart")

    def test_first_rule_that_matches_decides(self):
        self.journal.open_gate("fail")
        rules = policy(
            rule("FailJobSet", "other"),
            rule("FailJobSet", onJobFailureReasons=["DeadlineExceeded"]),
            rule("FailJobSet", onJobFailureMessagePatterns=["exit code 4[0-9] "]),
            rule("RestartJobSetAndIgnoreMaxRestarts", "work"),
            rule("FailJobSet"))
        work = replicated(
            "work", "note start; exit $((DROVER_ATTEMPT ? 42 : 7))",
            podFailurePolicy={"rules": [on_exit("FailJob", 7, 42)]})
        status = self.sets.run(job_set(work, replicated("other"), **rules), "Failed")
        self.assertEqual(conditions(status), {"Failed": "FailJobSetFailurePolicyAction"})
        self.assertEqual((status["restarts"], status["restartsCountTowardsMax"]), (1, 0))
        self.assertEqual(children(status)["set-work-0"]["reason"], "PodFailurePolicy")
        self.assertRegex(
            children(status)["set-work-0"]["message"],
            r"^Container work for pod default/set-work-0-0-\w{5} failed with exit code 42 "
            r"matching FailJob rule at index 0$")

    def test_one_job_restarts_alone_and_only_counted_restarts_are_limited(self):
        self.sets.submit(job_set(
            replicated("free", failing(1)), replicated("steady"),
            replicated("counted", "note start; gate counted; exit 1"),
            **policy(rule("RestartJobAndIgnoreMaxRestarts", "free"), rule("RestartJob"),
                     restarts=1)))
        steady = self.journal.process("steady")
        self.journal.open_gate("fail")
        self.sets.wait_for_child("set-free-0", "Succeeded")
        self.assertTrue(steady.alive())
        self.journal.open_gate("counted")
        status = self.sets.wait_for_verdict("Failed")
        self.assertEqual(conditions(status), {"Failed": "ReachedMaxRestarts"})
        self.assertEqual(status["restarts"], 0)
        self.assertEqual(
            [(each["jobRestarts"], each["jobRestartsCountTowardsMax"])
             for each in status["replicatedJobsStatus"]],
            [([1], [0]), ([0], [0]), ([1], [1])])
        starts = Counter(note.task for note in self.journal.notes() if note.word == "start")
        self.assertEqual(starts, {"free": 2, "steady": 1, "counted": 2})

    def test_set_in_hcl_restarts_once_a_jobs_own_policies_are_spent(self):
        script = self.sandbox.write("run.sh", SHELL_FUNCTIONS + failing(2))
        path = self.sandbox.write("set.hcl", f"""
            jobset "set" {{
              failure_policy {{ max_restarts = 1 }}
              job "work" {{
                group "group" {{
                  restart {{
                    attempts = 1
                    delay    = "100ms"
                  }}
                  reschedule {{ attempts = 0 }}
                  task "work" {{
                    driver = "raw_exec"
                    config {{
                      command = "/bin/bash"
                      args    = ["{script}"]
                    }}
                  }}
                }}
              }}
            }}""")
        self.journal.open_gate("fail")
        self.drover("jobset", "run", "-wait", path)
        self.assertEqual(
            [(m["JobSet"]["Attempt"], m["ClientStatus"], m["TaskStates"]["work"]["Restarts"])
             for m in self.sets.members()],
            [(0, "failed", 1), (1, "complete", 0)])


class Order(AgentCase):
    def test_dependencies_hold_jobs_back_in_every_attempt(self):
        self.sets.submit(job_set(
            replicated("setup", "gate setup-$DROVER_RANK; note exit", replicas=2),
            replicated("server", probed("server"), after={"setup": "Complete"}),
            replicated("client", failing(1), after={"server": "Ready"}),
            successPolicy={"operator": "All", "targetReplicatedJobs": ["client"]},
            **policy(restarts=1)))
        self.journal.open_gate("setup-0")
        self.api.wait_for_reason('"server" waits for "setup" to be complete: 1 of its 2', "set")
        self.journal.open_gate("setup-1")
        self.journal.process("server")
        self.sets.wait_for_members("running", 1)
        self.assertIn('waits for "server" to be ready', self.drover("why", "set").text)
        self.assertEqual(states(self.sets.status())["set-client-0"], "Waiting")
        self.journal.open_gate("ready")
        self.journal.open_gate("fail")
        self.sets.wait_for_verdict("Completed")
        story = [text for text in self.journal.story() if text != "client exit"]
        self.assertEqual(story, ["setup exit", "setup exit", "server start", "client start"] * 2)

    def test_job_whose_dependency_fails_never_starts(self):
        status = self.sets.run(job_set(
            replicated("first", "false"), replicated("second", after={"first": "Complete"})),
            "Failed")
        self.assertEqual(states(status), {"set-first-0": "Failed", "set-second-0": "Skipped"})
        self.assertEqual(self.api.job_ids(), ["set-first-0"])

    def test_in_order(self):
        self.sets.submit(job_set(
            replicated("first", probed("first")), replicated("second"),
            startupPolicy={"startupPolicyOrder": "InOrder"}))
        self.sets.wait_for_members("running", 1)
        status = self.sets.status()
        self.assertEqual(states(status), {"set-first-0": "Active", "set-second-0": "Waiting"})
        self.assertEqual(list(conditions(status)), ["StartupPolicyInProgress"])
        self.journal.open_gate("ready")
        self.journal.process("second")
        self.sets.wait_for(lambda s: list(conditions(s)) == ["StartupPolicyCompleted"], "the start")


class Suspension(AgentCase):
    def test_keeps_what_is_finished_and_charges_nothing(self):
        script = f"trap 'exit 1' TERM; note start-{INDEX}; [ {INDEX} = 0 ] || gate finish"
        self.sets.submit(job_set(
            replicated("done", "note start"), replicated("work", script, 2), suspend=True))
        self.assertEqual(self.api.wait_for_reason("suspended", "set")["Code"], "suspended")
        self.assertEqual(self.sets.members(), [])
        self.drover("jobset", "resume", "set")
        self.sets.wait_for_members("complete", 2)
        process = self.journal.wait_for("work start-1").process()

        self.drover("jobset", "suspend", "set")
        self.assertFalse(process.alive())
        self.agent.kill()
        self.agent.start()
        status = self.sets.status()
        self.assertEqual(conditions(status), {"Suspended": "SuspendedJobs"})
        self.assertEqual(states(status), {"set-done-0": "Succeeded", "set-work-0": "Suspended"})

        self.journal.open_gate("finish")
        self.drover("jobset", "resume", "set")
        status = self.sets.wait_for_verdict("Completed")
        self.assertEqual((status["restarts"], children(status)["set-work-0"]["failed"]), (0, 0))
        self.assertEqual(
            Counter(self.journal.story()), {"done start": 1, "work start-0": 1, "work start-1": 2})

    def test_node_selector_may_change_only_meanwhile(self):
        self.sets.submit(plain_job(pod(nodeSelector={"disk": "tape"})))
        self.api.wait_for_reason("tape", "set")
        self.assert_refused(self.sets.offer(plain_job()), "suspended")
        self.sets.suspend()
        self.sets.submit(plain_job(suspend=False))
        self.sets.wait_for_members("running", 1)

    def test_deadline_begins_again_on_resuming(self):
        manifest = plain_job(activeDeadlineSeconds=3)
        self.sets.submit(manifest)
        self.journal.process()
        self.sets.suspend()
        self.journal.wait_for("main exit")
        resumed = time.time()
        self.sets.resume()
        self.assert_on_time(self.journal.wait_for("main exit", 2).time - resumed, 3)
        job = children(self.sets.wait_for_verdict("Failed"))["set-job-0"]
        self.assertEqual(
            (job["reason"], job["message"]),
            ("DeadlineExceeded", "Job was active longer than specified deadline"))


class Jobs(AgentCase):
    def run_job(self, verdict, *arguments, **fields):
        return children(self.sets.run(plain_job(*arguments, **fields), verdict))["set-job-0"]

    def test_completions_run_no_more_than_parallelism_at_once(self):
        for mode, indexes in (("Indexed", list("01234")), ("NonIndexed", ["none"] * 5)):
            script = f"note start; echo ${{JOB_COMPLETION_INDEX-none}}; gate {mode}; note exit"
            name = mode.lower()
            self.sets.submit(plain_job(
                pod(container(script, name)), 2, name, completions=5, completionMode=mode))
            self.journal.wait_for(f"{name} start", 2)
            self.assertEqual(len(self.sets.members(name)), 2)
            self.journal.open_gate(mode)
            self.sets.wait_for_verdict("Completed", name)
            self.assertEqual(
                sorted(self.api.logs(m, task=name).strip() for m in self.sets.members(name)),
                indexes)
            running = 0
            for note in self.journal.notes():
                running += 1 if note.word == "start" else -1
                self.assertLessEqual(running, 2)

    def test_work_queue_ends_when_one_has_succeeded_and_all_have_ended(self):
        script = "note start; gate $NOMAD_ALLOC_INDEX; exit $NOMAD_ALLOC_INDEX"
        self.sets.submit(plain_job(script, 2, completions=None, backoffLimit=6))
        self.journal.wait_for("main start", 2)
        self.journal.open_gate("0")
        self.sets.wait_for_members("complete", 1)
        status = self.sets.status()
        self.assertEqual((status["terminalState"], status["activeMembers"]), ("", 1))
        self.journal.open_gate("1")
        self.sets.wait_for_verdict("Completed")
        self.assertEqual([m["ClientStatus"] for m in self.sets.members()], ["complete", "failed"])

    def test_failed_index_lets_the_others_finish_up_to_the_maximum(self):
        fields = {"completionMode": "Indexed", "backoffLimit": None, "parallelism": 1}
        job = self.run_job(
            "Failed", f"exit $(({INDEX} == 1 ? 42 : 0))", 3, backoffLimitPerIndex=5,
            podFailurePolicy={"rules": [on_exit("FailIndex", 42)]}, **fields)
        self.assertEqual((job["reason"], job["succeeded"], job["failed"]), ("FailedIndexes", 2, 1))
        self.sets.delete()
        job = self.run_job(
            "Failed", "note start; false", 4, backoffLimitPerIndex=0, maxFailedIndexes=1, **fields)
        self.assertEqual(job["reason"], "MaxFailedIndexesExceeded")
        self.assertEqual(self.journal.story(), ["main start"] * 2)

    def test_jobs_own_success_policy_stops_its_other_pods(self):
        script = f"note start-{INDEX}; [ {INDEX} = 1 ] || idle; gate finish"
        self.sets.submit(plain_job(
            script, 2, completionMode="Indexed",
            successPolicy={"rules": [{"succeededIndexes": "1"}]}))
        other = self.journal.wait_for("main start-0").process()
        self.journal.open_gate("finish")
        job = children(self.sets.wait_for_verdict("Completed"))["set-job-0"]
        self.assertEqual(job["reason"], "SuccessPolicy")
        wait_for_exit(other)

    @slow
    def test_failed_pods_are_tried_again_after_the_back_off(self):
        """One test, so that all share one wait."""
        self.journal.open_gate("fail")
        ignored = {"podFailurePolicy": {"rules": [on_exit("Ignore", 1)]}}
        per_index = {"completionMode": "Indexed", "backoffLimit": None, "backoffLimitPerIndex": 1}
        cases = (  # Its name, failures, restartPolicy and fields; its reason, and how many pods.
            ("replaced", 1, "Never", {"backoffLimit": 1}, "CompletionsReached", 2),
            ("spent", 9, "Never", {"backoffLimit": 1}, "BackoffLimitExceeded", 2),
            ("ignored", 1, "Never", ignored, "CompletionsReached", 2),
            ("index", 9, "Never", per_index, "FailedIndexes", 2),
            ("restarted", 1, "OnFailure", {"backoffLimit": 2}, "CompletionsReached", 1),
            ("crashing", 9, "OnFailure", {"backoffLimit": 2}, "BackoffLimitExceeded", 1),
        )
        for name, failures, restart_policy, fields, _, _ in cases:
            spec = pod(container(failing(failures), name), restartPolicy=restart_policy)
            self.sets.submit(plain_job(spec, name=name, **fields))
        for name, _, _, _, reason, pods in cases:
            with self.subTest(name):
                status = self.sets.wait_for(lambda s: s["terminalState"], "the verdict", name)
                self.assertEqual(status["jobs"][0]["reason"], reason)
                self.assertEqual(len(self.sets.members(name)), pods)
                _, again = self.journal.notes(f"{name} start")
                self.assert_on_time(
                    again.time - self.journal.wait_for(f"{name} exit").time, POD_BACK_OFF_SECONDS)


class Disruption(ClusterCase):
    settings = IMPATIENT

    def check_three_policies(self, disrupt, **pod_fields):
        """Disrupts a pod of each of three Jobs on the node "old-0", while "new-0" has room."""
        self.old = self.start_fleet(1, "old", memory=1000)
        spec = pod(container(memory=300), **pod_fields)
        for name, fields in (
            ("ignored", on_disruption("Ignore")),
            ("fatal", on_disruption("FailJob") | {"backoffLimit": 6}),
            ("counted", {}),
        ):
            self.sets.submit(plain_job(spec, name=name, **fields))
            self.sets.wait_for_members("running", 1, name)
        self.start_fleet(1, "new", memory=900)
        disrupt()
        for name, reason in (("fatal", "PodFailurePolicy"), ("counted", "BackoffLimitExceeded")):
            (job,) = self.sets.wait_for_verdict("Failed", name)["jobs"]
            self.assertEqual(job["reason"], reason)
        self.sets.wait_for(lambda _: len(self.sets.members("ignored")) == 2, "a pod", "ignored")
        job = self.sets.wait_for_child("ignored-job-0", "Ready", "ignored")
        self.assertEqual((job["failed"], self.sets.members("ignored")[1]["NodeName"]), (0, "new-0"))

    def test_drain(self):
        self.check_three_policies(
            lambda: self.drover("node", "drain", "-enable", "-force", "old-0"))

    def test_preemption(self):
        self.api.allow_preemption()
        self.check_three_policies(
            lambda: self.api.register(batch(sized(memory=1000)) | {"Priority": 90}))

    @slow
    def test_lost_node(self):
        impatient = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 0}
        self.check_three_policies(lambda: self.old.kill(), tolerations=[impatient])

    def test_new_attempt_waits_for_a_silent_member_until_it_is_lost(self):
        silent, _ = self.start_client("silent"), self.start_client("sound")
        self.sets.submit(job_set(
            replicated("flaky", pod(container(failing(1), "flaky"), nodeName="sound")),
            replicated("cut", pod(container(name="cut"), nodeName="silent")),
            **policy(restarts=1)))
        self.journal.process("cut")
        silent.power_off()
        self.journal.open_gate("fail")
        wait_out_back_off(self.api)
        self.assertEqual(len(self.sets.members()), 2)
        self.api.purge_node("silent")
        self.journal.wait_for("flaky start", 2)
        self.assertEqual(self.sets.status()["restarts"], 1)
