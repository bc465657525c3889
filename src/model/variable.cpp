#include "model/variable.h"

#include <re2/re2.h>

#include <algorithm>

#include "model/catalog.h"

namespace drover::model {
namespace {

bool is_within(std::string_view path, std::string_view root) {
  return path.starts_with(root) && (path.size() == root.size() || path[root.size()] == '/');
}

}  // namespace

Status check_variable(const Variable& variable) {
  static const RE2 kPath("[-a-zA-Z0-9_~/]{1,128}");
  const std::string& path = variable.path;
  if (!RE2::FullMatch(path, kPath))
    return invalid("invalid path {}: it takes up to 128 letters, digits and marks of -_~/",
                   quote(path));
  if (trim(path, "/") != path)
    return invalid("invalid path {}: it cannot begin or end with a slash", quote(path));
  if (is_within(path, "nomad") && !is_within(path, kJobsPath) &&
      !is_within(path, "nomad/job-templates"))
    return invalid(R"(invalid path {}: under "nomad" there are only "jobs" and "job-templates")",
                   quote(path));

  std::size_t size = 0;
  for (const auto& [key, value] : variable.items) size += key.size() + value.size();
  if (size > kMaxVariableSize)
    return invalid("variables are limited to {}KiB in total size, and this has {} bytes",
                   kMaxVariableSize >> 10U, size);
  return {};
}

std::string variables_path(const Job& job) {
  return fmt::format("{}/{}", kJobsPath, job.parent_id.empty() ? job.id : job.parent_id);
}

Workload workload_of(const Job& job, std::string group, std::string task) {
  return {job.namespace_, job.parent_id.empty() ? job.id : job.parent_id, std::move(group),
          std::move(task)};
}

Strings own_paths(const Workload& task) {
  const std::string root = fmt::format("{}/{}", kJobsPath, task.job);
  const std::string of_group = root + "/" + task.group;
  return {of_group + "/" + task.task, of_group, root, std::string(kJobsPath)};
}

bool may_read(const Job& job, const Group& group, const Task& task, std::string_view path) {
  const Strings own = own_paths(workload_of(job, group.name, task.name));
  if (std::ranges::count(own, path) > 0) return true;
  const auto is_of_another = [&](const auto& all, const auto& mine, const std::string& parent) {
    return std::ranges::any_of(all, [&](const auto& other) {
      return other.name != mine.name && is_within(path, parent + "/" + other.name);
    });
  };
  return is_within(path, own[2]) && !is_of_another(job.task_groups, group, own[2]) &&
         !is_of_another(group.tasks, task, own[1]);
}

}  // namespace drover::model
