#pragma once

#include "agent/client/ephemeral_disk.h"
#include "agent/client/templates.h"
#include "agent/contracts/fetch.h"
#include "agent/drivers/drivers.h"
#include "agent/drivers/task/run_files.h"

namespace drover::client {

// What all of a node's tasks have in common.
struct NodeContext {
  os::Path alloc_root;
  os::Path fetch_program;
  fetch::Rules artifact_rules;
  Strings denied_users;  // For the drivers below.
  Strings checked_drivers;
  bool may_mount = false;
  net::Loop* loop = nullptr;
  AskServer ask_server{};
  const AnswerFeed* answers = nullptr;
  std::function<void(Uuid alloc, node::Rendered)> tell_rendered{};  // From any thread.
  std::function<os::Path(node::RunId)> pins_of{};
};

// Whether its start can wait for more than this machine's disk.
bool may_start_slowly(const node::StartRun& order);

// Readies the task's folder, disk, artifacts and templates, and then what its driver needs. Blocks.
// `shared_cores` are for a task that has none of its own; empty for all.
tl::expected<Prepared, node::StartFailed> prepare(const node::StartRun& order,
                                                  const NodeContext& context, Drivers& drivers,
                                                  const std::string& shared_cores,
                                                  const Progress& progress);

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
