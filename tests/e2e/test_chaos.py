"""Seeded faults on real agents under load. In the end, the process table is the judge."""

import os
import random
import time
from collections import Counter

from harness import processes
from harness.case import slow
from harness.cluster import IMPATIENT, NetworkCase
from harness.jobs import SECOND, batch, service, task
from harness.waiting import wait_until

SEED = int(os.environ.get("DROVER_CHAOS_SEED", 1))
SECONDS = float(os.environ.get("DROVER_CHAOS_SECONDS", 30))
SERVICES = {
    "polite": "exec sleep 600",
    "stubborn": "trap '' INT TERM; exec sleep 600",
    "forking": "setsid sleep 600 & exec sleep 600",
}


class Chaos(NetworkCase):
    settings = IMPATIENT

    def setUp(self):
        super().setUp()
        self.dice = random.Random(SEED)
        self.nodes = [self.start_client(name) for name in ("one", "two", "three")]
        self.repairs = {}  # By the name of the agent that is broken.
        self.wanted = {}  # By job: the count and the release that were last acknowledged.
        self.batches = []

    def submit(self):
        name = self.dice.choice(list(SERVICES))
        count, release = self.dice.randint(1, 3), self.dice.choice("ab")
        main = task(SERVICES[name], KillTimeout=SECOND, Env={"RELEASE": release})
        self.api.register(service(main, name=name, Count=count))
        self.wanted[name] = count, release

    def submit_batch(self):
        self.batches.append(f"batch-{len(self.batches)}")
        self.api.register(batch(task("sleep 0.5; note $NOMAD_JOB_ID"), name=self.batches[-1]))

    def stop(self):
        name = self.dice.choice(list(SERVICES))
        self.api.stop(name, purge=self.dice.choice(["true", "false"]))
        self.wanted.pop(name, None)

    def collect(self):
        self.api.put("/v1/system/gc")

    def break_or_repair(self, agent):
        if repair := self.repairs.pop(agent.name, None):
            return repair()
        faults = [(agent.kill, agent.start if agent.is_server else agent.spawn)]
        faults += [(agent.freeze, agent.thaw)]
        faults += [] if agent.is_server else [(agent.host.cut, agent.host.heal)]
        fault, self.repairs[agent.name] = self.dice.choice(faults)
        fault()

    def living(self):
        """By allocation id, the job and the release of those that have a process."""
        found = {}
        for process in processes.descendants():
            variables = dict(entry.split("=", 1) for entry in process.environment() if "=" in entry)
            if "NOMAD_ALLOC_ID" in variables:
                found[variables["NOMAD_ALLOC_ID"]] = (
                    variables["NOMAD_JOB_ID"], variables.get("RELEASE"))
        return found

    def discrepancy(self):
        living = self.living()
        allocs = self.api.get("/v1/allocations")
        unended = {a["ID"]: a["ClientStatus"] for a in allocs if not a["Outcome"]}
        if unended != dict.fromkeys(living, "running"):
            return f"the server has {unended}, and the machines {living}"
        wanted = {(name, release): count for name, (count, release) in self.wanted.items()}
        if Counter(living.values()) != wanted:
            return f"{wanted} should run, and {Counter(living.values())} do"
        return None

    @slow
    def test_all_comes_right_once_the_faults_end(self):
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            if "server" not in self.repairs:
                self.dice.choice(
                    [self.submit, self.submit, self.submit_batch, self.stop, self.collect])()
            if self.dice.random() < 0.5 or "server" in self.repairs:
                self.break_or_repair(self.dice.choice([self.server, *self.nodes]))
            time.sleep(self.dice.choice([0, 0.02, 0.2, 1]))  # The length of an outage.
        for repair in self.repairs.values():
            repair()

        for node in self.nodes:
            self.probe(node)
        wait_until(lambda: not self.discrepancy(), lambda: f"seed {SEED}: {self.discrepancy()}")
        self.assertLessEqual(set(self.batches), {note.word for note in self.journal.notes()})

        self.server.end_all_work()
        self.assertEqual(self.living(), {})
        self.collect()
        for route in ("/v1/jobs", "/v1/allocations", "/v1/evaluations"):
            self.assertEqual(self.api.get(route), [], route)
        for node in self.nodes:
            wait_until(lambda: not any((node.data_dir / "alloc").iterdir()), "empty folders")
