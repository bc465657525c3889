"""Which of the possible nodes is chosen, and who gets room first. The nodes are fakes."""

from collections import Counter

from harness.cluster import ClusterCase
from harness.jobs import batch, constraint, service, sized


def affinity(left, right, weight):
    return constraint(left, "=", right) | {"Weight": weight}


def spread(attribute, weight=100, **percents):
    targets = [{"Value": value, "Percent": percent} for value, percent in percents.items()]
    return {"Attribute": attribute, "Weight": weight, "SpreadTarget": targets}


class RankingCase(ClusterCase):
    def start_fleet(self, count, name="fake", **options):
        return super().start_fleet(count, name, **{"cpu": 1000, "memory": 1000} | options)

    def nodes_used_by_small_jobs(self, count):
        jobs = [service(sized(cpu=200, memory=200), name=f"job-{n}") for n in range(count)]
        return Counter(self.api.run(job)["NodeName"] for job in jobs)

    def by_fleet(self, job):
        self.api.register(job)
        layout = self.api.wait_for_layout(job["TaskGroups"][0]["Count"], job["ID"])
        return Counter(name.partition("-")[0] for name in layout.elements())


class Algorithms(RankingCase):
    def test_binpack_fills_one_node_after_another(self):
        self.start_fleet(6)
        self.assertEqual(list(self.nodes_used_by_small_jobs(10).values()), [5, 5])

    def test_spread_uses_them_all(self):
        self.api.configure_scheduler(SchedulerAlgorithm="spread")
        self.start_fleet(6)
        self.assertEqual(list(self.nodes_used_by_small_jobs(12).values()), [2] * 6)

    def test_replicas_avoid_each_other(self):
        self.start_fleet(6)
        self.api.register(service(Count=3))
        self.assertEqual(len(self.api.wait_for_layout(3)), 3)

    def test_cluster_is_filled_exactly(self):
        self.start_fleet(20)
        self.api.placement_failure(batch(sized(cpu=100, memory=250), Count=81))
        self.assertEqual(list(self.api.wait_for_layout(80).values()), [4] * 20)
        self.assertEqual(self.api.summary(), {"Running": 80, "Queued": 1})


class ConfiguredAlgorithm(RankingCase):
    settings = """
        default_scheduler_config {
          scheduler_algorithm             = "spread"
          memory_oversubscription_enabled = true
          preemption_config {
            batch_scheduler_enabled = true
          }
        }
    """

    def config(self):
        return self.api.get("/v1/operator/scheduler/configuration")["SchedulerConfig"]

    def test_file_gives_only_the_first_value(self):
        self.assertTrue(self.config()["MemoryOversubscriptionEnabled"])
        self.assertTrue(self.config()["PreemptionConfig"]["BatchSchedulerEnabled"])
        self.start_fleet(3)
        self.assertEqual(len(self.nodes_used_by_small_jobs(3)), 3)
        self.api.configure_scheduler(SchedulerAlgorithm="binpack")
        self.server.kill()
        self.server.start()
        self.assertEqual(self.config()["SchedulerAlgorithm"], "binpack")


class Preferences(RankingCase):
    def setUp(self):
        super().setUp()
        for name, count in (("a", 2), ("b", 4), ("c", 8)):
            self.start_fleet(count, name, datacenters=name, meta={"rack": name})

    def test_affinity_attracts_and_does_not_bind(self):
        job = service(sized(memory=600), Count=3, Affinities=[affinity("${meta.rack}", "a", 100)])
        self.assertEqual(self.by_fleet(job)["a"], 2)

    def test_negative_affinity_repels(self):
        job = service(sized(memory=600), Count=6)
        job["Affinities"] = [affinity("${meta.rack}", "c", -50)]
        self.assertEqual(self.by_fleet(job), {"a": 2, "b": 4})

    def test_heavier_affinity_wins(self):
        main = sized(memory=600, Affinities=[affinity("${meta.rack}", "b", 80)])
        job = service(main, Count=5, Affinities=[affinity("${meta.rack}", "a", 20)])
        self.assertEqual(self.by_fleet(job), {"b": 4, "a": 1})

    def test_even_spread_whatever_the_sizes(self):
        job = service(Count=12, Spreads=[spread("${node.datacenter}")])
        self.assertEqual(self.by_fleet(job), {"a": 4, "b": 4, "c": 4})

    def test_spread_counts_what_already_runs(self):
        for count in range(1, 7):
            found = self.by_fleet(service(Count=count) | {"Spreads": [spread("${meta.rack}")]})
        self.assertEqual(found, {"a": 2, "b": 2, "c": 2})

    def test_spread_targets(self):
        job = service(Count=10, Spreads=[spread("${meta.rack}", b=70, c=30)])
        self.assertEqual(self.by_fleet(job), {"b": 7, "c": 3})

    def test_spread_gives_way_when_a_value_is_full(self):
        job = service(sized(memory=600), Count=12, Spreads=[spread("${meta.rack}")])
        self.assertEqual(self.by_fleet(job), {"a": 2, "b": 4, "c": 6})


class Waiting(RankingCase):
    def submit(self, **priorities):
        for name, priority in priorities.items():
            job = service(sized(memory=600), name=name) | {"Priority": priority}
            self.api.placement_failure(job)

    def assert_next_is(self, name, *waiting):
        self.api.wait_for_alloc("running", name)
        self.assertEqual([other for other in waiting if self.api.allocs(other)], [])

    def test_by_priority_then_by_age_even_across_a_restart(self):
        self.submit(low=20, older=50, newer=50, high=80)
        self.server.kill()
        self.server.start()
        self.start_fleet(1)
        queue = ["high", "older", "newer", "low"]
        while queue:
            self.assert_next_is(*queue)
            self.api.stop(queue.pop(0))

    def test_job_that_cannot_fit_blocks_nobody(self):
        self.api.placement_failure(service(sized(memory=5000), name="huge") | {"Priority": 90})
        self.submit(small=10)
        self.start_fleet(1)
        self.assert_next_is("small", "huge")

    def test_blocked_evaluation_ends_with_the_wait(self):
        self.submit(app=50, dropped=40)
        self.api.wait_for_job("pending")
        self.api.stop("dropped")
        self.api.wait_for_job("dead", "dropped")
        self.start_fleet(2)
        self.assert_next_is("app", "dropped")
        self.assertNotIn("blocked", [e["Status"] for e in self.api.get("/v1/evaluations")])
