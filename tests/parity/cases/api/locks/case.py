"""Variable locks."""

import json
import time

from ..answers import Answers, only

PATH = "/v1/var/api-locks"
ACQUIRE, RENEW, RELEASE = ({f"lock-{verb}": ""} for verb in ("acquire", "renew", "release"))
TTL_SECONDS, DELAY_SECONDS = 10, 1


def holding(see, route):
    lock = {"TTL": "90s", "LockDelay": "10s"}
    held = see.put("acquire", route, {"Items": {"k": "v"}, "Lock": lock}, **ACQUIRE)
    mine, other = {"Lock": {"ID": held["Lock"]["ID"]}}, {"Lock": {"ID": "other"}}
    see.get("read", route)
    see.get("list", "/v1/vars", prefix="api-locks/held")
    conflict = see.api.request("PUT", route, {}, **ACQUIRE)
    see.note("acquire again", {"status": conflict.status, "body": json.loads(conflict.text)})
    see.put("write", route, {"Items": {"k": "w"}})
    see.delete("delete", route)
    see.put("write as the holder", route, {"Items": {"k": "x"}} | mine, view=only("Items"))
    see.put("acquire as the holder", route, {"Items": {"k": "y"}, "Lock": mine["Lock"] | lock},
            **ACQUIRE)
    see.put("renew", route, mine, **RENEW)
    see.put("renew as another", route, other, **RENEW)
    see.put("renew with no id", route, {}, **RENEW)
    see.put("release as another", route, other, **RELEASE)
    see.put("release with no id", route, {}, **RELEASE)
    see.put("release with items", route, mine | {"Items": {"k": "y"}}, **RELEASE)
    see.put("release", route, mine, **RELEASE)
    see.get("released", route)
    see.put("renew what is free", route, mine, **RENEW)
    see.put("release what is free", route, mine, **RELEASE)
    see.put("write a lock", route, {"Items": {"k": "v"}, "Lock": lock})
    see.put("acquire with no items", route, {}, view=only("Items", "Lock"), **ACQUIRE)


def settings(see):
    locks = {
        "defaults": {}, "empty texts": {"TTL": "", "LockDelay": ""}, "an own id": {"ID": "mine"},
        "nanoseconds": {"TTL": 20 * 10**9}, "the longest": {"TTL": "24h", "LockDelay": "48h"},
        "too short": {"TTL": "9s"}, "too long": {"TTL": "25h"}, "no duration": {"TTL": "x"},
        "a negative delay": {"LockDelay": "-1s"}}
    for number, (name, lock) in enumerate(locks.items()):
        see.put(name, f"{PATH}/{number}", {"Lock": lock}, view=only("Items", "Lock"), **ACQUIRE)
    see.put("two operations", f"{PATH}/none", {}, **ACQUIRE, **RENEW)
    see.put("with cas", f"{PATH}/none", {}, cas=0, **ACQUIRE)
    see.put("renew nothing", f"{PATH}/none", {"Lock": {"ID": "mine"}}, **RENEW)


def run(case):
    see, route, start = Answers(case), f"{PATH}/lapsing", time.monotonic()
    lock = {"TTL": f"{TTL_SECONDS}s", "LockDelay": f"{DELAY_SECONDS}s"}
    case.api.put(route, {"Items": {"k": "v"}, "Lock": lock}, **ACQUIRE)
    holding(see, f"{PATH}/held")
    settings(see)

    case.wait_until(lambda: not case.api.get(route, wait="5s", index=case.api.request(
        "GET", route).index).get("Lock"), "the lock's end")
    lasted = time.monotonic() - start
    see.note("it lasts for two TTLs and the delay", lasted >= 2 * TTL_SECONDS + DELAY_SECONDS)
    see.get("lapsed", route)
