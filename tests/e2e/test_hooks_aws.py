"""Termination hooks: load balancers, and an AWS that refuses."""

from harness.aws_wire import DENIED, THROTTLED, UNAVAILABLE, Refusal
from harness.balancers import VPC, Ec2
from harness.case import slow
from harness.hooks import HookCase
from harness.jobs import LINGERING, service, system, task
from harness.waiting import wait_until


class RealBalancers(HookCase):
    with_moto = True

    def test_instance_leaves_both_kinds(self):
        query = self.moto.query
        vpc = query("ec2", "DescribeVpcs").findtext(".//{*}vpcId")
        launched = query("ec2", "RunInstances", ImageId="ami-1", MinCount=2, MaxCount=2)
        going, staying = (each.text for each in launched.findall(".//{*}instanceId"))
        group = query(
            "elbv2", "CreateTargetGroup", Name="web", Protocol="HTTP", Port=80, VpcId=vpc
        ).findtext(".//{*}TargetGroupArn")
        query(
            "elbv2", "RegisterTargets", TargetGroupArn=group,
            Targets_member_1_Id=going, Targets_member_2_Id=staying)
        query(
            "elb", "CreateLoadBalancer", LoadBalancerName="old",
            AvailabilityZones_member_1="eu-west-1a", Listeners_member_1_Protocol="tcp",
            Listeners_member_1_LoadBalancerPort=80, Listeners_member_1_InstancePort=80)
        query(
            "elb", "RegisterInstancesWithLoadBalancer", LoadBalancerName="old",
            Instances_member_1_InstanceId=going, Instances_member_2_InstanceId=staying)

        addresses = [
            each.findtext("{*}privateIpAddress")
            for each in launched.findall("{*}instancesSet/{*}item")]
        by_address = query(
            "elbv2", "CreateTargetGroup", Name="ip", Protocol="HTTP", Port=80, VpcId=vpc,
            TargetType="ip").findtext(".//{*}TargetGroupArn")
        query(
            "elbv2", "RegisterTargets", TargetGroupArn=by_address,
            Targets_member_1_Id=addresses[0], Targets_member_2_Id=addresses[1])

        self.start_node(going)
        self.start_handler()
        self.assert_drained(self.autoscaling.terminate(going))
        targets = query("elbv2", "DescribeTargetHealth", TargetGroupArn=group)
        instances = query("elb", "DescribeInstanceHealth", LoadBalancerName="old")
        self.assertEqual([each.text for each in targets.findall(".//{*}Id")], [staying])
        self.assertEqual([each.text for each in instances.findall(".//{*}InstanceId")], [staying])
        targets = query("elbv2", "DescribeTargetHealth", TargetGroupArn=by_address)
        self.assertEqual([each.text for each in targets.findall(".//{*}Id")], addresses[1:])
        self.handler.wait_for_metrics(successful_lb_deregister_total=1)


