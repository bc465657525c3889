#include "agent/client/setup/disk.h"

#include <fcntl.h>

#include <future>

#include "agent/client/fetcher.h"
#include "io/net/pipe.h"
#include "io/os/spawn.h"
#include "io/os/system.h"

namespace drover::client {
namespace {

constexpr const char* kEvent = "Task Setup";
constexpr const char* kIncoming = ".incoming";
constexpr Duration kLongestOutage = 1min;
constexpr std::string_view kNoServer = "no server answers";
constexpr int kMostCuts = 10;  // The limit on transfers that break off after they have begun.

// Writes a response's body to a pipe. The outcome is set before the pipe closes.
class Download final : public net::Exchange, public std::enable_shared_from_this<Download> {
 public:
  Download(net::Loop& loop, os::Fd pipe, std::promise<Status> outcome)
      : pipe_(loop, std::move(pipe)), outcome_(std::move(outcome)) {}
  Download(const Download&) = delete;
  Download& operator=(const Download&) = delete;
  ~Download() override { outcome_.set_value(status_); }

  void reply(net::Response response) override {
    if (response.headers.contains("Retry-After")) {
      status_ = unavailable("{}", kNoServer);
      return;
    }
    status_ = fail(response.status == 404 ? Error::Code::kNotFound : Error::Code::kUnavailable,
                   "{}", response.body);
  }
  void begin(const net::Response&, net::Callback then) override { then(); }
  void write(std::string_view bytes, net::Callback then) override {
    pipe_.write(std::string(bytes), [this, then = std::move(then)](bool is_taken) {
      const auto self = shared_from_this();
      if (!is_taken) status_ = {};  // The reader has given up, and reports its own error.
      if (is_taken) {
        then();
      } else {
        on_hangup_();
      }
    });
  }
  void end() override { status_ = {}; }
  void on_hangup(net::Callback callback) override { on_hangup_ = std::move(callback); }

 private:
  net::Pipe pipe_;
  std::promise<Status> outcome_;
  Status status_ = unavailable("the transfer was cut short");
  net::Callback on_hangup_;
};

struct Heir : StageInput {
  os::Directory root;  // The heir's allocation folder.
};

// alloc/data is moved last, because it marks the folder that has the disk. So a crash loses
// nothing.
Status take_from(const os::Path& folder, const Heir& heir) {
  const Result<os::Directory> donor = os::Directory::open(folder);
  if (!donor || !donor->has_directory(kDataPath)) return not_found("its files are gone");
  for (const os::Path path : lasting_paths(heir.group)) {
    if (!donor->has_directory(path)) continue;
    TRY(heir.root.make_directories(path.parent_path(), {}));
    TRY(donor->move(path, heir.root, path));
  }
  return {};
}

Status receive(Uuid donor, const Heir& heir) {
  const os::Directory& root = heir.root;
  TRY(root.make_directory(kIncoming, 0700));
  os::Ends pipe = TRY(os::make_pipe());
  const Fetcher fetcher = TRY(Fetcher::start(
      heir.context.fetch_program, {fetch::kUnpack},
      TRY(root.open_file(kIncoming, O_RDONLY | O_DIRECTORY)).get(), pipe.reader.get()));
  pipe.reader.close();
  const auto parts = std::make_shared<std::pair<os::Fd, std::promise<Status>>>();
  parts->first = std::move(pipe.writer);
  std::future<Status> outcome = parts->second.get_future();
  heir.context.loop->post([&loop = *heir.context.loop, ask = heir.context.ask_server, donor,
                           parts] {
    ask({.method = "GET", .target = fmt::format("/v1/client/allocation/{}/snapshot", donor.text())},
        std::make_shared<Download>(loop, std::move(parts->first), std::move(parts->second)));
  });
  const Status unpacked = fetcher.finish(&heir.progress.called_off);
  if (outcome.wait_for(0s) == std::future_status::ready) TRY(outcome.get());
  TRY(unpacked);
  return take_from(heir.alloc_dir() / kIncoming, heir);
}

Status take_from(const model::Donor& donor, const Heir& heir) {
  if (donor.node == heir.node.id)
    return take_from(heir.context.alloc_root / donor.alloc.text(), heir);
  if (!donor.node) return not_found("its node is down");
  heir.progress.tell({kEvent, "Copying the disk of allocation " + donor.alloc.short_text()});
  const os::Directory& root = heir.root;
  std::optional<Duration> give_up_at;
  for (int cuts = 0;;) {
    std::ignore = root.remove_tree(kIncoming);
    Status taken = receive(donor.alloc, heir);
    if (heir.progress.called_off.is_raised()) return taken;  // No stop waits for a deletion.
    const bool was_cut = !root.list(kIncoming).value_or(Strings{}).empty();
    std::ignore = root.remove_tree(kIncoming);
    // silence: an outage of the servers says nothing about the donor, so it does not count towards
    // giving up.
    const bool lacks_server = !taken && taken.error().message == kNoServer;
    if (!give_up_at || lacks_server || (was_cut && ++cuts < kMostCuts))
      give_up_at = os::time_since_boot() + kLongestOutage;
    if (taken || taken.error().code != Error::Code::kUnavailable ||
        os::time_since_boot() > give_up_at || heir.progress.called_off.is_raised_within(2s))
      return taken;
  }
}

}  // namespace

Strings lasting_paths(const model::Group& group) {
  Strings paths;
  for (const model::Task& task : group.tasks) paths.push_back(task.name + "/local");
  paths.emplace_back(kDataPath);
  return paths;
}

Status inherit_disk(const StageInput& input) {
  const Heir heir{input, TRY(os::Directory::open(input.alloc_dir()))};
  const os::Directory& root = heir.root;
  if (root.has_directory(kDataPath)) return {};
  std::string trouble;
  for (const model::Donor& donor : heir.assignment.donors) {
    const Status taken = take_from(donor, heir);
    if (taken || heir.progress.called_off.is_raised()) return taken;
    trouble =
        fmt::format("allocation {}, since {}", donor.alloc.short_text(), taken.error().message);
  }
  heir.progress.tell({kEvent, "Starting without the disk of " + trouble});
  return root.make_directory(kDataPath, 0777);
}

}  // namespace drover::client
