"""etcd 3.4.16, which lies beside KUBE_BIN, refuses to give a reply of more than 4 MiB."""

import os

from harness.kube import kube_folder
from harness.servers import EtcdCase


class LargeVariables(EtcdCase):
    server_count = 2

    def start_etcd(self):
        self.sandbox.env["PATH"] = f"{kube_folder()}:{self.sandbox.env['PATH']}"
        super().start_etcd()

    def assert_readable(self, server, values):
        found = {path: server.api.get(f"/v1/var/{path}")["Items"]["noise"] for path in values}
        self.assertTrue(found == values, f"{server.name} has other values")

    def test_they_outlive_a_failover_and_a_restart(self):
        leader, (follower,) = self.leader(), self.followers()
        values = {f"v{number}": os.urandom(30_000).hex() for number in range(100)}
        follower.freeze()  # It then has all of them to catch up on at once.
        for path, value in values.items():
            leader.api.put_variable(path, noise=value)
        follower.thaw()
        leader.terminate()
        self.assert_readable(self.leader(), values)
        follower.terminate()
        leader.start()
        self.assert_readable(self.leader(), values)
