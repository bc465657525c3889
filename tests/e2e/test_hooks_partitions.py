"""Where the services of each of AWS's partitions are."""

from harness.aws_wire import ACCOUNT, KEYS, REGION, FakeService
from harness.case import Case
from harness.lifecycle import HoldsHooks, as_flags
from harness.sqs import QUEUE
from harness.waiting import wait_until
from harness.web import Request, Web

# A region, its partition and domain, the start of IAM's host, and the region that IAM signs for.
PARTITIONS = (
    ("eu-west-1", "aws", "amazonaws.com", "iam", "us-east-1"),
    ("cn-northwest-1", "aws-cn", "amazonaws.com.cn", "iam.cn-north-1", "cn-north-1"),
    ("us-gov-east-1", "aws-us-gov", "amazonaws.com", "iam.us-gov", "us-gov-west-1"),
    ("us-iso-west-1", "aws-iso", "c2s.ic.gov", "iam.us-iso-east-1", "us-iso-east-1"),
    ("us-isob-west-1", "aws-iso-b", "sc2s.sgov.gov", "iam.us-isob-east-1", "us-isob-east-1"),
    ("eu-isoe-west-1", "aws-iso-e", "cloud.adc-e.uk", "iam.eu-isoe-west-1", "eu-isoe-west-1"),
    ("us-isof-east-1", "aws-iso-f", "csp.hci.ic.gov", "iam.us-isof-south-1", "us-isof-south-1"),
    ("eusc-de-east-1", "aws-eusc", "amazonaws.eu", "iam.eusc-de-east-1", "eusc-de-east-1"),
)


class Tunnel(Request):
    """Is noted and refused, so that nothing leaves loopback."""

    do_CONNECT = Request.do_GET


class Iam(FakeService):
    """Has the role, with the policy of its `partition` attached."""

    signing_name = "iam"
    partition = None

    def do_GetRole(self, call):
        return {"Role": {
            "Arn": f"arn:{self.partition}:iam::{ACCOUNT}:role/hooks",
            "AssumeRolePolicyDocument": "autoscaling.amazonaws.com"}}

    def do_ListAttachedRolePolicies(self, call):
        policy = "policy/service-role/AutoScalingNotificationAccessRole"
        return {"AttachedPolicies": [{"PolicyArn": f"arn:{self.partition}:iam::aws:{policy}"}]}


def enroll(region):
    return "lifecycle", "enroll", *as_flags(
        region=region, queue_name=QUEUE, notification_role_name="hooks",
        target_scaling_groups="web", dry_run=True)


class Partitions(HoldsHooks, Case):
    def host_asked_for(self, region, **env):
        """Where the first call that has no stand-in would go."""
        proxy = self.closing(Web())
        proxy.RequestHandlerClass = Tunnel
        self.cli_env = env | {"https_proxy": proxy.url}
        child = self.drover.spawn(*enroll(region), output=self.sandbox.new_file("enroll", ".log"))
        try:
            return wait_until(lambda: proxy.visits, "a call through the proxy")[0].target
        finally:
            child.kill()
            child.wait()
            self.cli_env = None

    def test_hosts_signatures_and_arns(self):
        iam = self.closing(Iam())
        self.sandbox.env |= KEYS.env | {"AWS_ENDPOINT_URL_IAM": iam.url}
        # No real host is named until the proxy is known to be obeyed.
        address = self.nowhere.removeprefix("http://")
        self.assertEqual(
            self.host_asked_for(REGION, AWS_ENDPOINT_URL_IAM=f"https://{address}"), address)

        for region, partition, domain, iam_host, iam_region in PARTITIONS:
            self.autoscaling.signing_region = self.queue.signing_region = region
            iam.partition, iam.signing_region = partition, iam_region
            for service, host in (("AUTO_SCALING", f"autoscaling.{region}"), ("IAM", iam_host)):
                unset = {"AWS_ENDPOINT_URL": "", f"AWS_ENDPOINT_URL_{service}": ""}
                self.assertEqual(self.host_asked_for(region, **unset), f"{host}.{domain}:443")
            self.assertIn("Already there: the policy", self.drover(*enroll(region)).text, region)

        for name in ("AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT"):
            self.assertIn(name, self.drover(*enroll(region), env={name: "True"}, code=1).text)
            self.drover(*enroll(region), env={name: "false"})
