"""Gangs are placed wholly or not at all, and an exclusive job has a domain to itself."""

from collections import Counter, defaultdict

from harness.cluster import ClusterCase
from harness.job_sets import EXCLUSIVE, GANG, GATED, container, job_set, pod, replicated
from harness.jobs import batch, service, sized


def members(name, count, memory=600, replicas=1, after=None, **pod_fields):
    """By default, one fills a node."""
    spec = pod(container(name=name, memory=memory), **pod_fields)
    return replicated(name, spec, count, replicas, after, backoffLimit=6)


def gang(*replicated_jobs, **fields):
    return job_set(*replicated_jobs, annotations=GANG, **fields)


class FleetCase(ClusterCase):
    settings = 'priority_class "high" { priority = 80 }'

    def add_nodes(self, count, name="fake", **options):
        return self.start_fleet(count, name, **{"cpu": 1000, "memory": 1000} | options)

    def assert_held_back(self, name="set", mention="wholly or not at all"):
        self.api.wait_for_reason(mention, name)
        self.api.run(batch(sized(memory=10), name=f"after-{name}"))  # Small work passes it.
        self.api.stop(f"after-{name}", purge="true")
        self.assertEqual(self.sets.members(name), [])

    def assert_placed_together(self, count, name="set"):
        placed = self.sets.wait_for_members("running", count, name)
        self.assertEqual(len({member["CreateIndex"] for member in placed}), 1)
        return placed


class Gangs(FleetCase):
    def test_none_is_placed_until_all_fit(self):
        self.add_nodes(4)
        self.sets.submit(gang(members("leader", 1), members("worker", 2, replicas=2)))
        self.assert_held_back()
        self.assertIn("wholly or not at all", self.drover("jobset", "status", "set").text)
        self.server.kill()
        self.server.start()
        self.add_nodes(1, "last")
        self.assert_placed_together(5)

    def test_without_the_annotation_what_fits_is_placed(self):
        self.add_nodes(2)
        self.sets.submit(job_set(members("worker", 3)))
        self.sets.wait_for_members("running", 2)
        self.assertIn("memory", self.drover("why", "set").text)

    def test_rivals_take_turns(self):
        for name in ("one", "two", "three"):
            self.sets.submit(gang(members("worker", 1, replicas=3), name=name))
        self.add_nodes(4, run_for="200ms")
        spans = []
        for name in ("one", "two", "three"):
            self.sets.wait_for_verdict("Completed", name)
            placed = self.sets.members(name)
            (created,) = {member["CreateIndex"] for member in placed}
            spans.append((created, sorted(member["ModifyIndex"] for member in placed)))
        spans.sort()
        for (_, ends), (created, _) in zip(spans, spans[1:]):
            self.assertGreaterEqual(created, ends[1])  # One node was spare.

    def test_unlike_members_each_get_the_only_room_that_suits_them(self):
        self.add_nodes(1, "big", memory=2000)
        self.add_nodes(1, "special", meta={"disk": "ssd"})
        self.add_nodes(2, "plain")
        self.sets.submit(gang(
            members("small", 2, 900), members("large", 1, 1900),
            members("picky", 1, 900, nodeSelector={"disk": "ssd"})))
        layout = {member["NodeName"]: member["JobID"] for member in self.assert_placed_together(4)}
        self.assertEqual(layout, {
            "big-0": "set-large-0", "special-0": "set-picky-0", "plain-0": "set-small-0",
            "plain-1": "set-small-0"})

    def test_gang_that_one_step_cannot_place_is_refused(self):
        self.assert_refused(self.sets.offer(gang(members("worker", 16_385))), "gang's limit")

    def test_later_stage_is_a_gang_of_its_own(self):
        self.add_nodes(2)
        self.sets.submit(gang(members("first", 1), members("second", 2, after={"first": "Ready"})))
        self.api.wait_for_reason("wholly or not at all", "set")
        self.assertEqual([member["JobID"] for member in self.sets.members()], ["set-first-0"])
        self.add_nodes(1, "last")
        self.sets.wait_for_members("running", 3)

    def test_nothing_is_preempted_unless_all_then_fit(self):
        self.api.allow_preemption()
        self.add_nodes(3)
        self.api.register(service(sized(memory=600), name="low", Count=3) | {"Priority": 10})
        self.api.wait_for_layout(3, "low")
        self.sets.submit(gang(members("worker", 2, replicas=2, priorityClassName="high")))
        self.assert_held_back()
        self.assertEqual([alloc["DesiredStatus"] for alloc in self.api.allocs("low")], ["run"] * 3)
        self.add_nodes(1, "last")
        self.assert_placed_together(4)
        self.api.wait_for_allocs("complete", 3, "low")

    def test_preempted_gang_restarts_and_returns_whole(self):
        self.api.allow_preemption()
        self.add_nodes(3)
        self.sets.submit(gang(
            replicated("worker", pod(container(memory=600)), 3), name="low",
            failurePolicy={"maxRestarts": 1}))
        self.assert_placed_together(3, "low")
        self.sets.submit(gang(members("worker", 2, priorityClassName="high"), name="high"))
        self.assert_placed_together(2, "high")
        self.api.wait_for_reason("wholly or not at all", "low")
        status = self.sets.status("low")
        self.assertEqual((status["restarts"], status["activeMembers"]), (1, 0))
        self.sets.delete("high")
        self.assert_placed_together(3, "low")

    def test_room_that_is_being_left_is_claimed_at_once_and_used_after_the_exit(self):
        one = self.start_client()
        self.sets.submit(gang(replicated("old", pod(container(GATED, "old", memory=600)))))
        self.journal.process("old")
        self.sets.submit(gang(members("new", 2, 450), name="next"))
        self.assert_held_back("next")
        self.sets.suspend()
        self.journal.wait_for("old TERM")
        self.sets.wait_for_members("pending", 2, "next")
        self.probe(one)
        self.journal.open_gate("exit")
        self.assert_placed_together(2, "next")
        self.journal.wait_for("new start", 2)
        self.assert_order("old exit", "new start")


