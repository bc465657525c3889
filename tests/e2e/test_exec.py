"""Who an exec task is: its namespaces, its user and its capabilities."""

import os
import pwd
from pathlib import Path

from harness import processes
from harness.api import events
from harness.case import nobody
from harness.isolation import REST, ROOT_ALLOWED, IsolationCase, isolated, plugin, resting
from harness.jobs import SECOND, batch, restarts, service, task
from harness.waiting import wait_until

CHOWN, NET_BIND_SERVICE, SYS_TIME = 1 << 0, 1 << 10, 1 << 25


class Namespaces(IsolationCase):
    def start(self, **configs):
        self.api.run(service(*(isolated(REST, name, config) for name, config in configs.items())))

    def own(self, name):
        """The kinds of namespace that the task does not share with this process."""
        pid = resting(name).pid
        return {
            kind for kind in ("mnt", "pid", "ipc", "net")
            if os.readlink(f"/proc/{pid}/ns/{kind}") != os.readlink(f"/proc/self/ns/{kind}")}

    def test_are_private_unless_the_task_says(self):
        self.start_agent()
        self.start(main={}, pid={"pid_mode": "host"}, ipc={"ipc_mode": "host"})
        self.assertEqual(self.own("main"), {"mnt", "pid", "ipc"})
        self.assertEqual(self.own("pid"), {"mnt", "ipc"})
        self.assertEqual(self.own("ipc"), {"mnt", "pid"})

    def test_plugin_sets_the_defaults(self):
        self.start_agent(extra=plugin("exec", 'default_pid_mode="host"\ndefault_ipc_mode="host"'))
        self.start(main={}, private={"pid_mode": "private", "ipc_mode": "private"})
        self.assertEqual(self.own("main"), {"mnt"})
        self.assertEqual(self.own("private"), {"mnt", "pid", "ipc"})

    def test_task_sees_only_its_shim_and_takes_signals_as_outside(self):
        self.start_agent()
        self.finish("failed", isolated("cat /proc/[0-9]*/comm; kill $$; echo survived"))
        self.assertEqual(self.api.logs(self.alloc).split(), ["drover-shim", "bash"])
        self.assertEqual(events(self.alloc, kind="Terminated")[0]["Signal"], 15)

    def test_task_cannot_end_its_shim(self):
        self.start_agent(extra=ROOT_ALLOWED)
        script = """
            [ $PPID = 1 ] && [ $(< /proc/1/comm) = drover-shim ] || exit 1
            for name in TERM INT HUP STOP KILL; do kill -$name 1; done
            sleep 0.2; echo survived
        """
        self.assertEqual(self.lines(isolated(script, User="root")), ["survived"])

    def test_survivors_get_term_and_then_kill(self):
        self.start_agent()
        script = """
            export -f idle
            (setsid bash -c "trap 'echo TERM' TERM; : > /tmp/ready; idle" &)
            until [ -e /tmp/ready ]; do sleep 0.05; done
            exit 3
        """
        for mode in ("private", "host"):
            with self.subTest(mode):
                main = isolated(script, config={"pid_mode": mode}, KillTimeout=SECOND)
                self.finish("failed", main)
                self.assert_exit_code(self.alloc, 3)
                self.assertEqual(self.api.logs(self.alloc), "TERM\n")
                times = {event["Type"]: event["Time"] / SECOND for event in events(self.alloc)}
                self.assert_on_time(times["Terminated"] - times["Received"], 1)
                wait_until(lambda: processes.descendants() == [self.agent.process], "their end")

    def test_bad_settings_are_refused_by_name(self):
        self.start_agent()
        for mention, config in (
            ("pid_mode", {"pid_mode": "shared"}),
            ("ipc_mode", {"ipc_mode": "shared"}),
            ("absent", {"cap_add": ["absent"]}),
            ("absent", {"cap_drop": ["absent"]}),
            ("pids_limit", {"pids_limit": -5}),
            ("image", {"image": "redis"}),
            ("command", {"command": ""}),
        ):
            with self.subTest(config):
                job = batch(isolated("true", config=config))
                self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), mention, 400)

    def test_bad_plugin_settings_stop_the_agent(self):
        for mention, settings in (
            ("default_pid_mode", 'default_pid_mode = "shared"'),
            ("absent", 'allow_caps = ["absent"]'),
        ):
            with self.subTest(settings):
                agent = self.new_agent(extra=plugin("exec", settings))
                agent.spawn()
                self.assertEqual(agent.wait_for_exit(), 1)
                self.assertIn(mention, agent.log())


