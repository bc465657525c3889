#include "programs/lifecycle/cloud/aws/auto_scaling.h"

#include "programs/cloud/clock.h"

namespace drover::cloud::aws {
namespace {

constexpr const char* kDescribeInstances = "DescribeAutoScalingInstances";
const Account::Pages kInstancePages{"AutoScalingInstances", "NextToken", "NextToken"};

hooks::PoolState pool_state_in(const std::string& lifecycle_state) {
  if (lifecycle_state == "InService") return hooks::PoolState::kInService;
  return lifecycle_state.ends_with("Terminated") ? hooks::PoolState::kGone
                                                 : hooks::PoolState::kPooled;
}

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
  // A cache age of one second lets one answer serve a burst of hooks.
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

// A launch into a warm pool waits in the same state as a return to it. A heartbeat tells them
// apart.
Result<AutoScaling::Survey> AutoScaling::survey() {
  Survey groups;
  TRY(account_.query_each(
      kAutoScaling, kDescribeInstances, {}, kInstancePages, [&](const Json& instance) {
        std::vector<Waiter>& waiting = groups[text_at(instance, "AutoScalingGroupName")];
        const std::string state = text_at(instance, "LifecycleState");
        if (const bool returns = state == "Warmed:Pending:Wait";
            returns || state.ends_with("Terminating:Wait"))
          waiting.push_back({text_at(instance, "InstanceId"), returns});
      }));
  return groups;
}

Result<hooks::PoolState> AutoScaling::pool_state_of(const std::string& instance, Instant asked_at) {
  constexpr std::size_t kMostInOneCall = 50;
  constexpr Duration kFreshFor = 4s;
  const Instant began = now().steady;
  std::erase_if(pooled_, [&](const auto& entry) { return began - entry.second.asked_at > 1min; });
  Pooled& asked = pooled_[instance];
  asked.asked_at = began;
  if (asked.read_at + kFreshFor > asked_at) return asked.state;
  std::map<std::string, hooks::PoolState> states{{instance, hooks::PoolState::kGone}};
  for (const auto& [other, known] : pooled_) {
    if (states.size() < kMostInOneCall && known.read_at + kFreshFor <= began)
      states.emplace(other, hooks::PoolState::kGone);
  }
  StringMap parameters;
  for (const auto& [id, state] : states)
    parameters.emplace(fmt::format("InstanceIds.member.{}", parameters.size() + 1), id);
  TRY(account_.query_each(
      kAutoScaling, kDescribeInstances, parameters, kInstancePages, [&](const Json& each) {
        if (hooks::PoolState* state = lookup(states, text_at(each, "InstanceId")))
          *state = pool_state_in(text_at(each, "LifecycleState"));
      }));
  for (const auto& [id, state] : states) pooled_[id] = {pooled_[id].asked_at, began, state};
  return asked.state;
}

}  // namespace drover::cloud::aws
