"""Reserved resources, whole cores and memory_max."""

import os
import unittest

from harness.cluster import ClusterCase
from harness.jobs import LINGERING, POLITE, batch, service, sized, task
from harness.waiting import wait_until

CORES = sorted(os.sched_getaffinity(0))[:2]


def pinned(name, script=POLITE, cores=1):
    main = task(f"note cores-$NOMAD_CPU_CORES; {script}", name)
    return service(main | {"Resources": {"Cores": cores, "MemoryMB": 128}}, name=name)


class Reserved(ClusterCase):
    def test_is_kept_from_tasks(self):
        self.start_client("one", 'reserved {\ncpu = 100\nmemory = 200\nreserved_ports = "80-90"\n}')
        networks = [{"ReservedPorts": [{"Label": "web", "Value": 85}]}]
        for name, job in {
            "cpu": service(sized(cpu=901)),
            "memory": service(sized(memory=801)),
            "port": service(Networks=networks),
        }.items():
            failure = self.api.placement_failure(job | {"ID": name})
            self.assertIn(name, str(failure["DimensionExhausted"]))
        self.api.run(service(sized(cpu=900, memory=800)))

    def test_dynamic_ports_run_out(self):
        self.start_client("one", "min_dynamic_port = 25000\nmax_dynamic_port = 25001")
        self.api.placement_failure(service(Count=3, Networks=[{"DynamicPorts": [{"Label": "a"}]}]))
        ports = [
            alloc["AllocatedResources"]["Shared"]["Ports"][0]["Value"]
            for alloc in self.api.wait_for_allocs("running", 2)]
        self.assertCountEqual(ports, [25000, 25001])


@unittest.skipUnless(len(CORES) == 2, "needs two cores")
class Cores(ClusterCase):
    def start_node(self, more=""):
        self.start_client("one", f'reservable_cores = "{CORES[0]},{CORES[1]}"\n{more}')

    def core_of(self, name):
        (core,) = os.sched_getaffinity(self.journal.process(name).pid)
        self.assertIn(f"{name} cores-{core}", self.journal.story())
        return core

    def test_core_has_one_holder_until_its_exit(self):
        self.start_node()
        self.api.run(pinned("first", LINGERING))
        self.api.run(pinned("second"))
        freed = self.core_of("first")
        self.assertCountEqual([freed, self.core_of("second")], CORES)
        self.api.placement_failure(pinned("third"))
        self.api.stop("first")
        self.assertEqual(self.core_of("third"), freed)
        self.assert_order("first exit", "third start")

    def test_reserved_core_is_not_given(self):
        self.start_node(f'reserved {{ cores = "{CORES[0]}" }}')
        failure = self.api.placement_failure(pinned("both", cores=2))
        self.assertEqual(list(failure["DimensionExhausted"]), ["cores"])
        self.api.run(pinned("single"))
        self.assertEqual(self.core_of("single"), CORES[1])

    def test_cores_count_against_cpu(self):
        self.start_node()
        self.api.run(pinned("single"))
        self.api.placement_failure(service(sized(cpu=1000)))

    def test_cpu_and_cores_together_are_refused(self):
        job = service(task(Resources={"Cores": 1, "CPU": 500}))
        self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), "cores", 400)


class MemoryMax(ClusterCase):
    def run_pair(self):
        """Returns the warnings, and what a task was told."""
        self.start_client()
        script = "echo $NOMAD_MEMORY_LIMIT $NOMAD_MEMORY_MAX_LIMIT; idle"
        main = task(script, Resources={"CPU": 10, "MemoryMB": 500, "MemoryMaxMB": 900})
        warnings = self.api.register(batch(main, Count=2))["Warnings"]
        alloc, _ = self.api.wait_for_allocs("running", 2)
        return warnings, wait_until(lambda: self.api.logs(alloc).split(), "the output")

    def test_is_ignored_with_a_warning_by_default(self):
        warnings, limits = self.run_pair()
        self.assertIn("oversubscription", warnings)
        self.assertEqual(limits, ["500"])

    def test_oversubscribes_when_allowed(self):
        self.api.configure_scheduler(MemoryOversubscriptionEnabled=True)
        self.assertEqual(self.run_pair(), ("", ["500", "900"]))

    def test_below_memory_is_refused(self):
        job = service(task(Resources={"MemoryMB": 500, "MemoryMaxMB": 400}))
        self.assert_refused(self.api.request("PUT", "/v1/jobs", {"Job": job}), "max", 400)
