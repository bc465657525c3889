"""With no consent, a container gets no host path by a race, and no disk or memory as a device.

The host path is a folder of the test's own. Its device nodes have numbers that no driver has.
"""

import json
import os
import stat
import sys

from harness.api import events
from harness.docker import DockerCase, running

UNUSED = 60, 77  # Linux keeps this major number for experiments.
KMEM = 1, 2  # It is a memory device by its number, though Linux 5.13 dropped its driver.

# The agent has checked the paths by the time that the engine has made the container.
SIBLING = """
import ctypes, glob, os, stat, time

def exchange(folder):
    here, atomically = -100, 2
    ctypes.CDLL(None).renameat2(here, b"link", here, folder.encode(), atomically)

os.chdir(os.environ["NOMAD_ALLOC_DIR"] + "/..")
os.symlink("{host}", "link")
open("alloc/ready", "w").close()
for _ in range(10_000):
    if glob.glob("{containers}/*/config.v2.json"):
        break
    time.sleep(0.001)
{swap}
time.sleep(600)
"""


def devices(path):
    return f'devices = [{{ host_path = "{path}", container_path = "/given" }}]'


class Races(DockerCase):
    def setUp(self):
        super().setUp()
        self.host = self.sandbox.shared_folder("host")
        self.start_agent()

    def race(self, swap, script, config=""):
        """A sibling runs `swap` between the making of the container and its start.

        The container may then be refused, or be given what was checked.
        """
        containers = self.engine.folder / "data/containers"
        path = self.sandbox.write(
            "sibling.py", SIBLING.format(host=self.host, containers=containers, swap=swap))
        self.submit(config, kind="batch", command=running(script), group=f"""
            task "await" {{
              driver = "raw_exec"
              lifecycle {{ hook = "prestart" }}
              config {{
                command = "/bin/sh"
                args    = ["-c", "until [ -e ../alloc/ready ]; do sleep 0.02; done"]
              }}
            }}
            task "sibling" {{
              driver = "raw_exec"
              lifecycle {{
                hook    = "prestart"
                sidecar = true
              }}
              config {{
                command = "{sys.executable}"
                args    = ["{path}"]
              }}
            }}""")
        self.api.wait_for_job("dead")
        return self.api.allocs()[0]

    def assert_link_is_not_followed(self, folder, target, config=""):
        self.race(f"exchange({folder!r})", f"touch {target}/written", config)
        self.assertEqual(list(self.host.iterdir()), [])

    def test_volume(self):
        self.assert_link_is_not_followed("alloc/data", "/mnt", 'volumes = ["../alloc/data:/mnt"]')

    def test_bind_mount(self):
        config = 'mounts = [{ type = "bind", source = "../alloc/data", target = "/mnt" }]'
        self.assert_link_is_not_followed("alloc/data", "/mnt", config)

    def test_folder_that_every_container_gets(self):
        self.assert_link_is_not_followed("main/local", "/local")

    def test_disk_that_appears_in_a_folder_of_devices(self):
        folder = f"{self.agent.data_dir}/alloc/${{NOMAD_ALLOC_ID}}/alloc/data"
        swap = f"os.mknod('alloc/data/disk', stat.S_IFBLK, os.makedev{UNUSED})"
        alloc = self.race(swap, "find /given -type b", devices(folder))
        if events(alloc, kind="Started"):
            self.assertEqual(self.api.logs(alloc), "")


class Devices(DockerCase):
    def setUp(self):
        super().setUp()
        self.disk = self.node("nodes/below/disk", stat.S_IFBLK)
        self.memory = self.node("memory/plain", stat.S_IFCHR, KMEM)
        self.harmless = self.node("harmless", stat.S_IFCHR)

    def node(self, name, kind, numbers=UNUSED):
        path = self.sandbox.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        os.mknod(path, kind | 0o600, os.makedev(*numbers))
        return path

    def assert_needs_consent(self, path, name):
        self.submit(devices(path), name=name, kind="batch", command=running("true"))
        self.api.wait_for_job("dead", name)
        (alloc,) = self.api.allocs(name)
        said = "\n".join(event["DisplayMessage"] for event in events(alloc))
        self.assertEqual(alloc["ClientStatus"], "failed", said)
        for fact in str(path), "allow_devices":
            self.assertIn(fact, said)

    def assert_given(self, path, kind, name):
        self.assertEqual(self.output("stat -c %F /given", devices(path), name=name), kind)

    def test_disks_and_memory_are_refused_by_name(self):
        link = self.sandbox.path / "link"
        link.symlink_to(self.disk)
        self.start_agent("volumes { enabled = true }")
        paths = self.disk, link, self.disk.parents[1], self.memory, self.memory.parent
        for number, path in enumerate(paths):
            with self.subTest(path):
                self.assert_needs_consent(path, f"job-{number}")
        self.assertEqual(self.engine.count_events("create"), 0)
        self.assert_given(self.harmless, "character special file", "harmless")

    def test_listed_device_is_the_only_one(self):
        self.start_agent(f"allow_devices = {json.dumps([str(self.disk)])}")
        self.assert_given(self.disk, "block special file", "listed")
        self.assert_needs_consent(self.node(f"{self.disk}2", stat.S_IFBLK, (60, 78)), "other")

    def test_allow_privileged_allows_any(self):
        self.start_agent("allow_privileged = true")
        self.assert_given(self.disk, "block special file", "disk")
        self.assert_given(self.memory, "character special file", "memory")
