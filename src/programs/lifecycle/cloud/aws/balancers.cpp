#include "programs/lifecycle/cloud/aws/balancers.h"

namespace drover::cloud::aws {

// The census has an entry under this key if any target is an IP address.
constexpr const char* kAnyAddress = "/";

Result<std::vector<Balancers::Member>> Balancers::members_of(const Balancer& balancer) {
  const Json health =
      TRY(if_there(balancer.is_classic ? account_.query(kClassicBalancers, "DescribeInstanceHealth",
                                                        {{"LoadBalancerName", balancer.name}})
                                       : account_.query(kTargetGroups, "DescribeTargetHealth",
                                                        {{"TargetGroupArn", balancer.name}})))
          .value_or(nullptr);
  std::vector<Member> members;
  for (const Json& entry : items_at(health, "InstanceStates")) {
    members.push_back({text_at(entry, "InstanceId"),
                       {balancer.name, 0, text_at(entry, "State") == "OutOfService"},
                       contains(text_at(entry, "Description"), "deregistration")});
  }
  for (const Json& entry : items_at(health, "TargetHealthDescriptions")) {
    const Json& target = at(entry, "Target");
    const std::string state = text_at(at(entry, "TargetHealth"), "State");
    members.push_back({text_at(target, "Id"),
                       {balancer.name, parse_integer<int>(text_at(target, "Port")).value_or(0),
                        state == "unused"},
                       state == "draining",
                       text_at(target, "AvailabilityZone"),
                       text_at(target, "QuicServerId")});
  }
  return members;
}

Result<Census<Balancers::Balancer>::Listing> Balancers::list_all() {
  std::vector<Balancer> balancers;
  if (kinds_.classic) {
    TRY(account_.query_each(
        kClassicBalancers, "DescribeLoadBalancers", {},
        {"LoadBalancerDescriptions", "NextMarker", "Marker"},
        [&](const Json& each) { balancers.push_back({text_at(each, "LoadBalancerName"), true}); }));
  }
  if (kinds_.target_groups) {
    TRY(account_.query_each(kTargetGroups, "DescribeTargetGroups", {},
                            {"TargetGroups", "NextMarker", "Marker"}, [&](const Json& each) {
                              const std::string type = text_at(each, "TargetType");
                              if (type == "lambda" || type == "alb") return;
                              balancers.push_back({text_at(each, "TargetGroupArn"), false,
                                                   type == "ip" ? text_at(each, "VpcId") : ""});
                            }));
  }
  Census<Balancer>::Listing listing;
  for (const Balancer& balancer : balancers) {
    for (const Member& member : TRY(members_of(balancer))) {
      if (!balancer.vpc.empty()) listing[kAnyAddress] = {balancer};
      std::vector<Balancer>& known = listing[key_of(balancer.vpc, member.id)];
      if (known.empty() || known.back().name != balancer.name) known.push_back(balancer);
    }
  }
  return listing;
}

Status Balancers::remove(const Balancer& balancer, const Member& member) {
  TRY(if_there(
      balancer.is_classic
          ? account_.query(
                kClassicBalancers, "DeregisterInstancesFromLoadBalancer",
                {{"LoadBalancerName", balancer.name}, {"Instances.member.1.InstanceId", member.id}})
          : account_.query(kTargetGroups, "DeregisterTargets",
                           {{"TargetGroupArn", balancer.name},
                            {"Targets.member.1.Id", member.id},
                            {"Targets.member.1.AvailabilityZone", member.zone},
                            {"Targets.member.1.QuicServerId", member.quic_server},
                            {"Targets.member.1.Port", std::to_string(member.place.port)}})));
  return {};
}

// The addresses are never cached, since one that an instance releases may go to another instance at
// once.
Result<Strings> Balancers::addresses_of(const std::string& instance) {
  const Json reply =
      TRY(if_there(account_.query(kEc2, "DescribeInstances", {{"InstanceId.1", instance}})))
          .value_or(nullptr);
  Strings keys;
  const auto add_interface = [&](const Json& interface) {
    const std::string vpc = text_at(interface, "vpcId");
    for (const Json& each : items_at(interface, "privateIpAddressesSet"))
      keys.push_back(key_of(vpc, text_at(each, "privateIpAddress")));
    for (const Json& each : items_at(interface, "ipv6AddressesSet"))
      keys.push_back(key_of(vpc, text_at(each, "ipv6Address")));
  };
  for (const Json& reservation : items_at(reply, "reservationSet")) {
    for (const Json& each : items_at(reservation, "instancesSet"))
      std::ranges::for_each(items_at(each, "networkInterfaceSet"), add_interface);
  }
  return keys;
}

Status Balancers::remove_everywhere(const std::string& key, Instant since, Instant asked_at,
                                    hooks::BalancerTargets& places) {
  for (const Balancer& balancer : TRY(census_.of(key, since, asked_at))) {
    for (const Member& member : TRY(members_of(balancer))) {
      if (key_of(balancer.vpc, member.id) != key) continue;
      if (!member.is_leaving) TRY(remove(balancer, member));
      // Addresses that have left go first, so that they cannot hide one that is still registered on
      // the same port.
      places.insert(member.place.has_left ? places.begin() : places.end(), member.place);
    }
  }
  return {};
}

Result<hooks::BalancerTargets> Balancers::deregister(const std::string& instance, Instant since,
                                                     Instant asked_at) {
  hooks::BalancerTargets places;
  TRY(remove_everywhere(instance, since, asked_at, places));
  if (TRY(census_.of(kAnyAddress, since, asked_at)).empty()) return places;
  const Result<Strings> addresses = addresses_of(instance);
  // A refusal here must not cut short the connections that are draining elsewhere.
  if (!addresses && !std::ranges::all_of(places, &hooks::BalancerTarget::has_left)) return places;
  for (const std::string& key : TRY(addresses))
    TRY(remove_everywhere(key, since, asked_at, places));
  return places;
}

}  // namespace drover::cloud::aws
