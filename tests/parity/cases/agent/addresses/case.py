"""The settings that take address templates, and results that are too many or too few."""

from e2e.harness.private_machine import accepts, add_links

from ..solo import EMPTY_CLUSTER, started, tried

CLUSTER = EMPTY_CLUSTER
LOOPBACK = "GetAllInterfaces | include `network` `127.0.0.0/8`"
NOTHING = "{{ GetInterfaceIP `nothing` }}"
SEVERAL = "127.0.0.2 {{ GetInterfaceIPs `^lo$` }}"


def loopback_plus(offset):
    return f"{{{{ {LOOPBACK} | math `address` `+{offset}` | attr `address` }}}}"


def interface(pipeline, more=""):
    return f'client {{\nnetwork_interface = "{{{{ {pipeline} }}}}"\n{more}\n}}\n'


GOOD = {
    "bind_addr": (
        f'bind_addr = "{loopback_plus(0)}"\n' + interface("GetDefaultInterfaces | attr `name`")),
    "addresses": (
        f'addresses {{\nhttp = "{SEVERAL} 127.0.0.2"\nrpc = "{loopback_plus(2)}"\n}}\n'
        f'advertise {{ rpc = "{loopback_plus(2)}:4647" }}\n'
        + interface("`lan`", 'preferred_address_family = "ipv6"')),
    "a name": 'bind_addr = "localhost"\n' + interface("`lan`"),
}
BAD = {
    "several to bind": f'bind_addr = "{SEVERAL}"',
    "several for nodes": f'addresses {{ rpc = "{SEVERAL}" }}',
    "several to advertise": f'advertise {{ rpc = "{SEVERAL}" }}',
    "none for HTTP": f'addresses {{ http = "{NOTHING}" }}',
    "several links": interface("GetPrivateInterfaces | join `name` ` `"),
    "no link": interface("GetAllInterfaces | include `name` `nothing` | attr `name`"),
    "an address for a link": interface("GetPrivateIP"),
    "an unknown function": interface("GetAnything"),
    **{
        step: interface(f"GetAllInterfaces | {step} | attr `name`") for step in (
            "include `colour` `red`", "include `flags` `red`", "include `rfc` `1`",
            "include `name` `(`", "include `size` `64`", "include `type` `ipv5`",
            "sort `colour`", "unique `type`", "offset 99", "math `address` `1`",
            "math `mask` `33`")},
}


def run(case):
    add_links()
    for title, config in GOOD.items():
        with started(case, config) as agent:
            hosts = "127.0.0.1", "127.0.0.2", "127.0.0.3", "::1"
            case.observe(title, {
                "HTTP": [host for host in hosts if accepts(host, 4646)],
                "RPC": [host for host in hosts if accepts(host, 4647)],
                "node": agent.api.node()["Attributes"]["unique.network.ip-address"]})
    exits = {}
    for title, config in BAD.items():
        with tried(case, config) as agent:
            exits[title] = "runs" if agent.running() else agent.wait_for_exit()
    case.observe("exits", exits)
