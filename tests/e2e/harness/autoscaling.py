"""A stand-in for Auto Scaling's termination hooks, which moto lacks. It enforces both timeouts."""

import threading
import time
import uuid
from dataclasses import dataclass, field

from . import notices
from .aws_wire import FakeService, Refusal, page
from .sqs import QUEUE_ARN
from .waiting import PATIENCE_SECONDS, wait_until

GROUP = "web"
HOOK = "lifecycle-manager"
POOLED = "Warmed:Running"
LONGEST_HOLD_SECONDS = 48 * 3600

# An instance ends by one of these, or by the result with which its hook is completed.
HEARTBEAT_TIMEOUT = "heartbeat timeout"
GLOBAL_TIMEOUT = "global timeout"


@dataclass
class Hook:
    """Unlike AWS's, its timeouts may be as short as a test likes."""

    name: str = HOOK
    heartbeat_timeout: int = 6
    global_timeout: int | None = None
    target: str | None = QUEUE_ARN
    role: str | None = None
    transition: str = notices.TERMINATING
    default_result: str = "ABANDON"

    def __post_init__(self):
        if self.global_timeout is None:
            self.global_timeout = min(LONGEST_HOLD_SECONDS, 100 * self.heartbeat_timeout)


@dataclass
class Instance:
    """Times are those of `time.time`, as in the journal."""

    id: str
    group: str
    state: str = "InService"
    hook: Hook | None = None
    token: str | None = None
    held_at: float | None = None
    heartbeats: list = field(default_factory=list)
    ending: str | None = None
    ended_at: float | None = None
    route: tuple = ()  # Its origin and destination, which only a group with a warm pool tells.

    def __str__(self):
        return f"{self.id} {self.ending or self.state} after {len(self.heartbeats)} heartbeats"

    @property
    def is_held(self):
        return self.state.endswith(":Wait")

    def overdue(self, now):
        """The timeout that has run out, if any."""
        if now > self.held_at + self.hook.global_timeout:
            return GLOBAL_TIMEOUT
        if now > (self.heartbeats or [self.held_at])[-1] + self.hook.heartbeat_timeout:
            return HEARTBEAT_TIMEOUT

    def wait_for_heartbeats(self, more=1):
        """Shows that the hook is being held, and fails if it ends instead."""
        count = len(self.heartbeats) + more
        wait_until(
            lambda: self.ending or len(self.heartbeats) >= count, lambda: f"a heartbeat: {self}")
        if self.ending:
            raise AssertionError(f"not held: {self}")

    def wait_for_end(self, timeout=PATIENCE_SECONDS):
        """Returns its ending, once `on_end` has run."""
        wait_until(
            lambda: self.state in ("Terminated", POOLED), lambda: f"the end of {self}", timeout)
        return self.ending


