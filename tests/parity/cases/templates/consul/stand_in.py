"""As much of Consul's API as Nomad's templates read, with what the case's job registers."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from ..sheets import ITEMS

ADDRESS = "127.0.0.1", 8500
INSTANCES = [
    {"ID": "http", "Port": 18431, "Tags": ["z", "a", "x.y"],
     "Meta": {"zone": "eu/1", "weight": "7"}},
    {"ID": "admin", "Port": 9431, "Tags": ["a"], "Meta": {}}]


def _answer(path, query):
    if path == "/v1/catalog/services":
        return {"web": sorted({tag for each in INSTANCES for tag in each["Tags"]})}
    if path.startswith("/v1/health/service/"):
        return [
            {"Node": {"Node": "one", "Address": ADDRESS[0]}, "Service": each | {"Service": "web"}}
            for each in INSTANCES
            if path.endswith("/web") and set(query.get("tag", ())) <= set(each["Tags"])]
    key = path.removeprefix("/v1/kv/")
    if key in ITEMS:
        return [{"Key": key, "Value": base64.b64encode(ITEMS[key].encode()).decode()}]
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = parse_qs(url.query)
        if "index" in query:  # Nothing ever changes, so a blocking query has no answer.
            self.server.ended.wait()
            return
        answer = _answer(url.path, query)
        self.send_response(404 if answer is None else 200)
        self.send_header("X-Consul-Index", "1")
        self.send_header("X-Consul-LastContact", "0")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving():
    with Server(ADDRESS, Handler) as server:
        server.ended = threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.ended.set()
            server.shutdown()
