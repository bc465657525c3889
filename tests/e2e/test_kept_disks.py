"""keeps-data: a sticky disk is deleted only by name, or once nothing can want it again."""

from harness.case import needs_root
from harness.cluster import ClusterCase
from harness.jobs import SECOND, batch, reschedules, service, task
from harness.waiting import wait_until

# Each run prints what the earlier ones left. The first fails, and later ones go on to `then`.
SCRIPT = """
cat local/kept ../alloc/data/kept 2> /dev/null; echo end
echo own > local/kept; echo shared > ../alloc/data/kept
[ -e "$E2E_JOURNAL/gate-again" ] || exit 1
{then}
"""
IN_AN_HOUR = reschedules(None) | {"Delay": 3600 * SECOND, "MaxDelay": 3600 * SECOND}
SMALL = {"SizeMB": 101}
EAGER = 'gc_interval = "200ms"\n'


def app(kind=service, then="idle", **disk):
    disk = SMALL | (disk or {"Sticky": True})
    return kind(task(SCRIPT.format(then=then)), EphemeralDisk=disk, ReschedulePolicy=IN_AN_HOUR)


class KeptCase(ClusterCase):
    def fail_once(self, job=None, client=""):
        """Leaves `self.old` failed on `self.one`, with its replacement an hour away."""
        self.one = self.start_client("one", client)
        self.old = self.api.run(job or app(), "failed")

    def collect(self, route=None, script="true", **query):
        """Returns once collection has taken an ordinary allocation, which ended after the old."""
        name = f"ordinary-{next(self._probes)}"
        self.api.register(batch(task(f"note $NOMAD_ALLOC_ID; {script}", name), name=name,
                                EphemeralDisk=SMALL))
        (note,) = wait_until(lambda: [n for n in self.journal.notes() if n.task == name], name)

        def is_gone():
            if route:
                self.api.put(route, **query)
            return not self.one.alloc_dir({"ID": note.word}).exists()

        wait_until(is_gone, f"the folder of {name} to go")

    def collect_on_node(self):
        self.collect("/v1/client/gc", node_id=self.one.node_id)

    def retry(self, status="running"):
        self.journal.open_gate("again")
        self.api.put("/v1/job/app/evaluate", {"EvalOptions": {"ForceReschedule": True}})
        return self.api.wait_for_alloc(status)

    def assert_inherited(self):
        heir = self.retry()
        wait_until(lambda: "end" in self.api.logs(heir), "its output")
        self.assertEqual(self.api.logs(heir).split(), ["own", "shared", "end"])

    def wait_until_collected(self, alloc):
        def is_gone():
            self.api.put("/v1/client/gc", node_id=self.one.node_id)
            return not self.one.alloc_dir(alloc).exists()

        wait_until(is_gone, "the disk to go")


class WhileItsReplacementWaits(KeptCase):
    def test_gc_max_allocs(self):
        self.fail_once(client=EAGER + "gc_max_allocs = 1")
        self.api.run(service(task(name="living"), name="living", EphemeralDisk=SMALL))
        self.collect()
        self.assert_inherited()

    def test_system_gc(self):
        self.fail_once()
        self.collect("/v1/system/gc")
        self.assert_inherited()

    def test_system_gc_of_a_batch_job(self):
        self.fail_once(app(batch))
        self.collect("/v1/system/gc")
        self.assert_inherited()

    def test_client_gc_after_restarts_of_both_agents(self):
        self.fail_once()
        for agent in self.server, self.one:
            agent.kill()
        for agent in self.server, self.one:
            agent.start()
        self.collect_on_node()
        self.assert_inherited()

    @needs_root
    def test_disk_pressure(self):
        self.sandbox.mount_small_disk(self.sandbox.path / "one/alloc", 20)
        self.fail_once(client=EAGER + "gc_disk_usage_threshold = 50\ndisk_total_mb = 10000")
        self.collect(script="head -c 12M /dev/zero > local/big")
        self.assert_inherited()

    def test_migrating_disk_that_has_nowhere_to_go_yet(self):
        self.fail_once(app(Migrate=True))
        self.collect_on_node()
        self.collect("/v1/system/gc")
        self.api.set_eligible("one", False)
        self.start_client("two")
        self.assert_inherited()

    def test_replacement_that_fails_in_turn(self):
        self.fail_once()
        self.api.put("/v1/job/app/evaluate", {"EvalOptions": {"ForceReschedule": True}})
        self.api.wait_for_allocs("failed", 2)
        self.collect_on_node()
        self.collect("/v1/system/gc")
        self.assert_inherited()


class OldRecords(KeptCase):
    settings = """
        job_gc_interval         = "200ms"
        eval_gc_threshold       = "100ms"
        batch_eval_gc_threshold = "100ms"
    """

    def test_age_does_not_take_it(self):
        self.fail_once()
        self.collect()
        self.assert_inherited()


class Release(KeptCase):
    def test_once_the_successor_has_started(self):
        self.fail_once()
        self.retry()
        self.wait_until_collected(self.old)

    def test_once_the_batch_work_has_succeeded(self):
        self.fail_once(app(batch, then="true"))
        self.wait_until_collected(self.retry("complete"))

    def test_stopped_job_keeps_it_until_it_is_collected(self):
        self.fail_once()
        self.api.stop()
        self.collect_on_node()
        self.assertTrue((self.one.alloc_dir(self.old) / "main/local/kept").exists())
        self.api.put("/v1/system/gc")
        self.wait_until_collected(self.old)

    def test_by_a_purge(self):
        self.fail_once()
        self.api.stop(purge="true")
        self.wait_until_collected(self.old)

    def test_by_name(self):
        self.fail_once()
        self.api.get(f"/v1/client/allocation/{self.old['ID']}/gc")
        wait_until(lambda: not self.one.alloc_dir(self.old).exists(), "the disk to go")
