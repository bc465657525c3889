"""Plays one case, and watches the server meanwhile."""

import re
import signal
import sys
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import partial
from statistics import median
from time import sleep

from api import FAILURES
from routing.case import Case, Turn, resolve
from routing.client import KEPT_SIZE, Client, Reply
from routing.results import Outcome, Row
from routing.stage import SECRET, Stage
from scaling.bulk import Request
from scaling.testbed import OutOfTime, in_background, poll, time_limit

NAMES_A_LIMIT = re.compile(r"\blimit|at most|no more than|longer than|exceeds", re.IGNORECASE)
# validate/job gives its refusal with a 200.
INVALID_JOB = re.compile(r'"DriverConfigValidated":\w+,"Error":"(?!")')
ROUTINE_LINE = re.compile(r"\[(info|warning)\]")  # the fake nodes write to the same log
COMPARED = 100
DEATH_SECONDS = 0.5  # from the close of its sockets until a process is seen to have exited
NOTE_LENGTH = 160


def judge(case: Case, reply: Reply) -> tuple[Outcome, str]:
    text = reply.start[:KEPT_SIZE].decode(errors="replace")
    is_error = reply.status >= 400 or INVALID_JOB.search(text)
    if reply.status == case.status or not is_error or (case.tidies and reply.status == 404):
        return Outcome.ANSWERED, ""
    note = f"{reply.status} {' '.join(text.split())[:NOTE_LENGTH]}"
    is_refusal = reply.status < 500 and NAMES_A_LIMIT.search(text)
    return Outcome.REFUSED if is_refusal else Outcome.WRONG, note


def trend(replies: list[Reply]) -> str:
    """Medians, since a commit now and then is slow for reasons of its own."""
    if len(replies) < 2 * COMPARED:
        return ""
    first, last = (median(reply.seconds for reply in part) * 1000
                   for part in (replies[:COMPARED], replies[-COMPARED:]))
    verdict = "SLOWS DOWN" if last > 2 * first else "steady"
    return f"{verdict}: {first:.1f} ms each for the first {COMPARED}, {last:.1f} for the last"


def start_waiters(stage: Stage, case: Case) -> list[Future[None]]:
    def hear(client: Client) -> None:
        with closing(client):
            client.hear()

    index = stage.index() if case.waiters else ""
    clients = [Client(stage.port, SECRET) for _ in case.waiters]
    for client, path in zip(clients, case.waiters):
        client.ask(Request("GET", f"{path}&index={index}&wait=10s"))
    return [in_background(partial(hear, client)) for client in clients]


def renew_time_limit(stage: Stage, case: Case) -> None:
    """The length of a series depends on the disk, so the limit is for each of its requests."""
    signal.setitimer(signal.ITIMER_REAL, stage.settings.limit_seconds * case.patience)


def send(stage: Stage, case: Case, row: Row) -> None:
    # The server hangs up on idle connections, and a closed one reopens itself.
    stage.testbed.api.close()
    stage.testbed.agent.api.close()
    replies = []
    with closing(Client(stage.port, SECRET)) as client:
        for number in range(case.times):
            turn = Turn(stage, number)
            request, headers = case.request(turn), resolve(case.headers, turn)
            if number == 0:
                stage.probe.reset()  # what was looked up for the request is no part of it
                waiters = start_waiters(stage, case)
            renew_time_limit(stage, case)
            client.ask(request, headers)
            reply = client.hear(case.endless, sys.maxsize if case.keeps_answer else KEPT_SIZE)
            replies.append(reply)
            row.answers += 1
            row.answer_ms = max(row.answer_ms, reply.seconds * 1000)
            row.answer_bytes = max(row.answer_bytes, reply.size)
            row.outcome, row.note = judge(case, reply)
            if row.outcome is not Outcome.ANSWERED:
                return
    if case.keeps_answer:
        stage.answers[case.name] = reply.start
    for waiter in waiters:
        waiter.result()
    if case.until:
        poll(lambda: case.until(stage))
    row.note = trend(replies)


def measure(stage: Stage, case: Case, row: Row) -> None:
    limit = stage.settings.limit_seconds * case.patience
    stage.probe.reset()
    try:
        with time_limit(limit):
            send(stage, case, row)
        with time_limit(limit):
            if case.route.startswith("GET"):
                stage.index()  # what a read leaves to be freed is freed before this is answered
            elif not stage.settle(min(case.watched_seconds or limit, limit / 2)):
                row.note += " (its passes still go on)"
    except OutOfTime:
        row.outcome, row.note = Outcome.TIMED_OUT, f"after {limit:g} s"
    except FAILURES as error:
        sleep(DEATH_SECONDS)
        row.outcome, row.note = Outcome.BROKEN, f"{type(error).__name__}: {error}"[:NOTE_LENGTH]
    row.stall_ms, row.cpu_ms, row.memory_mib = stage.probe.take()
    if not stage.server_lives():
        row.outcome, row.note = Outcome.DIED, ""
        with suppress(IndexError):
            log = (stage.testbed.agent.directory / "log").read_text(errors="replace")
            row.note = [line.strip() for line in log.splitlines()
                        if not ROUTINE_LINE.search(line)][-1][:NOTE_LENGTH]
    if row.answers < case.times > 1:
        row.note += f" ({row.answers:,} of {case.times:,} were answered)"
