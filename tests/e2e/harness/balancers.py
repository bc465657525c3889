"""Load balancers of both kinds in the test's own process. Unlike moto's, they drain connections."""

from .aws_wire import ACCOUNT, REGION, FakeService, Refusal, page, xml

CLASSIC_VERSION = "2012-06-01"
ARN_PREFIX = f"arn:aws:elasticloadbalancing:{REGION}:{ACCOUNT}:targetgroup/"
VPC = "vpc-1"
LEAVING = "Instance deregistration currently in progress."


class Balancers(FakeService):
    """`target_groups` and `classic` hold, by name, the state of each (instance, port) or instance.

    What is deregistered is `draining` until the test calls `finish_draining`. A target group in
    `vpcs` has addresses for targets. One in `server_ids` speaks QUIC.
    """

    signing_name = "elasticloadbalancing"

    def __init__(self):
        self.target_groups, self.classic = {}, {}
        self.vpcs, self.server_ids = {}, {}
        self.page_size = 400
        super().__init__()

    def add_target_group(self, name, *targets, ports=(80,), vpc=None, state="healthy"):
        with self.lock:
            self.target_groups[name] = {(i, port): state for i in targets for port in ports}
            if vpc:
                self.vpcs[name] = vpc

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

    def _group(self, call):
        name = call["TargetGroupArn"].removeprefix(ARN_PREFIX)
        if name not in self.target_groups:
            raise Refusal("TargetGroupNotFound")
        return name

    def _instances(self, call):
        if call["LoadBalancerName"] not in self.classic:
            raise Refusal("LoadBalancerNotFound")
        return self.classic[call["LoadBalancerName"]]

    def do_DescribeTargetGroups(self, call):
        names, marker = self._page(call, self.target_groups)
        return {"NextMarker": marker, "TargetGroups": [
            {"TargetGroupArn": ARN_PREFIX + name, "TargetGroupName": name,
             "TargetType": "ip" if name in self.vpcs else "instance",
             "VpcId": self.vpcs.get(name, VPC)}
            for name in names]}

    def do_DescribeTargetHealth(self, call):
        name = self._group(call)
        details = {
            "AvailabilityZone": f"{REGION}a" if name in self.vpcs else None,
            "QuicServerId": self.server_ids.get(name)}
        return {"TargetHealthDescriptions": [
            {"Target": {"Id": target, "Port": port} | details, "TargetHealth": {"State": state}}
            for (target, port), state in self.target_groups[name].items()]}

    def do_DeregisterTargets(self, call):
        name = self._group(call)
        targets = self.target_groups[name]
        if call.members("Targets", ".AvailabilityZone") and name not in self.vpcs:
            raise Refusal("ValidationError", "Only an address takes an Availability Zone")
        if call.get("Targets.member.1.QuicServerId") != self.server_ids.get(name):
            raise Refusal("ValidationError", "A QUIC target, and no other, needs its server ID")
        ports = map(int, call.members("Targets", ".Port"))
        named = list(zip(call.members("Targets", ".Id"), ports))
        if not named:
            raise Refusal("InvalidTarget")
        # A target that is not there is no error.
        targets.update(dict.fromkeys(targets.keys() & named, "draining"))

    def do_DescribeLoadBalancers(self, call):
        names, marker = self._page(call, self.classic)
        return {"NextMarker": marker, "LoadBalancerDescriptions": [
            {"LoadBalancerName": name, "Instances": [{"InstanceId": i} for i in self.classic[name]]}
            for name in names]}

    def do_DescribeInstanceHealth(self, call):
        # A classic balancer calls an instance InService for as long as its connections drain.
        return {"InstanceStates": [
            {"InstanceId": i, "State": "InService",
             "Description": LEAVING if state == "draining" else "N/A"}
            for i, state in self._instances(call).items()]}

    def do_DeregisterInstancesFromLoadBalancer(self, call):
        instances, named = self._instances(call), call.members("Instances", ".InstanceId")
        if not named or not instances.keys() >= set(named):
            raise Refusal("InvalidInstance")
        instances.update(dict.fromkeys(named, "draining"))


class Ec2(FakeService):
    """`interfaces` has, for each instance, a list of the addresses of each of its interfaces."""

    signing_name = "ec2"

    def __init__(self, interfaces):
        self._interfaces = interfaces
        super().__init__()
        self.env = {"AWS_ENDPOINT_URL_EC2": self.url}

    # EC2 has a dialect of its own: other wrappers, and items for members.
    def result_as_xml(self, action, result):
        return xml({f"{action}Response": {"requestId": "1"} | result}, "item")

    def error_as_xml(self, error):
        return xml({"Response": {"Errors": {"Error": error}, "RequestID": "1"}})

    def do_DescribeInstances(self, call):
        instance_id = call["InstanceId.1"]
        if instance_id not in self._interfaces:
            raise Refusal("InvalidInstanceID.NotFound")
        interfaces = [{
            "vpcId": VPC, "privateIpAddress": addresses[0],
            "privateIpAddressesSet": [{"privateIpAddress": a} for a in addresses if "." in a],
            "ipv6AddressesSet": [{"ipv6Address": a} for a in addresses if ":" in a],
        } for addresses in self._interfaces[instance_id]]
        instance = {"instanceId": instance_id, "networkInterfaceSet": interfaces}
        return {"reservationSet": [{"instancesSet": [instance]}]}
