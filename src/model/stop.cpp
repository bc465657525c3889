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

std::optional<Duration> longest_stage(const Group& group, Stage stage, Duration node_max,
                                      Urgency urgency) {
  std::optional<Duration> longest;
  for (const Task& task : group.tasks) {
    if (stage_of(task) != stage) continue;
    const Duration delay = urgency == Urgency::kGraceful ? task.shutdown_delay : 0s;
    longest = std::max(longest.value_or(0s),
                       delay + grace_for(task.kill_timeout, node_max, urgency).length);
  }
  return longest;
}

Duration longest_stop(const Group& group, Duration node_max, Urgency urgency) {
  Duration total = urgency == Urgency::kGraceful ? group.shutdown_delay.value_or(0s) : 0s;
  for (const Stage stage : {Stage::kLeader, Stage::kMain, Stage::kSidecar})
    total += longest_stage(group, stage, node_max, urgency).value_or(0s);
  return total;
}

Duration poststop_share(const Group& group, Duration node_max, Duration time_left) {
  constexpr Duration kTimeToRun = 30s;
  const std::optional<Duration> grace =
      longest_stage(group, Stage::kPoststop, node_max, Urgency::kSkipDelay);
  return grace ? std::min(kTimeToRun + *grace, time_left / 3) : 0s;
}

Duration time_to_leave(const Group& group, Duration node_max, Duration time_left) {
  return longest_stop(group, node_max, Urgency::kGraceful) +
         poststop_share(group, node_max, time_left);
}

Duration system_share(const Group& group, Duration node_max, Duration time_left) {
  return std::min(time_to_leave(group, node_max, time_left) + 1s, time_left / 2);
}

}  // namespace drover::model
