"""A replacement takes over its predecessor's files: on the same node, or from another."""

import os
import random
import time

from harness.api import events
from harness.case import needs_root, nobody
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import SECOND, on, reschedules, service, sized, task, template
from harness.waiting import wait_until

# Adds "(" to each file as it starts, and ")" a moment after it is told to stop.
MARKING = """
mark() { for file in local/marks ../alloc/data/marks ../alloc/tmp/marks secrets/marks; do
  printf "$1" >> $file; done; }
trap 'sleep 0.2; mark ")"; note exit; exit' INT
mark "("; note start; idle
"""
STICKY, MIGRATE = {"Sticky": True}, {"Sticky": True, "Migrate": True}


def app(disk, *others, version=0, **fields):
    return service(
        task(MARKING, Env={"VERSION": str(version)}), *others, EphemeralDisk=disk,
        Migrate={"MinHealthyTime": SECOND // 10}, **fields)


def snapshot(folder):
    def facts(path):
        if path.is_symlink():
            return os.readlink(path)
        status = path.stat()
        body = path.is_file() and (hash(path.read_bytes()), int(status.st_mtime))
        return oct(status.st_mode), status.st_uid, body

    return {str(path.relative_to(folder)): facts(path) for path in folder.rglob("*")}


class DiskCase(ClusterCase):
    def setUp(self):
        super().setUp()
        self.nodes = {"one": self.start_client("one")}

    def add_node(self, name="two"):
        self.nodes[name] = self.start_client(name)

    def started(self, nth):
        """The newest allocation, once there has been an nth start."""
        self.journal.process(nth=nth)
        return self.api.wait_for_status(self.api.allocs()[-1], "running")

    def start(self, job):
        self.api.register(job)
        return self.started(1)

    def folder(self, alloc):
        return self.nodes[alloc["NodeName"]].alloc_dir(alloc)

    def assert_marks(self, alloc, node, marks):
        names = "main/local", "alloc/data", "alloc/tmp", "main/secrets"
        found = [(self.folder(alloc) / name / "marks").read_text() for name in names]
        self.assertEqual((alloc["NodeName"], found), (node, [marks, marks, "(", "("]))

    def assert_told_why_it_is_empty(self, alloc):
        messages = "\n".join(event["DisplayMessage"] for event in events(alloc))
        self.assertRegex(messages, f"(?i)empty|{alloc['PreviousAllocation'][:8]}")

    def drain(self, name="one"):
        self.drover("node", "drain", "-enable", "-detach", name)


class Sticky(DiskCase):
    def test_update_and_alloc_stop_keep_the_node_and_the_files(self):
        self.start(app(STICKY))
        self.add_node()
        self.api.run(service(sized("filler", "idle", 800, 800), name="lure") | on("two"))
        self.api.register(app(STICKY, version=1))
        second = self.started(2)
        self.assert_marks(second, "one", "()(")
        self.api.put(f"/v1/allocation/{second['ID']}/stop")
        self.assert_marks(self.started(3), "one", "()()(")

    def test_reschedule_keeps_the_node_and_the_files(self):
        self.start(app(STICKY, ReschedulePolicy=reschedules(1)))
        self.add_node()
        self.journal.process().kill()
        self.assert_marks(self.started(2), "one", "((")

    def test_files_are_left_behind_by_default(self):
        self.start(app({}))
        self.api.register(app({}, version=1))
        self.assert_marks(self.started(2), "one", "(")

    def test_files_do_not_leave_the_node(self):
        self.start(app(STICKY))
        self.add_node()
        self.drain()
        self.assert_marks(self.started(2), "two", "(")

    def test_each_replica_keeps_its_own(self):
        def job(version):
            script = "echo $NOMAD_ALLOC_INDEX >> local/index; note start; idle"
            main = task(script, Env={"VERSION": version}, KillSignal="SIGTERM")
            return service(main, Count=3, EphemeralDisk=STICKY)

        for nth, version in ((3, "old"), (6, "new")):
            self.api.register(job(version))
            self.journal.wait_for("main start", nth)
        files = (self.folder(alloc) / "main/local/index" for alloc in self.api.allocs()[3:])
        self.assertCountEqual([path.read_text() for path in files], ["0\n0\n", "1\n1\n", "2\n2\n"])

    def test_new_template_is_written_over_the_old_one(self):
        for nth, text in enumerate(("old", "new"), 1):
            self.api.register(service(task(Templates=[template(text)]), EphemeralDisk=STICKY))
            self.assertEqual((self.folder(self.started(nth)) / "main/local/out").read_text(), text)

    def test_files_pass_through_a_replacement_that_never_started(self):
        script = MARKING.replace("sleep 0.2", "note INT; gate exit")
        self.start(service(task(script, KillTimeout=30 * SECOND), EphemeralDisk=STICKY))
        for version in (1, 2):
            self.api.wait_for_eval(self.api.register(app(STICKY, version=version)))
            self.journal.wait_for("main INT")
        self.journal.open_gate("exit")
        self.assert_marks(self.started(2), "one", "()(")


class Migrate(DiskCase):
    settings = IMPATIENT

    @needs_root
    def test_drain_carries_the_files_after_the_exit(self):
        old = self.start(app(MIGRATE, task(name="side")))
        local = self.folder(old) / "side/local"
        deep = local / ("long" * 40) / "é ü\n"
        deep.mkdir(0o750, parents=True)
        (deep / "large").write_bytes(random.randbytes(6 * 2**20))
        for name, mode in (("private", 0o600), ("program", 0o755), ("shared", 0o666)):
            (local / name).touch()
            (local / name).chmod(mode)
            os.utime(local / name, (10**9, 10**9))
        os.chown(local / "private", nobody().pw_uid, nobody().pw_gid)
        (local / "empty").mkdir()
        (local / "dangling").symlink_to("../absent")
        (local / "outside").symlink_to(self.sandbox.write("outside/file", "kept out").parent)
        before = snapshot(local)
        os.mkfifo(self.folder(old) / "alloc/data/pipe")

        self.add_node()
        self.drain()
        new = self.started(2)
        self.assert_order("main start", "main exit")
        self.assert_marks(new, "two", "()(")
        self.assertEqual(snapshot(self.folder(new) / "side/local"), before)

    def test_old_node_may_be_switched_off_once_it_is_drained(self):
        self.start(app(MIGRATE))
        self.add_node()
        self.nodes["two"].freeze()
        self.drain()
        wait_until(lambda: "copied its disk" in self.drover("why", "one").text, "the drain to wait")
        self.nodes["two"].thaw()
        node = f"/v1/node/{self.nodes['one'].node_id}"
        wait_until(lambda: not self.api.get(node)["Drain"], "the end of the drain")
        self.nodes["one"].power_off()
        self.assert_marks(self.started(2), "two", "()(")

    def test_migrate_alone_is_sticky_too(self):
        disk = {"Migrate": True}
        self.start(app(disk))
        self.add_node()
        self.api.register(app(disk, version=1))
        self.assert_marks(self.started(2), "one", "()(")
        self.api.register(app(disk, version=1) | on("two"))
        self.assert_marks(self.started(3), "two", "()()(")

    def test_lost_node_leaves_the_replacement_empty(self):
        self.start(app(MIGRATE))
        self.add_node()
        self.nodes["one"].power_off()
        new = self.started(2)
        self.assert_marks(new, "two", "(")
        self.assert_told_why_it_is_empty(new)

    def strand(self):
        """Returns an allocation that has exited in a drain, with no room yet for its successor."""
        old = self.start(app(MIGRATE))
        self.drain()
        return self.api.wait_for_status(old, "complete")

    def test_collected_files_leave_the_replacement_empty(self):
        old = self.strand()
        self.api.get(f"/v1/client/allocation/{old['ID']}/gc")
        wait_until(lambda: not self.folder(old).exists(), "the collection")
        self.add_node()
        new = self.started(2)
        self.assert_marks(new, "two", "(")
        self.assert_told_why_it_is_empty(new)


class Outage(DiskCase):
    """The old node's agent is away when the files are wanted, but too briefly to be down."""

    def setUp(self):
        super().setUp()
        old = self.start(app(MIGRATE))
        self.drain()
        self.api.wait_for_status(old, "complete")
        self.nodes["one"].kill()
        self.add_node()
        self.new = self.api.wait_for_alloc("pending")
        wait_until(lambda: old["ID"][:8] in self.drover("why", "app").text, "why to name the wait")

    def test_copy_outlasts_restarts_of_both_agents(self):
        self.nodes["two"].kill()
        self.nodes["two"].start()
        self.nodes["one"].start()
        self.assert_marks(self.started(2), "two", "()(")

    def test_stop_does_not_wait_for_the_copy(self):
        began = time.time()
        self.api.stop()
        self.api.wait_for_status(self.new, "complete")
        self.assert_on_time(time.time() - began, 0)
        self.assertEqual(self.journal.story(), ["main start", "main exit"])
