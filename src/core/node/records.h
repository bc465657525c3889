#pragma once

// All that a node stores. Instants here are on the node's steady clock, which no one can set.

#include <algorithm>
#include <utility>
#include <variant>

#include "core/node/credentials/records.h"
#include "core/node/setup/stages.h"
#include "model/orders.h"
#include "model/termination_notice.h"

namespace drover::node {

using model::Serial;

// A key with no value is unset.
using MetaChanges = std::map<std::string, std::optional<std::string>, std::less<>>;

// When a task is signalled and when it is killed. Once fixed, each can only move earlier.
struct Timetable {
  Instant signal_at{};
  Instant kill_at{};
  model::Limit set_by = model::Limit::kKillTimeout;
  bool operator==(const Timetable&) const = default;
};

struct Waiting {  // The task waits for its turn to start.
};
// What a user has asked to have restarted once the disruption budget allows.
enum class UserTurn : std::uint8_t { kNone, kThisTask, kAllTasks };

struct Live {  // The task has processes, or may have.
  int run = 0;
  bool started = false;
  bool restart_asked = false;
  std::optional<Timetable> stop;
  // The task's stop stage has begun. Until then, `stop` holds only the latest possible times.
  bool stop_begun = false;
  bool signal_announced = false;
  std::string awaits{};  // What its start is waiting for, such as a download.
  bool start_called_off = false;
  bool is_unhealthy = false;  // If set, the requested restart counts as a failure.
  // The task restarts once a server allows it, for a changed template or for a user.
  bool awaits_turn = false;
  UserTurn user_turn = UserTurn::kNone;
  // The stop that the shim carries out for `max_run_duration`, even with no agent.
  std::optional<Timetable> limit{};
  // The digests of the templates that the task started with, kept while it awaits a restart.
  std::string started_with{};
  std::string change{};              // What an event is to say of that restart.
  bool is_stopped_by_limit = false;  // Only within the step of its exit, so it is not stored.
  bool operator==(const Live&) const = default;
};
struct BackingOff {
  Instant until{};
};
struct Dead {};

using TaskPhase = std::variant<Waiting, Live, BackingOff, Dead>;

// How one template, token or `secret` block stands.
struct Rendering {
  std::vector<model::Query> queries;  // What its latest attempt read.
  std::string digest;                 // The digest of the text that the task was last given.
  std::string trouble;  // Why the latest attempt produced no text, unless it only lacked an answer.
  std::string remedy;
  std::optional<std::uint64_t> edition;  // The newest edition of the answers that has been handled.
  std::optional<Instant> due{};
  Instant stale_since{};
  // The queries whose names came from a secret. They are never stored, and are found again by
  // rendering.
  std::vector<model::Query> secret_queries{};
};

struct Task {
  TaskPhase phase;
  model::TaskStatus status;
  // brake: the restarts charged since the policy's interval last began.
  int attempts = 0;
  Instant interval_start{};
  std::vector<Rendering> renderings{};
  // While a rendering is under way, nothing else may touch the task's folder.
  bool is_rendering = false;
  // After a reboot, the task's next start follows the same order as a first start.
  bool follows_reboot = false;
  // What its templates with `env = true` gave the names in its services. The catalog shows those
  // values anyway, so they may be stored.
  StringMap service_values{};
  // Those that its driver has given its latest run. They are asked for only if a service needs
  // them.
  std::optional<Strings> driver_addresses{};
  std::optional<Instant> schedule_due{};  // When its schedule is next looked at. It is not stored.
  bool is_being_adopted = false;  // The fate of its run is not yet known. This is not stored.