class Exclusive(FleetCase):
    def setUp(self):
        super().setUp()
        for rack, count in (("a", 2), ("b", 3)):
            self.add_nodes(count, rack, meta={"rack": rack})
        self.add_nodes(3, "unracked")

    def racks(self, count, name="set"):
        found = defaultdict(set)
        for member in self.sets.wait_for_members("running", count, name):
            found[member["JobID"]].add(member["NodeName"].partition("-")[0])
        return found

    def submit(self, *replicated_jobs, name="set", **annotations):
        self.sets.submit(
            job_set(*replicated_jobs, name=name, annotations={EXCLUSIVE: "rack"} | annotations))

    def test_each_job_has_a_rack_until_it_ends(self):
        self.submit(members("worker", 2, 100, replicas=2))
        self.assertCountEqual(self.racks(4).values(), [{"a"}, {"b"}])
        self.submit(members("worker", 3), name="next")
        self.assert_held_back("next", "exclusive placement")
        self.sets.delete()
        self.assertEqual(self.racks(3, "next"), {"next-worker-0": {"b"}})

    def test_smallest_rack_is_taken_and_a_replacement_keeps_to_it(self):
        self.submit(members("worker", 2))
        self.assertEqual(self.racks(2), {"set-worker-0": {"a"}})
        self.drover("node", "drain", "-enable", "-force", "a-0")
        self.api.wait_for_reason("keeps to meta.rack=a", "set")
        self.api.set_eligible("a-0", True)
        self.assertEqual(self.racks(2), {"set-worker-0": {"a"}})

    def test_gang_takes_no_rack_until_there_is_one_for_each_job(self):
        self.submit(members("worker", 2, replicas=3), **GANG)
        self.assert_held_back()
        self.add_nodes(2, "c", meta={"rack": "c"})
        layout = Counter(member["NodeName"][0] for member in self.assert_placed_together(6))
        self.assertEqual(layout, {"a": 2, "b": 2, "c": 2})
        self.assertCountEqual(self.racks(6).values(), [{"a"}, {"b"}, {"c"}])
