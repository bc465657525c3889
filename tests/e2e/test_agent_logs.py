"""The agent's own log, in a file and in syslog."""

import json
import os
import re
import stat
from contextlib import closing

from harness import collectors, private_machine
from harness.case import Case, needs_root
from harness.waiting import wait_until

LAST_LINE = "exiting; any tasks keep running"


class LoggingCase(Case):
    def start_server(self, extra):
        self.start_agent(client=None, extra=extra)

    def assert_invalid(self, text, mention):
        base = 'data_dir = "/srv/agent"\nserver { enabled = true }\n'
        path = self.sandbox.write("tried.hcl", base + text)
        said = self.drover("config", "validate", path, code=1).text
        self.assertIn(mention, said.splitlines()[0])  # The other lines quote the file.


class LogFile(LoggingCase):
    def setUp(self):
        super().setUp()
        self.folder = self.sandbox.shared_folder("logs")
        self.file = self.folder / "agent.txt"

    def start_logging(self, more=""):
        self.start_server(f'log_file = "{self.file}"\n{more}')

    def archives(self):
        """The oldest is first."""
        return sorted(self.folder.glob("agent-*"))

    def finish(self, reloads=0):
        """Has some more lines written, ends the agent, and gives all that it wrote to stderr."""
        for _ in range(reloads):
            self.agent.reload()
        self.agent.terminate()
        return self.agent.log()

    def test_file_has_what_stderr_has(self):
        self.start_logging("enable_debug = true")  # This draws the earliest warning of all.
        written = self.finish()
        self.assertIn("enable_debug", written)
        self.assertEqual(self.file.read_text(), written)
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o640)

    def test_restart_appends(self):
        self.start_logging()
        self.agent.terminate()
        self.agent.start()
        written = self.finish()
        self.assertEqual(self.file.read_text(), written)
        self.assertEqual(self.archives(), [])

    def test_folder_gets_nomads_file_name(self):
        self.start_server(f'log_file = "{self.folder}/"')
        self.assertIn("has started", self.finish())
        self.assertIn("has started", (self.folder / "nomad.log").read_text())

    def test_missing_folder_is_made(self):
        self.file = self.folder / "not/there/agent.log"
        self.start_logging()
        written = self.finish()
        self.assertEqual(self.file.read_text(), written)

    def test_file_that_cannot_be_opened_stops_the_start(self):
        path = self.sandbox.write("plain", "") / "agent.log"
        agent = self.new_agent(client=None, extra=f'log_file = "{path}"')
        self.assertRegex(self.refusal_to_start(agent), f"{path.parent}.*Not a directory")

    def test_json_goes_to_the_file_too(self):
        self.start_logging("log_json = true")
        self.finish()
        records = [json.loads(line) for line in self.file.read_text().splitlines()]
        self.assertIn(LAST_LINE, [record["@message"] for record in records])

    def test_rotation_by_size_keeps_every_line_whole(self):
        self.start_logging("log_rotate_bytes = 300")
        written = self.finish(reloads=8)
        self.assertGreater(len(self.archives()), 1)
        for archive in self.archives():
            self.assertRegex(archive.name, r"^agent-\d{19}\.txt$")
            lines = archive.read_bytes().splitlines(keepends=True)
            self.assertTrue(lines[-1].endswith(b"\n"))
            self.assertLess(sum(map(len, lines[:-1])), 300)
            self.assertGreaterEqual(sum(map(len, lines)), 300)
        self.assertEqual("".join(p.read_text() for p in (*self.archives(), self.file)), written)

    def test_only_the_newest_archives_stay(self):
        bystander = self.sandbox.write("logs/other-1000000000000000000.txt", "kept")
        self.start_logging("log_rotate_bytes = 1\nlog_rotate_max_files = 2")
        written = self.finish(reloads=2)
        self.assertEqual(
            [path.read_text() for path in (*self.archives(), self.file)],
            written.splitlines(keepends=True)[-3:])
        self.assertTrue(bystander.exists())

    def test_rotation_by_age_is_not_put_off_by_reloads(self):
        self.start_logging('log_rotate_duration = "500ms"')

        def rotated():
            self.agent.reload()
            return self.archives()

        wait_until(rotated, "an archive")
        written = self.finish()
        self.assertEqual("".join(p.read_text() for p in (*self.archives(), self.file)), written)

    def test_hangup_reopens_a_file_that_was_moved(self):
        self.start_logging()
        self.file.rename(self.folder / "moved")
        self.finish(reloads=1)
        self.assertIn("exiting", self.file.read_text())

    def test_validate_refuses_bad_limits(self):
        for key, value, mention in (
            ("log_rotate_duration", '"soon"', "not a duration"),
            ("log_rotate_bytes", -1, "negative"), ("log_rotate_max_files", -1, "negative")
        ):
            with self.subTest(key):
                self.assert_invalid(f'log_file = "{self.file}"\n{key} = {value}', mention)

    def test_validate_writes_no_log(self):
        path = self.sandbox.write("tried.hcl", f"""
            data_dir     = "/srv/agent"
            log_file     = "{self.file}"
            enable_debug = true
            server {{ enabled = true }}""")
        self.drover("config", "validate", path)
        self.assertEqual(list(self.folder.iterdir()), [])


@needs_root
class Syslog(LoggingCase):
    def setUp(self):
        private_machine.enter()
        super().setUp()
        private_machine.replace_dev(self.sandbox)

    def listen(self):
        return self.enterContext(closing(collectors.syslog()))

    def test_lines_have_nomads_priorities(self):
        logger = self.listen()
        self.start_server("enable_syslog = true\nenable_debug = true")
        pid = self.agent.process.pid
        self.agent.terminate()
        stamp = r"[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d"
        # The facility is LOCAL0, which is 16, and information is sent as a notice, which is 5.
        self.assertRegex(
            logger.wait_for("<133>", LAST_LINE),
            rf"^<133>{stamp} drover\[{pid}\]: {LAST_LINE}$")
        logger.wait_for("<132>", "enable_debug")
        self.agent.wait_for_log(LAST_LINE)

    def test_facility_and_json(self):
        logger = self.listen()
        self.start_server('enable_syslog = true\nsyslog_facility = "daemon"\nlog_json = true')
        self.agent.terminate()
        record = json.loads(re.search("{.*", logger.wait_for("<29>", LAST_LINE))[0])
        self.assertEqual((record["@level"], record["@message"]), ("info", LAST_LINE))

    def test_logger_that_was_restarted_gets_lines_again(self):
        first = self.listen()
        self.start_server("enable_syslog = true")
        first.close()
        os.unlink("/dev/log")
        second = self.listen()

        def heard():
            self.agent.reload()
            return second.lines()

        self.assertIn("reload", wait_until(heard, "a line for the second logger")[-1])

    def test_agent_does_not_start_without_a_logger(self):
        agent = self.new_agent(client=None, extra="enable_syslog = true")
        self.assertIn("/dev/log", self.refusal_to_start(agent))

    def test_validate_refuses_an_unknown_facility(self):
        self.assert_invalid('enable_syslog = true\nsyslog_facility = "LOUD"', "LOUD")
