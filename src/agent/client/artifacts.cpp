#include "agent/client/artifacts.h"

#include <fcntl.h>

#include "agent/client/fetcher.h"
#include "io/os/system.h"
#include "model/artifact_source.h"

namespace drover::client {
namespace {

model::Artifact filled_in(model::Artifact artifact, const node::Environment& environment) {
  artifact.getter_source = environment.interpolate(artifact.getter_source);
  artifact.relative_dest = environment.interpolate(artifact.relative_dest);
  for (StringMap* map : {&artifact.getter_options, &artifact.getter_headers}) {
    for (auto& [name, value] : *map) value = environment.interpolate(value);
  }
  return artifact;
}

struct Staging {
  os::Path stage;    // On the same file system as the destination, so that a rename delivers it.
  os::Path receipt;  // This file records that the artifact has been delivered.
};

// What is meant for secrets/ never touches the disk, and is fetched again after a reboot.
Result<Staging> staging_for(std::size_t index, const os::Path& destination,
                            const TaskFolder& folder) {
  const os::Path secrets = folder.own() / "secrets";
  const os::Path hidden = folder.own() / "private" / ".artifacts";
  if (!(destination / "").native().starts_with((secrets / "").native()))
    return Staging{hidden / "stage", hidden / std::to_string(index)};
  return Staging{secrets / ".artifact", hidden / fmt::format("{}.{}", index, TRY(os::boot_id()))};
}

Status download(const Start& start, const os::Path& program, const fetch::Request& request,
                const os::Path& stage, const os::Path& destination) {
  const os::Directory& root = start.folder.root();
  if (destination.empty() || *destination.begin() == "..")
    return invalid("the destination escapes the allocation directory");
  TRY(root.make_directories(stage, {}));
  const os::Fd folder = TRY(root.open_file(stage, O_RDONLY | O_DIRECTORY));
  TRY(TRY(Fetcher::start(program, request, folder.get())).finish(&start.progress.called_off));
  TRY(root.make_directories(destination.parent_path(), start.folder.owner()));
  // It replaces what a sticky disk has left in its way, but not local/, alloc/data and their like.
  constexpr int kDepthOfOwnFolders = 2;
  return root.move(stage / fetch::kResult, root, destination, kDepthOfOwnFolders);
}

}  // namespace

Status fetch_artifacts(const Start& start, const os::Path& program, const fetch::Rules& rules) {
  const os::Directory& root = start.folder.root();
  for (std::size_t i = 0; i < start.task.artifacts.size(); ++i) {
    fetch::Request request{fetch::kDownload, filled_in(start.task.artifacts[i], start.environment),
                           rules};
    if (const auto owner = start.folder.owner(); owner && request.artifact.chown) {
      request.user = static_cast<int>(owner->user);
      request.group = static_cast<int>(owner->group);
    }
    const os::Path destination = start.folder.destination(request.artifact.relative_dest);
    const auto [stage, receipt] = TRY(staging_for(i, destination, start.folder));
    if (root.open_file(receipt, O_PATH)) continue;

    const std::string name = model::public_name(request.artifact.getter_source);
    start.progress.tell({"Downloading Artifacts", "Downloading " + name});
    std::ignore = root.remove_tree(stage);  // A crash may have left a staging folder.
    const Status fetched = download(start, program, request, stage, destination);
    // A stop must not wait for a deletion, so after one the allocation's clean-up removes the
    // folder.
    if (fetched || !start.progress.called_off.is_raised()) std::ignore = root.remove_tree(stage);
    if (!fetched)
      return fail(fetched.error().code, "failed to download artifact {}: {}", quote(name),
                  fetched.error().message);
    TRY(root.write_file(receipt, "", 0600, {}));
  }
  return {};
}

}  // namespace drover::client
