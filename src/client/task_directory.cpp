#include "client/task_directory.h"

#include <fcntl.h>

#include "gotemplate/template.h"

namespace drover::client {
namespace {

Status render(const os::Directory& root, const os::Path& alloc_dir, const model::Task& task,
              const model::Template& item, bool keep_existing, Environment& environment,
              std::optional<os::Owner> owner) {
  const auto parsed =
      TRY(gotemplate::Template::parse(item.embedded_tmpl, {item.left_delim, item.right_delim}));
  const std::string text = TRY(
      parsed.render([&](const std::string& name) { return environment.find(name).value_or(""); }));
  // As in Nomad, any other absolute path also counts from the task's directory.
  const std::string destination = environment.interpolate(item.dest_path);
  const os::Path path = relative_to(alloc_dir, destination).value_or(task.name + "/" + destination);
  if (item.uid.value_or(-1) >= 0 || item.gid.value_or(-1) >= 0) {
    const os::Owner usual = owner.value_or(os::Owner{geteuid(), getegid()});
    owner = {item.uid.value_or(-1) < 0 ? usual.user : static_cast<uid_t>(item.uid.value_or(0)),
             item.gid.value_or(-1) < 0 ? usual.group : static_cast<gid_t>(item.gid.value_or(0))};
  }
  if (!keep_existing || !root.open_file(path.lexically_normal(), O_PATH | O_NOFOLLOW)) {
    TRY(root.write_file(path.lexically_normal(), text,
                        parse_integer<mode_t>(item.perms, 8).value_or(0644), owner));
  }
  return item.envvars ? environment.add_file(text) : Status();
}

}  // namespace

Result<os::Directory> build_directories(const os::Path& alloc_dir, const std::string& task,
                                        std::optional<os::Owner> owner) {
  TRY(os::make_directory(alloc_dir, 0755));
  os::Directory root = TRY(os::Directory::open(alloc_dir));
  // The group's tasks may be different users. The sticky bit stops them moving `logs` away.
  TRY(root.make_directory("alloc", 01777));
  TRY(root.make_directory("alloc/data", 0777));
  TRY(root.make_directory("alloc/tmp", 01777));
  TRY(root.make_directory(kLogsPath, 0755));
  const os::Path own = task;
  TRY(root.make_directory(own, 0755, owner));
  TRY(root.make_directory(own / "local", 0755, owner));
  TRY(root.make_directory(own / "tmp", 01777, owner));
  for (const std::string_view folder : kSecretFolders)
    TRY(root.make_directory(own / folder, 0700, owner));
  return root;
}

Status render_templates(const os::Directory& root, const os::Path& alloc_dir,
                        const model::Task& task, bool keep_existing, Environment& environment,
                        std::optional<os::Owner> owner) {
  for (const model::Template& item : task.templates) {
    const Status status = render(root, alloc_dir, task, item, keep_existing, environment, owner);
    if (!status)
      return fail(status.error().code, "template {}: {}", quote(item.dest_path),
                  status.error().message);
  }
  return {};
}

Status remove_secrets(const os::Path& alloc_dir) {
  const os::Directory root = TRY(os::Directory::open(alloc_dir));
  Status result;
  for (const std::string& task : TRY(root.list(""))) {
    for (const std::string_view folder : kSecretFolders) {
      const Status removed = task == "alloc" ? Status() : root.remove_tree(os::Path(task) / folder);
      if (!removed && removed.error().code != Error::Code::kNotFound) result = removed;
    }
  }
  return result;
}

std::optional<os::Path> relative_to(const os::Path& directory, std::string_view path) {
  if (!path.starts_with(directory.native() + "/")) return std::nullopt;
  return os::Path(path.substr(directory.native().size())).relative_path();
}

}  // namespace drover::client
