"""Limits and usage of raw_exec and exec tasks, on cgroup v1 or v2. See scripts/with-vm."""

import os
import unittest
from pathlib import Path

from harness.api import events
from harness.case import nobody
from harness.isolation import REST, IsolationCase, isolated, plugin, resting
from harness.jobs import restarts, service
from harness.waiting import wait_until

MOUNT = Path("/sys/fs/cgroup")
V2 = (MOUNT / "cgroup.controllers").exists()
DRIVERS = "raw_exec", "exec"
CORES = sorted(os.sched_getaffinity(0))[:2]
MB = 2**20
UNLIMITED = "max"


def limited(driver, script=REST, name=None, config=None, **resources):
    """Unless given a name, it has its driver's."""
    resources = ({} if "Cores" in resources else {"CPU": 10}) | {"MemoryMB": 32} | resources
    return isolated(script, name or driver, config, Driver=driver, Resources=resources)


def fill(megabytes):
    return f"dd if=/dev/zero of=/dev/null bs={megabytes}M count=1"


def setting(task, v1_file, v2_file):
    """From the cgroup that the resting task is in."""
    name = v2_file if V2 else v1_file
    (path,) = {f / name for f in resting(task).cgroups() if "drover.slice" in f.parts
               and (f / name).exists()}
    text = path.read_text().strip()
    return UNLIMITED if text == UNLIMITED or int(text) > 2**60 else int(text)


def cgroups_of(alloc):
    return list(MOUNT.glob(f"{'' if V2 else '*/'}drover.slice/{alloc['ID']}*"))


class Memory(IsolationCase):
    def assert_hard_limit(self, task, expected):
        self.assertEqual(setting(task, "memory.limit_in_bytes", "memory.max"), expected)

    def assert_end(self, driver, script, out_of_memory, **resources):
        self.finish("failed", limited(driver, script, "main", **resources))
        (end,) = events(self.alloc, kind="Terminated")
        self.assertEqual(end["Details"].get("oom_killed") == "true", out_of_memory, end)
        self.assertEqual("OOM Killed" in end["DisplayMessage"], out_of_memory, end)

    def test_task_is_killed_past_its_limit(self):
        self.start_agent()
        for driver in DRIVERS:
            self.assert_end(driver, f"exec {fill(48)}", True)
            self.assert_end(driver, f"{fill(16)} && kill -KILL $$", False)
            self.assert_end(driver, f"{fill(48)} || exit 1", True)
            self.assertEqual(self.lines(limited(driver, f"{fill(48)}; echo $?", "main")), ["137"])
            self.assertNotIn("OOM", str([e["DisplayMessage"] for e in events(self.alloc)]))
        (first,) = self.api.allocs("job-0")
        self.assertIn("OOM Killed", self.drover("alloc", "status", first["ID"]).stdout)

    def test_memory_max_needs_oversubscription(self):
        self.start_agent()
        self.api.run(service(*(limited(driver, MemoryMaxMB=200) for driver in DRIVERS)))
        for driver in DRIVERS:
            self.assert_hard_limit(driver, 32 * MB)
            swap = setting(driver, "memory.memsw.limit_in_bytes", "memory.swap.max")
            self.assertEqual(swap, 0 if V2 else 32 * MB)  # On v1 it counts the memory too.

        self.api.configure_scheduler(MemoryOversubscriptionEnabled=True)
        for most, hard in ((200, 200 * MB), (-1, UNLIMITED)):
            tasks = [limited(d, f"{fill(48)} || exit; {REST}", f"{d}{most}", MemoryMaxMB=most)
                     for d in DRIVERS]
            self.api.run(service(*tasks, name=f"most{most}"))
            for task in tasks:
                self.assert_hard_limit(task["Name"], hard)
                if V2:  # Newer kernels ignore the soft limit of v1.
                    self.assertEqual(setting(task["Name"], None, "memory.low"), 32 * MB)
        self.assert_end("exec", f"exec {fill(48)}", True, MemoryMaxMB=40)

    def test_kill_is_known_after_an_agent_crash(self):
        self.start_agent()
        script = f"sleep 600; exec {fill(48)}"
        alloc = self.api.run(service(limited("exec", script, "main")))
        sleeper = resting()
        main = sleeper.parent()
        self.agent.kill()
        sleeper.kill()
        wait_until(lambda: not main.alive(), "the kill")
        self.agent.start()
        (end,) = events(self.api.wait_for_status(alloc, "failed"), kind="Terminated")
        self.assertEqual(end["Details"]["oom_killed"], "true")
        wait_until(lambda: not cgroups_of(alloc), "its cgroups to go")


