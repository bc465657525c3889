"""1,000 termination hooks at once: held through an outage of the cluster, and then drained.

The hooks have AWS's shortest heartbeat timeout. AWS is the stand-in of the end-to-end tests, served
by this process, and ends any instance whose heartbeat is late. The outage is a frozen server, the
kind that ties up most of the handler: its calls get neither an answer nor a refusal. Every node is
fake, and has one allocation to stop.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from time import sleep, time

from agent import Agent, free_ports, fresh_agent
from api import LOOPBACK, job, wait_until
from fleet import CPU_MHZ, DATACENTERS, start_fleet
from processes import cpu_seconds, peak_memory_mib
from scenarios import SLEEP, Figure, Scenario, expect, wait_for_tasks

HOOKS = 1000
HEARTBEAT_TIMEOUT = 30
OUTAGE_SECONDS = 100
E2E = Path(__file__).resolve().parent.parent / "tests/e2e"


def fill_fleet(agent: Agent) -> None:
    agent.wait_for_node()
    start_fleet(agent, HOOKS, "-meta", "unique.platform.aws.instance-id=i-{n}")
    jobs = [job(f"app-{number}", SLEEP, DATACENTERS, cpu=CPU_MHZ) for number in range(HOOKS)]
    agent.api.register_all(jobs, connections=8)
    wait_for_tasks(agent, "Running", HOOKS)


def hooks(binary: str) -> Iterator[Figure]:
    # Here, so that the other scenarios need nothing outside this folder.
    sys.path.append(str(E2E))
    from harness import autoscaling, aws_wire, balancers, lifecycle, sqs

    with (
        closing(sqs.Queue()) as queue,
        closing(balancers.Balancers()) as load_balancers,
        closing(autoscaling.AutoScaling(queue.send)) as scaling,
        fresh_agent(binary) as agent,
    ):
        fill_fleet(agent)
        scaling.put_hook(heartbeat_timeout=HEARTBEAT_TIMEOUT)
        metrics_port, closed_port = free_ports(2)
        env = lifecycle.isolated(os.environ, agent.directory, f"http://{LOOPBACK}:{closed_port}")
        env |= aws_wire.KEYS.env | lifecycle.endpoints(queue, scaling, load_balancers)
        flags = lifecycle.as_flags(
            region=aws_wire.REGION, queue_name=sqs.QUEUE, data_dir=agent.directory / "handler",
            address=f"http://{LOOPBACK}:{agent.api.port}", log_level="warning",
            metrics_address=f"{LOOPBACK}:{metrics_port}")
        with (agent.directory / "log").open("ab") as log:
            handler = subprocess.Popen(
                [binary, "lifecycle", "serve", *flags], env=env, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log)
        wait_until(lambda: queue.calls, "call from the handler")

        agent.process.send_signal(signal.SIGSTOP)
        began, cpu_at_start = time(), cpu_seconds(handler.pid)
        instances = [scaling.terminate(f"i-{number}") for number in range(HOOKS)]
        sleep(OUTAGE_SECONDS)
        returned, cpu_at_return = time(), cpu_seconds(handler.pid)
        agent.process.send_signal(signal.SIGCONT)
        expect("early completions", len(scaling.calls_to("CompleteLifecycleAction")), 0)
        wait_until(lambda: all(each.ending for each in instances), "end of the hooks", timeout=600)

        missed = sum(each.ending == autoscaling.HEARTBEAT_TIMEOUT for each in instances)
        longest_gap = max(
            later - earlier for each in instances
            for earlier, later in pairwise([each.held_at, *each.heartbeats, each.ended_at]))
        yield Figure(f"missed heartbeats, of {HOOKS} hooks", missed, "hooks")
        yield Figure("longest gap between heartbeats", longest_gap, "s")
        yield Figure("handler's peak memory (RSS)", peak_memory_mib(handler.pid), "MiB")
        busy = (cpu_at_return - cpu_at_start) / (returned - began)
        yield Figure("handler's CPU during the outage", busy * 100, "% core")
        yield Figure("handler's CPU for the drains", cpu_seconds(handler.pid) - cpu_at_return, "s")
        last = max(each.ended_at for each in instances)
        yield Figure("last completion, from the API's return", last - returned, "s")
        expect("hooks continued", sum(each.ending == "CONTINUE" for each in instances), HOOKS)
        expect("allocations left running", agent.api.allocation_totals()["Running"], 0)


TERMINATIONS: dict[str, Scenario] = {"hooks": hooks}
