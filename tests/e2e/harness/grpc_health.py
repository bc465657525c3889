"""A real gRPC server with the health service. Run as a program, this file is that server.

It may need another Python than the tests', since Debian installs grpcio only for its own.
"""

import subprocess
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# Each is a HealthCheckResponse. Protobuf leaves out a field that has its default, UNKNOWN.
SERVING, NOT_SERVING, UNKNOWN = b"\x08\x01", b"\x08\x02", b""
SILENCE = b"silence"

FINDS_GRPC = "import importlib.util as util; exit(not util.find_spec('grpc'))"


def python_with_grpc():
    """Skips the test if there is none."""
    for python in sys.executable, "/usr/bin/python3":
        if Path(python).exists() and subprocess.call([python, "-I", "-c", FINDS_GRPC]) == 0:
            return python
    raise unittest.SkipTest("needs python3-grpcio")


class HealthServer:
    """Listens on loopback: in the clear at `port`, and with the certificate at `tls_port`."""

    def __init__(self, sandbox, certificate):
        command = [python_with_grpc(), "-I", __file__]
        self._folder = sandbox.shared_folder("grpc")
        self._child = subprocess.Popen(
            [*command, self._folder, certificate], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.port, self.tls_port = map(int, self._child.stdout.readline().split())

    def set(self, service, answer):
        """A service that was never set is unknown. The empty name is the whole server's."""
        (self._folder / "draft").write_bytes(answer)
        (self._folder / "draft").rename(self._folder / f"answer-{service}")

    def close(self):
        self._child.kill()
        self._child.communicate()


def serve(folder, certificate):
    import grpc

    def check(request, context):
        # After the field's tag comes its length, whose last byte is the first below 128.
        start = next((i + 1 for i in range(1, len(request)) if request[i] < 128), 0)
        path = folder / f"answer-{request[start:].decode()}"
        if not path.exists():
            context.abort(grpc.StatusCode.NOT_FOUND, "unknown service: 100% sure")
        answer, left = path.read_bytes(), threading.Event()
        if answer == SILENCE and context.add_callback(left.set):
            left.wait()
        return answer

    methods = {"Check": grpc.unary_unary_rpc_method_handler(check)}
    server = grpc.server(
        ThreadPoolExecutor(64),
        [grpc.method_handlers_generic_handler("grpc.health.v1.Health", methods)])
    credentials = grpc.ssl_server_credentials([(certificate.read_bytes(),) * 2])
    anywhere = "127.0.0.1:0"
    ports = server.add_insecure_port(anywhere), server.add_secure_port(anywhere, credentials)
    server.start()
    print(*ports, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    serve(*map(Path, sys.argv[1:]))
