"""EC2's DescribeInstances, which answers in a form of its own."""

from dataclasses import dataclass

from .aws_wire import FakeService, page, xml


@dataclass
class Machine:
    private: str | None
    public: str | None = None
    sixth: str | None = None
    role: str = "server"
    state: str = "running"

    def described(self):
        """The network interface repeats a field's name, with an address that is of no use."""
        interface = {
            "privateIpAddress": "127.9.9.9",
            "ipv6AddressesSet": [{"ipv6Address": self.sixth}] if self.sixth else []}
        return {
            "instanceId": "i-0", "networkInterfaceSet": [interface],
            "privateIpAddress": self.private, "ipAddress": self.public}


class Ec2(FakeService):
    """Has `machines`, each with the tag `role`, and gives one on each page."""

    signing_name = "ec2"

    def __init__(self):
        self.machines = []
        super().__init__()

    def result_as_xml(self, action, result):
        return xml({f"{action}Response": {"requestId": "0"} | result}, "item")

    def error_as_xml(self, error):
        return xml({"Response": {"Errors": {"Error": error}}})

    def do_DescribeInstances(self, call):
        wanted = {
            name: call[key.replace("Name", "Value.1")]
            for key, name in call.parameters.items() if key.endswith(".Name")}
        found = [
            machine for machine in self.machines
            if wanted.items() <= {
                "tag:role": machine.role, "instance-state-name": machine.state}.items()]
        shown, token = page(found, call.get("NextToken"), 1)
        return {
            "reservationSet": [{"instancesSet": [machine.described()]} for machine in shown],
            "nextToken": token}
