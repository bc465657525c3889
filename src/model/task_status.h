#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace drover::model {

// contained: limits each text in an event or a reason, since those travel in every report.
constexpr std::size_t kMaxReportedText = 2048;

struct TaskEvent {
  std::string type;  // One of Nomad's, such as "Killing".
  Instant time{};
  std::string message;
  StringMap details;
  bool operator==(const TaskEvent&) const = default;
};

enum class TaskState : std::uint8_t { kPending, kRunning, kDead };

// What a node says of one task.
struct TaskStatus {
  std::string name;
  TaskState state = TaskState::kPending;
  bool failed = false;
  int restarts = 0;
  std::optional<Instant> started_at;
  std::optional<Instant> finished_at;
  std::optional<Instant> last_restart;
  std::vector<TaskEvent> events;  // The latest few, oldest first.
  int crashes = 0;         // The container's crashes, which count towards its Job's `backoffLimit`.
  bool is_paused = false;  // It is outside its `schedule`, and so is not meant to run.

  bool operator==(const TaskStatus&) const = default;
};

// The event on a set's member whose files were deleted because the disk was full.
constexpr std::string_view kLogsRemoved = "Logs Removed";

// The detail on a Terminated event, if the run was still there when its grace ran out.
constexpr std::string_view kForceKilled = "force_killed";

// Why the task's latest start or run went wrong, where an exit code does not say it all.
const TaskEvent* latest_mishap(const TaskStatus& task);
// The result of latest_mishap(), or else the event that ended the task's last run.
const TaskEvent* latest_setback(const TaskStatus& task);

// How an allocation ended. It is decided by what came first, never by an exit code alone: a task
// that exits 0 when told to stop was interrupted.
enum class Outcome : std::uint8_t { kSucceeded, kFailed, kInterrupted, kLost };

}  // namespace drover::model