class AutoScaling(FakeService):
    """Hooks that notify the test's queue do so through `send`.

    `on_end` is called with each instance as it ends, on another thread, and before a completion is
    answered. What it raises is raised again by `close`.
    """

    signing_name = "autoscaling"

    def __init__(self, send):
        self.groups, self.instances = {}, {}
        self.page_size = 50
        self.on_end = lambda instance: None
        self._send = send
        self._to_refresh, self._errors = [], []
        super().__init__()
        self._watcher = threading.Thread(target=self._enforce_timeouts, daemon=True)
        self._watcher.start()

    def close(self):
        super().close()
        self._watcher.join()
        if self._errors:
            raise self._errors[0]

    def put_hook(self, group=GROUP, **settings):
        hook = Hook(**settings)
        self.groups.setdefault(group, {})[hook.name] = hook

    def launch(self, instance_id, group=GROUP):
        with self.lock:
            return self.instances.setdefault(instance_id, Instance(instance_id, group))

    def terminate(self, instance_id, group=GROUP, form=notices.direct):
        """Holds the instance, launched if need be, by its group's one termination hook.

        `form` makes the message, or is None if that is lost.
        """
        instance = self.launch(instance_id, group)
        if instance.state == POOLED:
            return self._hold(instance, "Warmed:Terminating:Wait", form, ("WarmPool", "EC2"))
        return self._hold(instance, "Terminating:Wait", form)

    def return_to_pool(self, instance_id, form=notices.direct):
        """A scale-in of a group that reuses its instances."""
        route = "AutoScalingGroup", "WarmPool"
        return self._hold(self.launch(instance_id), "Warmed:Pending:Wait", form, route)

    def launch_into_pool(self, instance_id):
        """It waits in the same state as one that returns, but for the group's launch hook."""
        return self._hold(
            self.launch(instance_id), "Warmed:Pending:Wait", None, ("EC2", "WarmPool"),
            notices.LAUNCHING)

    def put_in_service(self, instance_id):
        with self.lock:
            instance = self.instances[instance_id]
            self.instances[instance_id] = Instance(instance_id, instance.group)

    def _hold(self, instance, state, form, route=(), transition=notices.TERMINATING):
        hooks = self.groups[instance.group].values()
        (hook,) = (hook for hook in hooks if hook.transition == transition)
        with self.lock:
            instance.hook, instance.token, instance.route = hook, str(uuid.uuid4()), route
            instance.state, instance.held_at = state, time.time()
            instance.heartbeats, instance.ending = [], None
        if form and hook.target == QUEUE_ARN:
            self._send(form(instance))
        return instance

    def refresh(self, instance_ids, at_once=1):
        """An instance refresh: as each instance ends, however it does, the next is terminated."""
        instances = [self.launch(instance_id) for instance_id in instance_ids]
        self._to_refresh = instances[at_once:]
        for instance in instances[:at_once]:
            self.terminate(instance.id)
        return instances

    def _enforce_timeouts(self):
        while not self.closed.wait(0.1):
            with self.lock:
                now = time.time()
                due = [i for i in self.instances.values() if i.is_held and i.overdue(now)]
                for instance in due:
                    self._release(instance, instance.overdue(now))
            for instance in due:
                self._end(instance)

    @staticmethod
    def _release(instance, ending):
        instance.state, instance.ending = instance.state.replace("Wait", "Proceed"), ending
        instance.ended_at = time.time()

    def _end(self, instance):
        try:
            self.on_end(instance)
            with self.lock:
                following, self._to_refresh = self._to_refresh[:1], self._to_refresh[1:]
            for each in following:
                self.terminate(each.id)
        except Exception as error:
            self._errors.append(error)
        is_kept = instance.route[1:] == ("WarmPool",) and instance.ending == "CONTINUE"
        instance.state = POOLED if is_kept else "Terminated"

    def _hooks(self, call):
        name = call["AutoScalingGroupName"]
        if name not in self.groups:
            raise Refusal("ValidationError", f"Group {name} not found")
        return self.groups[name]

    def _held(self, call):
        """The instance that a call names by its id, by its token or by both."""
        token = call.get("LifecycleActionToken")
        if token and not call.get("InstanceId"):
            instance = next((i for i in self.instances.values() if i.token == token), None)
        else:
            instance = self.instances.get(call["InstanceId"])
        named = call["AutoScalingGroupName"], call["LifecycleHookName"]
        if (instance and instance.is_held and not instance.overdue(time.time())
                and named == (instance.group, instance.hook.name)
                and token in (None, instance.token)):
            return instance
        means = f"token {token}" if token else f"instance ID {call['InstanceId']}"
        raise Refusal("ValidationError", f"No active Lifecycle Action found with {means}")

    def do_RecordLifecycleActionHeartbeat(self, call):
        with self.lock:
            self._held(call).heartbeats.append(time.time())

    def do_CompleteLifecycleAction(self, call):
        if call["LifecycleActionResult"] not in ("CONTINUE", "ABANDON"):
            raise Refusal("ValidationError", "The result must be CONTINUE or ABANDON")
        with self.lock:
            instance = self._held(call)
            self._release(instance, call["LifecycleActionResult"])
        self._end(instance)

    def do_DescribeLifecycleHooks(self, call):
        names = call.members("LifecycleHookNames")
        return {"LifecycleHooks": [
            {
                "LifecycleHookName": hook.name, "LifecycleTransition": hook.transition,
                "AutoScalingGroupName": call["AutoScalingGroupName"],
                "NotificationTargetARN": hook.target, "RoleARN": hook.role,
                "HeartbeatTimeout": hook.heartbeat_timeout, "GlobalTimeout": hook.global_timeout,
                "DefaultResult": hook.default_result,
            } for hook in self._hooks(call).values() if not names or hook.name in names]}

    def do_DescribeAutoScalingInstances(self, call):
        ids, most = call.members("InstanceIds"), int(call.get("MaxRecords", 50))
        if len(ids) > 50 or most > 50:
            raise Refusal("ValidationError", "At most 50 instances at once")
        with self.lock:
            everyone = [i for i in self.instances.values() if not ids or i.id in ids]
        # Paged before it is filtered, so that an ending moves no other instance to an earlier page.
        found, token = page(everyone, call.get("NextToken"), min(most, self.page_size))
        return {"NextToken": token, "AutoScalingInstances": [
            {"InstanceId": i.id, "AutoScalingGroupName": i.group, "LifecycleState": i.state}
            for i in found if i.state != "Terminated"]}

    def do_PutLifecycleHook(self, call):
        self._hooks(call)
        timeout = int(call.get("HeartbeatTimeout", 3600))
        if not 30 <= timeout <= 7200:
            raise Refusal("ValidationError", "HeartbeatTimeout must be from 30 to 7200")
        self.put_hook(
            call["AutoScalingGroupName"], name=call["LifecycleHookName"],
            heartbeat_timeout=timeout, transition=call["LifecycleTransition"],
            target=call.get("NotificationTargetARN"), role=call.get("RoleARN"),
            default_result=call.get("DefaultResult", "ABANDON"))
