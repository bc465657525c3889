"""The fields and forms of what nomadService and nomadServices give."""

from ..sheets import render_sheet


def run(case):
    def listed():
        return sum(len(case.api.get(f"/v1/service/templates-{name}")) for name in ("web", "bare"))

    case.start()
    case.wait_until(lambda: listed() == 3, "three instances")
    case.observe("renders", render_sheet(case))
