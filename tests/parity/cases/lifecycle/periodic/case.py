"""When a periodic job is launched, and whether its launches overlap."""

from datetime import datetime

SINGLE, OVERLAPPING = "lifecycle-periodic-single", "lifecycle-periodic-overlapping"


def next_launch(case, *flags):
    job = case.cli("job", "run", "-output", *flags, "job.nomad.hcl", check=True).json()["Job"]
    launch = case.api.plan(job).get("NextPeriodicLaunch")
    return launch and not launch.startswith("0001") and datetime.fromisoformat(launch).timestamp()


def run(case):
    def launches(parent):
        return case.api.job_ids(prefix=f"{parent}/periodic-")

    case.observe("next launch", {
        "in UTC": next_launch(case),
        "in New York": next_launch(case, "-var=zone=America/New_York"),
        "if disabled": bool(next_launch(case, "-var=enabled=false"))})

    case.submit("often.nomad.hcl", name=SINGLE, prohibit_overlap=True)
    case.submit("often.nomad.hcl", name=OVERLAPPING, prohibit_overlap=False)
    case.wait_until(lambda: len(launches(OVERLAPPING)) >= 3, "three launches")
    case.observe("launches while the first runs", len(launches(SINGLE)))
    for parent in SINGLE, OVERLAPPING:
        for job in parent, *launches(parent):
            case.api.stop(job)
