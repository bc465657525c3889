#pragma once

#include "agent/client/setup/stages.h"
#include "agent/client/templates.h"
#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"

namespace drover::client {

// Whether starting the run may wait for something slower than the local disk.
bool may_start_slowly(const node::StartRun& order);

// Readies the task's stages, artifacts and templates, and then what its driver needs. Blocks.
// `shared_cores` are for a task that has none of its own; empty for all.
tl::expected<Prepared, node::StartFailed> prepare(const node::StartRun& order,
                                                  const NodeContext& context, Drivers& drivers,
                                                  const std::string& shared_cores,
                                                  const Progress& progress, StageInHand& in_hand);

// render_again() and command_of() are for a running task. Both block.
node::Rendered render_again(const node::Render& order, const NodeContext& context,
                            Drivers& drivers);
struct ScriptCommand {
  Strings words;  // With each `${...}` filled in, as the task's own command has.
  node::Secrets secrets;
};
Result<ScriptCommand> command_of(const node::RunScript& order, const NodeContext& context,
                                 Drivers& drivers);

}  // namespace drover::client