class Users(IsolationCase):
    def test_is_nobody_unless_named(self):
        self.start_agent()
        script = "set -e; touch /local/a /secrets/a /alloc/data/a /tmp/a; id -u; id -ru; id -G"
        for fields, user in (({}, nobody()), ({"User": "daemon"}, pwd.getpwnam("daemon"))):
            expected = [str(number) for number in (user.pw_uid, user.pw_uid, user.pw_gid)]
            self.assertEqual(self.lines(isolated(script, **fields)), expected)
        self.assert_cannot_start(isolated(User="no-such-user"), "no-such-user")

    def test_root_is_refused_for_good(self):
        self.start_agent()
        for user in ("root", "0"):
            main = isolated("true", User=user)
            self.assert_cannot_start(main, "root", "user.denylist", RestartPolicy=restarts(2))
            self.assertEqual(self.alloc["TaskStates"]["main"]["Restarts"], 0)
        self.assertEqual(self.lines(task("id -u", User="root")), ["0"])

    def test_denylist_and_its_drivers_can_be_changed(self):
        options = '"user.denylist" = "bin, daemon", "user.checked_drivers" = "raw_exec,exec"'
        self.start_agent(extra=f"client {{ options = {{ {options} }} }}")
        self.assertEqual(self.lines(isolated("id -u", User="root")), ["0"])
        for make in (isolated, task):
            self.assert_cannot_start(make("true", User="daemon"), "daemon", "user.denylist")

    def test_set_user_id_gives_nothing(self):
        tools = self.sandbox.shared_folder("tools")
        self.sandbox.write("tools/id", Path("/usr/bin/id").read_bytes()).chmod(0o4755)
        folders = "".join(f'"{name}" = "{name}"\n' for name in ("/bin", "/lib", "/lib64", "/usr"))
        self.start_agent(client=f'chroot_env {{\n{folders}"{tools}" = "/tools"\n}}')
        main = isolated("/tools/id -u; grep NoNewPrivs /proc/self/status")
        self.assertEqual(self.lines(main), [str(nobody().pw_uid), "NoNewPrivs:\t1"])

    def test_agent_without_root_says_so_and_takes_no_task(self):
        self.start_agent(dev=True, user=nobody())
        node = self.api.node()
        self.assertFalse(node["Drivers"]["exec"]["Healthy"])
        cause = node["Drivers"]["exec"]["HealthDescription"]
        self.assertIn("root", cause)
        self.assertIn(cause, self.drover("node", "status", node["ID"]).stdout)
        failure = self.api.placement_failure(service(isolated()))
        self.assertIn("driver", str(failure["ConstraintFiltered"]))
        self.assertIn("exec", self.drover("why", "app").stdout)
        self.assertEqual(self.lines(task("echo ran")), ["ran"])


class Capabilities(IsolationCase):
    def assert_holds(self, expected, config, **fields):
        """In every set, and in a child of the main process."""
        lines = self.lines(isolated("grep ^Cap /proc/self/status; true", config=config, **fields))
        found = {name: int(bits, 16) for name, bits in map(str.split, lines)}
        for name in ("CapEff:", "CapPrm:", "CapBnd:"):
            self.assertEqual(found[name], expected, f"{name} with {config}")
        self.assertEqual((found["CapInh:"] | found["CapAmb:"]) & ~expected, 0)

    def test_only_those_added(self):
        self.start_agent(extra=ROOT_ALLOWED)
        self.assert_holds(0, {})
        self.assert_holds(0, {}, User="root")
        self.assert_holds(CHOWN | NET_BIND_SERVICE, {"cap_add": ["CAP_CHOWN", "net_bind_service"]})
        self.assert_holds(CHOWN, {"cap_drop": ["all"], "cap_add": ["chown"]}, User="root")
        script = "touch /local/a; chown 1 /local/a; stat -c %u /local/a"
        self.assertEqual(self.lines(isolated(script, config={"cap_add": ["chown"]})), ["1"])

    def test_others_need_consent(self):
        self.start_agent()
        for name in ("sys_admin", "net_raw"):
            main = isolated("true", config={"cap_add": [name]})
            self.assert_cannot_start(main, name, "allow_caps", RestartPolicy=restarts(2))
            self.assertEqual(self.alloc["TaskStates"]["main"]["Restarts"], 0)

    def test_host_pid_mode_cannot_give_up_its_own_group(self):
        self.start_agent()
        main = isolated("true", config={"pid_mode": "host", "cap_add": ["setgid"]})
        self.assert_cannot_start(main, "setgid", "pid_mode")

    def test_allow_caps_replaces_the_list(self):
        self.start_agent(extra=plugin("exec", 'allow_caps = ["sys_time"]'))
        self.assert_holds(0, {})
        self.assert_holds(SYS_TIME, {"cap_add": ["sys_time"]})
        self.assert_cannot_start(isolated("true", config={"cap_add": ["chown"]}), "chown")
