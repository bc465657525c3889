"""Which networks, and which addresses of services, `job validate` refuses."""

JOB = """
job "networks-validation" {{
  group "group" {{
    {group}
    task "main" {{
      driver = "raw_exec"
      config {{
        command = "/bin/true"
      }}
      {task}
    }}
  }}
}}
"""


def block(name, *lines):
    return "\n".join([f"{name} {{", *lines, "}\n"])


def network(mode, *lines):
    return block("network", f'mode = "{mode}"', *lines)


def port(label, *lines):
    return block(f'port "{label}"', *lines)


def cni(mode, args):
    return network(mode, block("cni", f"args = {{ {args} }}"))


def service(mode, *lines, label="http", provider="nomad"):
    return block(
        "service", 'name = "web"', f'provider = "{provider}"', f'port = "{label}"',
        f'address_mode = "{mode}"', *lines)


def check(mode, *lines):
    return block(
        "check", 'type = "tcp"', 'interval = "5s"', 'timeout = "1s"', f'address_mode = "{mode}"',
        *lines)


BRIDGE = network("bridge", port("http", "to = 80"))
MODES = "auto", "host", "driver", "alloc", "alloc_ipv6", "other"
IN_GROUP = {
    **{f"mode {mode}": network(mode) for mode in (
        "bridge", "none", "cni/x", "cni/", "cni", "other", "Bridge", "cluster", "${meta.mode}")},
    "two networks": network("bridge") + network("host"),
    "two bridges": network("bridge", port("a")) + network("bridge", port("b")),
    "a port in mode none": network("none", port("a")),
    **{f"to of {to} in {mode}": network(mode, port("a", f"to = {to}"))
       for to in (-2, -1, 65535, 65536) for mode in ("host", "bridge")},
    "one to twice": network("bridge", port("a", "to = 80"), port("b", "to = 80")),
    "one label twice": network("bridge", port("a"), port("a")),
    "one static port twice": network("bridge", port("a", "static = 80"), port("b", "static = 80")),
    "one static port on two networks": network(
        "host", port("a", "static = 80"), port("b", "static = 80", 'host_network = "x"')),
    "one static port twice, ignoring collisions": network("host", *(
        port(label, "static = 80", "ignore_collision = true") for label in "ab")),
    **{f"ignore_collision in {mode}": network(
        mode, port("a", "static = 80", "ignore_collision = true"))
       for mode in ("host", "bridge", "none", "cni/x")},
    "ignore_collision on a dynamic port": network("host", port("a", "ignore_collision = true")),
    **{f"hostname in {mode}": network(mode, 'hostname = "app"')
       for mode in ("host", "bridge", "none", "cni/x")},
    **{f"hostname {name[:20]}": network("bridge", f'hostname = "{name}"')
       for name in ("a.b", "a_b", "a b", "a..b", "-a", "a" * 64, "${NOMAD_ALLOC_ID}")},
    **{f"dns in {mode}": network(mode, block("dns", 'servers = ["192.0.2.1"]'))
       for mode in ("host", "none", "cni/x")},
    "an empty dns": network("bridge", block("dns")),
    "dns twice": network("bridge", block("dns"), block("dns")),
    "a name as a dns server": network("bridge", block("dns", 'servers = ["name.test"]')),
    **{f"cni in {mode}": cni(mode, 'A = "b"') for mode in ("host", "bridge", "none", "cni/x")},
    **{f"cni with {args}": cni("cni/x", args) for args in (
        "", 'A = "b;c"', '"A;B" = "c"', 'A = "b=c"', '"A=B" = "c"', 'A = ""', 'NOMAD_JOB_ID = "x"',
        'NOMAD_OTHER = "x"', 'IgnoreUnknown = "false"')},
    **{line: network("host", line) for line in (
        'device = "eth0"', 'cidr = "192.0.2.0/24"', 'ip = "192.0.2.10"')},
    **{f"a group's service in {mode}": BRIDGE + service(mode) for mode in MODES},
    **{f"a group's service in {mode}, on a number": BRIDGE + service(mode, label="80")
       for mode in MODES[:-1]},
    **{f"a group's check in {mode}": BRIDGE + service("host", check(mode)) for mode in MODES},
    **{f"a group's check in {mode}, on a number": BRIDGE + service("host", check(mode, "port = 80"))
       for mode in ("host", "alloc", "alloc_ipv6")},
    **{f"an address in {mode}": BRIDGE + service(mode, 'address = "192.0.2.1"')
       for mode in ("auto", "host", "alloc")},
    "alloc on an unknown label": BRIDGE + service("alloc", label="other"),
    "alloc on the node's network": network("host", port("http")) + service("alloc"),
    "alloc without a network": service("alloc", label="80"),
    **{f"{name} with {provider}": BRIDGE + service("auto", text, provider=provider)
       for provider in ("nomad", "consul") for name, text in {
           "tagged_addresses": block("tagged_addresses", 'wan = "192.0.2.1"'),
           "weights": block("weights", "passing = 2"),
           "a weight of 0": block("weights", "passing = 0", "warning = 0"),
           "a negative weight": block("weights", "passing = -1")}.items()},
}
IN_TASK = {
    **{f"a task's service in {mode}": service(mode) for mode in MODES},
    **{f"a task's service in {mode}, on a number": service(mode, label="80")
       for mode in MODES[:-1]},
    **{f"a task's check in {mode}": service("host", check(mode)) for mode in MODES},
    **{f"a task's check in {mode}, on a number": service("host", check(mode, "port = 80"))
       for mode in ("host", "driver")},
    "a task's check in driver with consul": service("host", check("driver"), provider="consul"),
    "driver on an unknown label": service("driver", label="other"),
    "a task's network beside the group's": block("resources", network("host", port("old"))),
}
ONLY_IN_TASK = {
    "a task's network in bridge": block("resources", network("bridge")),
    "a task's network with dns": block(
        "resources", network("host", block("dns", 'servers = ["192.0.2.1"]'))),
    "a task's network with a hostname": block("resources", network("host", 'hostname = "app"')),
}


def run(case):
    def observe(name, group, task):
        result = case.cli("job", "validate", "-", stdin=JOB.format(group=group, task=task))
        case.observe(name, "valid" if result.code == 0 else "refused")

    for name, text in IN_GROUP.items():
        observe(name, text, "")
    for name, text in IN_TASK.items():
        observe(name, BRIDGE, text)
    for name, text in ONLY_IN_TASK.items():
        observe(name, "", text)