  [[nodiscard]] Live* live() { return std::get_if<Live>(&phase); }
  [[nodiscard]] const Live* live() const { return std::get_if<Live>(&phase); }
  [[nodiscard]] bool waiting() const { return std::holds_alternative<Waiting>(phase); }
  [[nodiscard]] bool dead() const { return std::holds_alternative<Dead>(phase); }
};

// The allocation is on its way out. What came first decides the outcome.
struct Ending {
  model::Outcome outcome = model::Outcome::kInterrupted;
  model::Urgency urgency = model::Urgency::kGraceful;
  Instant since{};
  bool timed_out = false;
  std::optional<Instant> deadline{};  // The deadline for the whole stop, including poststop tasks.
  // All tasks except poststop tasks must have ended by this time.
  std::optional<Instant> poststop_from{};
};

enum class CheckStatus : std::uint8_t { kPending, kPassing, kWarning, kCritical };

// Stored, so that an agent's restart takes no instance out of service.
struct CheckState {
  int epoch = 0;  // Which run of its tasks this is about.
  CheckStatus status = CheckStatus::kPending;
  Instant began{};
  Instant changed_at{};
  std::string output{};  // The check's output when its status last changed.
};

struct Alloc {
  Serial serial = 0;
  model::Assignment assignment;
  std::vector<Task> tasks;
  int runs = 0;
  bool admitted = false;         // Set once the allocations that held its resources have exited.
  std::optional<Instant> began;  // When its first task was started.
  std::optional<Ending> ending;
  std::optional<model::Outcome> outcome;
  bool forgotten = false;                                 // To be deleted once it has ended.
  std::map<std::string, CheckState, std::less<>> checks;  // The state of each active check, by id.
  bool has_lost_files = false;  // Its files were deleted because the disk was full.
  int turns_asked = 0;          // How many turns to restart it has asked for.
  std::string boot;             // The boot of the machine in which its prestart tasks run or ran.
  Setup setup;
  Strings addresses{};  // Those of its own network, each with its subnet's length.

  [[nodiscard]] bool has_run() const {
    return std::ranges::any_of(tasks,
                               [](const Task& task) { return task.status.started_at.has_value(); });
  }
  [[nodiscard]] const StageTraits* awaited_stage(const model::Group& group) const {
    return setup.awaited({assignment, group}, has_run());
  }

  [[nodiscard]] bool awaits_turn() const {
    return std::ranges::any_of(
        tasks, [](const Task& task) { return task.live() != nullptr && task.live()->awaits_turn; });
  }

  [[nodiscard]] const Task* find_task(std::string_view name) const {
    const auto found =
        std::ranges::find_if(tasks, [&](const Task& task) { return task.status.name == name; });
    return found == tasks.end() ? nullptr : &*found;
  }
  [[nodiscard]] Task* find_task(std::string_view name) {
    return const_cast<Task*>(std::as_const(*this).find_task(name));
  }
};

// What a user asks of `alloc restart` and `job restart`.
struct RestartRequest {
  std::string task;        // If empty, every task that runs.
  bool all_tasks = false;  // Those that have ended too.
  bool is_within_budget = false;
};

struct StoredSpec {
  Serial serial = 0;
  model::Spec spec;
};

// A termination notice, with its times fixed when it was first heard.
struct Countdown {
  model::TerminationNotice notice;
  // The boot in which the notice came. The countdown ends when the machine reboots.
  std::string boot;

  Instant deadline = Instant::max();     // Every task must have exited by this time.
  Instant system_from = Instant::max();  // All but system jobs must have ended by then.
  Duration overrun{};  // How far the deadline lies past the machine's end, to leave some grace.
};

// What ties the node to its cluster.
struct Membership {
  Serial serial = 0;
  Uuid cluster;  // Unset until a server has welcomed the node.
  Duration heartbeat_ttl = 10s;
  MetaChanges meta;  // From `node meta apply`, over the agent's configuration.
  // Since when no server has been reachable. Stored only while some allocation has
  // `stop_on_client_after`.
  std::optional<Instant> alone_since;
  bool has_acls = false;
  model::OrdersVersion orders_version{};
  std::optional<Countdown> termination{};
};

using Record = std::variant<StoredSpec, Alloc, Membership, SealedCredentials>;

}  // namespace drover::node
