#pragma once

#include <optional>
#include <variant>

#include "model/capacity.h"
#include "model/orders.h"

namespace drover::model {

enum class Cause : std::uint8_t {
  kJobStop,
  kUpdate,
  kScaleDown,
  kAllocStop,
  kPreemption,
  kNodeUnsuited,
  kTaint,
  kDrain,
  kRebalance,
  kDuplicate,  // Its slot had two allocations, and the other was kept.
  kCanaryDropped,
  kUnhealthy,  // Its deployment judged it unhealthy, and tries a replacement.
  kVerdict,    // Its job set, or its job in that set, has succeeded or failed.
  kSetRestart,
  kSuspension,
};

struct Stop {
  Cause cause = Cause::kJobStop;
  Urgency urgency = Urgency::kGraceful;
  Instant since{};
  Instant deadline{};  // The server's estimate. The node's timetable decides.
  bool overrode_budget = false;
};

// Why an allocation was declared lost, or failed without a task's doing.
enum class Mishap : std::uint8_t {
  kNone,
  kNodeDown,
  kNodePurged,
  kNodeForgot,
  kTimedOut,
  kRestored
};

// An allocation is in exactly one phase, and moves only downwards through them.
struct Placed {};
struct Running {};
struct Stopping {  // A stopping allocation still holds its resources.
  Stop stop;
};
struct Ended {
  Outcome outcome = Outcome::kLost;
  std::optional<Stop> stop;
  Mishap mishap = Mishap::kNone;
};
using Phase = std::variant<Placed, Running, Stopping, Ended>;

// Nomad's ClientStatus.
enum class ClientStatus : std::uint8_t { kPending, kRunning, kComplete, kFailed, kLost, kUnknown };

// One unit of a job's work: the nth of a group or, in a system job, the group on one node.
struct SlotKey {
  Serial job = 0;
  std::string group;
  int index = 0;
  Uuid node;
  // A spare slot holds a canary, which moves to the regular slot when it is promoted.
  bool is_spare = false;
  auto operator<=>(const SlotKey&) const = default;
};

// A failed allocation's replacement.
struct Retry {
  Instant at{};
  Duration delay{};
  Uuid failed;
  Uuid node;  // The node that the failed allocation ran on.
};

// Why an allocation that is still wanted has a successor beside it.
enum class Yield : std::uint8_t {
  kNone,
  kToSurge,    // It stops once the successor is healthy.
  kToStandIn,  // Its node is down, and may return.
  kToUpdate,   // It stops once its budget allows.
};

// An allocation's part in a deployment.
struct Trial {
  Uuid deployment;  // Unset if the allocation is in no deployment.
  Instant since{};
  Instant judged_at{};
  std::optional<bool> is_healthy{};  // Written once.
  bool is_canary = false;            // Cleared when the canary is promoted.
};

// A restart for a changed template or for `job restart`. It counts as a disruption, so the node
// must ask the server first. The node numbers its requests.
struct RestartTurn {
  int asked = 0;  // The open request's number; 0 once the tasks have exited for the restart.
  int granted = 0;
  Instant asked_at{};
  Instant granted_at{};
  bool overrode_budget = false;
  bool is_for_user = false;  // If set, only the budget holds it back, and is never overridden.

  [[nodiscard]] bool is_awaited() const { return asked > granted; }
  [[nodiscard]] bool is_under_way() const { return asked != 0 && asked <= granted; }
};

struct Alloc {
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  SlotKey slot;
  Serial version = 0;
  int priority = 0;
  Uuid node;
  Allotment allotment;
  Phase phase;
  // Set while its node is down and the allocation is not yet declared lost.
  std::optional<Instant> unknown_since;
  std::vector<TaskStatus> tasks;
  std::vector<Uuid> preempted;
  Uuid eval;
  Uuid previous;
  Uuid next;
  Uuid followup_eval;
  Uuid preempted_by;
  std::vector<Retry> retries;
  std::vector<Reason> waits;  // As its node last reported them.

  std::optional<Instant> running_since;  // Since when every task has run without a restart.
  Yield yields = Yield::kNone;
  Uuid move_to;  // The node that a rebalance has chosen for it.
  bool checks_fail = false;
  Instant checks_pass_since{};
  Trial trial;
  std::vector<Instance> services;
  RestartTurn restart;
  Strings cni_addresses{};

  // Its own, each with its subnet's length.
  [[nodiscard]] const Strings& addresses() const {
    return allotment.addresses.empty() ? cni_addresses : allotment.addresses;
  }

  [[nodiscard]] bool ended() const { return std::holds_alternative<Ended>(phase); }
  // Whether it holds its slot: it has neither ended nor been told to.
  [[nodiscard]] bool wanted() const { return !ended() && stop() == nullptr; }
  [[nodiscard]] const Stop* stop() const;
  [[nodiscard]] bool has_started() const;
  // Whether it was stopped in favour of another in its slot.
  [[nodiscard]] bool was_duplicate() const {
    return stop() != nullptr && stop()->cause == Cause::kDuplicate;
  }
  [[nodiscard]] bool is_ready() const {
    return wanted() && running_since && !checks_fail && !unknown_since;
  }
  [[nodiscard]] int crashes() const;
  [[nodiscard]] bool ended_as(Outcome outcome) const;
  [[nodiscard]] ClientStatus client_status() const;
  // no-leftovers: the catalog is derived from this, so an allocation leaves the catalog as soon as
  // it is told to stop.
  [[nodiscard]] bool is_listed() const { return !services.empty() && wanted(); }
  // Its entries, with a canary's tags and meta in place of the usual ones.
  [[nodiscard]] std::vector<Instance> listed_services() const;
  [[nodiscard]] Instance as_listed(Instance instance) const;
};

std::string_view name_of(Cause cause);
std::string_view name_of(Outcome outcome);
std::string_view name_of(ClientStatus status);
std::string_view name_of(TaskState state);

}  // namespace drover::model
