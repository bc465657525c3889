"""What touches all of the big job, or all of the cluster."""

from routing.case import Case, Scene
from routing.stage import BIG

SAVE = "save"

BIG_JOB = Scene("the big job", [
    Case("evaluate", "PUT /v1/job/*/evaluate", BIG,
         body={"EvalOptions": {"ForceReschedule": True}}),
    Case("another algorithm", "PUT /v1/operator/scheduler/configuration",
         body={"SchedulerAlgorithm": "spread"}),
    Case("one more", "PUT /v1/job/*/scale", BIG,
         body=lambda turn: {"Target": {"Group": "group"},
                            "Count": turn.stage.settings.big_count + 1}),
    Case("rebalance", "PUT /v1/job/*/rebalance", BIG, watched_seconds=3),
    Case("stop", "DELETE /v1/job/*", BIG, prepares=True),
    Case("collect", "PUT /v1/system/gc"),
])

SNAPSHOTS = Scene("snapshots", [
    Case(SAVE, "GET /v1/operator/snapshot", keeps_answer=True, prepares=True),
    # The nodes then differ from the snapshot, so the restore is held and has much to report.
    Case("scale the big job to half", "PUT /v1/job/*/scale", BIG, prepares=True,
         body=lambda turn: {"Target": {"Group": "group"},
                            "Count": turn.stage.settings.big_count // 2}),
    Case("and back", "PUT /v1/job/*/scale", BIG, prepares=True,
         body=lambda turn: {"Target": {"Group": "group"}, "Count": turn.stage.settings.big_count}),
    Case("restore", "PUT /v1/operator/snapshot", body=lambda turn: turn.stage.answers[SAVE],
         until=lambda stage: stage.all_nodes_connected(), prepares=True),
    Case("during the hold", "GET /v1/operator/snapshot/status"),
    Case("confirm", "PUT /v1/operator/snapshot/confirm", tidies=True),
])

SCENES = [SNAPSHOTS, BIG_JOB]
