"""Load balancers of both kinds in the test's own process. Unlike moto's, they drain connections."""

from .aws_wire import ACCOUNT, REGION, FakeService, Refusal, page

CLASSIC_VERSION = "2012-06-01"
ARN_PREFIX = f"arn:aws:elasticloadbalancing:{REGION}:{ACCOUNT}:targetgroup/"


class Balancers(FakeService):
    """`target_groups` and `classic` hold, by name, the state of each (instance, port) or instance.

    What is deregistered is `draining` until the test calls `finish_draining`.
    """

    signing_name = "elasticloadbalancing"

    def __init__(self):
        self.target_groups, self.classic = {}, {}
        self.page_size = 400
        super().__init__()

    def add_target_group(self, name, *instance_ids, ports=(80,)):
        self.target_groups[name] = {(i, port): "healthy" for i in instance_ids for port in ports}

    def add_classic(self, name, *instance_ids):
        self.classic[name] = dict.fromkeys(instance_ids, "healthy")

    def members(self, state):
        """Pairs of a balancer's name and a member of it."""
        with self.lock:
            return {
                (name, member) for name, members in (self.target_groups | self.classic).items()
                for member in members if members[member] == state}

    def finish_draining(self, *names):
        """In the balancers of these names, or in all."""
        with self.lock:
            for name, member in self.members("draining"):
                if not names or name in names:
                    del (self.target_groups | self.classic)[name][member]

    def answer(self, call, request, body):
        if ("Target" in call.action) == (call["Version"] == CLASSIC_VERSION):
            raise Refusal("InvalidAction", f"{call.action} is not of version {call['Version']}")
        with self.lock:
            return super().answer(call, request, body)

    def _page(self, call, names):
        size = min(self.page_size, int(call.get("PageSize", 400)))
        return page(list(names), call.get("Marker"), size)

    def _targets(self, call):
        name = call["TargetGroupArn"].removeprefix(ARN_PREFIX)
        if name not in self.target_groups:
            raise Refusal("TargetGroupNotFound")
        return self.target_groups[name]

    def _instances(self, call):
        if call["LoadBalancerName"] not in self.classic:
            raise Refusal("LoadBalancerNotFound")
        return self.classic[call["LoadBalancerName"]]

    def do_DescribeTargetGroups(self, call):
        names, marker = self._page(call, self.target_groups)
        return {"NextMarker": marker, "TargetGroups": [
            {"TargetGroupArn": ARN_PREFIX + name, "TargetGroupName": name, "TargetType": "instance"}
            for name in names]}

    def do_DescribeTargetHealth(self, call):
        return {"TargetHealthDescriptions": [
            {"Target": {"Id": instance_id, "Port": port}, "TargetHealth": {"State": state}}
            for (instance_id, port), state in self._targets(call).items()]}

    def do_DeregisterTargets(self, call):
        targets = self._targets(call)
        ports = map(int, call.members("Targets", ".Port"))
        named = list(zip(call.members("Targets", ".Id"), ports))
        if not named or not targets.keys() >= set(named):
            raise Refusal("InvalidTarget")
        targets.update(dict.fromkeys(named, "draining"))

    def do_DescribeLoadBalancers(self, call):
        names, marker = self._page(call, self.classic)
        return {"NextMarker": marker, "LoadBalancerDescriptions": [
            {"LoadBalancerName": name, "Instances": [{"InstanceId": i} for i in self.classic[name]]}
            for name in names]}

    def do_DescribeInstanceHealth(self, call):
        # A classic balancer calls an instance InService for as long as its connections drain.
        return {"InstanceStates": [
            {"InstanceId": i, "State": "InService"} for i in self._instances(call)]}

    def do_DeregisterInstancesFromLoadBalancer(self, call):
        instances, named = self._instances(call), call.members("Instances", ".InstanceId")
        if not named or not instances.keys() >= set(named):
            raise Refusal("InvalidInstance")
        instances.update(dict.fromkeys(named, "draining"))
