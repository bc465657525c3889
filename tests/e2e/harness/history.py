"""Users who read and check-and-set one variable at once, and a judge of what they saw."""

import itertools
import json
import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from .api import NO_ANSWER
from .jobs import unplaceable

ROUTE = "/v1/var/register"


@dataclass
class Operation:
    began: float
    ended: float
    status: int | None  # None if no answer came.
    saw: tuple[int, str, int] | None = None  # A version: its index, its writer, its parent's index.
    writer: str | None = None  # These two are of a write.
    expected: int | None = None


def violations(history):
    """Why the history is not linearizable, if it is not.

    Each version names the one that it replaced, so their order is known, and no search is needed.
    """
    answered = [op for op in history if op.saw]
    versions = sorted({op.saw for op in answered})
    writes = {op.writer: op for op in history if op.writer}
    for older, newer in itertools.pairwise(versions):
        if newer[0] == older[0] or newer[2] < older[0]:
            yield f"{newer} was written past {older}"
    for op in answered:
        index, writer, _ = op.saw
        if writer in writes and (writes[writer].status == 409 or writes[writer].began > op.ended):
            yield f"{op} saw a write that was refused, or had not begun"
        if op.status == 409 and index == op.expected:
            yield f"{op} was refused, though its index matched"
    newest, by_end = 0, sorted(answered, key=lambda op: op.ended, reverse=True)
    for op in sorted(answered, key=lambda op: op.began):
        while by_end and by_end[-1].ended < op.began:
            newest = max(newest, by_end.pop().saw[0])
        if op.saw[0] < newest or (op.writer and op.status == 200 and op.expected < newest):
            yield f"{op} went back before {newest}"


class Load:
    """Until it is stopped. Each request goes to any server. Jobs are submitted as well."""

    def __init__(self, apis, users=4):
        self.history, self.jobs = [], []
        self._apis, self._stopping = apis, threading.Event()
        apis[0].put(ROUTE, {"Items": {"writer": "first", "parent": "0"}})
        self._threads = [threading.Thread(target=self._use, args=(n,)) for n in range(users)]
        for thread in self._threads:
            thread.start()

    def ask(self, api, writer=None, expected=None):
        op = Operation(time.monotonic(), 0, None, None, writer, expected)
        body = writer and {"Items": {"writer": writer, "parent": str(expected)}}
        with suppress(*NO_ANSWER):
            query = {"cas": expected} if writer else {}
            reply = api.request("PUT" if writer else "GET", ROUTE, body, timeout=3, **query)
            op.status = reply.status
            if reply.status in (200, 409):
                variable = json.loads(reply.text)
                items = variable["Items"]
                op.saw = variable["ModifyIndex"], items["writer"], int(items["parent"])
        op.ended = time.monotonic()
        self.history.append(op)
        return op

    def _use(self, user):
        dice = random.Random(user)
        for turn in itertools.count():
            if self._stopping.wait(0.05):
                return
            name = f"u{user}-{turn}"
            if seen := self.ask(dice.choice(self._apis)).saw:
                self.ask(dice.choice(self._apis), name, seen[0])
            if turn % 10 == 0:
                with suppress(*NO_ANSWER):
                    body = {"Job": unplaceable(name)}
                    api = dice.choice(self._apis)
                    if api.request("PUT", "/v1/jobs", body, timeout=3).status == 200:
                        self.jobs.append(name)

    def writes_since(self, moment):
        return sum(op.status == 200 and op.began > moment for op in self.history if op.writer)

    def stop(self):
        self._stopping.set()
        for thread in self._threads:
            thread.join()
