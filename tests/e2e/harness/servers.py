"""The base class of tests with several servers on etcd."""

import base64
import json
import os
from contextlib import suppress

from .api import NO_ANSWER, Api
from .cluster import OPEN, ClusterCase
from .etcd import Member
from .waiting import wait_until


class EtcdCase(ClusterCase):
    """Has `etcd`, its members, and `servers`. `self.api` is some server's."""

    member_count = 1
    server_count = 3
    etcd_flags = ()
    # On a busy machine, a lease that lapses by itself would be one more fault than was meant.
    etcd_settings = 'lease_ttl = "5s"'

    def new_host(self):
        """None for loopback."""

    def etcd_folder(self):
        return self.sandbox.path

    def start_etcd(self, **options):
        self.etcd = [
            self.keep(Member(self.sandbox, f"etcd{number}", self.new_host(), **options))
            for number in range(self.member_count)]
        self.endpoints = [member.api.address for member in self.etcd]
        folder = self.etcd_folder()
        for member in self.etcd:
            member.join(self.etcd, folder, self.etcd_flags)
        self.start_together(self.etcd)

    def start_together(self, daemons):
        for daemon in daemons:
            daemon.spawn()
        for daemon in daemons:
            daemon.wait_until_ready()

    def start_server(self, **options):
        self.key_file = self.sandbox.write("variables.key", base64.b64encode(os.urandom(32)))
        self.start_etcd()
        self.servers = [self.new_server(f"s{n}", **options) for n in range(self.server_count)]
        self.start_together(self.servers)
        self.server = self.servers[0]
        self.api = self.server.api

    def new_server(self, name, key_file=None, extra="", client=None, **options):
        text = f"""{self.settings}
          variables_key_file = "{key_file or self.key_file}"
          etcd {{
            endpoints = {json.dumps(self.endpoints)}
            {self.etcd_settings}
          }}"""
        if host := self.new_host():
            extra += f'bind_addr = "{host.address}"\n{OPEN}'
        server = self.new_agent(
            name=name, server=text, client=client, host=host, extra=extra, **options)
        server.host = host
        if host:
            server.api = server.witness = Api(server.api.port, host.address)
            server.rpc_address = f"{host.address}:{server.rpc_port}"
        return server

    def leader(self, among=None):
        """Waits until one of them leads, and the others know it."""
        among = among or [server for server in self.servers if server.running()]

        def agreed():
            with suppress(*NO_ANSWER):
                said = {server.api.get("/v1/status/leader") for server in among}
                well = all(s.api.request("GET", "/v1/agent/health").status == 200 for s in among)
                return well and [server for server in among if said == {server.rpc_address}]

        return wait_until(agreed, "a leader")[0]

    def followers(self):
        leader = self.leader()
        return [server for server in self.servers if server is not leader and server.running()]

    def others(self, server):
        """Also moves `self.api` to one of them."""
        rest = [each for each in self.servers if each is not server]
        self.api = rest[0].api
        return rest
