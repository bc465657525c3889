#include "agent/client/templates.h"

#include <fcntl.h>
#include <poll.h>

#include "core/node/templates.h"

namespace drover::client {
namespace {

constexpr std::size_t kMaxSource = 8U << 20U;

// The agent may read every task's secrets, so the path must not lead to a sibling's folder.
Result<std::string> read_within(const TaskFolder& folder, const std::string& source) {
  const os::Path path = folder.destination(source);
  const os::Path top = path.empty() ? path : *path.begin();
  if (top != folder.own() && top != "alloc")
    return invalid("source {} is neither in the task's folder nor in alloc/", quote(source));
  const os::Directory within = TRY(os::Directory::open(folder.alloc_dir() / top));
  const os::Fd file = TRY(within.open_file(path.lexically_relative(top), O_RDONLY | O_NONBLOCK));
  if (std::error_code error; !std::filesystem::is_regular_file(os::link_to(file.get()), error))
    return invalid("source {} is not a regular file", quote(source));
  return os::read_all(file.get(), kMaxSource, source);
}

class Files final : public node::TemplateFiles {
 public:
  // Paths are filled in before any template has added to the environment, so they never move.
  Files(const TaskFolder& folder, node::Environment environment)
      : folder_(folder), environment_(std::move(environment)) {}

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
    if (item.is_mounted && last(item)) return overwrite(item, text);
    std::optional<os::Owner> owner = folder_.owner();
    if (item.uid.value_or(-1) >= 0 || item.gid.value_or(-1) >= 0) {
      const os::Owner usual = owner.value_or(os::Owner{geteuid(), getegid()});
      owner = {item.uid.value_or(-1) < 0 ? usual.user : static_cast<uid_t>(item.uid.value_or(0)),
               item.gid.value_or(-1) < 0 ? usual.group : static_cast<gid_t>(item.gid.value_or(0))};
    }
    return folder_.root().write_file(destination(item), text,
                                     parse_integer<mode_t>(item.perms, 8).value_or(0644), owner);
  }

 private:
  // The file is truncated after the write, so that a reader never finds it empty.
  [[nodiscard]] Status overwrite(const model::Template& item, std::string_view text) const {
    const os::Fd file =
        TRY(folder_.root().open_file(destination(item), O_WRONLY | O_NOFOLLOW | O_NONBLOCK));
    if (pwrite(file.get(), text.data(), text.size(), 0) != std::ssize(text) ||
        ftruncate(file.get(), std::ssize(text)) != 0)
      return os::system_error("cannot write " + item.dest_path);
    return {};
  }

  [[nodiscard]] os::Path destination(const model::Template& item) const {
    return folder_.destination(environment_.interpolate(item.dest_path));
  }

  const TaskFolder& folder_;
  node::Environment environment_;
};

}  // namespace

void AnswerFeed::publish(std::shared_ptr<const node::Answers> answers) {
  const std::scoped_lock lock(mutex_);
  std::exchange(latest_, std::make_shared<const Edition>(Edition{std::move(answers)}))
      ->is_outdated.raise();
}

std::shared_ptr<const AnswerFeed::Edition> AnswerFeed::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

Status render_for_start(const Start& start, const AnswerFeed& feed,
                        const std::function<void(node::Rendered)>& tell,
                        node::Environment& environment) {
  if (start.task.templates.empty()) return {};
  Files files(start.folder, environment);
  while (true) {
    const std::shared_ptr<const AnswerFeed::Edition> edition = feed.latest();
    node::Environment trial = environment;
    const node::Rendered news =
        TRY(node::render_for_start(start.order, *edition->answers, files, trial));
    tell(news);
    if (news.is_ready) {
      environment = std::move(trial);
      return {};
    }
    TRY(os::Patience{.cancel = &start.progress.called_off}.await(edition->is_outdated.fd(),
                                                                 POLLIN));
  }
}

node::Rendered render_again(const node::Render& order, const TaskFolder& folder,
                            node::Environment& environment) {
  Files files(folder, environment);
  return node::render_again(order, files, environment);
}

}  // namespace drover::client
