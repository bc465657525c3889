#pragma once

#include <optional>
#include <variant>

#include "model/capacity.h"
#include "model/orders.h"

namespace drover::model {

enum class Cause : std::uint8_t { kJobStop, kUpdate, kScaleDown, kAllocStop };
DESCRIBE_ENUM(Cause, kJobStop, kUpdate, kScaleDown, kAllocStop)

struct Stop {
  Cause cause = Cause::kJobStop;
  Urgency urgency = Urgency::kGraceful;
  Instant since{};
  Instant deadline{};  // The server's estimate. The node's timetable decides.
};
DESCRIBE(Stop, cause, urgency, since, deadline)

// An allocation is in exactly one phase, and moves only downwards through them.
struct Placed {
  static constexpr std::string_view kTag = "placed";
};
struct Running {
  static constexpr std::string_view kTag = "running";
};
struct Stopping {  // Still holds its resources.
  static constexpr std::string_view kTag = "stopping";
  Stop stop;
  bool had_started = false;
};
struct Ended {
  static constexpr std::string_view kTag = "ended";
  Outcome outcome = Outcome::kLost;
  std::optional<Stop> stop;
};
BOOST_DESCRIBE_STRUCT(Placed, (), ())
BOOST_DESCRIBE_STRUCT(Running, (), ())
DESCRIBE(Stopping, stop, had_started)
DESCRIBE(Ended, outcome, stop)
using Phase = std::variant<Placed, Running, Stopping, Ended>;

// Nomad's ClientStatus.
enum class ClientStatus : std::uint8_t { kPending, kRunning, kComplete, kFailed, kLost };

// When a record was made and last changed.
struct Stamps {
  Index create_index = 0;
  Index modify_index = 0;
  Instant create_time{};
  Instant modify_time{};
};
DESCRIBE(Stamps, create_index, modify_index, create_time, modify_time)

struct Alloc {
  static constexpr std::string_view kTag = "alloc";
  Serial serial = 0;
  Stamps stamps;
  Uuid id;
  Serial job = 0;
  Serial version = 0;
  std::string group;
  int index = 0;
  Uuid node;
  Uuid eval;
  Uuid previous;
  Capacity demand;
  std::vector<Port> ports;
  Phase phase;
  std::vector<TaskStatus> tasks;

  [[nodiscard]] bool ended() const { return std::holds_alternative<Ended>(phase); }
  // Whether it holds its slot: it has neither ended nor been told to.
  [[nodiscard]] bool wanted() const { return !ended() && stop() == nullptr; }
  [[nodiscard]] const Stop* stop() const;
  [[nodiscard]] ClientStatus client_status() const;
};
DESCRIBE(Alloc, serial, stamps, id, job, version, group, index, node, eval, previous, demand, ports,
         phase, tasks)

std::string_view name_of(Cause cause);
std::string_view name_of(Outcome outcome);
std::string_view name_of(ClientStatus status);
std::string_view name_of(TaskState state);

}  // namespace drover::model
