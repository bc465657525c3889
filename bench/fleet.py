"""Fake nodes that accept allocations and run nothing.

Nomad gets them through its msgpack RPC; any other binary through its own `fleet` command.
"""

import socket
import struct
import subprocess
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from agent import Agent
from api import LOOPBACK, BenchmarkError, Json, wait_until

DATACENTERS = ("dc1", "dc2", "dc3")
CPU_MHZ = 32000
MEMORY_MB = 65536
CORES = 16
RPC_CONNECTIONS = 8
RPC_PREAMBLE = b"\x01"


def start_fleet(agent: Agent, nodes: int, *flags: str) -> None:
    """Returns once every node is ready. The fleet ends with the agent."""
    version = subprocess.run([agent.binary, "version"], capture_output=True, timeout=30).stdout
    if version.startswith(b"Nomad"):
        shares = [range(first, nodes, RPC_CONNECTIONS) for first in range(RPC_CONNECTIONS)]
        with ThreadPoolExecutor(RPC_CONNECTIONS) as pool:
            list(pool.map(lambda share: _register_nodes(agent.rpc_port, share), shares))
    else:
        spawn_fleet(agent, nodes, DATACENTERS, *flags)
    wait_until(lambda: agent.api.ready_nodes(DATACENTERS) == nodes, "ready fleet")


def spawn_fleet(agent: Agent, nodes: int, datacenters: Sequence[str], *flags: str) -> int:
    """Returns the pid of a `fleet` command, without waiting for its nodes."""
    fleet = agent.spawn(
        "fleet",
        *("-address", f"http://{LOOPBACK}:{agent.api.port}"),
        *("-nodes", str(nodes)),
        *("-datacenters", ",".join(datacenters)),
        *("-cpu", str(CPU_MHZ)),
        *("-memory", str(MEMORY_MB)),
        *flags,
    )
    agent.load_generators.add(fleet.pid)
    return fleet.pid


def _register_nodes(port: int, numbers: range) -> None:
    """Nodes register as ready; the agent's long heartbeat_grace keeps them so."""
    with socket.create_connection((LOOPBACK, port), timeout=60) as connection:
        replies = connection.makefile("rb")
        connection.sendall(RPC_PREAMBLE)

        def register(number: int) -> bool:
            header = {"ServiceMethod": "Node.Register", "Seq": number}
            connection.sendall(_pack(header) + _pack({"Region": "global", "Node": _node(number)}))
            error = _unpack(replies)[b"Error"].decode()
            _unpack(replies)
            if error and "keyring" not in error:  # a new leader needs a moment to create its keys
                raise BenchmarkError(f"Node.Register: {error}")
            return not error

        for number in numbers:
            wait_until(lambda: register(number), "keyring")


def _node(number: int) -> Json:
    cores = [{"ID": core, "Grade": True, "BaseSpeed": CPU_MHZ // CORES} for core in range(CORES)]
    return {
        "ID": str(uuid.uuid4()),
        "SecretID": str(uuid.uuid4()),
        "Name": f"fake-{number}",
        "Datacenter": DATACENTERS[number % len(DATACENTERS)],
        "Status": "ready",
        "Attributes": {"kernel.name": "linux", "nomad.version": "1.11.3", "driver.raw_exec": "1"},
        "Drivers": {"raw_exec": {"Detected": True, "Healthy": True}},
        "NodeResources": {
            "Processors": {"Topology": {"Nodes": [0], "Cores": cores}},
            "Memory": {"MemoryMB": MEMORY_MB},
            "Disk": {"DiskMB": 1_000_000},
            "Networks": [{"Mode": "host", "Device": "lo", "IP": LOOPBACK}],
        },
        "ReservedResources": {},
    }


def _pack(value: Json) -> bytes:
    """Encodes msgpack, always in the wide forms."""
    match value:
        case bool():
            return b"\xc3" if value else b"\xc2"
        case int():
            return struct.pack(">Bq", 0xD3, value)
        case str():
            return struct.pack(">BH", 0xDA, len(value.encode())) + value.encode()
        case list():
            return struct.pack(">BH", 0xDC, len(value)) + b"".join(map(_pack, value))
        case dict():
            pairs = b"".join(_pack(key) + _pack(item) for key, item in value.items())
            return struct.pack(">BH", 0xDE, len(value)) + pairs
    raise TypeError(f"cannot encode {value!r}")


def _unpack(stream: BinaryIO) -> Json:
    """Decodes the part of msgpack that replies use. Strings come back as bytes."""

    def number(width: int, signed: bool = False) -> int:
        data = stream.read(width)
        if len(data) < width:
            raise ConnectionError("the RPC connection closed")
        return int.from_bytes(data, "big", signed=signed)

    tag = number(1)
    if tag <= 0x7F or tag >= 0xE0:
        return tag if tag <= 0x7F else tag - 0x100
    if tag in (0xC0, 0xC2, 0xC3):
        return None if tag == 0xC0 else tag == 0xC3
    if 0xCC <= tag <= 0xD3:
        return number(1 << (tag & 3), signed=tag >= 0xD0)
    if 0xA0 <= tag <= 0xBF or tag in (0xD9, 0xDA, 0xDB):
        return stream.read(tag & 0x1F if tag <= 0xBF else number(1 << (tag - 0xD9)))
    if 0x90 <= tag <= 0x9F or tag == 0xDC:
        return [_unpack(stream) for _ in range(number(2) if tag == 0xDC else tag & 0xF)]
    if 0x80 <= tag <= 0x8F or tag == 0xDE:
        size = number(2) if tag == 0xDE else tag & 0xF
        return {_unpack(stream): _unpack(stream) for _ in range(size)}
    raise BenchmarkError(f"unsupported msgpack tag {tag:#x}")
