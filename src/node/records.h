#pragma once

// All that a node stores. Instants here are on the node's steady clock, which no one can set.

#include <variant>

#include "model/orders.h"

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
DESCRIBE(Timetable, signal_at, kill_at, set_by)

struct Waiting {  // For its turn to start.
};
struct Live {  // Has processes, or may have.
  int run = 0;
  bool started = false;
  bool restart_asked = false;
  std::optional<Timetable> stop;
  bool stop_begun = false;  // Its stage has come; until then `stop` is only the latest that it can.
  bool signal_announced = false;
  std::string awaits{};  // What its start is waiting for, such as a download.
  bool start_called_off = false;
  bool operator==(const Live&) const = default;
};
struct BackingOff {
  Instant until{};
};
struct Dead {};
BOOST_DESCRIBE_STRUCT(Waiting, (), ())
DESCRIBE(Live, run, started, restart_asked, stop, stop_begun, signal_announced, awaits,
         start_called_off)
DESCRIBE(BackingOff, until)
BOOST_DESCRIBE_STRUCT(Dead, (), ())

struct Task {
  std::variant<Waiting, Live, BackingOff, Dead> phase;
  model::TaskStatus status;
  // brake: the restarts charged since the policy's interval last began.
  int attempts = 0;
  Instant interval_start{};

  [[nodiscard]] Live* live() { return std::get_if<Live>(&phase); }
  [[nodiscard]] const Live* live() const { return std::get_if<Live>(&phase); }
  [[nodiscard]] bool waiting() const { return std::holds_alternative<Waiting>(phase); }
  [[nodiscard]] bool dead() const { return std::holds_alternative<Dead>(phase); }
};
DESCRIBE(Task, phase, status, attempts, interval_start)

// The allocation is on its way out. What came first decides the outcome.
struct Ending {
  model::Outcome outcome = model::Outcome::kInterrupted;
  model::Urgency urgency = model::Urgency::kGraceful;
  Instant since{};
  bool timed_out = false;
  std::optional<Instant> deadline{};  // For all of it, poststop too.
};
DESCRIBE(Ending, outcome, urgency, since, timed_out, deadline)

struct Alloc {
  Serial serial = 0;
  model::Assignment assignment;
  std::vector<Task> tasks;
  int runs = 0;
  bool admitted = false;         // What held its room has exited.
  std::optional<Instant> began;  // When its first task was started.
  std::optional<Ending> ending;
  std::optional<model::Outcome> outcome;
  bool forgotten = false;  // To be deleted once it has ended.
};
DESCRIBE(Alloc, serial, assignment, tasks, runs, admitted, began, ending, outcome, forgotten)

struct StoredSpec {
  Serial serial = 0;
  model::Spec spec;
};
DESCRIBE(StoredSpec, serial, spec)

// What ties the node to its cluster.
struct Membership {
  Serial serial = 0;
  Uuid cluster;  // None until a server has welcomed it.
  Duration heartbeat_ttl = 10s;
  MetaChanges meta;                    // From `node meta apply`, over the agent's configuration.
  std::optional<Instant> alone_since;  // With no server. Kept only while some allocation minds.
};
DESCRIBE(Membership, serial, cluster, heartbeat_ttl, meta, alone_since)

using Record = std::variant<StoredSpec, Alloc, Membership>;

}  // namespace drover::node
