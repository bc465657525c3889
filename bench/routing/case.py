"""How a case is written down."""

import json
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple
from urllib.parse import quote, urlencode

from api import Json
from routing.stage import Stage
from scaling.bulk import Request


class Turn(NamedTuple):
    stage: Stage
    number: int  # in a series, from 0


Late = Json | Callable[[Turn], Json]  # a value, or how to find it once the cluster stands


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    route: str
    subject: Late = ""  # takes the place of the route's `*`
    _: KW_ONLY
    query: Late = field(default_factory=dict)
    body: Late = b""  # bytes, or what is to be sent as JSON
    headers: Late = field(default_factory=dict)
    times: int = 1  # a series, of which each request waits for the answer to the last
    status: int | None = None  # if the right answer is an error
    endless: bool = False  # the answer is a stream
    waiters: Sequence[str] = ()  # paths of blocking queries that the request wakes
    until: Callable[[Stage], object] | None = None  # for an effect that the server cannot show
    watched_seconds: float | None = None  # for passes that would go on for minutes
    patience: int = 1  # a multiple of the time limit, for long work on another thread
    keeps_answer: bool = False
    prepares: bool = False  # the scene's later cases need it
    tidies: bool = False  # it is run whenever its scene was, and may find nothing to do

    def request(self, turn: Turn) -> Request:
        method, pattern = self.route.split()
        path = pattern.replace("*", quote(resolve(self.subject, turn)))
        query = urlencode(resolve(self.query, turn), doseq=True, quote_via=quote)
        body = resolve(self.body, turn)
        if not isinstance(body, bytes):
            body = json.dumps(body, separators=(",", ":")).encode()
        return Request(method, f"{path}?{query}" if query else path, body)


@dataclass(frozen=True)
class Scene:
    """Cases that share what the first of them set up."""

    name: str
    cases: Sequence[Case]

    def label(self, case: Case) -> str:
        return f"{self.name}: {case.name} ({case.route})"


def resolve(value: Late, turn: Turn) -> Json:
    return value(turn) if callable(value) else value
