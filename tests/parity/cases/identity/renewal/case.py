"""What each change mode does when a token is renewed."""

from e2e.harness.api import events

from .. import signed

MODES = "noop", "restart", "signal"
CHANGES = "Restart Signaled", "Signaling"


def run(case):
    def lines(path):
        return (case.read(alloc, path) or "").split("\n")[:-1]

    def wait_for_line(path, position):
        return case.wait_until(lambda: lines(path)[position:], f"a line of {path}")[0]

    def renewed_file():
        token = case.read(alloc, "noop/secrets/nomad_short.jwt")
        return token != first["noop"] and token

    def changes(task):
        found = events(case.api.alloc(alloc), task)
        return sorted({event["Type"] for event in found if event["Type"] in CHANGES})

    alloc = case.start()
    first = {mode: wait_for_line(f"{mode}/local/starts", 0) for mode in MODES}
    second = {
        "noop": case.wait_until(renewed_file, "a new token"),
        "restart": wait_for_line("restart/local/starts", 1),
        "signal": wait_for_line("signal/local/signals", 0)}
    case.wait_until(lambda: changes("restart") and changes("signal"), "the events")
    for mode in MODES:
        old, new = signed.claims(first[mode]), signed.claims(second[mode])
        case.observe(mode, {
            "new token": signed.described(case.api, second[mode]),
            "changed claims": sorted(name for name in new if new[name] != old[name]),
            "started again": len(lines(f"{mode}/local/starts")) > 1,
            "signalled": bool(lines(f"{mode}/local/signals")), "events": changes(mode),
            "failed": case.api.alloc(alloc)["TaskStates"][mode]["Failed"]})
