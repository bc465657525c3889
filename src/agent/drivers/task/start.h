#pragma once

#include "agent/drivers/task/account.h"
#include "agent/drivers/task/cgroups.h"
#include "agent/drivers/task/pinned_mounts.h"
#include "agent/drivers/task/task_folder.h"
#include "core/node/environment.h"
#include "io/os/flag.h"

namespace drover::client {

// Through this, the thread that prepares a run learns of a stop and reports its progress.
struct Progress {
  const os::Flag& called_off;
  std::function<void(node::StartProgress)> tell;
};

// What a task's allocation has been given.
struct TaskNetwork {
  os::Path space{};  // Its namespace. Empty for the node's own.
  model::Dns dns{};  // From a CNI plugin.
};

// One run of a task, as far as it has been readied.
struct Start {
  const node::StartRun& order;
  const model::Group& group;
  const model::Task& task;
  const TaskFolder& folder;
  const node::Environment& environment;
  const std::optional<Account>& account;
  const Progress& progress;
  PinnedMounts& pins;
  const TaskNetwork& network;
  os::Fd& held;  // The shim keeps this open until the task has started.
};

// "ALLOC.RUN", which names a run's files, cgroups and container.
inline std::string name_of(node::RunId id) { return fmt::format("{}.{}", id.alloc.text(), id.run); }

inline std::optional<node::RunId> parse_run_name(std::string_view name) {
  const Strings parts = split(name, ".");
  const std::optional<Uuid> alloc = Uuid::parse(parts[0]);
  const std::optional<int> run = parts.size() == 2 ? parse_integer<int>(parts[1]) : std::nullopt;
  return alloc && run ? std::optional(node::RunId{*alloc, *run}) : std::nullopt;
}

}  // namespace drover::client
