"""The commands on nodes, pools and servers."""

import select
import subprocess

from parity.harness import Cluster

from ...api import jobs
from ...api.answers import each, only
from ..shell import Shell

CLUSTER = Cluster(alone=True)
NAMES = "{{range .}}{{.Name}} {{end}}"


def nodes(shell, node):
    shell.shows("node status", "", NAMES, each("Name"))
    shell.shows("node status", node, "{{.Status}} {{.Drain}}", only("ID", "Status"))
    shell.shows("node status -self", "", "{{.ID}}", only("ID"))
    shell.code("node status", f"node status -verbose -stats {node}", f"status {node}",
               "node status ffffffff", "node meta apply a=b c=d", "node meta apply -unset c",
               "node meta apply", "node meta apply -node-id ffffffff a=b", "node meta read")
    shell.shows("node meta read", "", "{{.Meta.a}}", only("Dynamic"))


def pools(shell):
    shell.write("pool.hcl", 'node_pool "extra" {\n description = "More"\n}\n')
    shell.code("node pool apply pool.hcl", "node pool apply none.hcl")
    shell.shows("node pool list", "", NAMES, each("Name"))
    shell.shows("node pool info", "extra", "{{.Description}}", only("Name", "Description"))
    shell.shows("node pool nodes", "default", NAMES, each("Name"))
    shell.shows("node pool jobs", "default", NAMES, each("ID"))
    shell.json("node pool nodes -json extra")
    shell.code(*(f"node pool {verb} none" for verb in ("info", "nodes", "jobs", "delete")))
    shell.code("node pool delete extra", "node pool delete default")


def servers(shell):
    shell.shows("server members", "", "{{range .}}{{.Name}} {{.Status}}{{end}}", only("Name"))
    configure = "operator scheduler set-config"
    shell.code(
        "server members", "server force-leave", "operator raft list-peers", "system gc",
        f"{configure} -scheduler-algorithm spread", f"{configure} -scheduler-algorithm none",
        f"{configure} -check-index 999999 -memory-oversubscription=true")
    shell.shows(
        "operator scheduler get-config", "", "{{.SchedulerConfig.SchedulerAlgorithm}}",
        lambda found: only("SchedulerAlgorithm")(found["SchedulerConfig"]))
    shell.code(*(f"operator snapshot {rest}" for rest in (
        "save saved", "save none/saved", "inspect saved", "inspect pool.hcl", "restore pool.hcl",
        "restore none")))


def monitor(case, shell):
    shell.code("monitor -log-level loud", "monitor -node-id ffffffff")
    command = [case.binary, "monitor", "-log-level", "debug", "-json"]
    env = case.sandbox.env | {"NOMAD_ADDR": case.api.address}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        def speaks():
            case.api.set_eligible("one", False)
            case.api.set_eligible("one", True)
            return select.select([process.stdout], [], [], 0)[0]

        try:
            case.wait_until(speaks, "a line of the log")
            shell.note("monitor -json has messages", '"@message"' in process.stdout.readline())
        finally:
            process.terminate()


def run(case):
    shell, node = Shell(case), case.api.node()["ID"][:8]
    jobs.deploy(case, "sleeper", "resident")
    nodes(shell, node)
    pools(shell)
    servers(shell)
    monitor(case, shell)
    shell.code(*(f"node {verb} {rest}" for verb in ("eligibility", "drain -yes") for rest in (
        f"-enable -disable {node}", node, "-enable ffffffff", f"-disable {node}", "-enable -self")))
    shell.json("node status -json -self", only("Drain", "SchedulingEligibility"), when="drained")
