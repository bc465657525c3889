"""The Debian package."""

import json
import re

from harness import processes
from harness.aws_wire import REGION
from harness.lifecycle import HoldsHooks
from harness.sqs import QUEUE
from harness.waiting import wait_until
from installed import UNITS, InstalledCase, Works, product
from machine import CHECKOUT, NO_SYSTEMD

CONFIGURATION = "/etc/drover.d/agent.hcl"
RAW_EXEC_AND_DRAIN = """
plugin "raw_exec" {
  config { enabled = true }
}
client {
  drain_on_shutdown { deadline = "1m" }
}
"""


def names_in(relations):
    return {relation.split()[0] for relation in relations.split(",") if relation}


class DebCase(InstalledCase):
    prefix = "/usr"

    def install(self):
        self.machine.run("dpkg", "--install", product("*.deb"))

    def field(self, name):
        return self.machine.run("dpkg-deb", "--field", product("*.deb"), name)

    def states(self):
        return [self.machine.unit(unit, "ActiveState") for unit in UNITS]


class Installed(Works, DebCase):
    zsh_functions = "share/zsh/vendor-completions"

    def test_nothing_is_started_or_enabled(self):
        self.install()  # Nor by an upgrade.
        self.assertEqual(self.states(), ["inactive"] * 2)
        self.assertEqual({self.machine.unit(unit, "UnitFileState") for unit in UNITS}, {"disabled"})

    def test_dependencies_cover_every_library(self):
        depends = names_in(self.field("Depends"))
        self.assertLessEqual({"ca-certificates", "tzdata"}, depends)
        tree = self.machine.run(
            "apt-cache", "depends", "--recurse", "--important", "--installed", *depends)
        brought_in = set(re.findall(r"(?m)^\w\S*", tree))
        loaded = dict(re.findall(
            r"(\S+) => (.*?)(?: \(0x\w+\))?\n", self.machine.run("ldd", *self.programs(), code=1)))
        linked = self.linked_libraries()
        self.assertIn("libc.so.6", linked & set(loaded))
        # dpkg knows each under either /lib or /usr/lib.
        paths = [top + path for path in loaded.values() for top in ("", "/usr")]
        found = self.machine.run("dpkg", "--search", *paths, code=None)
        owners = {name: owner for owner, name in re.findall(r"(?m)^([^:]+):\w+: .*/(.*)$", found)}
        for name in loaded:
            aliases = self.machine.run(
                "dpkg-query", "--show", "--showformat=${Package},${Provides}", owners[name])
            self.assertTrue(names_in(aliases) & (depends if name in linked else brought_in), name)

    def test_files(self):
        self.assertEqual(self.machine.run("dpkg", "--verify", "drover"), "")
        self.assertNotRegex(
            self.machine.run("readelf", "--sections", *self.programs()), r"\.symtab|\.debug_info")
        secrets = self.machine.path("/etc/default/drover-lifecycle").stat()
        self.assertEqual((secrets.st_uid, secrets.st_mode & 0o777), (0, 0o600))

    def test_copyright_names_what_the_page_bundles(self):
        text = self.machine.path("/usr/share/doc/drover/copyright").read_text()
        needed = json.loads((CHECKOUT / "ui/package.json").read_text())["dependencies"]
        for name in needed.keys() - {"esbuild"}:  # That only does the bundling.
            self.assertIn(name, text)

    def test_production_example_overrides_the_configuration(self):
        """A node that stayed a server too would be a cluster of its own."""
        example = self.machine.path("/usr/share/doc/drover/examples/production/client.hcl")
        on_loopback = example.read_text().replace("10.0.0.", "127.0.0.")
        self.machine.write("/etc/drover.d/client.hcl", on_loopback)
        self.machine.run("mkdir", "/etc/drover")
        self.machine.run(
            "sh", "-ec", "cd /etc/drover; drover tls ca create; drover tls cert create -client")
        self.systemctl("start", "drover")
        wait_until(self.machine.path("/var/lib/drover/client").exists, "the node's folder")
        self.assertFalse(self.machine.path("/var/lib/drover/server").exists())


class WithoutSystemd(DebCase):
    """As in an image."""

    init = NO_SYSTEMD

    def install(self):
        self.machine.run(
            "apt-get", "install", "--yes", "--no-install-recommends", product("*.deb"))

    def test_purge_leaves_nothing(self):
        self.assertIn(self.field("Version").strip(), self.drover("version"))
        self.machine.run("apt-get", "purge", "--yes", "drover")
        left = self.machine.run(
            "find", "/etc", "/usr/bin", "/usr/libexec", "/usr/lib/systemd", "/usr/share/doc",
            "/var/lib/systemd", "/var/lib/dpkg", "-name", "*drover*")
        self.assertEqual(left, "")


