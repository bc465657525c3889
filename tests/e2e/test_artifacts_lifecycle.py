"""A download among stops, crashes and restarts, and what the user is told of it."""

import time

from harness import processes
from harness.api import events
from harness.artifacts import FAILED, ArtifactCase, artifact, contents
from harness.case import ShowsFacts
from harness.jobs import POLITE, SECOND, restarts, service, task
from harness.waiting import wait_for_exit, wait_until
from harness.web import dripping, hanging, reply

JOB_FILE = """
job "app" {
  update { max_parallel = 0 }
  group "group" {
    restart {
      delay = "1m"
    }
    task "main" {
      driver = "raw_exec"
      artifact {
        source = "%s"
        headers { X-Token = "t0" }
        options { filename = "named" }
      }
      config {
        command = "/bin/sleep"
        args    = ["600"]
      }
    }
  }
}
"""


class Lifecycle(ShowsFacts, ArtifactCase):
    @property
    def cli(self):
        return self.drover

    def start_hanging(self):
        """The second request is answered. Returns the allocation and the process that fetches."""
        self.start_agent()
        url = self.web.serve("/file", hanging, b"whole")
        self.api.register(service(task(Artifacts=[artifact(url)], KillTimeout=30 * SECOND)))
        self.api.wait_for_event("Downloading Artifacts")
        wait_until(lambda: self.web.visits, "the request")
        (fetcher,) = (p for p in processes.descendants() if p.name == "drover-fetch")
        return self.api.wait_for_alloc("pending"), fetcher

    def test_stop_ends_a_download_at_once(self):
        alloc, fetcher = self.start_hanging()
        self.assertFalse((self.task_dir(alloc) / "local/file").exists())
        self.assert_shows(["why", "app"], "/file")
        began = time.time()
        self.api.stop()
        alloc = self.api.wait_for_status(alloc, "complete")
        self.assert_on_time(wait_for_exit(fetcher) - began, 0)
        self.assertEqual((self.journal.story(), events(alloc, kind=FAILED)), ([], []))
        self.assert_nothing_left(alloc)

    def assert_fetched_afresh(self, alloc):
        self.journal.process()
        self.assertEqual(events(self.api.wait_for_status(alloc, "running"), kind=FAILED), [])
        files = contents(self.agent.alloc_dir(alloc))
        files = {name: data for name, data in files.items() if data}
        self.assertEqual(files, {"main/local/file": b"whole"})

    def test_download_ends_with_a_crash_and_begins_again(self):
        alloc, fetcher = self.start_hanging()
        self.agent.kill()
        wait_for_exit(fetcher)
        self.agent.start()
        self.assert_fetched_afresh(alloc)

    def test_download_does_not_hold_up_the_agent(self):
        alloc, fetcher = self.start_hanging()
        began = time.time()
        self.agent.terminate()
        self.assert_on_time(wait_for_exit(fetcher) - began, 0)
        self.agent.start()
        self.assert_fetched_afresh(alloc)

    def test_killed_download_is_a_failure(self):
        _, fetcher = self.start_hanging()
        fetcher.kill()
        self.assert_failed("app", "drover-fetch")

    def test_time_limit_is_for_the_whole(self):
        self.start_agent('http_read_timeout = "1s"')
        began = time.time()
        urls = self.web.serve("/hanging", hanging), self.web.serve("/dripping", dripping)
        for job_id in list(map(self.launch, urls)):
            self.assert_failed(job_id, "http_read_timeout")
        self.assert_on_time(time.time() - began, 1)
        self.assertEqual(len(self.web.visits), 2)

    def test_not_fetched_again_at_a_restart(self):
        self.start_agent()
        blocks = [artifact(self.web.serve("/file", b"0"))]
        alloc = self.api.run(service(
            task(f"printf + >> local/file; {POLITE}", Artifacts=blocks), RestartPolicy=restarts(1)))
        self.journal.process().kill()
        self.journal.process(nth=2)
        self.agent.kill()
        self.agent.start()
        self.api.put(f"/v1/client/allocation/{alloc['ID']}/restart", {})
        self.journal.process(nth=3)
        self.assertEqual(contents(self.task_dir(alloc) / "local"), {"file": b"0+++"})
        self.assertEqual(len(self.web.visits), 1)

    def test_failure_is_charged_to_the_restart_policy(self):
        self.start_agent()
        first = self.web.serve("/first", b"1")
        second = self.web.serve("/second", reply(404), reply(404), b"2")
        alloc = self.outcome(self.launch(first, second, RestartPolicy=restarts(2)), "complete")
        self.assertEqual(contents(self.task_dir(alloc) / "local"), {"first": b"1", "second": b"2"})
        self.assertEqual(len(self.web.visits_to("/first")), 1)
        self.assert_failed(self.launch(f"{self.web.url}/absent", RestartPolicy=restarts(1)), "404")
        self.assertEqual(len(self.web.visits_to("/absent")), 2)

    def test_changed_artifact_replaces_the_allocation(self):
        self.start_agent()
        for nth, name in enumerate(("old", "new"), 1):
            self.api.register(service(task(Artifacts=[artifact(self.web.serve(f"/{name}", b"1"))])))
            self.journal.process(nth=nth)
        _, new = self.api.allocs()
        self.assertEqual(contents(self.task_dir(new) / "local"), {"new": b"1"})

    def test_cause_is_shown_by_job_run_and_why(self):
        self.start_agent()
        path = self.sandbox.write("app.hcl", JOB_FILE % f"{self.web.url}/absent")
        self.assert_shows(["job", "run", path], "/absent", "404", code=1)
        self.assert_shows(["why", "app"], "/absent", "404")
        self.assert_shows(["alloc", "status", self.api.allocs()[0]["ID"]], FAILED, "404")

    def test_job_file_with_either_command(self):
        self.start_agent()
        for name, cli in (("one", self.drover), ("two", self.nomad)):
            url = self.web.serve(f"/{name}", name.encode())
            cli("job", "run", self.sandbox.write("app.hcl", JOB_FILE % url))
            alloc = self.api.wait_for_status(self.api.allocs()[-1], "running")
            self.assertEqual(contents(self.task_dir(alloc) / "local"), {"named": name.encode()})
            self.assertEqual(self.web.visits[-1].headers["X-Token"], "t0")
            self.assertIn("Downloading Artifacts", cli("alloc", "status", alloc["ID"]).text)
