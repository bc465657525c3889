"""`drover lifecycle enroll`."""

import json
from urllib.parse import unquote

from harness.aws import example_policy
from harness.aws_wire import ACCOUNT, REGION
from harness.case import Case, slow
from harness.lifecycle import HoldsHooks, as_flags
from harness.sqs import QUEUE, QUEUE_ARN

POLICY = "arn:aws:iam::aws:policy/service-role/AutoScalingNotificationAccessRole"


class Enroll(HoldsHooks, Case):
    def setUp(self):
        super().setUp()
        self.start_moto(managed_policies=True)
        # To moto, a role that does not exist yet has no ARN.
        policy = example_policy("iam-policy-enroll.json").replace("arn:aws:iam::*:role/hooks", "*")
        self.keys = self.moto.add_user("enroller", policy)
        self.sandbox.env |= self.keys.env | {"AWS_ENDPOINT_URL_SQS": self.moto.url}
        self.autoscaling.keys = [self.keys]
        self.autoscaling.groups = {"web": {}, "batch": {}}

    def enroll(self, groups="web,batch", code=0, **flags):
        flags = as_flags(
            region=REGION, queue_name=QUEUE, notification_role_name="hooks",
            target_scaling_groups=groups, **flags)
        return self.drover("lifecycle", "enroll", *flags, code=code).text

    def made(self):
        """Whether there is a role and a queue, and how many hooks have been put."""
        roles = [e.text for e in self.moto.query("iam", "ListRoles").findall(".//{*}RoleName")]
        queues = self.moto.sqs("ListQueues").get("QueueUrls")
        return "hooks" in roles, bool(queues), len(self.autoscaling.calls_to("PutLifecycleHook"))

    def hook(self, group, name="lifecycle-manager"):
        return self.autoscaling.groups[group][name]

    @slow
    def test_makes_only_what_is_missing(self):
        self.assertIn("typo", self.enroll("web,typo", code=1))
        self.assertRegex(self.enroll(dry_run=True), "(?s)role.*queue.*batch.*web")
        self.assertEqual(self.made(), (False, False, 0))

        self.enroll()
        self.assertEqual(self.made(), (True, True, 2))
        for hook in map(self.hook, ("web", "batch")):
            self.assertEqual(
                (hook.target, hook.role, hook.transition, hook.global_timeout),
                (QUEUE_ARN, f"arn:aws:iam::{ACCOUNT}:role/hooks",
                 "autoscaling:EC2_INSTANCE_TERMINATING", 48 * 3600))
        role = self.moto.query("iam", "GetRole", RoleName="hooks")
        (trust,) = json.loads(unquote(role.findtext(".//{*}AssumeRolePolicyDocument")))["Statement"]
        self.assertIn("autoscaling.amazonaws.com", trust["Principal"]["Service"])
        attached = self.moto.query("iam", "ListAttachedRolePolicies", RoleName="hooks")
        self.assertEqual([each.text for each in attached.findall(".//{*}PolicyArn")], [POLICY])

        self.enroll()
        self.assertEqual(self.made(), (True, True, 2))
        self.enroll("web", hook_name="short", heartbeat_timeout=300)
        self.assertEqual(self.hook("web", "short").heartbeat_timeout, 300)

    @slow
    def test_hook_that_notifies_something_else_needs_overwrite(self):
        self.autoscaling.put_hook("batch", target=f"arn:aws:sns:{REGION}:{ACCOUNT}:theirs")
        self.assertIn("overwrite", self.enroll(code=1))
        self.assertEqual(self.made(), (False, False, 0))
        self.enroll(overwrite=True)
        self.assertEqual(self.hook("batch").target, QUEUE_ARN)
