"""moto, which serves SQS, load balancers, STS and IAM, and checks signatures and policies."""

import json
import time
from pathlib import Path
from urllib.parse import urlencode
from xml.etree import ElementTree

from .agent import Daemon
from .api import Api
from .aws_wire import KEYS, REGION, Keys
from .programs import optional_program
from .sandbox import LOOPBACK
from .sqs import QUEUE, as_text

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/lifecycle"
EVERYTHING = json.dumps({
    "Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]})

# Signing names and versions.
SERVICES = {
    "ec2": ("ec2", "2016-11-15"),
    "elb": ("elasticloadbalancing", "2012-06-01"),
    "elbv2": ("elasticloadbalancing", "2015-12-01"),
    "iam": ("iam", "2010-05-08"),
}


def example_policy(name="iam-policy.json"):
    return (EXAMPLES / name).read_text()


class Moto(Daemon):
    """The test's own calls may do anything. AWS's `managed_policies` take seconds to load."""

    is_server = False

    def __init__(self, sandbox, managed_policies=False):
        self._api = Api(sandbox.reserve_port())
        self._keys = KEYS
        self.url = self._api.address
        super().__init__(sandbox, "moto", [
            "env", f"MOTO_IAM_LOAD_MANAGED_POLICIES={str(managed_policies).lower()}",
            "MOTO_EC2_LOAD_DEFAULT_AMIS=false",
            optional_program("MOTO_BIN"), "-H", LOOPBACK, "-p", str(self._api.port)])

    def ready(self):
        return self._api.request("GET", "/moto-api/data.json").status == 200

    def start(self):
        super().start()
        self._keys = self.add_user("test", EVERYTHING)
        self.check_calls()

    def check_calls(self, but_the_next=0):
        """With its checks on, moto cannot take the one call that AWS wants unsigned."""
        body, headers = str(but_the_next).encode(), {"Content-Type": "text/plain"}
        self._api.request("POST", "/moto-api/reset-auth", body, headers).json()

    def add_user(self, name, policy):
        self.query("iam", "CreateUser", UserName=name)
        self.query("iam", "PutUserPolicy", UserName=name, PolicyName=name, PolicyDocument=policy)
        made = self.query("iam", "CreateAccessKey", UserName=name)
        return Keys(made.findtext(".//{*}AccessKeyId"), made.findtext(".//{*}SecretAccessKey"))

    def query(self, service, action, **parameters):
        """Returns the reply's XML. In a parameter's name, _ stands for a dot."""
        signing_name, version = SERVICES[service]
        form = {name.replace("_", "."): value for name, value in parameters.items()}
        body = urlencode({"Action": action, "Version": version} | form)
        headers = {"content-type": "application/x-www-form-urlencoded"}
        return ElementTree.fromstring(self._post(signing_name, headers, body))

    def sqs(self, action, **parameters):
        headers = {
            "content-type": "application/x-amz-json-1.0", "x-amz-target": f"AmazonSQS.{action}"}
        return json.loads(self._post("sqs", headers, json.dumps(parameters)) or "{}")

    def _post(self, signing_name, headers, body):
        now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        scope = f"{now[:8]}/{REGION}/{signing_name}/aws4_request"
        headers = headers | {"host": f"{LOOPBACK}:{self._api.port}", "x-amz-date": now}
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self._keys.id}/{scope}, "
            f"SignedHeaders={';'.join(sorted(headers))}, "
            f"Signature={self._keys.sign(scope, headers, body.encode())}")
        reply = self._api.request("POST", "/", body.encode(), headers)
        if reply.status != 200:
            raise AssertionError(f"moto gave {reply.status} for {body[:200]}: {reply.text[:500]}")
        return reply.text


class MotoQueue:
    """Is used as `sqs.Queue` is."""

    def __init__(self, moto):
        self._moto = moto
        self.url = moto.url
        # A dead handler's long poll can still take a message, which should soon be back.
        made = moto.sqs("CreateQueue", QueueName=QUEUE, Attributes={"VisibilityTimeout": "2"})
        self.queue_url = made["QueueUrl"]

    def send(self, body):
        self._moto.sqs("SendMessage", QueueUrl=self.queue_url, MessageBody=as_text(body))

    def is_empty(self):
        names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
        reply = self._moto.sqs("GetQueueAttributes", QueueUrl=self.queue_url, AttributeNames=names)
        return not any(map(int, reply["Attributes"].values()))