class Balancers(HookCase):
    def wait_for_draining(self, *members):
        wait_until(
            lambda: self.balancers.members("draining") == set(members),
            lambda: f"{members}, not {self.balancers.members('draining')}")

    def test_every_page_and_port_and_the_wait_for_connections(self):
        self.start_fake_nodes()
        self.balancers.page_size = 2
        for number in range(4):
            self.balancers.add_target_group(f"group-{number}", "i-other")
            self.balancers.add_classic(f"classic-{number}", "i-other")
        self.balancers.add_target_group("web", "i-other", "i-0", ports=(80, 443))
        self.balancers.add_classic("old", "i-other", "i-0")
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_draining(("web", ("i-0", 80)), ("web", ("i-0", 443)), ("old", "i-0"))
        self.handler.wait_for_metrics(deregistering_instances_count=1, draining_instances_count=0)

        def waits_for():
            return self.handler.entry("i-0")["Reason"]["Message"]

        wait_until(lambda: "web" in waits_for() and "old" in waits_for(), waits_for)
        self.balancers.finish_draining("web")
        wait_until(lambda: "web" not in waits_for() and "old" in waits_for(), waits_for)
        self.assert_nothing_completed()
        self.balancers.finish_draining("old")
        self.assert_drained(instance)

    def test_work_then_traffic_then_system_jobs(self):
        self.start_node()
        self.api.run(system(task(LINGERING, name="log"), name="log"))
        self.api.run(service(task(LINGERING)))
        main, log = self.journal.process(), self.journal.process("log")
        self.balancers.add_target_group("web", "i-0")
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.balancers.wait_for_calls("DeregisterTargets")
        self.assertFalse(main.alive())
        instance.wait_for_heartbeats()
        self.assert_undisturbed(self.api.allocs("log")[0], log)
        self.balancers.finish_draining()
        self.assert_drained(instance)
        self.assertEqual(self.journal.story()[-2:], ["log INT", "log exit"])

    def test_flags_choose_the_kinds(self):
        self.start_fake_nodes(3)
        self.balancers.add_target_group("web", "i-0", "i-1", "i-2")
        self.balancers.add_classic("old", "i-0", "i-1", "i-2")
        self.start_handler("neither", with_deregister=False)
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.assertEqual(self.balancers.calls, [])
        for instance_id, kind, member in (
                ("i-1", "target-group", ("web", ("i-1", 80))),
                ("i-2", "classic-elb", ("old", "i-2"))):
            self.handler.terminate()
            self.start_handler(kind, deregister_target_types=kind)
            instance = self.autoscaling.terminate(instance_id)
            self.wait_for_draining(member)
            self.balancers.finish_draining()
            self.assert_drained(instance)

    def test_balancer_that_is_deleted_meanwhile_is_skipped(self):
        self.start_fake_nodes()
        self.balancers.add_target_group("web", "i-0")
        self.balancers.add_classic("old", "i-0")
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_draining(("web", ("i-0", 80)), ("old", "i-0"))
        self.balancers.target_groups, self.balancers.classic = {}, {}
        self.assert_drained(instance)

    def test_addresses_leave_and_a_late_registration_is_noticed(self):
        self.start_fake_nodes()
        interfaces = [["10.0.0.1", "10.0.0.2"], ["10.0.1.1", "2001:db8::1"]]
        ec2 = self.closing(Ec2({"i-0": interfaces}))
        ec2.refuse("DescribeInstances", Refusal("RequestLimitExceeded", status=503), times=1)
        addresses = sum(interfaces, [])
        self.balancers.add_target_group("ours", "10.0.0.10", *addresses, vpc=VPC)
        self.balancers.add_target_group("theirs", *addresses, vpc="vpc-2")
        self.start_handler(env=ec2.env)
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_draining(*(("ours", (address, 80)) for address in addresses))
        self.balancers.add_classic("late", "i-0")
        self.balancers.finish_draining()
        self.wait_for_draining(("late", "i-0"))
        self.assert_nothing_completed()
        self.balancers.finish_draining()
        self.assert_drained(instance)
        self.assertEqual(len(self.balancers.calls_to("DeregisterTargets")), len(addresses))

    def test_connections_drain_before_a_refusal_by_ec2_abandons(self):
        self.start_fake_nodes()
        ec2 = self.closing(Ec2({}))
        ec2.refuse("DescribeInstances", Refusal("UnauthorizedOperation", status=403))
        self.balancers.add_target_group("web", "i-0")
        self.balancers.add_target_group("addresses", "10.0.0.1", vpc=VPC)
        self.start_handler(env=ec2.env)
        instance = self.autoscaling.terminate("i-0")
        ec2.wait_for_calls("DescribeInstances", 4)
        self.wait_for_draining(("web", ("i-0", 80)))
        self.assert_nothing_completed()
        self.balancers.finish_draining()
        self.assertEqual(instance.wait_for_end(), "ABANDON")
        self.assertIn("UnauthorizedOperation", self.handler.log())

    def test_unhealthy_and_quic_targets_are_deregistered(self):
        """One that is `unhealthy.draining` is still registered, and has traffic if it recovers."""
        self.start_fake_nodes()
        self.balancers.add_target_group("ill", "i-0", state="unhealthy.draining")
        self.balancers.add_target_group("quic", "i-0")
        self.balancers.server_ids["quic"] = "0x0123456789abcdef"
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        self.wait_for_draining(("ill", ("i-0", 80)), ("quic", ("i-0", 80)))
        self.balancers.finish_draining()
        self.assert_drained(instance)

    def test_three_refusals_abandon_the_hook(self):
        self.start_fake_nodes()
        self.balancers.add_target_group("web", "i-0")
        self.balancers.refuse("DeregisterTargets", DENIED)
        self.start_handler()
        self.assertEqual(self.autoscaling.terminate("i-0").wait_for_end(), "ABANDON")
        self.handler.wait_for_metrics(failed_lb_deregister_total=1, successful_node_drain_total=1)
        self.assertIn("AccessDenied", self.handler.log())


class Refusals(HookCase):
    @slow
    def test_every_call_is_tried_again(self):
        self.start_fake_nodes()
        self.start_handler()
        for action in ("ReceiveMessage", "DeleteMessage"):
            self.queue.refuse(action, Refusal("RequestThrottled", status=403), times=1)
        self.queue.visibility_timeout = 1
        for action in ("DescribeLifecycleHooks", "RecordLifecycleActionHeartbeat"):
            self.autoscaling.refuse(action, THROTTLED, times=1)
        self.autoscaling.refuse(
            "CompleteLifecycleAction", Refusal("ResourceContention", status=500), times=2)
        self.balancers.refuse("DescribeTargetGroups", THROTTLED, times=3)
        self.balancers.refuse("DescribeLoadBalancers", UNAVAILABLE, times=1)
        self.assert_drained(self.autoscaling.terminate("i-0"))
        self.wait_for_empty_queue()

    @slow
    def test_only_an_error_known_to_be_final_counts(self):
        self.start_fake_nodes()
        self.balancers.add_classic("old", "i-0")
        self.start_handler()
        # With the two denials, any one of these would be the third refusal.
        errors = [
            DENIED, DENIED, Refusal("DependencyThrottle"), Refusal("NewlyInvented"),
            Refusal("ExpiredToken", status=403)]
        list_balancers = self.balancers.do_DescribeLoadBalancers

        def fail_first(call):
            if errors:
                raise errors.pop(0)
            return list_balancers(call)

        self.balancers.do_DescribeLoadBalancers = fail_first
        instance = self.autoscaling.terminate("i-0")
        wait_until(lambda: instance.ending or self.balancers.members("draining"), "an outcome")
        self.assert_nothing_completed()
        self.balancers.finish_draining()
        self.assert_drained(instance)

    def test_heartbeats_back_off_and_never_give_up(self):
        self.autoscaling.put_hook(heartbeat_timeout=9)
        self.autoscaling.refuse("RecordLifecycleActionHeartbeat", THROTTLED)
        self.start_handler()
        instance = self.autoscaling.terminate("i-0")
        calls = self.autoscaling.wait_for_calls("RecordLifecycleActionHeartbeat", 4)
        self.autoscaling.relent()
        self.assertGreater(calls[3].at - calls[0].at, 0.2)
        instance.wait_for_heartbeats()
        self.handler.wait_for_metrics(successful_heartbeats_total=1)
        self.assertGreater(self.handler.metrics()["failed_heartbeats_total"], 0)
