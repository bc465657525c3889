#include "agent/folders.h"

#include <fcntl.h>

#include <algorithm>

#include "base/uuid.h"
#include "io/os/directory.h"
#include "io/os/lock.h"

namespace drover::agent {

namespace {

// Marks a folder of allocations as the work of the agent whose state is in the folder that it
// names.
constexpr const char* kOwnerFile = ".drover-state-dir";

bool holds_allocs(const os::Path& folder) {
  const Result<Strings> names =
      os::Directory::open(folder).and_then([](const os::Directory& open) { return open.list(""); });
  return names && std::ranges::any_of(*names, [](const std::string& name) {
           return Uuid::parse(name).has_value();
         });
}

bool holds_state(const os::Path& folder) {
  return os::open_file(folder / "state.db", O_PATH).has_value();
}

// keeps-data: an agent deletes the allocations that its state does not have. So it must not take a
// folder that is Nomad's or another agent's.
Status claim_allocs(const Folders& folders) {
  if (os::read_value(folders.allocs / kOwnerFile) == folders.client.native()) return {};
  if (holds_allocs(folders.allocs))
    return invalid(
        "the alloc_dir {} holds allocations that are not this agent's: give it a folder of its own",
        folders.allocs.native());
  return os::write_file_durably(folders.allocs / kOwnerFile, folders.client.native());
}

}  // namespace

Result<Folders> Folders::claim(const formats::AgentConfig& config, const os::Path& data_dir) {
  Folders folders{data_dir, data_dir / "alloc", data_dir / "client", data_dir / "server"};
  folders.locks.push_back(TRY(os::lock_folder(data_dir, "agent")));
  for (const auto& [key, given, is_used, folder, has_data] :
       {std::tuple("alloc_dir", config.client.alloc_dir, config.client.enabled, &folders.allocs,
                   &holds_allocs),
        {"state_dir", config.client.state_dir, config.client.enabled, &folders.client,
         &holds_state},
        {"server.data_dir", config.server.data_dir, config.server.enabled, &folders.server,
         &holds_state}}) {
    if (given.empty() || !is_used) continue;
    TRY(os::make_directory(os::Path(given).parent_path(), 0755));
    TRY(os::make_directory(given, folder == &folders.allocs ? 0711 : 0700));
    const os::Path usual = std::exchange(*folder, std::filesystem::canonical(given));
    if (*folder == std::filesystem::weakly_canonical(usual)) continue;
    // Starting afresh beside the old files would lose the jobs, or leave their tasks unwatched.
    if (has_data(usual))
      return invalid(
          "{} is {}, but {} still has this agent's data: move it, or drain the node and delete it",
          key, given, usual.native());
    folders.locks.push_back(TRY(os::lock_folder(*folder, "agent")));
  }
  if (folders.allocs != data_dir / "alloc") TRY(claim_allocs(folders));
  return folders;
}

}  // namespace drover::agent
