#pragma once

#include "core/node/records.h"

namespace drover::node {

// Why a task that has no process is not started now.
struct StartWait {
  enum class Kind : std::uint8_t {
    kNotDue,  // The task is live or dead, or its lifecycle phase has not come or has passed.
    kBackOff,
    kNoRoom,
    kSchedule,
    kOtherTask,
    kSetup,  // Only the allocation's setup is missing.
  };
  Kind kind;
  const Task* other = nullptr;
};

// Start order: prestart, main, poststart, and poststop after all else has ended. Empty if the task
// may start.
std::optional<StartWait> start_wait_of(const Task& task, const Alloc& alloc,
                                       const model::Group& group, Instant now);

}  // namespace drover::node