class Cpu(IsolationCase):
    def test_is_a_weight_and_no_cap(self):
        self.start_agent(client="cpu_total_compute = 1000000")
        weights = {1: (2, 1), 2000: (2000, 77), 300000: (262144, 10000)}  # On v1, and on v2.
        self.api.run(service(
            *(limited(d, name=f"{d}{cpu}", CPU=cpu) for d in DRIVERS for cpu in weights)))
        for driver in DRIVERS:
            for cpu, weight in weights.items():
                self.assertEqual(setting(f"{driver}{cpu}", "cpu.shares", "cpu.weight"), weight[V2])

    def test_share_holds_after_the_agents_restart(self):
        """On v1, systemd takes it away when the agent's unit is given more controllers."""
        self.start_agent()
        alloc = self.api.run(service(limited("raw_exec", name="main", CPU=300)))
        self.api.wait_for_status(alloc, "running")
        share = setting("main", "cpu.shares", "cpu.weight")
        self.agent.kill()
        for group in [g for g in cgroups_of(alloc) if (g / "cpu.shares").exists()]:
            for pid in (group / "cgroup.procs").read_text().split():
                (group.parents[1] / "cgroup.procs").write_text(pid)
            group.rmdir()
        self.agent.start()
        wait_until(lambda: any("drover.slice" in g.parts and (g / name).exists()
                               and int((g / name).read_text()) == share
                               for g in resting().cgroups()
                               for name in ("cpu.shares", "cpu.weight")), "its share")
        self.api.stop()
        wait_until(lambda: not cgroups_of(alloc), "its cgroups to go")

    @unittest.skipUnless(len(CORES) == 2, "needs two cores")
    def test_others_leave_a_held_core_and_return(self):
        def cores(name):
            return os.sched_getaffinity(resting(name).pid) & set(CORES)

        def wait_for_others(names, expected):
            wait_until(
                lambda: all(cores(name) == expected for name in names),
                lambda: f"{expected}, not {[cores(name) for name in names]}")

        self.start_agent(client=f'reservable_cores = "{CORES[0]},{CORES[1]}"')
        self.api.run(service(*map(limited, DRIVERS)))
        others = list(DRIVERS)
        for driver in DRIVERS:
            wait_for_others(others, set(CORES))
            widen = f"taskset -pc {CORES[0]},{CORES[1]} $$; {REST}"
            self.api.run(service(limited(driver, widen, "holder", Cores=1), name=driver))
            (held,) = os.sched_getaffinity(resting("holder").pid)
            others.append(f"late-{driver}")
            self.api.run(service(limited(driver, name=others[-1]), name=others[-1]))
            wait_for_others(others, set(CORES) - {held})
            if driver == "exec":
                self.agent.kill()
                self.agent.start()
                self.assertEqual(cores("exec"), set(CORES) - {held})
            self.api.stop(driver)
            self.api.wait_for_alloc("complete", driver)
        wait_for_others(others, set(CORES))


class Pids(IsolationCase):
    def test_default_and_own_limit(self):
        self.start_agent()
        self.api.run(service(*map(limited, DRIVERS)))
        limits = [setting(driver, "pids.max", "pids.max") for driver in DRIVERS]
        self.assertEqual(limits, [UNLIMITED, 16384])
        # Unlike Bash, sh gives up at the first fork that fails.
        script = "exec sh -c 'for n in 2 3 4 5 6 7 8 9; do sleep 60 & echo $n; done'"
        for driver in DRIVERS:
            self.finish("failed", limited(driver, script, "main", {"pids_limit": 5}))
            self.assertEqual(self.api.logs(self.alloc).split()[-1], "5", driver)

    def test_plugin_gives_the_default_and_the_ceiling(self):
        self.start_agent(extra=plugin("exec", "pids_limit = 50") + plugin(
            "raw_exec", "enabled = true\npids_limit = 50"))
        self.api.run(service(*map(limited, DRIVERS)))
        for driver in DRIVERS:
            self.assertEqual(setting(driver, "pids.max", "pids.max"), 50)
            greedy = limited(driver, "true", "main", {"pids_limit": 51})
            self.assert_cannot_start(greedy, "pids_limit", "50")


