"""The release gave each pod its node's network. A set that it stored keeps that."""

import os

from harness import private_machine
from harness.isolation import resting
from harness.job_sets import container, job_set, pod, replicated
from harness.waiting import wait_until
from upgrading import SqliteUpgrade


def manifest(name, driver="exec", port=29500, **fields):
    main = container("exec sleep 600", name, ports=[{"containerPort": port}])
    spec = pod(main, runtimeClassName=driver, terminationGracePeriodSeconds=0)
    return job_set(replicated("work", spec, backoffLimit=5), name=name, **fields)


def is_on_node(process):
    return os.path.samefile(f"/proc/{process.pid}/ns/net", "/proc/self/ns/net")


# Without root there is no exec driver, and no namespace.
if os.geteuid() == 0:
    class PodNetworks(SqliteUpgrade):
        def setUp(self):
            private_machine.enter()
            super().setUp()

        def apply(self, cli, *arguments, **fields):
            path = self.sandbox.write_json("set.json", manifest(*arguments, **fields))
            cli("jobset", "run", "-detach", path)

        def test_stored_set_keeps_it_and_a_new_one_does_not(self):
            def apply_both(cli, **fields):
                self.apply(cli, "old", **fields)
                self.apply(cli, "contained", "docker", **fields)  # No node has this driver.

            def groups():
                return [self.api.get(f"/v1/job/{name}-work-0")["TaskGroups"][0]["Networks"]
                        for name in ("old", "contained")]

            apply_both(self.released)
            process = resting("old")
            self.upgrade_servers()
            before = groups()
            for cli in self.released, self.drover:
                apply_both(cli)
            self.apply(self.drover, "new", port=29501)
            wait_until(lambda: "new-work-0" in self.api.job_ids(), "the child")
            self.api.wait_for_reason("network", "new-work-0")
            self.assertEqual(self.sets.members("new"), [])

            for node in self.nodes:
                self.upgrade(node)
            self.assertFalse(is_on_node(resting("new")))
            apply_both(self.drover, ttlSecondsAfterFinished=600)
            self.restart(self.server)
            apply_both(self.drover, ttlSecondsAfterFinished=600)
            self.assertTrue(process.alive())
            self.assertEqual(groups(), before)

            self.sets.suspend("old")
            self.sets.wait_for_members("running", 0, "old")
            apply_both(self.drover, ttlSecondsAfterFinished=600, suspend=False)
            self.assertTrue(is_on_node(resting("old", other_than=process)))
