#include "client/templates.h"

#include <fcntl.h>

#include "gotemplate/template.h"

namespace drover::client {
namespace {

Status render(const TaskFolder& folder, const model::Template& item, bool keep_existing,
              Environment& environment) {
  const auto parsed =
      TRY(gotemplate::Template::parse(item.embedded_tmpl, {item.left_delim, item.right_delim}));
  const std::string text = TRY(
      parsed.render([&](const std::string& name) { return environment.find(name).value_or(""); }));
  const os::Path path = folder.destination(environment.interpolate(item.dest_path));
  std::optional<os::Owner> owner = folder.owner();
  if (item.uid.value_or(-1) >= 0 || item.gid.value_or(-1) >= 0) {
    const os::Owner usual = owner.value_or(os::Owner{geteuid(), getegid()});
    owner = {item.uid.value_or(-1) < 0 ? usual.user : static_cast<uid_t>(item.uid.value_or(0)),
             item.gid.value_or(-1) < 0 ? usual.group : static_cast<gid_t>(item.gid.value_or(0))};
  }
  if (!keep_existing || !folder.root().open_file(path, O_PATH | O_NOFOLLOW))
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
