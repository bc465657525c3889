// How a real node makes and undoes each of core/node/setup/stages.h.
#pragma once

#include "agent/client/node_context.h"
#include "agent/drivers/driver.h"

namespace drover::client {

// The allocation, and perhaps the task, for which a stage is set up.
struct StageInput {
  const NodeContext& context;
  const model::Assignment& assignment;
  const model::Group& group;
  const model::Node& node;
  const Progress& progress;
  // `task` and `setup` are null unless a task is being started.
  const model::Task* task = nullptr;
  const TaskSetup* setup = nullptr;
  // These are null unless tasks wait for the stage. It may add to the answer.
  const node::SetUp* order = nullptr;
  node::StageMade* answer = nullptr;

  [[nodiscard]] os::Path alloc_dir() const { return context.alloc_root / assignment.id.text(); }
};

// The stage that a thread is making; null if none.
using StageInHand = std::atomic<const node::StageTraits*>;

// Both functions block. make_stages() stops at the first error, while undo_stages() continues with
// the other stages.
Status make_stages(const std::vector<node::SetupStage>& stages, const StageInput& input,
                   StageInHand& in_hand);
Status undo_stages(const std::vector<node::SetupStage>& stages, const os::Path& alloc_dir);

Result<TaskFolder> folder_of(const os::Path& alloc_dir, const model::Task& task,
                             const TaskSetup& setup);

}  // namespace drover::client
