"""What becomes of tasks when systemd shuts their machine down."""

from harness.jobs import GATED, POLITE, SECOND, STUBBORN, hook, service, system, task, template
from harness.waiting import outlast, wait_until
from installed import InstalledCase, product

STOP_TIMEOUT_SECONDS = 2
DRAIN = 'drain_on_shutdown { deadline = "1m" }'


class ShutdownCase(InstalledCase):
    """Its data is in the sandbox, and systemd has little patience with its agent."""

    prefix = "/usr"
    client = ""

    def install(self):
        self.machine.run("dpkg", "--install", product("*.deb"))
        self.machine.write("/etc/drover.d/more.hcl", f"""
            data_dir = "{self.sandbox.path}/data"
            acl {{ enabled = false }}
            client {{
              {self.client}
            }}
            plugin "raw_exec" {{
              config {{ enabled = true }}
            }}""")
        self.machine.write(
            "/etc/systemd/system/drover.service.d/test.conf",
            f"[Service]\nTimeoutStopSec={STOP_TIMEOUT_SECONDS}\n"
            f"Environment=E2E_NODE=node E2E_JOURNAL={self.sandbox.env['E2E_JOURNAL']}\n")
        self.systemctl("daemon-reload")
        self.systemctl("start", "drover")

    def start(self, job):
        """Returns once every task that runs from the start has set its traps."""
        alloc = self.api.run(job)
        for each in job["TaskGroups"][0]["Tasks"]:
            if each.get("Lifecycle", {}).get("Hook") != "poststop":
                self.journal.wait_for(f"{each['Name']} start")
        return alloc

    def start_layers(self, **group_fields):
        self.start(system(task(name="logs"), name="logs"))
        return self.start(service(
            task(GATED, KillTimeout=20 * SECOND), hook(POLITE, "proxy", "prestart", sidecar=True),
            hook("note ran", "tidy", "poststop"), **group_fields))

    def shut_down_slowly(self, verb="poweroff"):
        """The main task takes longer than the unit's own limit."""
        self.machine.begin_shutdown(verb)
        self.journal.wait_for("main INT")
        outlast(STOP_TIMEOUT_SECONDS + 1)
        self.journal.open_gate("exit")
        self.machine.wait_until_off()

    def boot_again(self):
        self.machine.boot(self.init)
        self.install()

    def wait_for_eligible_node(self):
        def state():
            node = self.api.node()
            return node["Status"], node["SchedulingEligibility"], node["Drain"]

        wait_until(lambda: state() == ("ready", "eligible", False), lambda: f"more than {state()}")


class Shutdown(ShutdownCase):
    def test_tasks_stop_in_order_and_the_node_returns(self):
        alloc = self.start_layers()
        self.shut_down_slowly()
        self.assert_order("main INT", "main exit", "proxy exit", "tidy ran", "logs exit")
        self.boot_again()
        self.wait_for_eligible_node()
        self.journal.wait_for("logs start", 2)
        self.journal.wait_for("main start", 2)
        self.assertNotEqual(self.api.wait_for_alloc("running")["ID"], alloc["ID"])
        self.assert_exit_code(self.api.alloc(alloc), 7)
        self.assertEqual(len(self.journal.notes("tidy ran")), 1)

    def test_stubborn_task_is_killed_after_its_grace(self):
        self.start(service(
            task(STUBBORN, KillTimeout=4 * SECOND), hook("note ran", "tidy", "poststop")))
        self.machine.begin_shutdown()
        self.machine.wait_until_off()
        signalled, ended = map(self.journal.wait_for, ("main INT", "tidy ran"))
        self.assert_on_time(ended.time - signalled.time, 3.5)  # A trap runs a little late.

    def test_secrets_last_until_the_end(self):
        """Each secrets folder is a mount, and a shutdown unmounts all that it can."""
        secret = {"Templates": [template("kept", "secrets/word")]}
        read = 'note "$(cat "$NOMAD_SECRETS_DIR/word" || echo lost)"'
        self.start(service(
            task(GATED.replace("note exit", read), KillTimeout=20 * SECOND, **secret),
            hook(read, "tidy", "poststop", **secret)))
        self.shut_down_slowly()
        self.assertEqual(self.journal.story()[-2:], ["main kept", "tidy kept"])

    def test_sticky_group_pauses_and_goes_on(self):
        alloc = self.start_layers(EphemeralDisk={"Sticky": True})
        self.shut_down_slowly("reboot")
        self.assert_order("main INT", "main exit", "proxy exit", "logs exit")
        self.boot_again()
        self.journal.wait_for("main start", 2)
        self.journal.wait_for("proxy start", 2)
        self.wait_for_eligible_node()
        self.api.wait_for_status(alloc, "running")
        self.assertEqual([each["ID"] for each in self.api.allocs()], [alloc["ID"]])
        self.assertEqual(self.journal.notes("tidy ran"), [])

    def test_stop_of_the_unit_stops_no_task(self):
        alloc = self.start_layers()
        before = self.journal.story()
        self.systemctl("stop", "drover")
        self.assertEqual(self.machine.unit("drover", "Result"), "success")
        self.systemctl("start", "drover")
        self.api.run(service(task(name="later"), name="later"))
        self.journal.wait_for("later start")
        self.assertEqual(self.journal.story(), [*before, "later start"])
        self.shut_down_slowly()  # Which shows that they still ran, and were adopted.
        self.assert_order("main exit", "proxy exit", "tidy ran", "logs exit")
        self.boot_again()
        self.assert_exit_code(self.api.alloc(alloc), 7)


class WithDrain(ShutdownCase):
    client = DRAIN

    def test_drain_gets_its_time_and_the_node_returns(self):
        self.start_layers()
        self.shut_down_slowly()
        self.assert_order("main INT", "main exit", "proxy exit", "tidy ran", "logs exit")
        self.boot_again()
        self.wait_for_eligible_node()
        self.journal.wait_for("main start", 2)
