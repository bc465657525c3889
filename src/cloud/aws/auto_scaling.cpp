#include "cloud/aws/auto_scaling.h"

#include "cloud/clock.h"

namespace drover::cloud::aws {
namespace {

StringMap naming(const hooks::Notice& hook) {
  return {{"AutoScalingGroupName", hook.group},
          {"LifecycleHookName", hook.hook},
          {"InstanceId", hook.instance},
          {"LifecycleActionToken", hook.token}};
}

Duration seconds_at(const Json& hook, std::string_view key) {
  return parse_integer<int>(text_at(hook, key)).value_or(0) * 1s;
}

}  // namespace

Status AutoScaling::heartbeat(const hooks::Notice& hook) {
  TRY(account_.query_once(kAutoScaling, "RecordLifecycleActionHeartbeat", naming(hook)));
  return {};
}

Status AutoScaling::complete(const hooks::Complete& call) {
  StringMap parameters = naming(call.hook);
  parameters["LifecycleActionResult"] = call.abandons ? "ABANDON" : "CONTINUE";
  TRY(account_.query_once(kAutoScaling, "CompleteLifecycleAction", parameters));
  return {};
}

Result<Hooks> AutoScaling::hooks_of(const std::string& group, Duration age) {
  if (const std::scoped_lock lock(mutex_);
      groups_.contains(group) && now().steady - groups_[group].at < age)
    return groups_[group].hooks;
  const Json reply = TRY(
      account_.query(kAutoScaling, "DescribeLifecycleHooks", {{"AutoScalingGroupName", group}}));
  Hooks hooks;
  for (const Json& hook : items_at(reply, "LifecycleHooks")) {
    if (text_at(hook, "LifecycleTransition").ends_with("_LAUNCHING")) continue;
    hooks.push_back({text_at(hook, "LifecycleHookName"),
                     text_at(hook, "NotificationTargetARN"),
                     text_at(hook, "RoleARN"),
                     {seconds_at(hook, "HeartbeatTimeout"), seconds_at(hook, "GlobalTimeout")}});
  }
  const std::scoped_lock lock(mutex_);
  groups_[group] = {hooks, now().steady};
  return hooks;
}

Result<hooks::Terms> AutoScaling::terms_of(const hooks::Notice& hook) {
  // Enough for one answer to serve a burst of hooks.
  for (const Hook& each : TRY(hooks_of(hook.group, 1s))) {
    if (each.name == hook.hook && each.terms.heartbeat_timeout > 0s) return each.terms;
  }
  return unavailable("the group {} lists no hook {}", quote(hook.group), quote(hook.hook));
}

Status AutoScaling::put_hook(const std::string& group, const Hook& hook) {
  TRY(account_.query(kAutoScaling, "PutLifecycleHook",
                     {{"AutoScalingGroupName", group},
                      {"LifecycleHookName", hook.name},
                      {"LifecycleTransition", std::string(hooks::kTerminating)},
                      {"NotificationTargetARN", hook.target},
                      {"RoleARN", hook.role},
                      {"HeartbeatTimeout", std::to_string(hook.terms.heartbeat_timeout / 1s)}}));
  return {};
}

Result<std::map<std::string, Strings>> AutoScaling::survey() {
  std::map<std::string, Strings> groups;
  TRY(account_.query_each(kAutoScaling, "DescribeAutoScalingInstances", {},
                          {"AutoScalingInstances", "NextToken", "NextToken"},
                          [&](const Json& instance) {
                            Strings& waiting = groups[text_at(instance, "AutoScalingGroupName")];
                            if (text_at(instance, "LifecycleState").ends_with("Terminating:Wait"))
                              waiting.push_back(text_at(instance, "InstanceId"));
                          }));
  return groups;
}

}  // namespace drover::cloud::aws
