#include <algorithm>
#include <utility>

#include "model/validate.h"

namespace drover::model {
namespace {

constexpr Duration kShortestPeriod = 5s;

bool may_retry(const ReschedulePolicy& policy) { return policy.attempts > 0 || policy.unlimited; }

// How long the policy's attempts wait in all, or more than its interval if they exceed that.
Duration total_delay(const ReschedulePolicy& policy) {
  if (policy.delay_function == "constant") {
    return policy.attempts > policy.interval / policy.delay ? Duration::max() : 0s;
  }
  Duration total{};
  Duration previous{};
  Duration delay = policy.delay;
  constexpr int kEnough = 10'000;
  for (int i = 0; i < std::min(policy.attempts, kEnough) && total <= policy.interval; ++i) {
    total += delay;
    const Duration growth = policy.delay_function == "fibonacci" ? previous : delay;
    previous = std::exchange(delay, std::min(delay + growth, policy.max_delay));
  }
  return total;
}

void validate_reschedule(const ReschedulePolicy& policy, const Place& place) {
  if (!may_retry(policy)) return;
  place.require(policy.attempts <= 0 || !policy.unlimited, "",
                "Reschedule policy with Attempts = {} and Unlimited = true is ambiguous",
                policy.attempts);
  const std::string& function = policy.delay_function;
  place.require(function == "constant" || function == "exponential" || function == "fibonacci",
                "delay_function",
                "Invalid delay function {}, must be constant, exponential or fibonacci",
                quote(function));
  place.require(policy.delay >= kShortestPeriod, "delay", "Delay cannot be less than 5s");
  place.require(function == "constant" || policy.max_delay >= policy.delay, "max_delay",
                "Max Delay cannot be less than Delay");
  const bool in_range = std::max({policy.interval, policy.delay, policy.max_delay}) <= kLongestWait;
  place.require(in_range, "", "a wait exceeds the limit of {}", format_duration(kLongestWait));
  if (policy.unlimited || policy.delay < kShortestPeriod || !in_range) return;
  place.require(policy.interval >= 15s, "interval", "Interval cannot be less than 15s");
  if (function != "constant" && policy.max_delay < policy.delay) return;
  place.require(total_delay(policy) <= policy.interval, "attempts",
                "with these delays the scheduler can only make fewer than {} attempts in {}",
                policy.attempts, format_duration(policy.interval));
}

void validate_update(const UpdateStrategy& update, const Place& place) {
  const std::string& check = update.health_check;
  place.require(check == "checks" || check == "task_states" || check == "manual", "health_check",
                "Invalid health check given: {}", quote(check));
  place.require(update.max_parallel >= 0, "max_parallel", "Max parallel can not be less than zero");
  place.require(update.canary >= 0, "canary", "Canary count can not be less than zero");
  place.require(update.canary > 0 || !update.auto_promote, "auto_promote",
                "Auto Promote requires a Canary count greater than zero");
  place.require(update.min_healthy_time >= 0s, "min_healthy_time",
                "Minimum healthy time may not be less than zero");
  place.require(update.healthy_deadline > 0s, "healthy_deadline",
                "Healthy deadline must be greater than zero");
  place.require(update.progress_deadline >= 0s, "progress_deadline",
                "Progress deadline must be zero or greater");
  place.require(update.min_healthy_time < update.healthy_deadline, "min_healthy_time",
                "Minimum healthy time must be less than healthy deadline");
  place.require(
      update.progress_deadline == 0s || update.healthy_deadline < update.progress_deadline,
      "healthy_deadline", "Healthy deadline must be less than progress deadline");
  place.require(std::max(update.healthy_deadline, update.progress_deadline) <= kLongestWait, "",
                "a wait exceeds the limit of {}", format_duration(kLongestWait));
  place.require(update.stagger > 0s, "stagger", "Stagger must be greater than zero");
}

void validate_migrate(const MigrateStrategy& migrate, const Place& place) {
  place.require(migrate.max_parallel >= 0, "max_parallel", "MaxParallel must be >= 0");
  place.require(migrate.health_check == "checks" || migrate.health_check == "task_states",
                "health_check", "Invalid HealthCheck: {}", quote(migrate.health_check));
  validate_wait(migrate.min_healthy_time, "min_healthy_time", "MinHealthyTime", place);
  validate_wait(migrate.healthy_deadline, "healthy_deadline", "HealthyDeadline", place);
  place.require(migrate.min_healthy_time <= migrate.healthy_deadline, "min_healthy_time",
                "MinHealthyTime must be less than HealthyDeadline");
}

void validate_disconnect(const DisconnectStrategy& disconnect, const Place& place) {
  place.require(disconnect.lost_after >= 0s, "lost_after",
                "lost_after cannot be a negative duration");
  place.require(disconnect.stop_on_client_after.value_or(0s) >= 0s, "stop_on_client_after",
                "stop_on_client_after cannot be a negative duration");
  place.require(disconnect.lost_after == 0s || !disconnect.stop_on_client_after, "",
                "Disconnect cannot be configured with both lost_after and stop_on_client_after");
  const std::string& option = disconnect.reconcile;
  place.require(option == "best_score" || option == "longest_running" ||
                    option == "keep_original" || option == "keep_replacement",
                "reconcile", "reconcile option is invalid: {}", quote(option));
  place.require(
      std::max(disconnect.lost_after, disconnect.stop_on_client_after.value_or(0s)) <= kLongestWait,
      "", "a wait exceeds the limit of {}", format_duration(kLongestWait));
}

void validate_disruption(const Group& group, const Job& job, const Place& place) {
  const DisconnectStrategy disconnect = group.disconnect_policy();
  validate_disconnect(disconnect, place.at("disconnect"));
  place.require(!job.is_system() || !disconnect.stop_on_client_after, "disconnect",
                "stop_on_client_after can only be used with service or batch job types");
  place.require(group.tolerations.size() <= kMaxTaints, "", "a group has at most {} tolerations",
                kMaxTaints);
  for (std::size_t i = 0; i < group.tolerations.size(); ++i) {
    if (const Status valid = check_toleration(group.tolerations[i]); !valid)
      place.at(numbered_step("toleration", i)).report(valid.error().message);
  }
  if (!group.disruption_budget) return;
  place.require(job.type == "service", "disruption_budget",
                "Job type {} does not allow disruption_budget block", quote(job.type));
  const DisruptionBudget& budget = *group.disruption_budget;
  if (const std::optional<std::string_view> amount = budget.amount()) {
    place.at("disruption_budget")
        .require(
            budget.needed_of(group.count).has_value(),
            budget.is_floor() ? "min_available" : "max_unavailable",
            R"(expected a whole number from 0 up, or a percentage from "0%" to "100%", not {})",
            quote(*amount));
  } else {
    place.at("disruption_budget")
        .report(std::string("set either min_available or max_unavailable") +
                (budget.is_floor() ? ", not both" : ""));
  }
}

}  // namespace

void validate_restart(const RestartPolicy& policy, const Place& place) {
  place.require(policy.mode == "fail" || policy.mode == "delay", "mode",
                "Unsupported restart mode: {}.{}", quote(policy.mode),
                did_you_mean(policy.mode, {"fail", "delay"}));
  place.require(policy.attempts >= 0, "attempts", "Attempts can not be less than zero");
  place.require(policy.attempts != 0 || policy.mode != "delay", "",
                "Restart policy \"delay\" with 0 attempts is ambiguous");
  place.require(policy.interval >= kShortestPeriod, "interval", "Interval can not be less than 5s");
  validate_wait(policy.interval, "interval", "Interval", place);
  validate_wait(policy.delay, "delay", "Delay", place);
  place.require(policy.attempts <= 0 || policy.delay <= policy.interval / policy.attempts, "",
                "can't restart the TaskGroup {} times in an interval of {} with a delay of {}",
                policy.attempts, format_duration(policy.interval), format_duration(policy.delay));
}

void validate_policies(const Group& group, const Job& job, const Place& place) {
  validate_restart(group.restart_policy, place.at("restart"));
  if (group.reschedule_policy)
    validate_reschedule(*group.reschedule_policy, place.at("reschedule"));
  if (group.update) validate_update(*group.update, place.at("update"));
  place.at("update").require(!job.is_system() || !group.update || group.update->canary <= 100,
                             "canary", "in a system job, canary is a percentage of the nodes");
  if (group.migrate) validate_migrate(*group.migrate, place.at("migrate"));
  validate_disruption(group, job, place);
  const std::string type = quote(job.type);
  place.require(!job.is_batch() || !group.update, "update",
                "Job type {} does not allow update block", type);
  place.require(job.type == "service" || !group.migrate, "migrate",
                "Job type {} does not allow migrate block", type);
  place.require(
      !job.is_system() || !group.reschedule_policy || !may_retry(*group.reschedule_policy),
      "reschedule", "System or sysbatch jobs should not have a reschedule policy");
  if (!group.max_run_duration) return;
  place.require(job.is_batch(), "max_run_duration",
                "max_run_duration is only for batch and sysbatch jobs");
  place.require(*group.max_run_duration >= 1ms, "max_run_duration",
                "max_run_duration must be above zero, with a unit, as in \"30m\"");
  validate_wait(*group.max_run_duration, "max_run_duration", "MaxRunDuration", place);
}

}  // namespace drover::model
