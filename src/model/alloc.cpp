#include "model/alloc.h"

#include "base/check.h"
#include "base/overloaded.h"

namespace drover::model {

const Stop* Alloc::stop() const {
  if (const auto* stopping = std::get_if<Stopping>(&phase)) return &stopping->stop;
  const auto* end = std::get_if<Ended>(&phase);
  return end != nullptr && end->stop ? &*end->stop : nullptr;
}

ClientStatus Alloc::client_status() const {
  using enum ClientStatus;
  return match(
      phase, [](const Placed&) { return kPending; }, [](const Running&) { return kRunning; },
      [](const Stopping& stopping) { return stopping.had_started ? kRunning : kPending; },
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

std::string_view name_of(Cause cause) {
  switch (cause) {
    case Cause::kJobStop: return "job-stop";
    case Cause::kUpdate: return "update";
    case Cause::kScaleDown: return "scale-down";
    case Cause::kAllocStop: return "alloc-stop";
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
