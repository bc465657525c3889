"""Starting, configuring and ending an agent."""

import json
import os
import socket

from harness.case import Case, needs_root, nobody
from harness.jobs import DAEMON, LINGERING, SECOND, batch, service, task
from harness.waiting import wait_until


class Dev(Case):
    def check_leaves_nothing(self, **options):
        self.start_agent(dev=True, **options)
        self.api.run(service(task(DAEMON + LINGERING, KillTimeout=3 * SECOND)))
        process, daemon = self.journal.process(), self.journal.wait_for("main daemon").process()
        self.assertNotEqual(list(self.sandbox.tmp.iterdir()), [])
        self.agent.terminate()
        self.assertIn("main exit", self.journal.story())
        self.assertFalse(process.alive() or daemon.alive())
        self.assertEqual(list(self.sandbox.tmp.iterdir()), [])
        self.assertEqual(self.sandbox.mounts(), [])

    def test_exit_stops_tasks_and_removes_the_folder(self):
        self.check_leaves_nothing()

    @needs_root
    def test_works_as_nobody(self):
        self.check_leaves_nothing(user=nobody())


class Node(Case):
    def test_fingerprint_has_nomads_names(self):
        self.start_agent()
        node = self.api.node()
        attributes = node["Attributes"]
        self.assertEqual(attributes["kernel.name"], "linux")
        self.assertEqual(attributes["kernel.version"], os.uname().release)
        self.assertEqual(attributes["unique.hostname"], socket.gethostname())
        self.assertEqual(attributes["driver.raw_exec"], "1")
        for name in ("cpu.arch", "os.name", "unique.network.ip-address"):
            self.assertTrue(attributes[name], name)
        for name in ("cpu.numcores", "cpu.totalcompute", "memory.totalbytes"):
            self.assertGreater(int(attributes[name]), 0, name)
        self.assertTrue(node["Drivers"]["raw_exec"]["Healthy"])

    def test_listens_only_on_loopback(self):
        self.start_agent()
        tables = self.agent.process.read("net/tcp").splitlines()
        if os.path.exists("/proc/net/tcp6"):
            tables += self.agent.process.read("net/tcp6").splitlines()
        listening = [row[1] for row in map(str.split, tables) if row[3] == "0A"]
        for port in (self.api.port, self.agent.rpc_port):
            hosts = {at.split(":")[0] for at in listening if at.endswith(f":{port:04X}")}
            self.assertIn("0100007F", hosts)
            self.assertLessEqual(hosts, {"0100007F", "0" * 24 + "01000000"})  # 127.0.0.1 and ::1


class Configuration(Case):
    def config(self, name, text):
        return "-config", self.sandbox.write(name, text)

    def refusal(self, *flags):
        """What an agent says as it refuses to start."""
        agent = self.new_agent(flags=flags)
        agent.spawn()
        self.assertEqual(agent.wait_for_exit(), 1)
        return agent.log()

    def test_later_files_win_and_maps_merge(self):
        first = 'datacenter = "east"\nname = "one"\nclient {\n meta {\n a = "1"\n b = "1"\n }\n}'
        second = 'datacenter = "west"\nclient {\n meta = {\n "b" = "2"\n }\n}'
        third = json.dumps({"client": {"node_class": "big"}})
        self.start_agent(flags=(
            *self.config("1.hcl", first), *self.config("2.hcl", second),
            *self.config("3.json", third)))
        node = self.api.node()
        self.assertEqual(
            (node["Name"], node["Datacenter"], node["NodeClass"]), ("one", "west", "big"))
        self.assertEqual((node["Meta"]["a"], node["Meta"]["b"]), ("1", "2"))

    def test_folder_is_read_in_order_of_name(self):
        self.sandbox.write("conf.d/20.hcl", 'datacenter = "west"')
        self.sandbox.write("conf.d/10.hcl", 'datacenter = "east"')
        self.sandbox.write("conf.d/README", "not configuration")
        self.start_agent(flags=["-config=conf.d"])
        self.assertEqual(self.api.node()["Datacenter"], "west")

    def test_flags_win_over_files(self):
        flags = "-dc=flag", "--node", "named", "-meta", "a=1"
        self.start_agent(flags=(*flags, *self.config("more.hcl", 'datacenter = "file"')))
        node = self.api.node()
        self.assertEqual(
            (node["Datacenter"], node["Name"], node["Meta"]["a"]), ("flag", "named", "1"))

    def test_raw_exec_can_be_disabled(self):
        text = 'plugin "raw_exec" {\n config {\n enabled = false\n }\n}'
        self.start_agent(flags=self.config("off.hcl", text))
        self.assertTrue(self.api.wait_for_eval(self.api.register(batch()))["FailedTGAllocs"])

    def test_raw_exec_is_off_by_default_outside_dev(self):
        self.start_agent(client=None, extra="client { enabled = true }")
        wait_until(lambda: self.api.get("/v1/nodes", filter='Status == "ready"'), "the node")
        self.assertNotIn("driver.raw_exec", self.api.node()["Attributes"])
        self.assertTrue(self.api.wait_for_eval(self.api.register(batch()))["FailedTGAllocs"])

    def test_bom_and_crlf(self):
        text = '\ufeffname = "nœud"\r\nclient {\r\n node_class = "big"\r\n}\r\n'
        self.start_agent(flags=self.config("windows.hcl", text))
        self.assertEqual(self.api.node()["Name"], "nœud")

    def test_settings_without_meaning_get_one_warning(self):
        text = "disable_update_check = true\nconsul {\n auto_advertise = false\n}"
        self.start_agent(flags=self.config("old.hcl", text))
        (warning,) = [x for x in self.agent.log().splitlines() if "disable_update_check" in x]
        self.assertIn("consul", warning)

    def test_misspelt_key(self):
        log = self.refusal(*self.config("bad.hcl", 'client {\n  max_kill_timout = "1m"\n}\n'))
        self.assertRegex(log, r'bad\.hcl:2:3: error: .*Did you mean "max_kill_timeout"\?')
        self.assertIn('max_kill_timout = "1m"', log)

    def test_bad_value(self):
        log = self.refusal(*self.config("bad.hcl", 'client {\n  max_kill_timeout = "soon"\n}\n'))
        self.assertRegex(log, r"bad\.hcl:2:\d+: error: ")

    def test_missing_file(self):
        self.assertIn("absent.hcl", self.refusal("-config", "absent.hcl"))

    def test_second_agent_on_a_data_dir_is_refused(self):
        self.start_agent()
        self.api.run(service())
        process = self.journal.process()
        self.assertIn(str(self.agent.data_dir), self.refusal())
        self.assertTrue(process.alive())
        self.api.run(batch(task("true"), name="next"), "complete")

    def test_port_in_use_is_refused(self):
        port = self.sandbox.reserve_port()
        with socket.create_server(("127.0.0.1", port)):
            for key in ("http", "rpc"):
                log = self.refusal(*self.config("taken.hcl", f"ports {{\n {key} = {port}\n}}"))
                self.assertIn(str(port), log)
