#include "model/alloc.h"

#include <algorithm>

#include "base/check.h"
#include "base/overloaded.h"

namespace drover::model {

const Stop* Alloc::stop() const {
  if (const auto* stopping = std::get_if<Stopping>(&phase)) return &stopping->stop;
  const auto* end = std::get_if<Ended>(&phase);
  return end != nullptr && end->stop ? &*end->stop : nullptr;
}

bool Alloc::has_started() const {
  return std::ranges::any_of(tasks,
                             [](const TaskStatus& task) { return task.started_at.has_value(); });
}

int Alloc::crashes() const {
  int sum = 0;
  for (const TaskStatus& task : tasks) sum += task.crashes;
  return sum;
}

bool Alloc::ended_as(Outcome outcome) const {
  const auto* end = std::get_if<Ended>(&phase);
  return end != nullptr && end->outcome == outcome;
}

ClientStatus Alloc::client_status() const {
  using enum ClientStatus;
  if (unknown_since) return kUnknown;
  return match(
      phase, [](const Placed&) { return kPending; }, [](const Running&) { return kRunning; },
      [this](const Stopping&) { return has_started() ? kRunning : kPending; },
      [](const Ended& end) {
        switch (end.outcome) {
          case Outcome::kSucceeded:
          case Outcome::kInterrupted: return kComplete;
          case Outcome::kFailed: return kFailed;
          case Outcome::kLost: return kLost;
        }
        UNREACHABLE();
      });
}

std::vector<Instance> Alloc::listed_services() const {
  if (!is_listed()) return {};
  std::vector<Instance> listed;
  listed.reserve(services.size());
  for (const Instance& instance : services) listed.push_back(as_listed(instance));
  return listed;
}

Instance Alloc::as_listed(Instance instance) const {
  if (trial.is_canary && !instance.canary_tags.empty()) instance.tags = instance.canary_tags;
  if (trial.is_canary && !instance.canary_meta.empty()) instance.meta = instance.canary_meta;
  return instance;
}

std::string_view name_of(Cause cause) {
  switch (cause) {
    case Cause::kJobStop: return "job-stop";
    case Cause::kUpdate: return "update";
    case Cause::kScaleDown: return "scale-down";
    case Cause::kAllocStop: return "alloc-stop";
    case Cause::kPreemption: return "preemption";
    case Cause::kNodeUnsuited: return "node-unsuited";
    case Cause::kTaint: return "taint";
    case Cause::kDrain: return "drain";
    case Cause::kRebalance: return "rebalance";
    case Cause::kDuplicate: return "duplicate";
    case Cause::kCanaryDropped: return "canary-dropped";
    case Cause::kUnhealthy: return "unhealthy";
    case Cause::kVerdict: return "verdict";
    case Cause::kSetRestart: return "set-restart";
    case Cause::kSuspension: return "suspension";
  }
  UNREACHABLE();
}

std::string_view name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::kSucceeded: return "succeeded";
    case Outcome::kFailed: return "failed";
    case Outcome::kInterrupted: return "interrupted";
    case Outcome::kLost: return "lost";
  }
  UNREACHABLE();
}

std::string_view name_of(ClientStatus status) {
  switch (status) {
    case ClientStatus::kPending: return "pending";
    case ClientStatus::kRunning: return "running";
    case ClientStatus::kComplete: return "complete";
    case ClientStatus::kFailed: return "failed";
    case ClientStatus::kLost: return "lost";
    case ClientStatus::kUnknown: return "unknown";
  }
  UNREACHABLE();
}

std::string_view name_of(TaskState state) {
  switch (state) {
    case TaskState::kPending: return "pending";
    case TaskState::kRunning: return "running";
    case TaskState::kDead: return "dead";
  }
  UNREACHABLE();
}

}  // namespace drover::model
