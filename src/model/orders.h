#pragma once

// What a server and a node tell each other. Each item states a whole truth, never a step, so
// repeating one is harmless.

#include <cstdint>
#include <optional>
#include <vector>

#include "base/uuid.h"
#include "model/stop.h"
#include "model/task_status.h"

namespace drover::model {

using Index = std::uint64_t;   // Counts the server's changes.
using Serial = std::uint64_t;  // Names a stored record, and is never used again.

struct Spec {
  Uuid id;  // Not a serial: a server restored from a backup would use those again.
  Job job;
};
DESCRIBE(Spec, id, job)

struct Assignment {
  Uuid id;
  Uuid spec;
  std::string group;
  int index = 0;
  std::vector<Port> ports;
  std::optional<Urgency> stop;
  bool operator==(const Assignment&) const = default;
};
DESCRIBE(Assignment, id, spec, group, index, ports, stop)

struct Orders {
  Index index = 0;
  std::vector<Spec> specs;  // Each one that `assignments` name.
  std::vector<Assignment> assignments;
  std::vector<Uuid>
      forget;  // The server has no record of these: stop them, and delete their files.
};
DESCRIBE(Orders, index, specs, assignments, forget)

struct Report {
  Uuid id;
  std::vector<TaskStatus> tasks;
  std::optional<Outcome> outcome;  // Set once every process has exited.
};
DESCRIBE(Report, id, tasks, outcome)

// "job.group[index]".
std::string alloc_name(std::string_view job, std::string_view group, int index);

}  // namespace drover::model
