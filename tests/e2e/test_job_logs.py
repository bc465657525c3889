"""`drover job logs`: one labelled stream of all of a job's allocations."""

import re
from collections import defaultdict

from harness.case import AgentCase
from harness.cluster import ClusterCase
from harness.jobs import POLITE, batch, group, hook, on, restarts, service, task, unplaceable
from harness.waiting import wait_until

LINE = re.compile(r"(\S+\[\d+\]\.\S+ +[0-9a-f]{8}) +\| ?(.*)")


def label(alloc, task_name="main"):
    return f"{alloc['Name'].partition('.')[2]}.{task_name} {alloc['ID'][:8]}"


def by_label(text):
    """The labelled lines, without their labels."""
    found = defaultdict(list)
    for match in filter(None, map(LINE.fullmatch, text.split("\n")[:-1])):
        found[" ".join(match[1].split())].append(match[2])
    return dict(found)


def numbers(first, last):
    return [str(n) for n in range(first, last + 1)]


class Following:
    def follow(self, *flags):
        self.output = self.sandbox.new_file("logs-", ".txt")
        self.follower = self.drover.spawn("job", "logs", "-f", *flags, "app", output=self.output)

    def wait_for_line(self, alloc, line):
        wait_until(
            lambda: line in by_label(self.output.read_text()).get(label(alloc), []),
            lambda: f"{line} in {self.output.read_text()[-1000:]}")

    def assert_ends_with(self, expected):
        wait_until(lambda: self.follower.poll() is not None, "the end of job logs")
        text = self.output.read_text()
        self.assertEqual(self.follower.returncode, 0, text[-1000:])
        found = by_label(text)
        sizes = {name: (len(lines), lines[:3], lines[-3:]) for name, lines in found.items()}
        self.assertTrue(found == expected, sizes)


