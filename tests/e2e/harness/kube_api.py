"""A client for the Kubernetes API, with every right."""

import http.client
import json
import re
import ssl
from contextlib import closing
from urllib.parse import urlencode

from .api import Reply
from .sandbox import LOOPBACK
from .waiting import PATIENCE_SECONDS

NODES = "/api/v1/nodes"
PODS = "/api/v1/namespaces/default/pods"
EVENTS = "/api/v1/namespaces/default/events"


class Refused(AssertionError):
    pass


def collection(version, kind, namespace=None):
    """The route under which objects of a kind are made and listed."""
    root = f"/apis/{version}" if "/" in version else f"/api/{version}"
    return f"{root}{f'/namespaces/{namespace}' if namespace else ''}/{kind.lower()}s"


class KubeApi:
    """Keyword arguments that a method does not name become query parameters."""

    def __init__(self, port, authority, token):
        self.port = port
        self.address = f"https://{LOOPBACK}:{port}"
        self._context = ssl.create_default_context(cafile=authority)
        self._headers = {"Authorization": f"Bearer {token}"}

    def _connect(self, timeout=PATIENCE_SECONDS):
        return closing(http.client.HTTPSConnection(
            LOOPBACK, self.port, timeout=timeout, context=self._context))

    def request(self, verb, route, body=None, media="application/json", **query):
        """Accepts any status. A dict is sent as JSON."""
        with self._connect() as connection:
            connection.request(
                verb, f"{route}?{urlencode(query)}",
                json.dumps(body) if isinstance(body, dict) else body,
                self._headers | {"Content-Type": media})
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def call(self, verb, route, body=None, **options):
        reply = self.request(verb, route, body, **options)
        if reply.status >= 300:
            raise Refused(f"{verb} {route} gave {reply.status}: {reply.text[:500]}")
        return json.loads(reply.text)

    def get(self, route, **query):
        return self.call("GET", route, **query)

    def patch(self, route, body):
        return self.call("PATCH", route, body, media="application/merge-patch+json")

    def delete(self, route, **query):
        return self.call("DELETE", route, **query)

    def create(self, item):
        route = collection(item["apiVersion"], item["kind"], item["metadata"].get("namespace"))
        return self.call("POST", route, item, fieldValidation="Strict")

    def apply(self, path):
        """Makes those objects of a YAML file that are missing. Returns them by kind."""
        made = {}
        for text in path.read_text().split("\n---\n"):
            version, kind, namespace = (
                (found := re.search(rf"^{key}: (\S+)", text, re.M)) and found[1]
                for key in ("apiVersion", "kind", "  namespace"))
            reply = self.request(
                "POST", collection(version, kind, namespace), text, media="application/yaml",
                fieldValidation="Strict")
            if reply.status == 201:
                made[kind] = json.loads(reply.text)
            elif reply.status != 409:
                raise Refused(f"the {kind} of {path.name} gave {reply.status}: {reply.text[:500]}")
        return made

    def watch(self, route, version):
        """Yields the kind of each change after that version, and the object."""
        with self._connect(timeout=None) as connection:
            connection.request(
                "GET", f"{route}?watch=true&resourceVersion={version}", headers=self._headers)
            for line in connection.getresponse():
                change = json.loads(line)
                if change.get("type") not in ("ADDED", "MODIFIED", "DELETED"):
                    raise Refused(f"the watch of {route} gave {change}")
                yield change["type"], change["object"]

    def allows(self, user, **action):
        review = {"spec": {"user": user, "resourceAttributes": action}}
        route = collection("authorization.k8s.io/v1", "SubjectAccessReview")
        return self.call("POST", route, review)["status"]["allowed"]

    def node(self, name):
        """None if there is no such node."""
        reply = self.request("GET", f"{NODES}/{name}")
        return None if reply.status == 404 else reply.json()

    def pods_on(self, node):
        """Their names."""
        pods = self.get(PODS, fieldSelector=f"spec.nodeName={node}")["items"]
        return {pod["metadata"]["name"] for pod in pods}
