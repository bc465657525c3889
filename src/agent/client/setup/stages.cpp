#include "agent/client/setup/stages.h"

#include "agent/client/setup/disk.h"
#include "base/check.h"

namespace drover::client {
namespace {

struct StageActions {
  Status (*make)(const StageInput& input);
  // Null if removing the folder undoes the stage.
  Status (*undo)(const os::Path& alloc_dir) = nullptr;
};

Status make_task_folder(const StageInput& input) {
  return TRY(folder_of(input.alloc_dir(), *input.task, *input.setup)).furnish();
}

Status make_secrets(const StageInput& input) {
  const int size_mb = std::max(input.task->resources.secrets_mb, 1);
  return TRY(folder_of(input.alloc_dir(), *input.task, *input.setup))
      .make_secrets(input.context.may_mount ? std::optional(size_mb) : std::nullopt);
}

Status make_network(const StageInput& input) {
  input.answer->addresses = TRY(
      input.context.networks->make(*input.order, input.progress.called_off, input.progress.tell)
          .map_error([](const Error& error) {
            return Error{Error::Code::kUnavailable, "failed to make the network: " + error.message};
          }));
  return {};
}

StageActions actions_of(node::SetupStage stage) {
  switch (stage) {
    case node::SetupStage::kFolder:
      return {[](const StageInput& input) { return make_alloc_folder(input.alloc_dir()); },
              os::remove_tree};
    case node::SetupStage::kDisk: return {inherit_disk};
    // Networks::undo() has threads of its own, so that no plugin can hold up the other stages.
    case node::SetupStage::kNetwork: return {make_network};
    case node::SetupStage::kTaskFolder: return {make_task_folder};
    case node::SetupStage::kSecrets: return {make_secrets, remove_secrets};
  }
  UNREACHABLE();
}

}  // namespace

Status make_stages(const std::vector<node::SetupStage>& stages, const StageInput& input,
                   StageInHand& in_hand) {
  Status status;
  for (auto stage = stages.begin(); status && stage != stages.end(); ++stage) {
    in_hand = &node::traits_of(*stage);
    status = actions_of(*stage).make(input);
  }
  in_hand = nullptr;
  return status;
}

Status undo_stages(const std::vector<node::SetupStage>& stages, const os::Path& alloc_dir) {
  Status result;
  for (const node::SetupStage stage : stages) {
    const auto undo = actions_of(stage).undo;
    const Status undone = undo == nullptr ? Status() : undo(alloc_dir);
    if (!undone && undone.error().code != Error::Code::kNotFound) result = undone;
  }
  return result;
}

Result<TaskFolder> folder_of(const os::Path& alloc_dir, const model::Task& task,
                             const TaskSetup& setup) {
  return TaskFolder::open(alloc_dir, task.name, setup.view,
                          setup.account ? std::optional(setup.account->owner) : std::nullopt);
}

}  // namespace drover::client
