#include "client/client.h"

#include <algorithm>
#include <csignal>

#include "base/overloaded.h"
#include "client/fingerprint.h"
#include "client/task_directory.h"
#include "model/constraint.h"
#include "os/log.h"
#include "os/system.h"
#include "protocol/messages.h"

namespace drover::client {
namespace {

Result<Uuid> lasting_id(const os::Path& file) {
  const Result<std::string> text = os::read_file(file);
  if (text) {
    if (const std::optional<Uuid> id = Uuid::parse(trim(*text))) return *id;
    return unavailable("{} does not hold a node id", file.native());
  }
  if (text.error().code != Error::Code::kNotFound) return Failure(text.error());
  const Uuid id{os::random_seed(), os::random_seed()};
  TRY(os::write_file_durably(file, id.text()));
  return id;
}

Result<protocol::BootClock> clock_for_this_boot(const protocol::BootClock& stored) {
  const std::string boot_id(trim(TRY(os::read_file("/proc/sys/kernel/random/boot_id"))));
  if (boot_id == stored.boot_id) return stored;
  return protocol::BootClock{boot_id, os::wall_time().time_since_epoch() - os::time_since_boot()};
}

StringMap inheritable_environment(const Strings& denied) {
  StringMap variables = os::environment();
  std::erase_if(variables, [&](const auto& variable) {
    return std::ranges::any_of(denied, [&](const std::string& pattern) {
      return model::matches_wildcard(pattern, variable.first);
    });
  });
  return variables;
}

}  // namespace

Result<std::unique_ptr<Client>> Client::open(net::Loop& loop, const Settings& settings, Dial dial) {
  TRY(os::make_directory(settings.state_dir, 0700));
  TRY(os::make_directory(settings.alloc_root, 0711));
  Host host{TRY(fingerprint(settings.node, settings.network_interface, settings.alloc_root)),
            settings.alloc_root, inheritable_environment(settings.denied_variables)};
  host.node.id = TRY(lasting_id(settings.state_dir / "client-id"));
  RunFiles files = TRY(RunFiles::open(settings.state_dir / "runs", settings.shim_program));
  std::unique_ptr<store::Store> store = TRY(store::open_sqlite(settings.state_dir / "state.db"));
  protocol::StoredNode stored = TRY(protocol::decode_node(TRY(store->load())));
  stored.clock = TRY(clock_for_this_boot(stored.clock));
  log::info("tasks' processes are tracked by {}",
            files.has_cgroups() ? "cgroup" : "their shims alone, with no cgroup");
  auto client = std::make_unique<Client>(loop, std::move(host), std::move(store), std::move(stored),
                                         std::move(files), std::move(dial));
  client->recover();
  client->connect();
  return client;
}

Client::Client(net::Loop& loop, Host host, std::unique_ptr<store::Store> store,
               protocol::StoredNode stored, RunFiles files, Dial dial)
    : host_(std::move(host)),
      clock_(std::move(stored.clock)),
      runner_(host_.node, std::move(stored.records), os::random_seed(), now()),
      dial_(std::move(dial)),
      deadline_(loop),
      redial_(loop),
      janitor_(loop),
      shims_(loop, std::move(files), Instant(clock_.offset),
             [this](node::RunId id, const node::RunEvent& event) { hear(id, event); }),
      committer_(loop, std::move(store), store::Committer::OnFailure::kRetry,
                 [this](const Error& error) { store_failed(error); }) {}

node::Now Client::now() const {
  return {Instant(clock_.offset + os::time_since_boot()), os::wall_time()};
}

void Client::recover() {
  // no-leftovers: what the store does not know has no owner. A crash between a commit and its
  // clean-up leaves such things, and so does the loss of the store.
  std::set<Uuid> stopping;
  for (const node::RunId id : shims_.files().list()) {
    if (runner_.knows(id)) continue;
    stopping.insert(id.alloc);
    shims_.adopt(id);
    shims_.stop({id, SIGTERM, {now().steady, now().steady + host_.node.max_kill_timeout}});
  }
  const auto names = os::Directory::open(host_.alloc_root).and_then([](const os::Directory& d) {
    return d.list("");
  });
  for (const std::string& name : names.value_or(Strings{})) {
    const std::optional<Uuid> id = Uuid::parse(name);
    if (id && find(*id) == nullptr && !stopping.contains(*id)) carry_out(node::DeleteFiles{*id});
  }
  // These follow from what is already stored, and must be done before any order is heard.
  for (const node::Effect& effect : runner_.take_output().effects) carry_out(effect);
  flush();
}

void Client::connect() {
  // Reports from before this moment find no connection, and the Hello covers them.
  committer_.hold([this, hello = protocol::encode(protocol::Hello{
                             .node = host_.node, .reports = runner_.full_report()})](bool) {
    if (leaving_) return;
    server_ = dial_();
    server_->listen([this](const std::string& bytes) { receive(bytes); }, [this] { disconnect(); });
    server_->send(hello);
  });
}

void Client::disconnect() {
  server_.reset();
  redial_.after(250ms, [this] { connect(); });
}

void Client::receive(const std::string& bytes) {
  const Status status = protocol::decode_orders(bytes).and_then(
      [&](const model::Orders& orders) { return runner_.obey(orders, now()); });
  if (!status) {
    log::error("dropping the connection to the server: {}", status.error().message);
    disconnect();
  }
  flush();
}

void Client::hear(node::RunId id, const node::RunEvent& event) {
  if (runner_.knows(id)) {
    runner_.handle(id, event, now());
    flush();
  } else if (!std::holds_alternative<node::RunStarted>(event)) {
    shims_.release(id);
  }
}

void Client::restart(Uuid alloc, std::string_view task, bool all_tasks, Done done) {
  answer(storable_.and_then([&] { return runner_.restart(alloc, task, all_tasks, now()); }),
         std::move(done));
}

void Client::signal(Uuid alloc, std::string_view task, const std::string& signal, Done done) {
  answer(storable_.and_then([&] { return runner_.signal(alloc, task, signal, now()); }),
         std::move(done));
}

void Client::answer(const Status& status, Done done) {
  flush();
  if (!status) {
    done(status);
    return;
  }
  committer_.hold([done = std::move(done)](bool) { done({}); });
}

void Client::stop_everything(model::Urgency urgency, net::Callback done) {
  leaving_ = true;
  server_.reset();
  on_all_stopped_ = std::move(done);
  runner_.stop_everything(urgency, now());
  flush();
}

void Client::flush() {
  node::Runner::Output output = runner_.take_output();
  if (!output.changes.empty()) committer_.write(protocol::encode_changes(clock_, output));
  if (!output.effects.empty() || !output.reports.empty()) {
    awaiting_store_.push_back(std::move(output.effects));
    committer_.hold([this, reports = std::move(output.reports)](bool) {
      storable_ = {};
      const std::vector<node::Effect> effects = std::move(awaiting_store_.front());
      awaiting_store_.pop_front();
      for (const node::Effect& effect : effects) carry_out(effect);
      if (server_ && !reports.empty()) server_->send(protocol::encode(protocol::Reports{reports}));
    });
  }
  if (const std::optional<Instant> wake_at = runner_.wake_at()) {
    deadline_.after(*wake_at - now().steady, [this] {
      runner_.tick(now());
      flush();
    });
  } else {
    deadline_.cancel();
  }
  if (on_all_stopped_ && runner_.is_idle()) std::exchange(on_all_stopped_, nullptr)();
}

// A full disk must not keep work from stopping, least of all the task that filled it. So stops go
// ahead without the store; the shim keeps their timetable, and a repeat does no harm.
void Client::store_failed(const Error& error) {
  log::error("the client cannot store its state, and will try again: {}", error.message);
  storable_ = unavailable("the client cannot store its state: {}", error.message);
  for (const std::vector<node::Effect>& effects : awaiting_store_) {
    for (const node::Effect& effect : effects) {
      if (const auto* stop = std::get_if<node::StopRun>(&effect)) shims_.stop(*stop);
    }
  }
}

void Client::carry_out(const node::Effect& effect) {
  match(
      effect,
      [&](const node::StartRun& run) {
        log::debug("starting task {} of allocation {}", quote(run.task), run.id.alloc.short_text());
        shims_.start(run.id, [this, run] { return prepare_raw_exec(run, host_); });
      },
      [&](const node::AdoptRun& run) { shims_.adopt(run.id); },
      [&](const node::StopRun& order) { shims_.stop(order); },
      [&](const node::SignalRun& order) { shims_.signal(order); },
      [&](const node::ReleaseRun& run) { shims_.release(run.id); },
      [&](const node::CleanUp& ended) {
        tidy([dir = host_.alloc_root / ended.alloc.text()] { return remove_secrets(dir); });
      },
      [&](const node::DeleteFiles& gone) {
        tidy([dir = host_.alloc_root / gone.alloc.text()] { return os::remove_tree(dir); });
      });
}

void Client::tidy(std::function<Status()> chore) {
  janitor_.run([chore = std::move(chore)] {
    const Status status = chore();
    if (!status && status.error().code != Error::Code::kNotFound)
      log::warn("cannot clean up: {}", status.error().message);
  });
}

std::map<std::string, pid_t> Client::shims_of(const node::Alloc& alloc) const {
  std::map<std::string, pid_t> pids;
  for (const node::Task& task : alloc.tasks) {
    if (task.live() == nullptr) continue;
    const Result<shim::Record> record =
        shims_.files().read_record({alloc.assignment.id, task.live()->run});
    if (record && record->progress == shim::Progress::kRunning)
      pids[task.status.name] = record->shim_pid;
  }
  return pids;
}

}  // namespace drover::client