class UnderWork(DebCase):
    """On a node that SIGTERM would drain."""

    def setUp(self):
        super().setUp()
        self.machine.write("/etc/drover.d/more.hcl", RAW_EXEC_AND_DRAIN)
        self.start_service()
        self.works = [self.start_work(driver) for driver in ("exec", "raw_exec")]
        self.agent_pid = self.machine.unit("drover", "MainPID")

    def assert_adopted(self):
        self.assertNotIn(self.machine.unit("drover", "MainPID"), ("0", self.agent_pid))
        node = self.api.node()
        self.assertEqual((node["Drain"], node["SchedulingEligibility"]), (False, "eligible"))
        for work in self.works:
            self.assert_stops_politely(work)

    def test_restart(self):
        self.systemctl("restart", "drover")
        self.assertIn("any tasks keep running", self.machine.log())
        self.assert_adopted()

    def test_crash(self):
        self.machine.run("kill", "-KILL", self.agent_pid)
        wait_until(lambda: self.machine.unit("drover", "NRestarts") == "1", "a new agent")
        wait_until(lambda: self.states()[0] == "active", "its readiness")
        self.assert_adopted()

    def test_reload(self):
        self.systemctl("reload", "drover")
        wait_until(lambda: "reloaded" in self.machine.log(), "the reload")
        self.assertEqual(self.machine.unit("drover", "MainPID"), self.agent_pid)
        self.assert_undisturbed(*self.works)

    def test_stop_drains_as_configured(self):
        self.systemctl("stop", "drover")
        self.assertEqual(self.machine.unit("drover", "Result"), "success")
        self.assertEqual([work.task.alive() for work in self.works], [False, False])

    def test_tasks_cannot_speak_for_the_agent(self):
        for work in self.works:
            self.assertNotIn("NOTIFY_SOCKET", {e.split("=")[0] for e in work.task.environment()})

    def test_upgrade(self):
        edited = self.machine.path(CONFIGURATION).read_text() + 'log_level = "debug"\n'
        self.machine.write(CONFIGURATION, edited)
        self.install()
        self.assertEqual(self.machine.path(CONFIGURATION).read_text(), edited)
        self.assertEqual(self.states(), ["active", "inactive"])
        self.assert_adopted()

    def test_upgrade_heeds_the_machines_policy(self):
        self.machine.write("/usr/sbin/policy-rc.d", "#!/bin/sh\nexit 101\n")
        self.machine.run("chmod", "+x", "/usr/sbin/policy-rc.d")
        self.install()
        self.assertEqual(self.machine.unit("drover", "MainPID"), self.agent_pid)
        self.assert_stops_politely(self.works[0])
        self.api.stop("exec", purge="true")
        self.assert_stops_politely(self.start_work())

    def test_remove_purge_and_install_again(self):
        self.systemctl("enable", "drover")
        self.machine.run("dpkg", "--remove", "drover")
        self.assertNotIn("drover", [process.name for process in processes.descendants()])
        self.assertEqual(self.states(), ["inactive"] * 2)
        self.assertTrue(self.machine.path(CONFIGURATION).exists())
        self.machine.run("systemctl", "stop", "drover", code=None)
        self.assert_undisturbed(*self.works)

        self.machine.run("dpkg", "--purge", "drover")
        self.assertFalse(self.machine.path(CONFIGURATION).exists())
        self.assertEqual(self.machine.run("find", "/etc/systemd", "-name", "drover*"), "")
        self.assert_undisturbed(*self.works)

        self.install()
        self.systemctl("start", "drover")
        self.assert_adopted()


class Lifecycle(HoldsHooks, DebCase):
    def test_hook_is_held_through_an_upgrade(self):
        self.start_service()
        settings = {n: value for n, value in self.sandbox.env.items() if n.startswith("AWS_")}
        settings |= self.keys.env | {
            "DROVER_TOKEN": self.api.token,
            "FLAGS": f"--region={REGION} --queue-name={QUEUE} --join-wait=1h"}
        with self.machine.path("/etc/default/drover-lifecycle").open("a") as file:
            file.writelines(f'{name}="{value}"\n' for name, value in settings.items())
        self.autoscaling.put_hook(heartbeat_timeout=15)
        self.systemctl("start", "drover-lifecycle")
        instance = self.autoscaling.terminate("i-0")
        instance.wait_for_heartbeats(1)
        before = self.machine.unit("drover-lifecycle", "MainPID")
        self.assertNotEqual(self.machine.run("stat", "--format=%u", f"/proc/{before}"), "0\n")

        self.install()
        self.assertNotIn(self.machine.unit("drover-lifecycle", "MainPID"), ("0", before))
        instance.wait_for_heartbeats(1)
        self.assertIn("i-0", self.drover("lifecycle", "status"))
        self.assertIsNone(instance.ending)

        self.machine.run("dpkg", "--purge", "drover")
        self.assertEqual(self.states(), ["inactive"] * 2)
        self.assertIn(".db", self.machine.run("ls", "/var/lib/drover-lifecycle/"))
