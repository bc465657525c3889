"""Members of a job set find one another, across nodes in separate network namespaces."""

import re
import sys
from pathlib import Path

from harness.case import Case
from harness.cluster import OPEN, NetworkCase
from harness.docker import IMAGE, DockerCase
from harness.job_sets import container, job_set, plain_job, pod, replicated
from harness.network import HUB_ADDRESS, Network, execute
from harness.services import ServiceCase
from harness.waiting import wait_until

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/sum.jobset.yaml"
SUM = f"The sum is {sum(range(3_000_001))}"

# Tells each caller the name of its node.
GREETER = """
import os, socket
server = socket.create_server(("", 7000))
while True:
    with server.accept()[0] as caller:
        caller.sendall(os.environ["E2E_NODE"].encode())
"""

HCL_SET = """
jobset "set" {
  coordinator { job = "lead" }
  success_policy { jobs = ["work"] }
  job "lead" {
    group "g" {
      network {
        port "peers" {}
      }
      task "main" {
        driver = "raw_exec"
        config {
          command = "/bin/sleep"
          args    = ["600"]
        }
      }
    }
  }
  job "work" {
    depends_on "lead" { status = "Ready" }
    group "g" {
      task "main" {
        driver = "raw_exec"
        template {
          destination = "local/hosts"
          data        = "{{ jobSetHosts }}"
        }
        config {
          command = "/bin/sh"
          args = ["-c", <<-EOT
            printf '%s ' $DROVER_RANK/$DROVER_WORLD_SIZE
            echo $DROVER_COORDINATOR_ADDR:$DROVER_COORDINATOR_PORT_peers
            cat local/hosts
            EOT
          ]
        }
      }
    }
  }
}
"""


def route_through_hub(host):
    """The node then takes that link's address for its own. The hub has no route out."""
    execute(*host.prefix, "ip", "route", "add", "default", "via", HUB_ADDRESS)


def in_docker(script):
    main = container(image=IMAGE, command=["sh", "-c", script])
    return pod(main, runtimeClassName="docker", terminationGracePeriodSeconds=0)


class ExampleOnOneNode(Case):
    def test_dev_agent(self):
        network = Network()  # The example has a fixed port.
        self.addCleanup(network.close)
        network.enter()
        self.start_agent(dev=True)
        self.drover("jobset", "run", "-wait", EXAMPLE)
        self.assertIn(SUM, self.drover("jobset", "logs", "sum").stdout)


class ExampleOnThreeNodes(NetworkCase):
    def test_workers_reach_their_coordinator(self):
        Path("/proc/sys/net/ipv4/ip_forward").write_text("1")  # The hub's own.
        nodes = [self.new_client(name) for name in ("one", "two", "three")]
        for node in nodes:
            route_through_hub(node.host)
            node.start()
        self.drover("jobset", "run", "-wait", EXAMPLE)
        logs = self.drover("jobset", "logs", "sum").stdout
        self.assertIn(SUM, logs)
        self.assertCountEqual(
            re.findall(r"\d+ from (\S+) at (\S+)", logs),
            [(node.name, node.host.address) for node in nodes])
        self.assertEqual(self.sets.status("sum")["restarts"], 0)


class InHcl(ServiceCase):
    def test_variables_and_hosts(self):
        self.drover("jobset", "run", "-wait", self.sandbox.write("set.hcl", HCL_SET))
        (member,) = [m for m in self.sets.members() if m["JobSet"]["Rank"] == 1]
        first, *hosts = self.api.logs(member).splitlines()
        ports = self.api.alloc(self.sets.members()[0])["AllocatedResources"]["Shared"]["Ports"]
        self.assertEqual(first, f"1/2 127.0.0.1:{ports[0]['Value']}")
        addresses = {name: line.split()[0] for line in hosts for name in line.split()[1:]}
        self.assertEqual(addresses["set-lead-0-0.set"], "127.0.0.1")


class HostNames(DockerCase):
    def address_of(self, member):
        return self.api.alloc(member)["NetworkStatus"]["Address"]

    def test_own_name_and_a_late_members(self):
        self.start_agent()
        serve = "echo $HOSTNAME > /tmp/index.html; httpd -f -p 7000 -h /tmp"
        late = replicated("late", in_docker(serve), after={"early": "Ready"})
        early = replicated("early", in_docker("""
            hostname; hostname -i
            until wget -qO- http://set-late-0-0.team:7000; do sleep 0.1; done
            wget -qO- http://set-late-0-0.team.default.svc.cluster.local:7000
            wget -qO- "http://$DROVER_COORDINATOR:7000" """))
        self.sets.run(job_set(
            early, late, network={"subdomain": "team"}, coordinator={"replicatedJob": "late"},
            successPolicy={"operator": "All", "targetReplicatedJobs": ["early"]}))
        member = self.sets.members()[0]
        self.assertEqual(
            self.api.logs(member).split(),
            ["set-early-0-0", self.address_of(member), *["set-late-0-0"] * 3])

    def test_pod_of_a_plain_job_has_a_name_of_its_own(self):
        self.start_agent()
        self.sets.run(plain_job(in_docker("hostname && hostname -i"), completionMode="Indexed"))
        (member,) = self.sets.members()
        self.assertEqual(self.api.logs(member).split(), ["set-job-0-0", self.address_of(member)])

    def test_host_name_of_a_job_with_the_longest_name_is_cut_to_fit(self):
        self.start_agent()
        manifest = plain_job(in_docker("hostname"))
        manifest["metadata"]["name"] = "a" * 63
        self.sets.submit(manifest)
        member = self.api.wait_for_alloc("complete", "a" * 63 + "-job-0")
        self.assertEqual(self.api.logs(member).strip(), "a" * 55 + "-job-0-0")

    def test_name_follows_a_member_from_node_to_node(self):
        """The container is on the hub. The member that it calls is a process on another host."""
        def answer():
            return self.engine.shell(caller, "nc -w 2 set-greeter-0-0.set 7000 < /dev/null")

        network = Network()
        self.addCleanup(network.close)
        execute("ip", "address", "add", f"{HUB_ADDRESS}/32", "dev", "lo")
        config = self.sandbox.write("rpc.hcl", f'addresses {{ rpc = "{HUB_ADDRESS}" }}\n{OPEN}')
        self.start_agent(flags=["-config", config])
        joins = f'servers = ["{HUB_ADDRESS}:{self.agent.rpc_port}"]\nmeta {{ far = "yes" }}'
        for name in ("one", "two"):
            host = network.add_host()
            route_through_hub(host)
            node = self.new_agent(name=name, server=None, client=joins, host=host)
            node.witness = self.api
            node.start()

        greeter = pod(
            container(command=[sys.executable, "-S", "-c", GREETER]), nodeSelector={"far": "yes"})
        self.api.set_eligible("two", False)
        self.sets.submit(job_set(
            replicated("caller", in_docker("sleep 600")),
            replicated("greeter", greeter, backoffLimit=1)))
        members = {m["TaskGroup"]: m for m in self.sets.wait_for_members("running", 2)}
        caller = members["caller"]
        wait_until(lambda: answer() == "one", lambda: f"one's greeting, and not {answer()}")

        self.api.set_eligible("one", False)
        self.api.set_eligible("two", True)
        self.api.put(f"/v1/allocation/{members['greeter']['ID']}/stop")
        wait_until(lambda: answer() == "two", lambda: f"two's greeting, and not {answer()}")
