#include "agent/client/templates.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "core/node/credentials/deliveries.h"
#include "core/node/templates.h"
#include "formats/drivers/registry.h"
#include "io/os/interfaces.h"
#include "io/os/system.h"
#include "model/constraint.h"

namespace drover::client {
namespace {

constexpr std::size_t kMaxSource = 8U << 20U;

Result<std::string> read_within(const TaskFolder& folder, const std::string& source) {
  return os::read_all(TRY(folder.open_own_file(folder.destination(source))).get(), kMaxSource,
                      source);
}

class Files final : public node::TemplateHost {
 public:
  // Paths are filled in before any template has added to the environment, so they never move.
  Files(const node::StartRun& order, const Strings& denied_functions, const TaskFolder& folder,
        node::Environment environment)
      : order_(order),
        denied_functions_(denied_functions),
        folder_(folder),
        environment_(std::move(environment)) {}

  [[nodiscard]] Result<std::string> source(const model::Template& item) const override {
    return read_within(folder_, environment_.interpolate(item.source_path)).map(clean_text);
  }

  [[nodiscard]] std::optional<std::string> last(const model::Template& item) const override {
    if (!folder_.root().open_file(destination(item), O_PATH | O_NOFOLLOW)) return std::nullopt;
    if (!item.envvars) return "";
    Result<std::string> text = read_within(folder_, environment_.interpolate(item.dest_path));
    return text ? std::optional(*std::move(text)) : std::nullopt;
  }

  [[nodiscard]] bool holds(const model::Template& item, std::string_view text) const override {
    const Result<std::string> written =
        read_within(folder_, environment_.interpolate(item.dest_path));
    return written && *written == text;
  }

  Status write(const model::Template& item, std::string_view text) override {
    if (last(item) && (item.is_mounted || is_mounted_alone(destination(item))))
      return overwrite(item, text);
    std::optional<os::Owner> owner = folder_.owner();
    if (item.uid.value_or(-1) >= 0 || item.gid.value_or(-1) >= 0) {
      const os::Owner usual = owner.value_or(os::Owner{geteuid(), getegid()});
      owner = {item.uid.value_or(-1) < 0 ? usual.user : static_cast<uid_t>(item.uid.value_or(0)),
               item.gid.value_or(-1) < 0 ? usual.group : static_cast<gid_t>(item.gid.value_or(0))};
    }
    TRY(folder_.root().make_directories(destination(item).parent_path(), folder_.owner()));
    return folder_.root().write_file(destination(item), text,
                                     parse_integer<mode_t>(item.perms, 8).value_or(0644), owner);
  }

  [[nodiscard]] Result<File> read(const std::string& path) const override {
    // Nomad takes only the path on the host, whatever the task sees.
    const std::string on_host = folder_.alloc_dir().native() + "/";
    const std::string own = path.starts_with(on_host) ? "../" + path.substr(on_host.size()) : path;
    return File{folder_.destination(own), TRY(read_within(folder_, own))};
  }
  [[nodiscard]] bool denies(std::string_view function) const override {
    return std::ranges::any_of(denied_functions_, [&](const std::string& pattern) {
      return model::matches_wildcard(pattern, std::string(function));
    });
  }
  [[nodiscard]] Instant wall_time() const override { return os::wall_time(); }
  [[nodiscard]] InterfaceAddresses interfaces() const override { return os::interface_addresses(); }

 private:
  // A container that mounts the file itself would go on seeing the old one if it were replaced.
  [[nodiscard]] bool is_mounted_alone(const os::Path& file) const {
    const model::Group& group = *order_.job->find_group(order_.assignment.group);
    const auto fill_in = [&](std::string_view text) { return environment_.interpolate(text); };
    return std::ranges::any_of(group.tasks, [&](const model::Task& task) {
      const auto sources_in = formats::traits_of(task).mount_sources;
      if (sources_in == nullptr) return false;
      const Result<Json> config = formats::shape_driver_config(task, group, fill_in);
      return config && std::ranges::any_of(sources_in(*config), [&](const std::string& source) {
               return (folder_.alloc_dir() / task.name / source).lexically_normal() ==
                      folder_.alloc_dir() / file;
             });
    });
  }

  // The file is truncated after the write, so that a reader never finds it empty.
  [[nodiscard]] Status overwrite(const model::Template& item, std::string_view text) const {
    const os::Fd file =
        TRY(folder_.root().open_file(destination(item), O_WRONLY | O_NOFOLLOW | O_NONBLOCK));
    if (struct stat status{}; fstat(file.get(), &status) != 0 || status.st_nlink != 1)
      return invalid("{} has a second name, so it is not written", quote(item.dest_path));
    if (pwrite(file.get(), text.data(), text.size(), 0) != std::ssize(text) ||
        ftruncate(file.get(), std::ssize(text)) != 0)
      return os::system_error("cannot write " + item.dest_path);
    return {};
  }

  [[nodiscard]] os::Path destination(const model::Template& item) const {
    return folder_.destination(environment_.interpolate(item.dest_path));
  }

  const node::StartRun& order_;
  const Strings& denied_functions_;
  const TaskFolder& folder_;
  node::Environment environment_;
};

}  // namespace

Result<node::Environment::Credentials> deliver_for_start(const Start& start, const AnswerFeed& feed,
                                                         const TellRendered& tell) {
  const node::StartRun& order = start.order;
  const Strings none_denied;
  Files files(order, none_denied, start.folder, start.environment);
  node::Environment::Credentials credentials;
  TRY(feed.await({order.id.alloc, order.task}, start.progress.called_off,
                 [&](const node::Answers& answers) -> Result<bool> {
                   const node::Rendered news = TRY(node::deliver_for_start(order, answers, files));
                   tell(news);
                   if (news.is_ready) credentials = node::credentials_in(order, answers);
                   return news.is_ready;
                 }));
  return credentials;
}

Status render_for_start(const Start& start, const AnswerFeed& feed, const Strings& denied_functions,
                        const TellRendered& tell, node::Environment& environment) {
  if (start.task.templates.empty()) return {};
  const node::StartRun& order = start.order;
  Files files(order, denied_functions, start.folder, environment);
  return feed.await({order.id.alloc, order.task}, start.progress.called_off,
                    [&](const node::Answers& answers) -> Result<bool> {
                      node::Environment trial = environment;
                      const node::Rendered news =
                          TRY(node::render_for_start(order, answers, files, trial));
                      tell(news);
                      if (news.is_ready) environment = std::move(trial);
                      return news.is_ready;
                    });
}

node::Rendered render_again(const node::Render& order, const Strings& denied_functions,
                            const TaskFolder& folder, node::Environment& environment) {
  Files files(order.run, denied_functions, folder, environment);
  return node::render_again(order, files, environment);
}

model::Answer stamp_of_file(const os::Path& alloc_root, const model::Query& query) {
  model::Answer answer{query};
  const Result<os::Fd> file =
      os::Directory::open(alloc_root).and_then([&](const os::Directory& root) {
        return root.open_file(query.name, O_PATH);
      });
  if (struct stat status{}; file && fstat(file->get(), &status) == 0)
    answer.text = fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                              status.st_mtim.tv_nsec);
  return answer;
}

}  // namespace drover::client
