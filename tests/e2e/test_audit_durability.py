"""An enforced audit line is on the disk before its answer leaves. strace shows the order."""

import re
import shutil
import unittest

from harness import processes
from harness.acl import AclCase
from harness.waiting import wait_until

STEPS = {
    "line": r"write\w*\(\d+<.*/audit\.log>.*/v1/var/marked",
    "sync": r"f(data)?sync\(\d+<.*/audit\.log>",
    "answer": r"HTTP/1\.1 200",
}


@unittest.skipUnless(shutil.which("strace"), "needs strace")
class Enforced(AclCase):
    def trace(self, action):
        """The server's writes and syncs during the action, in the order in which they ended."""
        calls, errors = (self.sandbox.new_file("strace-", ".log") for _ in range(2))
        with errors.open("wb") as file:
            tracer = processes.spawn(
                ["strace", "-f", "-y", "-z", "-s", "1000", "-o", calls, "-e",
                 "trace=write,writev,pwrite64,sendmsg,sendto,fsync,fdatasync",
                 "-p", str(self.server.process.pid)], stderr=file)
        try:
            wait_until(lambda: errors.read_text().endswith("\n"), "strace to attach")
            if "attached" not in errors.read_text():
                self.skipTest(f"cannot trace: {' '.join(errors.read_text().split())}")
            action()
            wait_until(lambda: re.search(STEPS["answer"], calls.read_text()), "the answer's call")
        finally:
            tracer.terminate()  # LeakSanitizer fails in a process that is traced as it exits.
            tracer.wait()
        return calls.read_text().splitlines()

    def test_line_is_synced_before_the_answer(self):
        calls = self.trace(lambda: self.api.put_variable("marked", a="b"))
        steps = [name for call in calls for name, mark in STEPS.items() if re.search(mark, call)]
        self.assertRegex(" ".join(steps), r"^(sync )*line( sync)+ answer")
