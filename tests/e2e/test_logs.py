"""Capturing, rotating and serving a task's output."""

import base64
import json
from contextlib import closing

from harness.case import AgentCase
from harness.jobs import POLITE, batch, restarts, service, task
from harness.waiting import wait_until

MIB = 2**20


def numbers(last):
    """What `seq` prints."""
    return "".join(f"{n}\n" for n in range(1, last + 1))


class Logs(AgentCase):
    def log_files(self, alloc):
        files = (self.agent.alloc_dir(alloc) / "alloc/logs").glob("main.stdout.*")
        return sorted(files, key=lambda path: int(path.suffix[1:]))

    def test_streams_are_apart_and_offsets_count_from_either_end(self):
        alloc = self.api.run(batch(task("printf 0123456789; echo trouble >&2")), "complete")
        self.assertEqual(self.api.logs(alloc, "stderr"), "trouble\n")
        self.assertEqual(self.api.logs(alloc), "0123456789")
        self.assertEqual(self.api.logs(alloc, offset=3), "3456789")
        self.assertEqual(self.api.logs(alloc, origin="end", offset=3), "789")

    def test_restart_appends(self):
        alloc = self.api.run(batch(task("echo run; exit 1"), RestartPolicy=restarts(2)), "failed")
        self.assertEqual(self.api.logs(alloc), "run\n" * 3)

    def test_rotation_loses_nothing_within_the_limit(self):
        limits = {"MaxFiles": 5, "MaxFileSizeMB": 1}
        alloc = self.api.run(batch(task("seq 400000", LogConfig=limits)), "complete")
        self.assertEqual([path.suffix for path in self.log_files(alloc)], [".0", ".1", ".2"])
        self.assertTrue(self.api.logs(alloc) == numbers(400000), "the log differs from the output")

    def test_rotation_keeps_the_newest_files(self):
        limits = {"MaxFiles": 2, "MaxFileSizeMB": 1}
        alloc = self.api.run(batch(task("seq 800000", LogConfig=limits)), "complete")
        kept = [path.read_text() for path in self.log_files(alloc)]
        self.assertEqual(len(kept), 2)
        self.assertLessEqual(max(map(len, kept)), MIB)
        self.assertTrue(numbers(800000).endswith("".join(kept)), "the files are not the newest")

    def test_follow_crosses_a_rotation(self):
        script = f"echo first; gate more; seq 200000; {POLITE}"
        alloc = self.api.run(service(task(script, LogConfig={"MaxFiles": 5, "MaxFileSizeMB": 1})))
        query = "task=main&type=stdout&origin=start&offset=0&follow=true"
        with closing(self.api.connect()) as connection:
            connection.request("GET", f"/v1/client/fs/logs/{alloc['ID']}?{query}")
            frames = self.frames(connection.getresponse())
            self.assertEqual(next(frames), "first\n")
            self.journal.open_gate("more")
            expected, received = numbers(200000), ""
            while len(received) < len(expected):
                received += next(frames)
        self.assertTrue(received == expected, "the stream differs from the output")

    def test_follower_that_is_behind_gets_all_though_the_allocation_is_collected(self):
        # More than the connection holds, so the later files are not open at the collection.
        limits = {"MaxFiles": 40, "MaxFileSizeMB": 1}
        alloc = self.api.run(batch(task("seq 4000000", LogConfig=limits)), "complete")
        query = "task=main&type=stdout&follow=true&plain=true"
        with closing(self.api.connect()) as connection:
            connection.request("GET", f"/v1/client/fs/logs/{alloc['ID']}?{query}")
            response = connection.getresponse()
            collect = f"/v1/client/allocation/{alloc['ID']}/gc"
            wait_until(lambda: self.api.request("GET", collect).status == 200, "the collection")
            received = response.read().decode()
        self.assertTrue(received == numbers(4000000), "the stream differs from the output")
        wait_until(lambda: not self.agent.alloc_dir(alloc).exists(), "the files to go")

    def frames(self, response):
        """The data of each frame that has any. A frame holds no nested braces."""
        pending = b""
        while chunk := response.read1():
            *whole, pending = (pending + chunk).split(b"}")
            for text in whole:
                if data := json.loads(text + b"}").get("Data"):
                    yield base64.b64decode(data).decode()
