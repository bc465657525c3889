"""Termination hooks whose drain a PodDisruptionBudget blocks."""

import time
from itertools import pairwise

from harness import notices
from harness.case import slow
from harness.kube_api import PODS
from harness.kube_case import FOREVER, KubeCase, instance_of
from harness.kube_objects import item, pod, replica_set
from harness.waiting import wait_until

TIMEOUT, INTERVAL, GRACE_CAP = 2, 4, 3
SPOT_SECONDS = 30
ADMISSION = "admissionregistration.k8s.io/v1"


class Budgets(KubeCase):
    @slow
    def test_budgets_hold_until_force_or_a_deadline(self):
        self.check_force()
        self.handler.terminate()
        self.start_handler(
            "holder", on_drain_timeout="hold", drain_timeout=1, drain_interval=1, drain_retries=1)
        deadline = self.interrupt()
        self.check_hold()
        self.check_interruption(deadline)
        self.check_admission_policy()
        self.check_pod_that_tolerates_the_cordon()

    def check_force(self):
        self.add_node("blocked", pod("stubborn", exits_after=FOREVER, grace=60))
        self.add_node("twice", pod("twice", exits_after=1, grace=2))
        self.add_budget("stubborn", "stubborn", 1)
        self.add_budget("first", "twice", 0)
        self.add_budget("second", "twice", 0)
        self.start_handler(
            drain_timeout=TIMEOUT, drain_interval=INTERVAL, drain_retries=2,
            max_termination_grace_period=GRACE_CAP)
        blocked, twice = self.terminate("blocked"), self.terminate("twice")
        self.handler.wait_for(blocked.id, "pausing", Attempt=1)

        for instance, name, status, grace in (
            (blocked, "stubborn", 429, GRACE_CAP), (twice, "twice", 500, 2)
        ):
            self.assert_drained(instance)
            run, tries = self.kubelets.runs[name], self.evictions(name)
            self.assertEqual({call.status for call in tries}, {status})
            self.assertGreaterEqual(max(b.time - a.time for a, b in pairwise(tries)), INTERVAL)
            self.assertGreaterEqual(run.told - instance.held_at, 2 * TIMEOUT + INTERVAL)
            self.assertEqual(run.grace, grace)
        self.assertEqual(self.handler.metrics()["api_outage_seconds_total"], 0)
        events = self.wait_for_events("blocked", "GracefulPodDeletionAfterDrainFailed")
        self.assertEqual(events["GracefulPodDeletionAfterDrainFailed"]["type"], "Warning")

    def check_hold(self):
        self.add_node("held", pod("held"))
        budget = self.add_budget("precious", "held", 1)
        instance = self.terminate("held")
        wait_until(lambda: self.handler.entry(instance.id).get("Attempt", 0) >= 3, "more attempts")
        reason = self.handler.entry(instance.id)["Reason"]["Message"]
        for fact in ("default/held", "budget"):
            self.assertIn(fact, reason)
        self.kube.patch(budget, {"spec": {"minAvailable": 0}})
        self.assert_drained(instance)
        *refused, granted = (call.status for call in self.evictions("held"))
        self.assertEqual((set(refused), granted), ({429}, 201))
        self.assertEqual(self.plane.calls("delete", "/pods/held"), [])

    def interrupt(self):
        self.add_node(
            "spot", pod("long", exits_after=FOREVER, grace=600),
            pod("guarded", exits_after=FOREVER, grace=5))
        self.add_budget("guarded", "guarded", 1)
        deadline = time.time() + SPOT_SECONDS
        self.queue.send(notices.spot_interruption(instance_of("spot"), SPOT_SECONDS))
        return deadline

    def check_interruption(self, deadline):
        long, guarded = (self.kubelets.wait_for(name, "ended") for name in ("long", "guarded"))
        self.assertLess(max(long.ended, guarded.ended), deadline)
        self.assertGreater(long.grace, SPOT_SECONDS / 3, "cut more than it had to be")
        self.assertEqual(guarded.grace, 5)
        self.assertEqual({call.status for call in self.evictions("guarded")}, {429})
        self.assertGreater(guarded.told, deadline - 25, "its budget was passed too soon")
        self.assertTrue(self.is_cordoned("spot"))

    def check_admission_policy(self):
        """Its 403 is about one pod, and no outage."""
        self.add_node("denied", pod("denied"))
        rule = {
            "apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"],
            "resources": ["pods/eviction"], "resourceNames": ["denied"]}
        self.kube.call("POST", f"/apis/{ADMISSION}/validatingadmissionpolicies", item(
            ADMISSION, "ValidatingAdmissionPolicy", "no", {
                "matchConstraints": {"resourceRules": [rule]},
                "validations": [{"expression": "false", "reason": "Forbidden", "message": "stay"}],
            }))
        self.kube.create(item(
            ADMISSION, "ValidatingAdmissionPolicyBinding", "no",
            {"policyName": "no", "validationActions": ["Deny"]}, namespace=""))
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "denied"}}
        route = f"{PODS}/denied/eviction"
        wait_until(
            lambda: self.kube.request("POST", route, eviction, dryRun="All").status == 403,
            "the policy")
        instance = self.terminate("denied")
        entry = self.handler.wait_for(instance.id, "pausing")
        self.assertIn("stay", entry["Reason"]["Message"])
        self.kube.delete(f"{PODS}/denied")
        self.assert_drained(instance)

    def check_pod_that_tolerates_the_cordon(self):
        self.add_node("wanted")
        anywhere = replica_set("anywhere", 1, on="wanted", exits_after=1)
        anywhere["spec"]["template"]["spec"]["tolerations"] = [{"operator": "Exists"}]
        self.kube.create(anywhere)
        (first,) = wait_until(lambda: self.kubelets.runs_of("anywhere"), "the pod")
        instance = self.terminate("wanted")
        self.assertEqual(instance.wait_for_end(), "CONTINUE")
        self.assertLess(first.ended, instance.ended_at)
        self.assertIsNone(self.kubelets.runs_of("anywhere")[-1].told)
