#include "model/task_status.h"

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

}  // namespace drover::model
