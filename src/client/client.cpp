#include "client/client.h"

#include <algorithm>
#include <csignal>

#include "base/overloaded.h"
#include "client/task_directory.h"
#include "client/usage.h"
#include "model/constraint.h"
#include "os/log.h"
#include "os/system.h"

namespace drover::client {
namespace {

Result<Uuid> lasting_id(const os::Path& file) {
  const Result<std::string> text = os::read_file(file);
  if (text) {
    if (const std::optional<Uuid> id = Uuid::parse(trim(*text))) return *id;
    return unavailable("{} does not hold an id", file.native());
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

Result<std::unique_ptr<Client>> Client::open(net::Loop& loop, Settings settings, Uplink uplink) {
  TRY(os::make_directory(settings.state_dir, 0700));
  TRY(os::make_directory(settings.alloc_root, 0711));
  model::Node& node = settings.host.runner.node;
  node = TRY(fingerprint(node, settings.survey, settings.alloc_root));
  node.id = TRY(lasting_id(settings.state_dir / "client-id"));
  TRY(model::check_node(node));
  settings.host.secret = TRY(lasting_id(settings.state_dir / "secret-id")).text();
  RunFiles files = TRY(RunFiles::open(settings.state_dir / "runs", settings.shim_program));
  std::unique_ptr<store::Store> store = TRY(store::open_sqlite(settings.state_dir / "state.db"));
  protocol::StoredNode stored = TRY(protocol::decode_node(TRY(store->load())));
  stored.clock = TRY(clock_for_this_boot(stored.clock));
  log::info("tasks' processes are tracked by {}",
            files.has_cgroups() ? "cgroup" : "their shims alone, with no cgroup");
  return std::make_unique<Client>(loop, std::move(settings), std::move(uplink), std::move(store),
                                  std::move(stored), std::move(files));
}

Client::Client(net::Loop& loop, Settings settings, Uplink uplink,
               std::unique_ptr<store::Store> store, protocol::StoredNode stored, RunFiles files)
    : NodeShell(loop, std::move(uplink)),
      loop_(loop),
      site_{settings.alloc_root, inheritable_environment(settings.denied_variables)},
      collection_(settings.collection),
      state_dir_(settings.state_dir),
      pressure_(settings.pressure),
      clock_(std::move(stored.clock)),
      next_collection_(loop),
      next_sensing_(loop),
      janitor_(loop),
      shims_(loop, std::move(files), Instant(clock_.offset),
             [this](node::RunId id, const node::RunEvent& event) { hear(id, event); }),
      committer_(
          loop, std::move(store), store::Committer::OnFailure::kRetry, [this](const Error& error) {
            log::error("the client cannot store its state, and will try again: {}", error.message);
            host().store_failed(error);
          }) {
  host_node(std::move(settings.host), std::move(stored.records), committer_.gate());
  clear_ownerless();
  host().sense(sense_conditions(state_dir_, site_.alloc_root, pressure_, {}));
  host().start();
  collect();
  sense();
}

void Client::sense() {
  constexpr Duration kInterval = 2s;
  next_sensing_.after(kInterval, [this] {
    janitor_.run(
        [state_dir = state_dir_, root = site_.alloc_root, limits = pressure_,
         before = node().conditions] { return sense_conditions(state_dir, root, limits, before); },
        [this](model::Conditions conditions) {
          if (!conditions.unfit.empty() && node().conditions.unfit.empty())
            log::warn("this node is not ready: {}", conditions.unfit);
          host().sense(std::move(conditions));
          sense();
        });
  });
}

Now Client::now() const {
  return {Instant(clock_.offset + os::time_since_boot()), os::wall_time()};
}

void Client::clear_ownerless() {
  // no-leftovers: what the store does not know has no owner. A crash between a commit and its
  // clean-up leaves such things, and so does the loss of the store.
  std::set<Uuid> stopping;
  for (const node::RunId id : shims_.files().list()) {
    if (runner().knows(id)) continue;
    stopping.insert(id.alloc);
    shims_.adopt(id);
    shims_.stop({id, SIGTERM, {now().steady, now().steady + node().max_kill_timeout}});
  }
  const auto names = os::Directory::open(site_.alloc_root).and_then([](const os::Directory& d) {
    return d.list("");
  });
  for (const std::string& name : names.value_or(Strings{})) {
    const std::optional<Uuid> id = Uuid::parse(name);
    if (id && find(*id) == nullptr && !stopping.contains(*id)) carry_out(node::DeleteFiles{*id});
  }
}

void Client::hear(node::RunId id, const node::RunEvent& event) {
  if (runner().knows(id)) {
    host().hear(id, event);
  } else if (!std::holds_alternative<node::RunStarted>(event)) {
    shims_.release(id);
  }
}

void Client::request(const Request& request, Done done) {
  Status status = storable();
  if (status) host().change([&](node::Runner& runner, Now now) { status = request(runner, now); });
  if (!status) {
    done(status);
    return;
  }
  committer_.gate().hold([done = std::move(done)](bool) { done({}); });
}

void Client::stop_everything(model::Urgency urgency, net::Callback done) {
  host().leave(urgency);
  on_all_stopped_ = std::move(done);
  if (runner().is_idle()) on_all_stopped_();
}

void Client::store(const node::Runner::Output& output) {
  committer_.write(protocol::encode_changes(clock_, output));
  if (on_all_stopped_ && runner().is_idle()) loop_.post(on_all_stopped_);
}

// The disk is measured on the janitor's thread, and so after each deletion that was asked for.
void Client::collect() {
  host().change([](node::Runner& runner, Now) { runner.collect_excess(); });
  janitor_.run([root = site_.alloc_root] { return measure_fullness(root); },
               [this](Fullness fullness) {
                 std::size_t deleted = 0;
                 if (fullness.disk_percent > collection_.disk_percent ||
                     fullness.inode_percent > collection_.inode_percent)
                   host().change([&](node::Runner& runner, Now) { deleted = runner.collect(1); });
                 if (deleted == 0) {
                   next_collection_.after(collection_.interval, [this] { collect(); });
                   return;
                 }
                 log::info(
                     "deleting an ended allocation's files: the disk is {:.0f}% full, and its "
                     "inodes {:.0f}%",
                     fullness.disk_percent, fullness.inode_percent);
                 committer_.gate().hold([this](bool) { collect(); });
               });
}

void Client::carry_out(const node::Effect& effect) {
  match(
      effect,
      [&](const node::StartRun& run) {
        log::debug("starting task {} of allocation {}", quote(run.task), run.id.alloc.short_text());
        shims_.start(run.id, [this, run] { return prepare_raw_exec(run, site_); });
      },
      [&](const node::AdoptRun& run) { shims_.adopt(run.id); },
      [&](const node::StopRun& order) { shims_.stop(order); },
      [&](const node::SignalRun& order) { shims_.signal(order); },
      [&](const node::ReleaseRun& run) { shims_.release(run.id); },
      [&](const node::CleanUp& ended) {
        tidy([dir = site_.alloc_root / ended.alloc.text()] { return remove_secrets(dir); });
      },
      [&](const node::DeleteFiles& gone) {
        tidy([dir = site_.alloc_root / gone.alloc.text()] { return os::remove_tree(dir); });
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
