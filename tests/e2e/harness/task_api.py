"""A client for the socket that a task finds among its secrets."""

import http.client
import os
import socket

from .api import Api
from .waiting import PATIENCE_SECONDS


class _Connection(http.client.HTTPConnection):
    def __init__(self, secrets, timeout):
        super().__init__("localhost", timeout=timeout)
        self._secrets = secrets

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        folder = os.open(self._secrets, os.O_PATH)  # The whole path may be too long for a socket.
        try:
            self.sock.connect(f"/proc/self/fd/{folder}/api.sock")
        finally:
            os.close(folder)


class TaskApi(Api):
    def __init__(self, secrets, token=None):
        super().__init__(0, token=token)
        self._secrets = secrets

    def using(self, token):
        return TaskApi(self._secrets, token)

    def connect(self, timeout=PATIENCE_SECONDS):
        return _Connection(self._secrets, timeout)
