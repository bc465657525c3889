#include "model/stop.h"

#include <algorithm>

#include "base/check.h"

namespace drover::model {

std::string_view name_of(Limit limit) {
  switch (limit) {
    case Limit::kKillTimeout: return "kill_timeout";
    case Limit::kMaxKillTimeout: return "max_kill_timeout";
    case Limit::kNow: return "now";
    case Limit::kDeadline: return "deadline";
  }
  UNREACHABLE();
}

Stage stage_of(const Task& task) {
  if (task.hook() == Hook::kPoststop) return Stage::kPoststop;
  if (task.is_sidecar()) return Stage::kSidecar;
  return task.leader ? Stage::kLeader : Stage::kMain;
}

Duration longest_stop(const Group& group, Duration node_max, Urgency urgency) {
  const bool delays = urgency == Urgency::kGraceful;
  Duration total = delays ? group.shutdown_delay.value_or(0s) : 0s;
  for (const Stage stage : {Stage::kLeader, Stage::kMain, Stage::kSidecar}) {
    Duration longest{};
    for (const Task& task : group.tasks) {
      if (stage_of(task) != stage) continue;
      const Duration grace = grace_for(task.kill_timeout, node_max, urgency).length;
      longest = std::max(longest, grace + (delays ? task.shutdown_delay : 0s));
    }
    total += longest;
  }
  return total;
}

}  // namespace drover::model
