"""The messages that AWS sends to the queue."""

import json
import time
import uuid
from datetime import datetime, timezone

from .aws_wire import ACCOUNT, REGION

TERMINATING = "autoscaling:EC2_INSTANCE_TERMINATING"
LAUNCHING = "autoscaling:EC2_INSTANCE_LAUNCHING"
SPOT_NOTICE_SECONDS = 120


def timestamp(moment, precision="seconds"):
    text = datetime.fromtimestamp(moment, timezone.utc).isoformat(timespec=precision)
    return text.replace("+00:00", "Z")


def from_auto_scaling(moment, **fields):
    return {
        "Service": "AWS Auto Scaling", "AccountId": ACCOUNT, "RequestId": str(uuid.uuid4()),
        "Time": timestamp(moment, "milliseconds"),
    } | fields


def hook_detail(instance):
    return {
        "LifecycleTransition": TERMINATING, "LifecycleHookName": instance.hook.name,
        "AutoScalingGroupName": instance.group, "EC2InstanceId": instance.id,
        "LifecycleActionToken": instance.token,
    } | dict(zip(("Origin", "Destination"), instance.route))


def direct(instance):
    return from_auto_scaling(instance.held_at, **hook_detail(instance))


def hook_added(group):
    return from_auto_scaling(
        time.time(), Event="autoscaling:TEST_NOTIFICATION", AutoScalingGroupName=group)


def through_sns(body):
    return {
        "Type": "Notification", "MessageId": str(uuid.uuid4()), "Message": json.dumps(body),
        "TopicArn": f"arn:aws:sns:{REGION}:{ACCOUNT}:hooks",
    }


def event(source, kind, detail, age=0):
    return {
        "version": "0", "id": str(uuid.uuid4()), "account": ACCOUNT, "region": REGION,
        "time": timestamp(time.time() - age), "resources": [],
        "source": source, "detail-type": kind, "detail": detail,
    }


def through_event_bridge(instance):
    kind = "EC2 Instance-terminate Lifecycle Action"
    return event("aws.autoscaling", kind, hook_detail(instance))


def spot_interruption(instance_id, seconds_left=SPOT_NOTICE_SECONDS, action="terminate"):
    """Dated back, so that a test need not wait out the two minutes."""
    detail = {"instance-id": instance_id, "instance-action": action}
    age = SPOT_NOTICE_SECONDS - seconds_left
    return event("aws.ec2", "EC2 Spot Instance Interruption Warning", detail, age)


def rebalance_advice(instance_id):
    return event("aws.ec2", "EC2 Instance Rebalance Recommendation", {"instance-id": instance_id})
