"""The metrics that dashboards use, and how to read them from an agent."""

import re
from pathlib import Path

from e2e.harness.metrics import LABEL

WEB_JOB = str(Path(__file__).with_name("web.nomad.hcl"))


def family(prefix, names):
    return [f"nomad.{prefix}.{name}" for name in names.split()]


# These have values that follow from the jobs alone.
EXACT = [
    *family("client.allocated", "cpu memory disk"),
    *family("client.unallocated", "cpu memory"),
    *family("client.allocations", "running pending terminal blocked migrating"),
    *family("client.allocs", "running restart failed complete cpu.allocated memory.allocated"),
    *family("nomad.job_summary", "queued running failed lost complete starting unknown"),
    *family("nomad.job_status", "pending running dead"),
    *family("nomad.blocked_evals", "total_blocked total_escaped memory"),
    "nomad.nomad.heartbeat.active",
]
MEASURED = [
    *family("client", "uptime unallocated.disk"),
    *family("client.host.memory", "total available used free"),
    *family("client.host.cpu", "idle user system total total_percent"),
    *family("client.host.disk", "size available used used_percent inodes_percent"),
    *family("client.allocs.cpu", "total_percent user system total_ticks"),
    *family("client.allocs.cpu", "throttled_periods throttled_time"),
    "nomad.client.allocs.memory.rss",
    "nomad.nomad.blocked_evals.cpu",
]


class Scrape:
    """One reading in Prometheus' form, which is asked by the dotted names."""

    def __init__(self, case):
        self._text = case.api.request("GET", "/v1/metrics", format="prometheus").text

    def kind(self, name):
        found = re.search(rf"^# TYPE {name.replace('.', '_')} (\w+)$", self._text, re.M)
        return found and found[1]

    def series(self, name, **wanted):
        """Pairs of labels and a value. Nomad also keeps those from before its node was ready."""
        lines = re.findall(rf"^{name.replace('.', '_')}(\{{.*\}})? (\S+)$", self._text, re.M)
        found = [(dict(LABEL.findall(labels)), float(value)) for labels, value in lines]
        return [
            (labels, value) for labels, value in found
            if labels.get("node_status", "ready") == "ready" and wanted.items() <= labels.items()]

    def total(self, name, **wanted):
        return sum(value for _, value in self.series(name, **wanted))

    def present(self):
        return [name for name in (*EXACT, *MEASURED) if self.series(name)]


def wait_for_totals(case, *conditions):
    """Each condition is a name, labels and their sum. Returns a scrape that meets them all."""
    def unmet(scrape):
        return [
            (name, labels, scrape.total(name, **labels)) for name, labels, total in conditions
            if scrape.total(name, **labels) != total]

    def meeting():
        scrape = Scrape(case)
        return None if unmet(scrape) else scrape

    return case.wait_until(meeting, lambda: f"other values of {unmet(Scrape(case))}")
