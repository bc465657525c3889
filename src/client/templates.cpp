#include "client/templates.h"

#include <fcntl.h>

#include "gotemplate/template.h"

namespace drover::client {
namespace {

constexpr std::size_t kMaxSource = 8U << 20U;

// The agent may read every task's secrets, so the path must not lead to a sibling's folder.
Result<std::string> read_source(const TaskFolder& folder, const std::string& source) {
  const os::Path path = folder.destination(source);
  const os::Path top = path.empty() ? path : *path.begin();
  if (top != folder.own() && top != "alloc")
    return invalid("source {} is neither in the task's folder nor in alloc/", quote(source));
  const os::Directory within = TRY(os::Directory::open(folder.alloc_dir() / top));
  const os::Fd file = TRY(within.open_file(path.lexically_relative(top), O_RDONLY | O_NONBLOCK));
  if (std::error_code error; !std::filesystem::is_regular_file(os::link_to(file.get()), error))
    return invalid("source {} is not a regular file", quote(source));
  return clean_text(TRY(os::read_all(file.get(), kMaxSource, source)));
}

Status render(const TaskFolder& folder, const model::Template& item, bool keep_existing,
              Environment& environment) {
  const os::Path path = folder.destination(environment.interpolate(item.dest_path));
  const bool is_kept = keep_existing && folder.root().open_file(path, O_PATH | O_NOFOLLOW);
  if (is_kept && !item.envvars) return {};
  std::string source = item.embedded_tmpl;
  if (source.empty()) source = TRY(read_source(folder, environment.interpolate(item.source_path)));
  const auto parsed = TRY(gotemplate::Template::parse(source, {item.left_delim, item.right_delim}));
  const std::string text = TRY(
      parsed.render({.environment = [&](const std::string& name) { return environment.find(name); },
                     .refuses_missing_keys = item.err_missing_key}));
  std::optional<os::Owner> owner = folder.owner();
  if (item.uid.value_or(-1) >= 0 || item.gid.value_or(-1) >= 0) {
    const os::Owner usual = owner.value_or(os::Owner{geteuid(), getegid()});
    owner = {item.uid.value_or(-1) < 0 ? usual.user : static_cast<uid_t>(item.uid.value_or(0)),
             item.gid.value_or(-1) < 0 ? usual.group : static_cast<gid_t>(item.gid.value_or(0))};
  }
  if (!is_kept)
    TRY(folder.root().write_file(path, text, parse_integer<mode_t>(item.perms, 8).value_or(0644),
                                 owner));
  return item.envvars ? environment.add_file(text) : Status();
}

}  // namespace

Status render_templates(const TaskFolder& folder, const model::Task& task, bool keep_existing,
                        Environment& environment) {
  for (const model::Template& item : task.templates) {
    if (const Status status = render(folder, item, keep_existing, environment); !status)
      return fail(status.error().code, "template {}: {}", quote(item.dest_path),
                  status.error().message);
  }
  return {};
}

}  // namespace drover::client
