#include "cloud/aws/balancers.h"

namespace drover::cloud::aws {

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
                       state == "draining"});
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
                              if (type != "ip" && type != "lambda" && type != "alb")
                                balancers.push_back({text_at(each, "TargetGroupArn")});
                            }));
  }
  Census<Balancer>::Listing listing;
  for (const Balancer& balancer : balancers) {
    for (const Member& member : TRY(members_of(balancer))) {
      std::vector<Balancer>& known = listing[member.instance];
      if (known.empty() || known.back().name != balancer.name) known.push_back(balancer);
    }
  }
  return listing;
}

Status Balancers::remove(const Balancer& balancer, const Member& member) {
  TRY(if_there(
      balancer.is_classic
          ? account_.query(kClassicBalancers, "DeregisterInstancesFromLoadBalancer",
                           {{"LoadBalancerName", balancer.name},
                            {"Instances.member.1.InstanceId", member.instance}})
          : account_.query(kTargetGroups, "DeregisterTargets",
                           {{"TargetGroupArn", balancer.name},
                            {"Targets.member.1.Id", member.instance},
                            {"Targets.member.1.Port", std::to_string(member.place.port)}})));
  return {};
}

Result<hooks::Memberships> Balancers::deregister(const std::string& instance, Instant since,
                                                 Instant asked_at) {
  hooks::Memberships places;
  for (const Balancer& balancer : TRY(census_.of(instance, since, asked_at))) {
    for (const Member& member : TRY(members_of(balancer))) {
      if (member.instance != instance) continue;
      if (!member.is_leaving) TRY(remove(balancer, member));
      places.push_back(member.place);
    }
  }
  return places;
}

}  // namespace drover::cloud::aws
