"""Metrics that are pushed. The parity cases cover their names and the form of each line."""

import time
from contextlib import closing

from harness import collectors
from harness.case import Case
from harness.jobs import batch, restarts, service, task
from harness.waiting import wait_until

RUNNING = "nomad.client.allocations.running"
STARTS = "nomad.client.allocs.running"
LARGEST_DATAGRAM = 1432


def value(line):
    return float(line.partition("|")[0].rpartition(":")[2])


class Pushing(Case):
    def collector(self, listen=collectors.udp, port=0):
        return self.enterContext(closing(listen(port)))

    def start_pushing(self, settings, interval="100ms"):
        self.start_agent(
            name="one", extra=f'telemetry {{\ncollection_interval = "{interval}"\n{settings}\n}}')

    def wait_for_rounds(self, sink, count):
        due = len(sink.lines(RUNNING)) + count
        wait_until(lambda: len(sink.lines(RUNNING)) >= due, f"{count} more rounds")

    def test_every_sink_follows_a_gauge(self):
        sinks = self.collector(), self.collector(collectors.tcp), self.collector()
        keys = "statsd_address", "statsite_address", "datadog_address"
        self.start_pushing("\n".join(f'{key} = "{s.address}"' for key, s in zip(keys, sinks)))
        for sink in sinks:
            self.assertEqual(value(sink.wait_for(RUNNING)), 0)
        self.api.register(service(Count=2))
        for sink in sinks:
            wait_until(lambda: value(sink.lines(RUNNING)[-1]) == 2, "two running allocations")

    def test_counter_sends_each_increment_once(self):
        sink = self.collector()
        self.start_pushing(f'statsd_address = "{sink.address}"')
        self.api.run(batch(task("exit 1"), RestartPolicy=restarts(2)), "failed")
        self.wait_for_rounds(sink, 3)
        self.assertEqual(sum(map(value, sink.lines(STARTS))), 3)
        self.assertEqual({line[-2:] for line in sink.lines(STARTS)}, {"|c"})

    def test_datagrams_are_small_and_hold_whole_lines(self):
        sink = self.collector()
        self.start_pushing(f"""
            statsd_address             = "{sink.address}"
            publish_node_metrics       = true
            publish_allocation_metrics = true""")
        self.api.run(service())
        sink.wait_for("nomad.client.allocs.memory.rss")
        self.assertLessEqual(max(map(len, sink.messages)), LARGEST_DATAGRAM)
        for line in sink.lines():
            self.assertRegex(line, r"^[^:| ]+:-?\d+\.\d{6}\|(g|c|ms)$")

    def test_a_name_cannot_break_a_line(self):
        statsd, datadog = self.collector(), self.collector()
        self.start_pushing(
            f'statsd_address = "{statsd.address}"\ndatadog_address = "{datadog.address}"')
        self.api.run(service(task("exec sleep 600", name="a:b|c,d e")))
        self.assertRegex(statsd.wait_for(STARTS), r"^[^:| ]+:1\.000000\|c$")
        _, kind, tags = datadog.wait_for(STARTS).split("|")
        self.assertEqual(
            (kind, [tag.partition(":")[0] for tag in tags.split(",")]),
            ("c", ["#job", "task_group", "alloc_id", "task", "namespace", "host"]))

    def test_rounds_keep_to_the_interval(self):
        sink = self.collector()
        self.start_pushing(f'statsd_address = "{sink.address}"', interval="500ms")
        began = time.monotonic()
        self.wait_for_rounds(sink, 4)
        self.assert_on_time(time.monotonic() - began, 1)

    def test_filter_holds_for_drovers_own_names_too(self):
        sink = self.collector()
        self.start_pushing(f"""
            datadog_address = "{sink.address}"
            filter_default  = false
            prefix_filter   = ["+{RUNNING}"]""")
        self.wait_for_rounds(sink, 2)
        self.assertEqual({line.partition(":")[0] for line in sink.lines()}, {RUNNING})

    def test_sinks_that_are_away_hold_nothing_up_and_are_found_later(self):
        first = self.collector(collectors.tcp)
        self.start_pushing(
            f'statsite_address = "{first.address}"\nstatsd_address = "{first.address}"')
        first.wait_for(RUNNING)
        first.close()
        self.api.run(service())
        for listen in collectors.tcp, collectors.udp:
            self.collector(listen, first.port).wait_for(RUNNING, ":1.")

    def test_validate_refuses_what_could_not_start(self):
        for setting, mention in (
            ('prefix_filter = ["nomad.client"]', "+"), ('statsd_address = "a:b:c"', "HOST:PORT"),
            ('collection_interval = "soon"', "duration")
        ):
            with self.subTest(setting):
                path = self.sandbox.write("tried.hcl", f"""
                    data_dir = "/srv/agent"
                    server {{ enabled = true }}
                    telemetry {{ {setting} }}""")
                self.assertIn(mention, self.drover("config", "validate", path, code=1).text)