class JobLogs(Following, AgentCase):
    def logs(self, *flags):
        output = self.drover("job", "logs", *flags, "app")
        return by_label(output.stdout), by_label(output.stderr)

    def test_labels_and_flags(self):
        script = "seq 3; echo $NOMAD_TASK_NAME$NOMAD_ALLOC_INDEX >&2"
        groups = [group(task(script), task(script, "side"), name="back"),
                  group(task(script), name="front", Count=2)]
        self.api.register(batch() | {"TaskGroups": groups})
        back, *front = sorted(self.api.wait_for_allocs("complete", 3), key=label)
        errors = {
            label(back): ["main0"], label(back, "side"): ["side0"],
            label(front[0]): ["main0"], label(front[1]): ["main1"]}
        lines = dict.fromkeys(errors, numbers(1, 3))
        self.assertEqual(self.logs(), (lines, errors))
        self.assertEqual(self.logs("-f"), (lines, errors))
        self.assertEqual(self.logs("-stdout"), (lines, {}))
        self.assertEqual(self.logs("-stderr"), ({}, errors))
        self.assertEqual(self.logs("-n", "2"), (dict.fromkeys(errors, ["2", "3"]), errors))
        self.assertEqual(list(self.logs("-task", "side")[0]), [label(back, "side")])
        self.assertCountEqual(self.logs("-group", "front")[0], map(label, front))
        self.assertEqual(list(self.logs("-group", "back", "-task", "main")[0]), [label(back)])

    def test_mistakes(self):
        self.api.register(unplaceable())
        self.assertEqual(self.logs(), ({}, {}))
        for *arguments, mention in (
            ("absent", "absent"), ("-task", "absent", "app", "absent"),
            ("-group", "absent", "app", "absent"), ("-n", "few", "app", "few"),
        ):
            with self.subTest(arguments):
                self.assertIn(mention, self.drover("job", "logs", *arguments, code=1).stderr)

    def test_odd_lines(self):
        script = "printf 'first\\n\\n%0200000d\\nlast' 0"
        alloc = self.api.run(batch(task(script)), "complete")
        lines = ["first", "", "0" * 200000, "last"]
        for flags, expected in (([], lines), (["-f"], lines), (["-n", "2"], lines[2:])):
            self.assertTrue(self.logs(*flags)[0] == {label(alloc): expected}, flags)

    def test_tasks_that_have_not_started_do_not_hold_it_up(self):
        self.api.register(service(task(), hook(f"echo early; {POLITE}", "setup", "prestart")))
        self.journal.process("setup")
        (alloc,) = self.api.allocs()
        wait_until(lambda: self.api.logs(alloc, task="setup"), "the output")
        self.assertEqual(self.logs(), ({label(alloc, "setup"): ["early"]}, {}))

    def test_lines_stay_whole(self):
        script = "echo ready; printf half; gate rest; echo ' and half'; seq 20000; printf last"
        self.api.register(batch(task(script), Count=3))
        allocs = self.api.wait_for_allocs("running", 3)
        self.follow()
        for alloc in allocs:
            self.wait_for_line(alloc, "ready")
        self.journal.open_gate("rest")
        lines = ["ready", "half and half", *numbers(1, 20000), "last"]
        self.assert_ends_with(dict.fromkeys(map(label, allocs), lines))

    def test_follows_restarts_and_replacements_until_the_job_is_dead(self):
        script = "trap 'sleep 0.2; echo bye; exit' INT; echo hello; note start; idle"
        self.api.register(unplaceable())
        self.follow()
        old = self.api.run(service(task(script), RestartPolicy=restarts(1)))
        self.wait_for_line(old, "hello")
        self.journal.process().kill()
        self.journal.process(nth=2)
        self.api.put(f"/v1/allocation/{old['ID']}/stop")
        self.journal.process(nth=3)
        new = self.api.allocs()[-1]
        self.wait_for_line(new, "hello")
        self.api.stop()
        self.assert_ends_with({label(old): ["hello", "hello", "bye"], label(new): ["hello", "bye"]})

    def test_ends_when_the_job_is_purged(self):
        alloc = self.api.run(service(task(f"seq 5; (gate more; echo 6) & {POLITE}")))
        wait_until(lambda: self.api.logs(alloc), "the output")
        self.follow("-n", "2")
        self.wait_for_line(alloc, "5")
        self.journal.open_gate("more")
        self.wait_for_line(alloc, "6")
        self.api.stop(purge="true")
        self.assert_ends_with({label(alloc): numbers(4, 6)})

    def assert_rides_out_a_crash(self, last, kept):
        script = f"""
            seq 200000; printf 200; gate down; echo 001; seq 200002 {last}; note written
            gate up; echo end"""
        limits = {"MaxFiles": kept, "MaxFileSizeMB": 1}
        alloc = self.api.run(batch(task(script, LogConfig=limits)))
        self.follow()
        self.wait_for_line(alloc, "200000")
        self.agent.kill()
        self.journal.open_gate("down")
        self.journal.wait_for("main written")
        self.agent.start()
        self.journal.open_gate("up")
        self.assert_ends_with({label(alloc): [*numbers(1, last), "end"]})

    def test_agent_crash_leaves_no_gap_or_repeat(self):
        self.assert_rides_out_a_crash(200100, kept=5)

    def test_agent_crash_while_the_oldest_file_is_rotated_away(self):
        self.assert_rides_out_a_crash(350000, kept=2)


class AcrossNodes(Following, ClusterCase):
    def test_node_that_is_away_holds_up_no_other(self):
        one, _ = self.start_client("one"), self.start_client("two")
        script = "echo 1; gate more; echo 2; gate end"
        groups = [group(task(script), name=name, **on(name)) for name in ("one", "two")]
        self.api.register(batch() | {"TaskGroups": groups})
        away, near = sorted(self.api.wait_for_allocs("running", 2), key=label)
        self.follow()
        self.wait_for_line(away, "1")
        one.kill()
        self.journal.open_gate("more")
        self.wait_for_line(near, "2")
        output = self.drover("job", "logs", "app", code=1)
        self.assertEqual(by_label(output.stdout), {label(near): ["1", "2"]})
        self.assertIn(away["ID"][:8], output.stderr)
        one.start()
        self.journal.open_gate("end")
        self.assert_ends_with({label(away): ["1", "2"], label(near): ["1", "2"]})
