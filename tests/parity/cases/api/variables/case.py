"""Namespaces and variables, and through them what all lists share."""

from .. import blocking
from ..answers import Answers, each

SPACE = "api-variables"


def run(case):
    see = Answers(case)
    body = {"Name": SPACE, "Description": "Of a case", "Meta": {"a": "b"}}
    see.put("make a namespace", "/v1/namespace", body)
    see.put("change it", f"/v1/namespace/{SPACE}", body | {"Description": "Changed"})
    see.put("a bad name", "/v1/namespace", {"Name": "a b"})
    see.get("namespace", f"/v1/namespace/{SPACE}")
    see.get("namespaces", "/v1/namespaces", prefix=SPACE, view=each("Name"))
    see.get("no namespace", "/v1/namespace/api-none")
    see.delete("delete the default", "/v1/namespace/default")

    here, items = {"namespace": SPACE}, {"Items": {"key": "value", "empty": ""}}
    made = see.put("put", "/v1/var/a/one", items, **here)
    see.get("get", "/v1/var/a/one", **here)
    see.get("get nothing", "/v1/var/a/none", **here)
    see.put("put no items", "/v1/var/a/two", {"Items": {}}, **here)
    see.put("put at a bad path", "/v1/var/a.b", items, **here)
    see.put("put at a reserved path", "/v1/var/nomad/other", items, **here)
    see.put("put too much", "/v1/var/a/two", {"Items": {"k": "x" * 70000}}, **here)
    see.put("put at an old index", "/v1/var/a/one", items, cas=0, **here)
    see.put("put at its index", "/v1/var/a/one", items, cas=made["ModifyIndex"], **here)
    case.api.put("/v1/var/a/two", items, **here)
    found = blocking.after(
        case.api, "/v1/vars", lambda: case.api.put("/v1/var/b", items, **here), prefix="b", **here)
    see.note("a blocked list", each("Path")(found))

    def paths(found):
        return [variable["Path"] for variable in found]

    see.get("list", "/v1/vars", prefix="a/o", **here)
    see.get("first page", "/v1/vars", per_page=2, view=paths, **here)
    token = case.api.request("GET", "/v1/vars", per_page=2, **here).headers["X-Nomad-NextToken"]
    see.get("last page", "/v1/vars", per_page=2, next_token=token, view=paths, **here)
    see.get("a bad filter", "/v1/vars", filter="Path ==", **here)
    see.get("a bad wait", "/v1/vars", index=1, wait="soon", **here)
    see.get("a stale read", "/v1/vars", stale="", view=paths, **here)
    see.get("another region", "/v1/vars", region="none", **here)
    see.get("all namespaces", "/v1/vars", namespace="*", view=lambda found: paths(
        variable for variable in found if variable["Namespace"] == SPACE))

    see.delete("delete a namespace in use", f"/v1/namespace/{SPACE}")
    see.delete("delete at an old index", "/v1/var/b", cas=1, **here)
    for path in "a/one", "a/two", "b", "none":
        see.delete(f"delete {path}", f"/v1/var/{path}", **here)
    see.delete("delete the namespace", f"/v1/namespace/{SPACE}")
    see.delete("delete no namespace", "/v1/namespace/api-none")
