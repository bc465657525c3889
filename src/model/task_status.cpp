#include "model/task_status.h"

#include <algorithm>

namespace drover::model {

const TaskEvent* latest_mishap(const TaskStatus& task) {
  const TaskEvent* latest = nullptr;
  for (const TaskEvent& event : task.events) {
    if (event.type == "Started") latest = nullptr;
    if (event.type == "Driver Failure" || event.type == "Setup Failure" ||
        event.type == "Failed Artifact Download" || event.details.contains("exit_message"))
      latest = &event;
  }
  return latest;
}

const TaskEvent* latest_setback(const TaskStatus& task) {
  if (const TaskEvent* mishap = latest_mishap(task)) return mishap;
  const auto last =
      std::ranges::find(task.events.rbegin(), task.events.rend(), "Terminated", &TaskEvent::type);
  return last == task.events.rend() ? nullptr : &*last;
}

}  // namespace drover::model
