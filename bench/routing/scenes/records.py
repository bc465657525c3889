"""Variables, namespaces and node pools: many of them, and large ones."""

from collections.abc import Callable

from api import Json
from routing.case import Case, Scene, Turn
from routing.inputs import EVERYWHERE, NEARLY_A_SMALL_BODY, costly_filter, pairs

VARIABLES = 1000
LARGEST_ITEMS = {"Items": {"key": "x" * 65_000}}

VARIABLE = Scene("variables", [
    Case("1,000 of the largest", "PUT /v1/var/*", lambda turn: f"many/{turn.number}",
         body=LARGEST_ITEMS, times=VARIABLES, prepares=True),
    Case("850 KB of items", "PUT /v1/var/*", "huge",
         body=lambda _: {"Items": pairs(NEARLY_A_SMALL_BODY)}),
    Case("all", "GET /v1/vars", query=EVERYWHERE),
    Case("a costly filter", "GET /v1/vars", query=costly_filter("Path")),
    Case("read", "GET /v1/var/*", "many/0"),
    Case("delete", "DELETE /v1/var/*", lambda turn: f"many/{turn.number}", times=VARIABLES,
         tidies=True),
])


def scope(meta_size: int) -> Callable[[Turn], Json]:
    return lambda _: {"Name": "scope", "Meta": pairs(meta_size)}


def scope_scene(name: str, one: str, creation: str, listing: str) -> Scene:
    return Scene(name, [
        Case("10 kB of meta", f"PUT {creation}", body=scope(10_000), prepares=True),
        Case("850 KB of meta", f"PUT {one}", "scope", body=scope(NEARLY_A_SMALL_BODY)),
        Case("read", f"GET {one}", "scope"),
        Case("a filter", f"GET {listing}", query={"filter": "Name != none"}),
        Case("delete", f"DELETE {one}", "scope", tidies=True),
    ])


SCENES = [
    VARIABLE,
    scope_scene("namespaces", "/v1/namespace/*", "/v1/namespace", "/v1/namespaces"),
    scope_scene("node pools", "/v1/node/pool/*", "/v1/node/pools", "/v1/node/pools"),
]
