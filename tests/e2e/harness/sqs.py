"""One SQS queue in the test's own process, for tests that do not need moto."""

import json
import time
import uuid
from dataclasses import dataclass

from .aws_wire import ACCOUNT, REGION, FakeService, Refusal

QUEUE = "hooks"
QUEUE_ARN = f"arn:aws:sqs:{REGION}:{ACCOUNT}:{QUEUE}"


def as_text(body):
    return body if isinstance(body, str) else json.dumps(body)


@dataclass
class Message:
    body: str
    hidden_until: float = 0
    receipt: str | None = None


class Queue(FakeService):
    """`on_delete` is called before a deletion is answered."""

    signing_name = "sqs"

    def __init__(self):
        self.visibility_timeout = 30
        self.on_delete = lambda: None
        self._messages = {}
        super().__init__()
        self.queue_url = f"{self.url}/{ACCOUNT}/{QUEUE}"

    def send(self, body):
        """Anything but text is sent as JSON."""
        with self.lock:
            self._messages[str(uuid.uuid4())] = Message(as_text(body))
            self.lock.notify_all()

    def is_empty(self):
        return not self._messages

    def do_GetQueueUrl(self, call):
        if call["QueueName"] != QUEUE:
            raise Refusal("QueueDoesNotExist", "The specified queue does not exist.")
        return {"QueueUrl": self.queue_url}

    def do_GetQueueAttributes(self, call):
        self._check_url(call)
        return {"Attributes": {"QueueArn": QUEUE_ARN}}

    def do_ReceiveMessage(self, call):
        self._check_url(call)
        most, wait = call.get("MaxNumberOfMessages", 1), call.get("WaitTimeSeconds", 0)
        if not (1 <= most <= 10 and 0 <= wait <= 20):
            raise Refusal("InvalidParameterValue")
        with self.lock:
            while not call.caller_has_left():
                now = time.time()
                visible = [item for item in self._messages.items() if item[1].hidden_until <= now]
                if visible:
                    until = now + call.get("VisibilityTimeout", self.visibility_timeout)
                    return {"Messages": [self._deliver(*item, until) for item in visible[:most]]}
                if now >= call.at + wait:
                    break
                self.lock.wait(0.1)

    def do_DeleteMessage(self, call):
        self._check_url(call)
        message_id = call["ReceiptHandle"].partition("/")[0]
        with self.lock:
            message = self._messages.get(message_id)
            if message and message.receipt == call["ReceiptHandle"]:  # An old one does nothing.
                del self._messages[message_id]
        self.on_delete()

    def _check_url(self, call):
        if call["QueueUrl"] != self.queue_url:
            raise Refusal("QueueDoesNotExist", "The specified queue does not exist.")

    @staticmethod
    def _deliver(message_id, message, hidden_until):
        message.receipt, message.hidden_until = f"{message_id}/{uuid.uuid4()}", hidden_until
        return {"MessageId": message_id, "ReceiptHandle": message.receipt, "Body": message.body}
