"""Records and files that have ended go away, on servers and on nodes. Nothing else does."""

import time

from harness.case import needs_root
from harness.cluster import IMPATIENT, ClusterCase
from harness.jobs import GATED, SECOND, batch, service, task, unplaceable
from harness.waiting import wait_until


def thresholds(job="1h", evaluation="1h", batch_evaluation="1h", node="1h"):
    return f"""
        job_gc_interval         = "200ms"
        job_gc_threshold        = "{job}"
        eval_gc_threshold       = "{evaluation}"
        batch_eval_gc_threshold = "{batch_evaluation}"
        node_gc_threshold       = "{node}"
    """


class CollectionCase(ClusterCase):
    def wait_until_gone(self, route):
        wait_until(lambda: not self.api.exists(route), f"{route} to go")
        return time.time()


class OldJobs(CollectionCase):
    settings = thresholds(job="2s")

    def test_dead_job_goes_at_its_age_with_all_that_it_had(self):
        one = self.start_client()
        self.api.register(unplaceable("waiting"))
        self.api.run(service(task(name="living"), name="living"))
        alloc = self.api.run(batch(task("note start; gate finish; note exit")))
        self.journal.open_gate("finish")
        ended = self.journal.wait_for("main exit").time
        self.assert_on_time(self.wait_until_gone("/v1/job/app") - ended, 2)
        self.wait_until_gone(f"/v1/allocation/{alloc['ID']}")
        self.wait_until_gone(f"/v1/evaluation/{alloc['EvalID']}")
        wait_until(lambda: not one.alloc_dir(alloc).exists(), "its folder to go")
        self.assertEqual(self.api.job_ids(), ["living", "waiting"])

    def test_age_counts_from_the_last_exit(self):
        self.start_client()
        self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        self.api.stop()
        self.api.run(batch(task("true"), name="clock"), "complete")
        self.wait_until_gone("/v1/job/clock")
        self.journal.open_gate("exit")
        ended = self.journal.wait_for("main exit").time
        self.assert_on_time(self.wait_until_gone("/v1/job/app") - ended, 2)

    def test_job_scaled_to_zero_is_kept(self):
        self.start_fleet(1)
        self.api.run(service())
        self.api.scale(0).json()
        self.api.wait_for_alloc("complete")
        self.api.register(unplaceable("clock"))
        self.api.stop("clock")
        self.wait_until_gone("/v1/job/clock")
        self.api.scale(1).json()
        self.api.wait_for_alloc("running")


class OldAllocations(CollectionCase):
    settings = thresholds(evaluation="1s")

    def test_of_a_service_go_before_those_of_a_batch_job(self):
        self.start_client()
        finished = self.api.run(batch(task("true"), name="sum"), "complete")
        old = self.api.run(service())
        self.api.put(f"/v1/allocation/{old['ID']}/stop")
        self.wait_until_gone(f"/v1/allocation/{old['ID']}")
        self.wait_until_gone(f"/v1/evaluation/{old['EvalID']}")
        self.api.wait_for_alloc("running")
        self.assertEqual(self.api.alloc(finished)["Outcome"], "succeeded")


class OldBatchAllocations(CollectionCase):
    settings = thresholds(batch_evaluation="1s")

    def test_finished_work_is_not_run_again(self):
        one = self.start_client()
        job = batch(task("note start; [ $NOMAD_ALLOC_INDEX = 0 ] || gate finish"), Count=2)
        self.api.register(job)
        self.journal.wait_for("main start", 2)
        wait_until(lambda: len(self.api.allocs()) == 1, "the finished allocation to go")
        self.server.kill()
        self.server.start()
        self.api.wait_for_eval(self.api.register(job))
        self.probe(one)
        self.journal.open_gate("finish")
        self.api.wait_for_job("dead")
        self.assertEqual(len(self.journal.notes()), 2)


class OldNodes(CollectionCase):
    settings = IMPATIENT + thresholds(node="1s")

    def test_down_node_goes_and_can_join_again(self):
        one = self.start_client("one")
        alloc = self.api.run(service())
        self.journal.process()
        self.start_client("two")
        one.kill()
        self.wait_until_gone(f"/v1/node/{one.node_id}")
        self.assertEqual(list(self.api.nodes()), ["two"])
        one.start()
        self.assertEqual(self.journal.wait_for("main exit").node, "one")
        self.assertEqual(self.api.alloc(alloc)["ClientStatus"], "lost")


