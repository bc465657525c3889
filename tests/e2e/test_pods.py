"""What a pod's fields do on a node."""

import hashlib
import json
import sys

from harness import private_machine
from harness.api import events
from harness.case import Case, needs_root
from harness.cluster import ClusterCase
from harness.docker import IMAGE, DockerCase
from harness.isolation import READ_ONLY, host_volume
from harness.job_sets import POLITE, children, container, job_set, plain_job, pod, replicated
from harness.services import LOCAL, ServiceCase
from harness.waiting import wait_until
from harness.web import reply

REPORT = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ), os.getcwd()]))"


def reporter(**fields):
    """Prints its arguments, its environment and its folder."""
    return container(command=[sys.executable, "-S", "-c", REPORT], **fields)


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def field_refs(**paths):
    return [
        {"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}}
        for name, path in paths.items()]


def shell(script, name="main", **fields):
    """For a driver under which it cannot see the journal."""
    return container(name=name, image=IMAGE, command=["/bin/sh", "-ec", script], **fields)


def mounts(**paths):
    return [{"name": name, "mountPath": path} for name, path in paths.items()]


def host_path(name, path, **fields):
    return {"name": name, "hostPath": {"path": str(path)} | fields}


def probe(**fields):
    return {"periodSeconds": 1, "timeoutSeconds": 5} | fields


class PodCase(ServiceCase):
    def reports(self):
        """What each member's `reporter` printed, by the member's name."""
        return {
            member["JobSet"]["Member"]: json.loads(self.api.logs(member))
            for member in self.sets.members()}


class Containers(PodCase):
    def test_init_containers_and_sidecars_in_order(self):
        def step(name):
            return container("note start; gate $NOMAD_TASK_NAME; note exit", name)

        helper = container(POLITE, "helper", restartPolicy="Always")
        self.sets.submit(plain_job(pod(
            step("main"), step("second"), initContainers=[step("zeta"), helper, step("alpha")])))
        for name, started in (("zeta", {"zeta"}), ("alpha", {"zeta", "helper", "alpha"})):
            for each in started:
                self.journal.wait_for(f"{each} start")
            self.assertEqual({note.task for note in self.journal.notes()}, started)
            self.journal.open_gate(name)
        self.journal.wait_for("second start")
        self.journal.open_gate("main")
        wait_until(lambda: events(self.sets.members()[0], "main", "Terminated"), "main to end")
        self.assertEqual(self.sets.status()["terminalState"], "")
        self.journal.open_gate("second")
        self.sets.wait_for_verdict("Completed")
        self.assert_order("zeta exit", "helper start")
        self.assert_order("zeta exit", "alpha start", "alpha exit", "main start")
        self.assert_order("main exit", "second exit", "helper exit")

    def test_failed_init_container_fails_the_pod(self):
        first, second = container("note start; exit 3", "first"), container("note start", "second")
        self.sets.run(plain_job(pod(initContainers=[first, second])), "Failed")
        self.sets.wait_for_members("failed", 1)
        self.assertEqual(self.journal.story(), ["first start"])

    def test_failed_container_leaves_the_others_to_finish(self):
        self.sets.submit(plain_job(pod(
            container("exit 3", "faulty"), container("note start; gate end", "steady"))))
        self.journal.wait_for("steady start")
        wait_until(lambda: events(self.sets.members()[0], "faulty", "Terminated"), "the failure")
        self.journal.open_gate("end")
        self.sets.wait_for_verdict("Failed")
        (member,) = self.sets.wait_for_members("failed", 1)
        self.assertEqual(events(member, "steady", "Killing"), [])
        self.assert_exit_code(member, 0, "steady")

    def test_sidecar_that_exits_badly_at_the_end_fails_nothing(self):
        helper = container(
            "trap 'exit 9' TERM; note start; idle", "helper", restartPolicy="Always")
        self.sets.submit(plain_job(pod(container("gate end"), initContainers=[helper])))
        self.journal.wait_for("helper start")
        self.journal.open_gate("end")
        self.sets.wait_for_verdict("Completed")
        self.assert_exit_code(self.sets.wait_for_members("complete", 1)[0], 9, "helper")

    def test_arguments_variables_and_folder(self):
        folder = self.sandbox.shared_folder("work")
        expected = {
            "$(A)-$(B)": "a-a/$(LATER)", "$$(A)": "$(A)", "$(ABSENT)": "$(ABSENT)", "$A": "$A",
            "${A}": "${A}", "${NOMAD_ALLOC_ID}": "${NOMAD_ALLOC_ID}", "$${A}": "${A}",
            "$(BRACES)": "${node.unique.name} {{ x }}", "$(JOB_COMPLETION_INDEX)": "0",
            "$(DROVER_WORLD_SIZE)": "1", "$(DOLLAR){A}": "${A}", "": "", "two words": "two words",
        }
        env = variables(
            A="a", B="$(A)/$(LATER)", LATER="late", BRACES="${node.unique.name} {{ x }}",
            DOLLAR="$", EMPTY="", LINES="one\ntwo", **{"dotted.name-1": "kept"})
        main = reporter(args=list(expected), env=env, workingDir=str(folder))
        self.sets.run(job_set(replicated("work", pod(main))))
        arguments, found, cwd = self.reports()["set-work-0-0"]
        self.assertEqual(dict(zip(expected, arguments)), expected)
        self.assertEqual(
            [found.get(name) for name in ("B", "BRACES", "EMPTY", "LINES", "dotted.name-1")],
            ["a/$(LATER)", "${node.unique.name} {{ x }}", "", "one\ntwo", "kept"])
        self.assertEqual(cwd, str(folder))

    def test_field_refs(self):
        def given(key):
            return f"metadata.annotations['jobset.sigs.k8s.io/{key}']"

        env = field_refs(
            POD="metadata.name", SPACE="metadata.namespace", UID="metadata.uid",
            NODE="spec.nodeName", IP="status.podIP", TEAM="metadata.labels['team']",
            NONE="metadata.labels['absent']", JOB="metadata.labels['job-name']",
            INDEX="metadata.annotations['batch.kubernetes.io/job-completion-index']",
            SET=given("jobset-name"), REPLICA=given("job-index"), GLOBAL=given("job-global-index"),
            KEY=given("job-key"), LEADER=given("coordinator"))
        work = replicated("work", pod(reporter(env=env, args=["$(SET)/$(INDEX)"])), 2, replicas=2)
        work["template"]["spec"]["template"]["metadata"] = {"labels": {"team": "blue"}}
        self.sets.run(job_set(
            replicated("lead", pod(reporter())), work, coordinator={"replicatedJob": "lead"}))
        (member,) = [m for m in self.sets.members() if m["JobSet"]["Member"] == "set-work-1-0"]
        arguments, found, _ = self.reports()["set-work-1-0"]
        self.assertRegex(found["POD"], r"^set-work-1-0-[a-z0-9]{5}$")
        expected = {
            "SPACE": "default", "UID": member["ID"], "NODE": member["NodeName"], "IP": "127.0.0.1",
            "TEAM": "blue", "NONE": "", "JOB": "set-work-1", "INDEX": "0", "SET": "set",
            "REPLICA": "1", "GLOBAL": "2", "LEADER": "set-lead-0-0.set",
            "KEY": hashlib.sha1(b"default/set-work-1").hexdigest()}
        self.assertEqual({name: found.get(name) for name in expected}, expected)
        self.assertEqual(arguments, ["set/0"])

    def test_rank_world_size_and_coordinator(self):
        port = self.sandbox.reserve_port()
        self.sets.run(job_set(
            replicated("work", pod(reporter()), 2, replicas=2) | {"groupName": "many"},
            replicated("lead", pod(reporter(ports=[{"containerPort": port}]))),
            coordinator={"replicatedJob": "lead"}, network={"subdomain": "team"}))
        names = "RANK", "WORLD_SIZE", "GROUP_RANK", "GROUP_SIZE"
        found = {member: env for member, (_, env, _) in self.reports().items()}
        self.assertEqual(
            {member: [int(env[f"DROVER_{n}"]) for n in names] for member, env in found.items()},
            {"set-work-0-0": [0, 5, 0, 4], "set-work-0-1": [1, 5, 1, 4],
             "set-work-1-0": [2, 5, 2, 4], "set-work-1-1": [3, 5, 3, 4],
             "set-lead-0-0": [4, 5, 0, 1]})
        for member, env in found.items():
            expected = {
                "DROVER_JOBSET": "set", "DROVER_ATTEMPT": "0", "HOSTNAME": member,
                "JOB_COMPLETION_INDEX": member[-1], "DROVER_COORDINATOR": "set-lead-0-0.team",
                "DROVER_COORDINATOR_ADDR": "127.0.0.1",
                f"DROVER_COORDINATOR_PORT_p{port}": str(port)}
            self.assertEqual({name: env.get(name) for name in expected}, expected)


class Grace(Case):
    def test_term_then_kill_and_the_nodes_cap(self):
        def stubborn(name, seconds):
            main = container("trap 'note TERM' TERM; note start; idle", name)
            return replicated(name, pod(main, terminationGracePeriodSeconds=seconds))

        self.start_agent(client='max_kill_timeout = "2s"')
        self.sets.submit(job_set(stubborn("brief", 1), stubborn("capped", 600)))
        self.sets.wait_for_members("running", 2)
        for name in ("brief", "capped"):
            self.journal.wait_for(f"{name} start")
        self.sets.suspend()
        members = {m["TaskGroup"]: m for m in self.sets.wait_for_members("complete", 2)}
        for name, due in (("brief", 1), ("capped", 2)):
            self.journal.wait_for(f"{name} TERM")
            (told,), (ended,) = (events(members[name], name, k) for k in ("Killing", "Terminated"))
            self.assert_on_time((ended["Time"] - told["Time"]) / 1e9, due)
            self.assert_exit_code(members[name], 137, name)


class Probes(PodCase):
    def http(self, path, **fields):
        return probe(httpGet={"port": self.web.port, "path": path}, **fields)

    def wait_for_visits(self, path, count):
        wait_until(lambda: len(self.web.visits_to(path)) >= count, f"{count} probes of {path}")

    def submit_with_follower(self, leader):
        self.sets.submit(job_set(
            replicated("lead", pod(leader)), replicated("follow", after={"lead": "Ready"})))

    def test_readiness_holds_back_what_depends_on_it(self):
        self.web.serve("/ready", reply(503))
        self.submit_with_follower(container(readinessProbe=self.http("/ready")))
        self.wait_for_visits("/ready", 2)
        states = {name: job["state"] for name, job in children(self.sets.status()).items()}
        self.assertEqual(states, {"set-lead-0": "Active", "set-follow-0": "Waiting"})
        self.web.serve("/ready", reply(302, Location="/"))  # Any code below 400 will do.
        self.web.serve("/", b"")
        self.journal.wait_for("follow start")

    def test_initial_delay_of_an_exec_probe(self):
        asks = {"command": ["/bin/sh", "-c", 'test "$(WORD)" = "${WORD}" -a "$WORD" = word']}
        self.submit_with_follower(container(
            env=variables(WORD="word"), readinessProbe=probe(exec=asks, initialDelaySeconds=2)))
        followed = self.journal.wait_for("follow start").time
        # "Started" can be stamped after the process has begun, so it is no lower bound.
        (launch,) = events(self.sets.members()[0], "main", "Task Setup")
        self.assert_on_time(followed - launch["Time"] / 1e9, 2)

    def test_tcp_probe_of_a_named_port(self):
        port = self.sandbox.reserve_port()
        listen = f"import socket, time; s = socket.create_server(('127.0.0.1', {port})); "
        self.submit_with_follower(container(
            f'note start; gate listen; exec {sys.executable} -S -c "{listen}time.sleep(600)"',
            ports=[{"name": "peers", "containerPort": port}],
            readinessProbe=probe(tcpSocket={"port": "peers"}, failureThreshold=1)))
        (leader,) = self.sets.wait_for_members("running", 1)
        self.api.wait_for_checks(leader, readiness="failure")
        self.assertEqual(children(self.sets.status())["set-follow-0"]["state"], "Waiting")
        self.journal.open_gate("listen")
        self.journal.wait_for("follow start")

    def test_liveness_begins_after_startup_and_fails_the_pod(self):
        self.web.serve("/started", reply(503))
        self.web.serve("/alive", reply(500))
        self.sets.submit(plain_job(pod(container(
            "trap 'note TERM; exit 143' TERM; note start; idle",
            startupProbe=self.http("/started", failureThreshold=100),
            livenessProbe=self.http("/alive", failureThreshold=2)))))
        self.wait_for_visits("/started", 2)
        self.assertEqual(self.web.visits_to("/alive"), [])
        self.web.serve("/started", b"")
        status = self.sets.wait_for_verdict("Failed")
        self.assertEqual(children(status)["set-job-0"]["reason"], "BackoffLimitExceeded")
        self.assertGreaterEqual(len(self.web.visits_to("/alive")), 2)
        self.assertEqual(self.journal.story(), ["main start", "main TERM"])

    def test_startup_that_never_passes_fails_the_pod(self):
        self.web.serve("/started", reply(503))
        self.submit_with_follower(container(
            "note start; idle", startupProbe=self.http("/started", failureThreshold=2)))
        self.sets.wait_for_verdict("Failed")
        self.assertGreaterEqual(len(self.web.visits_to("/started")), 2)
        self.assertEqual(self.journal.story(), ["main start"])


class Placement(ClusterCase):
    settings = 'priority_class "high" { priority = 80 }\npriority_class "low" { priority = 20 }'

    def place(self, name, pod_spec, count=1):
        self.sets.submit(plain_job(pod_spec, count, name))
        return self.sets.wait_for_members("running", count, name)

    def assert_waits(self, name, pod_spec, mention):
        self.sets.submit(plain_job(pod_spec, name=name))
        wait_until(lambda: f"{name}-job-0" in self.api.job_ids(), "the child")
        self.api.wait_for_reason(mention, f"{name}-job-0")
        self.assertEqual(self.sets.members(name), [])

    def test_quantities(self):
        self.start_fleet(1)
        asked = {
            "milli": ({"requests": {"cpu": "250m", "memory": "1.5Gi"}}, (250, 1536)),
            "decimal": ({"requests": {"cpu": 1.1, "memory": "1G"}}, (1100, 954)),
            "bytes": ({"requests": {"cpu": 2, "memory": 134217728}}, (2000, 128)),
            "exponent": ({"requests": {"memory": "129e6"}}, (100, 124)),
            "limits": ({"limits": {"cpu": "3", "memory": "64Mi"}}, (3000, 64)),
            "both": ({"requests": {"memory": "64Mi"}, "limits": {"memory": "1Gi"}}, (100, 64)),
            "none": ({}, (100, 300)),
        }
        (member,) = self.place("set", pod(*(
            container(name=name, resources=resources) for name, (resources, _) in asked.items())))
        given = self.api.alloc(member)["AllocatedResources"]["Tasks"]
        self.assertEqual(
            {name: (t["Cpu"]["CpuShares"], t["Memory"]["MemoryMB"]) for name, t in given.items()},
            {name: expected for name, (_, expected) in asked.items()})
        self.assertEqual(given["both"]["Memory"]["MemoryMaxMB"], 1024)
        self.assert_waits(
            "gpu", pod(container(resources={"limits": {"nvidia.com/gpu": 1}})), "device")

    def test_init_containers_reserve_only_their_largest(self):
        self.start_fleet(1, cpu=1000)
        steps = [container(name=name, cpu=900) for name in ("one", "two")]
        (member,) = self.place("set", pod(container(cpu=900), initContainers=steps))
        self.assertEqual(member["NodeName"], "fake-0")

    def test_selectors_tolerations_and_ports(self):
        def nodes_of(name, count, *containers, **fields):
            members = self.place(name, pod(*containers, **fields), count)
            return sorted(member["NodeName"] for member in members)

        self.start_fleet(2, "plain")
        self.start_fleet(1, "fast", meta={"example.test/disk": "ssd", "zone": "east"})
        ssd = {"example.test/disk": "ssd", "topology.kubernetes.io/zone": "east"}
        self.assertEqual(nodes_of("labels", 2, nodeSelector=ssd), ["fast-0"] * 2)
        known = {"kubernetes.io/hostname": "plain-1", "kubernetes.io/os": "linux"}
        self.assertEqual(nodes_of("known", 2, nodeSelector=known), ["plain-1"] * 2)
        self.assertEqual(nodes_of("named", 2, nodeName="plain-0"), ["plain-0"] * 2)

        listener = container(ports=[{"containerPort": 3389}])
        self.assertEqual(nodes_of("ports", 3, listener), ["fast-0", "plain-0", "plain-1"])
        self.assert_waits("fourth", pod(listener), "3389")

        self.drover("node", "taint", self.api.nodes()["fast-0"]["ID"], "gpu=yes:NoSchedule")
        self.assert_waits("intolerant", pod(nodeSelector=ssd), "gpu")
        tolerations = [{"key": "gpu", "value": "yes", "effect": "NoSchedule"}]
        self.assertEqual(
            nodes_of("tolerant", 1, nodeSelector=ssd, tolerations=tolerations), ["fast-0"])

    def test_priority_classes(self):
        self.start_fleet(1, cpu=1000)
        self.api.allow_preemption()
        (victim,) = self.place("low", pod(container(cpu=900), priorityClassName="low"))
        (winner,) = self.place("high", pod(container(cpu=900), priorityClassName="high"))
        self.assertEqual(self.api.alloc(victim)["PreemptedByAllocation"], winner["ID"])
        self.assertEqual(self.api.get("/v1/job/high-job-0")["Priority"], 80)
        self.assert_refused(
            self.sets.offer(plain_job(pod(priorityClassName="hihg"))), "priorityClassName")


class Volumes:
    """What holds under each driver that has mounts. `self.data` is a host volume."""

    driver = None

    def pod(self, *containers, **fields):
        return pod(*containers, runtimeClassName=self.driver, **fields)

    def output_of(self, pod_spec, name="set"):
        """Runs one pod to a good end, and returns the lines that `main` printed."""
        self.sets.run(plain_job(pod_spec, name=name))
        (member,) = self.sets.members(name)
        return self.api.logs(member).splitlines()

    def check_empty_dir(self):
        fill = shell("ls /in; echo handed > /in/file", "fill", volumeMounts=mounts(scratch="/in"))
        frozen = {"name": "scratch", "mountPath": "/frozen", "readOnly": True}
        main = shell(
            "cat /out/file; touch /out/more; ls /frozen; touch /frozen/no 2>&1 || true",
            volumeMounts=[*mounts(scratch="/out"), frozen])
        self.sets.run(plain_job(
            self.pod(main, initContainers=[fill], volumes=[{"name": "scratch", "emptyDir": {}}]),
            completions=2, name="empty"))
        first, second = self.sets.members("empty")
        for member in (first, second):
            self.assertEqual(self.api.logs(member, task="fill"), "")
            *lines, refusal = self.api.logs(member).splitlines()
            self.assertEqual(lines, ["handed", "file", "more"])
            self.assertIn(READ_ONLY, refusal)

    def writer(self, path, **fields):
        main = shell("echo written > /data/file", volumeMounts=mounts(data="/data"))
        return self.pod(main, volumes=[host_path("data", path, **fields)])

    def check_host_path(self):
        inside = self.data / "made"
        inside.mkdir()
        inside.chmod(0o777)
        self.output_of(self.writer(inside, type="Directory"), "inside")
        self.assertEqual((inside / "file").read_text(), "written\n")

        # As in Kubernetes, a folder that the node makes is root's.
        main = shell("stat -c '%a %u %i' /data", volumeMounts=mounts(data="/data"))
        new = host_path("data", self.data / "new", type="DirectoryOrCreate")
        lines = self.output_of(self.pod(main, volumes=[new]), "created")
        self.assertEqual(lines, [f"755 0 {(self.data / 'new').stat().st_ino}"])

        outside = self.sandbox.shared_folder("volume-not")
        self.sets.submit(plain_job(self.writer(outside), name="outside"))
        wait_until(lambda: "outside-job-0" in self.api.job_ids(), "the child")
        self.api.wait_for_reason(str(outside), "outside-job-0")
        self.assertEqual(self.sets.members("outside"), [])

        (self.data / "link").symlink_to(outside)
        self.sets.run(plain_job(self.writer(self.data / "link"), name="link"), "Failed")
        self.assertEqual(list(outside.iterdir()), [])


@needs_root
class ExecVolumes(Volumes, Case):
    driver = "exec"

    def setUp(self):
        private_machine.enter()
        super().setUp()
        self.data = self.sandbox.shared_folder("volume")
        self.start_agent(client=LOCAL + host_volume("data", self.data))

    def test_empty_dir(self):
        self.check_empty_dir()

    def test_host_path_needs_a_host_volume(self):
        self.check_host_path()


class Docker(Volumes, DockerCase):
    driver = "docker"

    def test_volumes(self):
        self.data = self.sandbox.shared_folder("volume")
        self.start_agent(client=host_volume("data", self.data))
        self.check_empty_dir()
        self.check_host_path()

    def test_container_fields_and_any_host_path_by_consent(self):
        self.start_agent("volumes { enabled = true }")
        data = self.sandbox.shared_folder("anywhere")
        main = container(
            image=IMAGE, command=None, workingDir="/tmp", env=variables(WORD="${kept}"),
            args=["sh", "-ec", """
                pwd; id -u; id -g; echo '$(WORD)' "${WORD}"; touch /data/file
                grep ' /dev/shm ' /proc/mounts | tail -n 1; touch /tmp/no 2>&1 || true"""],
            securityContext={"runAsUser": 1234, "runAsGroup": 99, "readOnlyRootFilesystem": True},
            volumeMounts=mounts(data="/data", shm="/dev/shm"))
        shm = {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "128Mi"}}
        *lines, mount, refusal = self.output_of(
            self.pod(main, volumes=[host_path("data", data), shm]))
        self.assertEqual(lines, ["/tmp", "1234", "99", "${kept} ${kept}"])
        self.assertIn("size=131072k", mount)
        self.assertIn(READ_ONLY, refusal)
        self.assertEqual((data / "file").stat().st_uid, 1234)

    def test_programs_run_from_a_volume_in_memory(self):
        self.start_agent()
        # A kubelet takes a relative path to start at the root.
        frozen = {"name": "frozen", "mountPath": "frozen", "readOnly": True}
        main = shell("""
            for folder in /fast /dev/shm /secrets; do
                cp /bin/echo $folder; $folder/echo ran in $folder
            done
            head -c 9000000 /dev/zero 2>&1 > /fast/large || true
            touch /frozen/no 2>&1 || true
            stat -f -c %T /fast /frozen""", securityContext={"runAsUser": 1234}, volumeMounts=[
            *mounts(fast="/fast", shm="/dev/shm", keys="/secrets"), frozen])
        volumes = [
            {"name": name, "emptyDir": {"medium": "Memory"} | fields} for name, fields in {
                "fast": {"sizeLimit": "8Mi"}, "shm": {}, "keys": {}, "frozen": {}}.items()]
        *ran, full, refusal, fast, frozen = self.output_of(self.pod(main, volumes=volumes))
        self.assertEqual(ran, ["ran in /fast", "ran in /dev/shm", "ran in /secrets"])
        self.assertRegex(full, "No space left|I/O error")
        self.assertIn(READ_ONLY, refusal)
        self.assertEqual([fast, frozen], ["tmpfs"] * 2)

    def test_pods_can_ping_unless_they_or_the_operator_say_no(self):
        def pings(name, *dropped):
            context = {"capabilities": {"drop": list(dropped)}}
            main = shell("ping -c 1 127.0.0.1 2>&1 || true", securityContext=context)
            said = "\n".join(self.output_of(self.pod(main), name))
            self.assertRegex(said, "1 packets received|permission denied")
            return "received" in said

        self.start_agent()
        self.assertEqual(
            [pings("usual"), pings("named", "NET_RAW"), pings("all", "ALL")], [True, False, False])
        self.assertIn("permission denied", self.output("ping -c 1 127.0.0.1 2>&1 || true"))
        self.agent.terminate()
        self.start_agent('allow_caps = ["chown"]', name="strict")
        self.assertFalse(pings("forbidden"))

    def test_mount_at_a_folder_of_drovers_own(self):
        """It may be refused, but must not be taken and then fail."""
        self.start_agent()
        main = shell("touch /secrets/file; ls /again", volumeMounts=[
            *mounts(keys="/secrets"), *mounts(keys="/again")])
        pod_spec = self.pod(main, volumes=[{"name": "keys", "emptyDir": {}}])
        verdict = self.api.request("PUT", "/v1/validate/jobset", plain_job(pod_spec))
        if verdict.status == 200:
            self.assertEqual(self.output_of(pod_spec), ["file"])
        else:
            self.assert_refused(verdict, "volumeMounts[0].mountPath")
