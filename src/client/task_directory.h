#pragma once

#include <array>

#include "client/environment.h"
#include "os/directory.h"

namespace drover::client {

constexpr std::string_view kLogsPath = "alloc/logs";
// A task's folders that the API never serves, and that are deleted when its allocation ends.
constexpr std::array<std::string_view, 2> kSecretFolders{"secrets", "private"};

// Builds what is missing of an allocation's directory, and of one task's in it.
Result<os::Directory> build_directories(const os::Path& alloc_dir, const std::string& task,
                                        std::optional<os::Owner> owner);

// Writes the task's templates. Those with `env = true` also add to `environment`.
Status render_templates(const os::Directory& root, const os::Path& alloc_dir,
                        const model::Task& task, bool keep_existing, Environment& environment,
                        std::optional<os::Owner> owner);

Status remove_secrets(const os::Path& alloc_dir);

// The same file as seen from `directory`, if `path` begins with that.
std::optional<os::Path> relative_to(const os::Path& directory, std::string_view path);

}  // namespace drover::client