class OnRequest(CollectionCase):
    settings = IMPATIENT

    def test_down_node_stays_while_an_allocation_is_unknown(self):
        idle, busy = self.start_client("idle"), self.start_client("busy")
        self.api.set_eligible("idle", False)
        alloc = self.api.run(service(task(GATED, KillTimeout=30 * SECOND)))
        self.journal.process()
        idle.terminate()
        busy.power_off()
        self.api.stop()
        self.api.wait_for_status(alloc, "unknown")
        self.api.wait_for_node("idle", "down")
        self.api.put("/v1/system/gc")
        self.wait_until_gone(f"/v1/node/{idle.node_id}")
        self.assertEqual((list(self.api.nodes()), self.api.job_ids()), (["busy"], ["app"]))
        self.api.stop(now="true")
        self.api.wait_for_status(alloc, "lost")
        self.api.put("/v1/system/gc")
        wait_until(lambda: not self.api.nodes() and not self.api.job_ids(), "everything to go")


class Churn(CollectionCase):
    settings = thresholds(job="100ms", evaluation="100ms", batch_evaluation="100ms")

    def test_leaves_no_record(self):
        self.start_fleet(5, run_for="10ms")
        for number in range(100):
            self.api.register(batch(name=f"job-{number}", Count=5))
        for route in ("/v1/jobs", "/v1/allocations", "/v1/evaluations"):
            wait_until(lambda: not self.api.get(route), f"{route} to be empty")
        self.server.kill()
        self.server.start()
        self.assertEqual(self.api.job_ids(), [])


class OnNodes(ClusterCase):
    def start_node(self, settings=""):
        self.one = self.start_client("one", settings)
        self.living = self.api.run(service(EphemeralDisk={"SizeMB": 101}))

    def finish(self, name, script="echo done"):
        job = batch(task(script), name=name, EphemeralDisk={"SizeMB": 101})
        return self.api.run(job, "complete")

    def wait_for_folders(self, *allocs):
        def present():
            return {path.name for path in (self.one.data_dir / "alloc").iterdir()}

        expected = {alloc["ID"] for alloc in (self.living, *allocs)}
        wait_until(lambda: present() == expected, lambda: f"{present()} to be {expected}")

    def test_oldest_go_above_the_count_and_never_run_again(self):
        self.start_node('gc_interval = "200ms"\ngc_max_allocs = 3')
        allocs = [self.finish(f"job-{number}", "note start") for number in range(5)]
        self.wait_for_folders(*allocs[-2:])
        self.assert_refused(self.api.fs("ls", allocs[0], "/"), status=404)
        self.one.kill()
        self.one.start()
        self.wait_for_folders(self.finish("later"), allocs[-1])
        self.assertEqual(self.api.alloc(allocs[0])["Outcome"], "succeeded")
        self.assertEqual(len(self.journal.notes("main start")), 6)

    @needs_root
    def test_oldest_go_until_the_disk_has_room(self):
        self.sandbox.mount_small_disk(self.sandbox.path / "one/alloc", 100)
        self.start_node('gc_interval = "200ms"\ngc_disk_usage_threshold = 50\n'
                        "disk_total_mb = 10000")
        allocs = [self.finish(f"job-{n}", "head -c 20M /dev/zero > local/big") for n in range(3)]
        self.wait_for_folders(*allocs[1:])
        self.assertEqual(self.api.fs("stat", allocs[1], "main/local/big").status, 200)
        self.finish("small")
        self.assertTrue(self.one.alloc_dir(allocs[1]).exists())

    def test_on_request(self):
        self.start_node()
        first, second = self.finish("first"), self.finish("second")
        self.api.get(f"/v1/client/allocation/{first['ID']}/gc")
        self.wait_for_folders(second)
        self.assert_refused(
            self.api.request("GET", f"/v1/client/allocation/{self.living['ID']}/gc"))
        self.api.put("/v1/client/gc", node_id=self.one.node_id)
        self.wait_for_folders()
        self.finish("third")
        self.one.api.get("/v1/client/gc")
        self.wait_for_folders()
        self.assert_undisturbed(self.living, self.journal.process())
