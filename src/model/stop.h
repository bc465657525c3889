#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/job.h"

namespace drover::model {

// What set the time between a task's stop signal and SIGKILL.
enum class Limit : std::uint8_t { kKillTimeout, kMaxKillTimeout, kNow, kDeadline };

std::string_view name_of(Limit limit);

// How urgent a stop is. A stop's urgency can only rise.
enum class Urgency : std::uint8_t {
  kGraceful,
  kSkipDelay,  // No `shutdown_delay`.
  kNow,        // No delay, no grace and no `poststop`; still in order.
};

struct Grace {
  Duration length;
  Limit set_by;
};

// The tightest limit wins; a tie goes to the task. This is the only place that decides it.
constexpr Grace grace_for(Duration kill_timeout, Duration node_max,
                          Urgency urgency = Urgency::kGraceful) {
  if (urgency == Urgency::kNow) return {0s, Limit::kNow};
  if (node_max < kill_timeout) return {node_max, Limit::kMaxKillTimeout};
  return {kill_timeout, Limit::kKillTimeout};
}
static_assert(grace_for(10min, 30s).length == 30s);
static_assert(grace_for(30s, 30s).set_by == Limit::kKillTimeout);

// An allocation's tasks stop in these stages, each after the exits of the one before.
enum class Stage : std::uint8_t { kLeader, kMain, kSidecar, kPoststop };

Stage stage_of(const Task& task);

// The longest that one stage takes, with its tasks' delays. Empty if the group has no such task.
std::optional<Duration> longest_stage(const Group& group, Stage stage, Duration node_max,
                                      Urgency urgency);

// The longest that stopping the group takes, not counting `poststop`, which has no limit.
Duration longest_stop(const Group& group, Duration node_max, Urgency urgency);

// How much of the time until a drain's deadline is set aside for the group's `poststop` tasks.
Duration poststop_share(const Group& group, Duration node_max, Duration time_left);

// Like longest_stop(), plus poststop_share(), when `time_left` remains until a deadline.
Duration time_to_leave(const Group& group, Duration node_max, Duration time_left);
// System jobs stop after all others, and get at most half of the time.
Duration system_share(const Group& group, Duration node_max, Duration time_left);

}  // namespace drover::model
