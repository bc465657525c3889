"""The tarball."""

import re
import tarfile
from contextlib import suppress

from harness.api import NO_ANSWER
from harness.waiting import wait_until
from installed import InstalledCase, Works, product


class TarballCase(InstalledCase):
    def unpack(self):
        self.machine.run("mkdir", "-p", self.prefix)
        self.machine.run("tar", "-xf", product("*.tar.gz"), "-C", self.prefix, "--strip=1")


class Moved(Works, TarballCase):
    prefix = "/opt/my tools"

    def install(self):
        self.unpack()
        self.machine.run("ln", "-s", f"{self.prefix}/bin/drover", "/usr/local/bin")
        self.set_up_services()

    def test_dev_agent_needs_no_root(self):
        self.machine.run("systemd-run", "--uid=nobody", "drover", "agent", "-dev")

        def has_node():
            with suppress(*NO_ANSWER):
                return self.api.nodes()

        wait_until(has_node, "the agent")
        self.assert_stops_politely(self.start_work("raw_exec"))

    def test_states_what_it_needs(self):
        text = self.machine.run("cat", f"{self.prefix}/share/doc/drover/REQUIREMENTS")
        self.assertEqual(set(re.findall(r"(?m)^  (\S+\.so\S*)$", text)), self.linked_libraries())
        (packages,) = re.findall(r"apt-get satisfy '(.*)'", text)
        self.machine.run("dpkg-checkbuilddeps", "-I", "-d", packages, "/dev/null")

    def test_is_one_folder_of_roots_files(self):
        with tarfile.open(product("*.tar.gz")) as archive:
            members = archive.getmembers()
        self.assertEqual(len({member.name.split("/")[0] for member in members}), 1)
        for member in members:
            self.assertEqual((member.uid, member.gid), (0, 0), member.name)
            self.assertIn(member.mode, [0o777] if member.issym() else [0o644, 0o755], member.name)


class InUsrLocal(TarballCase):
    prefix = "/usr/local"

    def install(self):
        self.unpack()
        self.copy_configuration()

    def test_upgrade_leaves_work_alone(self):
        self.start_service()
        work = self.start_work()
        self.unpack()
        self.systemctl("restart", "drover")
        self.assert_stops_politely(work)