class Usage(IsolationCase):
    def stats(self, alloc):
        return self.api.get(f"/v1/client/allocation/{alloc['ID']}/stats")

    def test_allocation_and_node(self):
        def measured():
            stats = self.stats(alloc)
            found = {name: task["ResourceUsage"] for name, task in stats["Tasks"].items()}
            ready = all(
                found[d]["MemoryStats"]["RSS"] > 40 * MB and found[d]["CpuStats"]["Percent"] > 5
                for d in DRIVERS)
            return ready and (stats["ResourceUsage"], found)

        self.start_agent()
        script = """
            head -c 8M /dev/zero > local/cached
            dd if=/dev/zero bs=40M count=1 | sleep 600 &
            while :; do :; done
        """
        busy = [limited(driver, script, MemoryMB=100) for driver in DRIVERS]
        alloc = self.api.run(service(*busy, limited("exec", name="quiet")))
        resting("quiet")
        total, tasks = wait_until(measured, lambda: f"usage in {self.stats(alloc)}")
        for driver in DRIVERS:
            memory, cpu = tasks[driver]["MemoryStats"], tasks[driver]["CpuStats"]
            self.assertLess(memory["RSS"], 48 * MB)
            self.assertGreater(memory["Cache"], 7 * MB)
            self.assertGreater(memory["Usage"], 47 * MB)
            self.assertLessEqual({"RSS", "Cache", "Swap", "Usage"}, set(memory["Measured"]))
            self.assertLess(cpu["Percent"], 150)
            self.assertGreater(cpu["TotalTicks"], 0)
            self.assertEqual((memory["Swap"], cpu["ThrottledPeriods"]), (0, 0))
            self.assertEqual(tasks[driver]["Processes"], 3)
        self.assertEqual(tasks["quiet"]["CpuStats"]["Percent"], 0)
        self.assertEqual(total["Processes"], 7)
        self.assertEqual(
            total["MemoryStats"]["RSS"], sum(t["MemoryStats"]["RSS"] for t in tasks.values()))
        self.assertGreater(self.api.get("/v1/client/stats")["Memory"]["Used"], 80 * MB)

    def check_commands(self, cli):
        self.start_agent()
        script = "dd if=/dev/zero bs=40M count=1 | sleep 600"
        alloc = self.api.run(service(limited("exec", script, MemoryMB=100)))
        wait_until(
            lambda: self.stats(alloc)["ResourceUsage"]["MemoryStats"]["RSS"] > 40 * MB, "the fill")
        text = cli()("alloc", "status", "-stats", alloc["ID"]).stdout
        self.assertRegex(text, r"\b4\d(\.\d+)? MiB")
        for fact in ("RSS", "Cache", "Throttled"):
            self.assertIn(fact, text)
        text = cli()("node", "status", "-stats", alloc["NodeID"]).stdout
        self.assertRegex(text, r"(?s)Host Resource Utilization.*iB/.*CPU Stats.*cpu0.*\d%")

    def test_drover_commands(self):
        self.check_commands(lambda: self.drover)

    def test_nomad_commands(self):
        self.check_commands(lambda: self.nomad)


class Lifetime(IsolationCase):
    def test_each_run_has_a_cgroup_and_none_is_left(self):
        self.start_agent()
        for driver in DRIVERS:
            alloc = self.api.run(service(limited(driver), name=driver, RestartPolicy=restarts(1)))
            first = resting(driver)
            before = cgroups_of(alloc)
            self.assertTrue(before)
            first.kill()
            second = resting(driver, other_than=first)
            wait_until(lambda: not any(map(Path.exists, before)), f"{before} to go")
            self.assertLessEqual(set(cgroups_of(alloc)), second.cgroups())
            second.parent().kill()
            self.api.wait_for_status(alloc, "failed")
            wait_until(lambda: not cgroups_of(alloc), "the cgroups of a killed shim to go")

            self.assert_cannot_start(limited(driver, name="main", config={"work_dir": "/absent"}))
            wait_until(lambda: not cgroups_of(self.alloc), "the cgroups of a failed start to go")

    def test_without_root_there_is_usage_but_no_limit(self):
        self.start_agent(dev=True, user=nobody())
        alloc = self.api.run(service(limited("raw_exec", f"{fill(48)} || exit; {REST}")))
        resting("raw_exec")
        self.assertEqual(cgroups_of(alloc), [])
        usage = self.api.get(f"/v1/client/allocation/{alloc['ID']}/stats")["ResourceUsage"]
        self.assertGreater(usage["MemoryStats"]["RSS"], 0)
