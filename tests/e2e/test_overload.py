"""Limits on connections, on time and on queued writes."""

import http.client
import socket
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.case import Case, slow
from harness.cluster import DOWN_SECONDS, IMPATIENT, ClusterCase
from harness.jobs import POLITE, service, task, unplaceable
from harness.sandbox import LOOPBACK
from harness.servers import EtcdCase
from harness.waiting import wait_until


def answer_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode(), response.headers["Retry-After"]


class Limits(Case):
    def start(self, **limits):
        lines = "\n".join(f'{key} = "{value}"' for key, value in limits.items())
        self.start_agent(extra=f"limits {{\n{lines}\n}}")

    def dial(self, data=b"", source=LOOPBACK):
        connection = socket.create_connection((LOOPBACK, self.api.port), 20, (source, 0))
        connection.sendall(data)
        return self.enterContext(connection)

    def test_connections(self):
        self.start(http_max_conns=7, http_max_conns_per_client=3)
        request = b"GET /v1/regions HTTP/1.1\r\n\r\n"
        held = [self.dial(source=f"127.0.0.{2 + number // 3}") for number in range(6)]
        status, text, retry = answer_on(self.dial(request, "127.0.0.2"))
        self.assertEqual((status, "http_max_conns_per_client" in text, retry), (429, True, "1"))
        held.append(self.dial())
        self.assertEqual(answer_on(self.dial(request, "127.0.0.9"))[0], 503)
        for connection in held:
            connection.close()
        wait_until(lambda: answer_on(self.dial(request, "127.0.0.2"))[0] == 200, "room")

    def test_slow_headers_and_bodies(self):
        self.start(http_header_timeout="1s", http_body_timeout="2s")
        silent, header = self.dial(), self.dial(b"GET /v1/jobs HTTP/1.1\r\nHost:")
        body = self.dial(b"PUT /v1/jobs HTTP/1.1\r\nContent-Length: 10\r\n\r\n{")
        waiting = self.dial(b"GET /v1/jobs?index=999999&wait=3s HTTP/1.1\r\n\r\n")
        for connection, part in (header, "header"), (body, "body"):
            status, text, _ = answer_on(connection)
            self.assertEqual((status, f"{part} did not arrive" in text), (503, True))
        self.assertEqual(silent.recv(1), b"")
        self.assertEqual(answer_on(waiting)[0], 200)

    def test_a_reader_of_logs_that_stalls_is_cut_off(self):
        self.start(http_write_timeout="1s")
        alloc = self.api.run(service(task(f"head -c 30000000 /dev/zero; {POLITE}")))
        self.journal.process()
        target = f"/v1/client/fs/logs/{alloc['ID']}?task=main&type=stdout&follow=true"
        reader = self.dial(f"GET {target} HTTP/1.1\r\n\r\n".encode())
        self.assertLess(len(reader.recv(1)) + self.bytes_left_once_cut(reader), 30_000_000)

    def test_a_reader_of_events_that_stalls_is_cut_off(self):
        self.start(http_write_timeout="1s")
        reader = self.dial(b"GET /v1/event/stream?topic=Job HTTP/1.1\r\n\r\n")
        self.assertEqual(reader.recv(12), b"HTTP/1.1 200")
        for number in range(40):
            self.api.register(unplaceable(f"big{number}") | {"Meta": {"padding": "x" * 500_000}})
        self.assertLess(self.bytes_left_once_cut(reader), 40 * 500_000)

    def bytes_left_once_cut(self, reader):
        address = f":{self.api.port:04X} 0100007F:{reader.getsockname()[1]:04X} 01 "
        wait_until(lambda: address not in self.agent.process.read("net/tcp"), "the cut")
        return sum(map(len, iter(lambda: reader.recv(2**20), b"")))


class QueuedWrites(EtcdCase):
    server_count = 1
    etcd_settings = 'lease_ttl = "60s"'

    def start_server(self):
        super().start_server(extra="limits { max_queued_writes = 3 }")

    def test_more_are_refused_while_the_store_is_stuck_but_never_a_stop(self):
        def put(number):
            return self.api.request("PUT", f"/v1/var/v{number}", {"Items": {"a": "b"}}).status

        self.etcd[0].freeze()
        with ThreadPoolExecutor(9) as pool:
            writes = [pool.submit(put, number) for number in range(8)]
            wait_until(lambda: sum(write.done() for write in writes) == 5, "refusals")
            stop = pool.submit(self.api.stop)
            self.etcd[0].thaw()
            stop.result()
        self.assertEqual(Counter(write.result() for write in writes), {200: 3, 429: 5})
        self.assertEqual(len(self.api.get("/v1/vars")), 3)


class Forwarding(ClusterCase):
    def test_large_bodies_do_not_pile_up_before_heartbeats(self):
        one = self.start_client()
        self.server.freeze()
        with ThreadPoolExecutor(8) as pool:
            body = b" " * 7 * 2**20
            replies = [pool.submit(one.api.request, "PUT", "/v1/jobs", body) for _ in range(8)]
            wait_until(lambda: sum(reply.done() for reply in replies) == 3, "refusals")
            self.server.thaw()
        self.assertEqual(Counter(reply.result().status for reply in replies), {400: 5, 503: 3})


class Flood(ClusterCase):
    settings = IMPATIENT

    @slow
    def test_no_node_looks_dead(self):
        fleet = self.start_fleet(10)
        self.api.register(service(Count=300))
        self.api.wait_for_layout(300)
        statuses, end = set(), time.monotonic() + 2 * DOWN_SECONDS

        def flood():
            while time.monotonic() < end:
                statuses.add(self.api.request("GET", "/v1/allocations", timeout=120).status)

        users = [threading.Thread(target=flood) for _ in range(100)]
        for user in users:
            user.start()
        for user in users:
            user.join()
        self.assertLessEqual({200}, statuses)
        self.assertLessEqual(statuses, {200, 503})
        self.assertNotIn("heartbeat missed", self.server.log())
        self.assertNotIn("no connection", fleet.log())
