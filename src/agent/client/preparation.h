#pragma once

#include "agent/client/setup/stages.h"
#include "agent/client/templates.h"
#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"

namespace drover::client {

// Whether its start can wait for more than this machine's disk.
bool may_start_slowly(const node::StartRun& order);

// Readies the task's stages, artifacts and templates, and then what its driver needs. Blocks.
// `shared_cores` are for a task that has none of its own; empty for all.
tl::expected<Prepared, node::StartFailed> prepare(const node::StartRun& order,
                                                  const NodeContext& context, Drivers& drivers,
                                                  const std::string& shared_cores,
                                                  const Progress& progress, StageInHand& in_hand);

// These are for a task that runs, and block.
node::Rendered render_again(const node::Render& order, const NodeContext& context,
                            Drivers& drivers);
struct ScriptCommand {
  Strings words;  // With each `${...}` filled in, as the task's own command has.
  node::Secrets secrets;
};
Result<ScriptCommand> command_of(const node::RunScript& order, const NodeContext& context,
                                 Drivers& drivers);

}  // namespace drover::client
