#include "agent/client/client.h"

#include <algorithm>
#include <csignal>
#include <future>
#include <ranges>

#include "agent/client/script.h"
#include "agent/drivers/task/task_folder.h"
#include "agent/drivers/task/usage.h"
#include "base/digest.h"
#include "base/overloaded.h"
#include "io/netlink/namespaces.h"
#include "io/os/log.h"
#include "io/os/system.h"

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
  const std::string boot_id = TRY(os::boot_id());
  if (boot_id == stored.boot_id) return stored;
  return protocol::BootClock{boot_id, os::wall_time().time_since_epoch() - os::time_since_boot()};
}

// A mount that contains data_dir has it masked, but a mount inside data_dir cannot be masked.
Status check_privacy(const Client::Settings& settings) {
  Strings shown = keys_of(settings.drivers.chroot_env);
  for (const auto& [name, volume] : settings.host.runner.node.host_volumes)
    shown.push_back(volume.path);
  for (const std::string& path : shown) {
    std::error_code ignored;
    const os::Path real = std::filesystem::weakly_canonical(path, ignored);
    if (std::ranges::any_of(settings.drivers.own_folders | std::views::drop(1),
                            [&](const os::Path& folder) {
                              const os::Path inside = real.lexically_relative(folder);
                              return !inside.empty() && *inside.begin() != "..";
                            }))
      return invalid("{} is the agent's own data, and cannot be a host_volume or in chroot_env",
                     quote(path));
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<Client>> Client::open(net::Loop& loop, Settings settings, Uplink uplink) {
  TRY(check_privacy(settings));
  const os::Path state_dir = settings.drivers.state_dir;
  TRY(os::make_directory(state_dir, 0700));
  TRY(os::make_directory(settings.context.alloc_root, 0711));
  model::Node& node = settings.host.runner.node;
  node = TRY(fingerprint(node, settings.survey, settings.context.alloc_root));
  node.id = TRY(lasting_id(state_dir / "client-id"));
  TRY(model::check_node(node));
  settings.network.folder = state_dir / "networks";
  settings.network.node = node.id;
  settings.network.node_address = node.address;
  settings.host.secret = TRY(lasting_id(state_dir / "secret-id")).text();
  node::Keeper::Config& credentials = settings.host.runner.credentials;
  TRY(Vaults::check(credentials.vaults));
  const bool has_key = os::read_file(state_dir / "credentials-key").has_value();
  credentials.cipher =
      Cipher(hmac_sha256(TRY(lasting_id(state_dir / "credentials-key")).text(), "credentials"));
  RunFiles files = TRY(RunFiles::open(state_dir / "runs", settings.drivers.shim_program));
  const auto checked = [&](auto result) {
    return store::with_recovery(
        std::move(result), state_dir / "state.db",
        "move that file away and start the agent again. It then stops its tasks and deletes their "
        "files, so first copy any that you need from " +
            settings.context.alloc_root.native());
  };
  std::unique_ptr<store::Store> store = TRY(checked(store::open_sqlite(state_dir / "state.db")));
  protocol::StoredNode stored = TRY(checked(store->load().and_then(protocol::decode_node)));
  TRY(checked(protocol::check_references(stored)));
  if (!has_key && std::ranges::any_of(stored.records, [](const node::Record& each) {
        return std::holds_alternative<node::SealedCredentials>(each);
      }))
    log::warn(
        "credentials-key is missing from {}, so tasks get new credentials, and their old ones are "
        "left to expire",
        state_dir.native());
  stored.clock = TRY(clock_for_this_boot(stored.clock));
  settings.host.runner.boot = stored.clock.boot_id;
  settings.context.may_mount = may_mount();
  if (!settings.context.may_mount)
    log::warn("tasks' secrets are on disk: the agent may not mount a tmpfs");
  return std::make_unique<Client>(loop, std::move(settings), std::move(uplink), std::move(store),
                                  std::move(stored), std::move(files));
}

Client::Client(net::Loop& loop, Settings settings, Uplink uplink,
               std::unique_ptr<store::Store> store, protocol::StoredNode stored, RunFiles files)
    : NodeShell(loop, std::move(uplink)),
      loop_(loop),
      context_(std::move(settings.context)),
      allows_exec_(settings.allows_exec),
      collection_(settings.collection),
      state_dir_(settings.drivers.state_dir),
      pressure_(settings.pressure),
      sensed_(sense_conditions(state_dir_, context_.alloc_root, pressure_, {})),
      clock_(std::move(stored.clock)),
      next_collection_(loop),
      next_sensing_(loop),
      cleaner_(loop),
      drivers_(loop, settings.drivers, settings.host.runner.node.drivers,
               {settings.host.runner.node.id,
                // After the store is lost, a run still has a shim, which is stopping it gracefully.
                [this](node::RunId id) { return runner().knows(id) || shims_.files().connect(id); },
                [this] { note_drivers(); }}),
      networks_(loop, std::move(settings.network), [this] { report_conditions(); }),
      vaults_(loop, settings.host.runner.credentials.vaults, state_dir_ / "vaults.json",
              [this] {
                host().change([&](node::Runner& runner, Now) {
                  runner.add_attributes(vaults_.attributes());
                });
              }),
      task_sockets_(loop, std::move(settings.serve_task)),
      shims_(loop, std::move(files), drivers_, Instant(clock_.offset),
             [this](node::RunId id, const node::RunEvent& event) { hear(id, event); }),
      renderer_(loop),
      setting_up_(loop),
      scripts_(loop),
      checker_(loop, std::bind_front(&Client::run_script, this),
               std::bind_front(&Client::fill_in, this),
               [this](const node::CheckId& id, node::CheckResult result) {
                 host().hear(id, std::move(result));
               }),
      shared_cores_(loop, drivers_, shims_.files()),
      committer_(
          loop, std::move(store), store::Committer::OnFailure::kRetry, [this](const Error& error) {
            log::error("the client cannot store its state, and will try again: {}", error.message);
            host().store_failed(error);
          }) {
  context_.loop = &loop;
  context_.ask_server = std::bind_front(&Client::ask_server, this);
  context_.answers = &answers_;
  context_.networks = &networks_;
  context_.pins_of = std::bind_front(&RunFiles::pins_of, &shims_.files());
  context_.tell_rendered = [this](Uuid alloc, node::Rendered news) {
    loop_.post([this, alloc, news = std::move(news)] { host().hear(alloc, news); });
  };
  context_.serve_task = [this](node::RunId id, Result<os::Fd> socket) {
    loop_.post([this, id, socket = std::make_shared<Result<os::Fd>>(std::move(socket))] {
      task_sockets_.serve(id, std::move(*socket));
    });
  };
  settings.host.runner.node.attributes.merge(StringMap(vaults_.attributes()));
  settings.host.runner.node.attributes.merge(drivers_.attributes());
  host_node(std::move(settings.host), std::move(stored.records), committer_.gate());
  clear_ownerless();
  shared_cores_.review(runner());
  report_conditions();
  host().start();
  collect();
  sense();
  watch_notices(settings.cloud);
}

void Client::report_conditions() {
  sensed_.ailing_drivers = drivers_.ailments();
  sensed_.notice_trouble = notice_trouble_;
  sensed_.networks = networks_.modes();
  host().sense(sensed_);
}

void Client::note_drivers() {
  host().change([&](node::Runner& runner, Now) { runner.add_attributes(drivers_.attributes()); });
  report_conditions();
}

void Client::sense() {
  constexpr Duration kInterval = 2s;
  next_sensing_.after(kInterval, [this] {
    cleaner_.run(
        [state_dir = state_dir_, root = context_.alloc_root, limits = pressure_,
         before = node().conditions] { return sense_conditions(state_dir, root, limits, before); },
        [this](model::Conditions conditions) {
          if (!conditions.unfit.empty() && node().conditions.unfit.empty())
            log::warn("this node is not ready: {}", conditions.unfit);
          sensed_ = std::move(conditions);
          report_conditions();
          watch_files();
          std::erase_if(run_counts_,
                        [&](const auto& entry) { return find(entry.first.first) == nullptr; });
          sense();
        });
  });
}

void Client::watch_files() {
  using Answers = std::vector<std::shared_ptr<const model::Answer>>;
  std::vector<model::Query> files = runner().watched_files();
  if (files.empty()) return;
  cleaner_.run(
      [root = context_.alloc_root, files = std::move(files)] {
        Answers stamps;
        for (const model::Query& file : files)
          stamps.push_back(std::make_shared<const model::Answer>(stamp_of_file(root, file)));
        return stamps;
      },
      [this](const Answers& stamps) {
        host().change([&](node::Runner& core, Now now) { core.learn(stamps, now); });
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
  const auto names = os::Directory::open(context_.alloc_root).and_then([](const os::Directory& d) {
    return d.list("");
  });
  for (const std::string& name : names.value_or(Strings{})) {
    const std::optional<Uuid> id = Uuid::parse(name);
    if (id && find(*id) == nullptr && !stopping.contains(*id))
      carry_out(node::TearDown{*id, node::all_stages_to_undo()});
  }
  for (const Uuid id : networks_.allocs()) {
    if (find(id) == nullptr && !stopping.contains(id)) networks_.undo(id);
    if (find(id) != nullptr && !netlink::is_namespace(networks_.namespace_of(id)))
      host().change([&](node::Runner& runner, Now) { runner.note_lost_network(id); });
  }
}

void Client::hear(node::RunId id, const node::RunEvent& event) {
  const bool has_started = std::holds_alternative<node::RunStarted>(event);
  const bool has_ended = !has_started && !std::holds_alternative<node::StartProgress>(event);
  if (has_started) shared_cores_.catch_up(runner(), id);
  // Only a live run gets its socket back. After a reboot the file would keep the tmpfs from being
  // mounted.
  if (const model::Task* task =
          has_started && !task_sockets_.serves(id) ? runner().task_of(id) : nullptr)
    task_sockets_.serve(id, bind_task_socket(context_.alloc_root / id.alloc.text(), *task));
  if (has_ended && !std::holds_alternative<node::RunExited>(event)) drivers_.sweep_soon();
  if (runner().knows(id)) {
    count_run(id, event);
    host().hear(id, event);
  } else if (has_ended) {
    shims_.release(id);
    if (find(id.alloc) == nullptr && !shims_.has_runs_of(id.alloc)) networks_.undo(id.alloc);
  }
}

void Client::count_run(node::RunId id, const node::RunEvent& event) {
  const auto* exit = std::get_if<node::RunExited>(&event);
  if (exit == nullptr && !std::holds_alternative<node::RunStarted>(event)) return;
  for (const node::Task& task : find(id.alloc)->tasks) {
    if (task.live() == nullptr || task.live()->run != id.run) continue;
    RunCounts& counts = run_counts_[{id.alloc, task.status.name}];
    counts.starts += task.live()->started ? 0 : 1;
    if (exit == nullptr) continue;
    ++(exit->exit_code == 0 || task.live()->stop ? counts.successes : counts.failures);
    counts.oom_kills += exit->out_of_memory ? 1 : 0;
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
  on_all_stopped_ = [this, done = std::move(done)] {
    await_revocations(3s, [this, done] { networks_.remove_all(done); });
  };
  if (runner().is_idle()) on_all_stopped_();
}

void Client::store(const node::Runner::Output& output) {
  committer_.write(protocol::encode_changes(clock_, output));
  if (on_all_stopped_ && runner().is_idle()) loop_.post(on_all_stopped_);
}

// The disk is measured on the cleaner's thread, and therefore after every deletion that is already
// queued.
void Client::collect() {
  host().change([](node::Runner& runner, Now) { runner.collect_excess(); });
  cleaner_.run([root = context_.alloc_root] { return measure_fullness(root); },
               [this](Fullness fullness) {
                 bool has_deleted = false;
                 if (fullness.disk_percent > collection_.disk_percent ||
                     fullness.inode_percent > collection_.inode_percent)
                   host().change(
                       [&](node::Runner& runner, Now now) { has_deleted = runner.free_disk(now); });
                 if (!has_deleted) {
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

void Client::start(const node::StartRun& order) {
  log::debug("starting task {} of allocation {}", quote(order.task), order.id.alloc.short_text());
  if (!order.assignment.allotment.cores.empty()) shared_cores_.review(runner());
  const auto in_hand = std::make_shared<StageInHand>();
  shims_.start(
      order.id,
      [this, order, in_hand, cores = shared_cores_.list()](const Progress& progress) {
        return prepare(order, context_, drivers_, cores, progress, *in_hand);
      },
      may_start_slowly(order));
  // These stages are quick unless the disk hangs, so a stage is reported only if it is still
  // running after a second.
  loop_.after(1s, [this, id = order.id, in_hand] {
    if (const node::StageTraits* stage = *in_hand)
      hear(id, node::StartProgress{"Task Setup", std::string(stage->doing)});
  });
}

void Client::set_up(node::SetUp order) {
  const Uuid id = order.assignment.id;
  std::erase_if(order.assignment.donors, [&](const model::Donor& donor) {
    return find(donor.alloc) != nullptr && !find(donor.alloc)->outcome;  // It still uses its disk.
  });
  const Progress progress{
      setups_[id], [this, id](node::StartProgress news) {
        loop_.post([this, id, news = std::move(news)] { host().hear(id, news); });
      }};
  setting_up_.run(
      [this, order = std::move(order), progress]() -> Result<node::StageMade> {
        StageInHand in_hand;
        node::StageMade made{order.stages.back()};
        TRY(make_stages(order.stages,
                        {context_, order.assignment, *order.job->find_group(order.assignment.group),
                         *order.node, progress, nullptr, nullptr, &order, &made},
                        in_hand));
        return made;
      },
      [this, id](const Result<node::StageMade>& status) {
        setups_.erase(id);
        if (status) {
          host().hear(id, *status);
          return;
        }
        host().hear(id, node::StartFailed{"Setup Failure", status.error().message,
                                          status.error().code == Error::Code::kUnavailable});
      });
}

void Client::render(const node::Render& order) {
  renderer_.run([this, order] {
    context_.tell_rendered(order.run.id.alloc, render_again(order, context_, drivers_));
  });
}

// A script may print whatever its task's templates have read: the values in its files, and the
// older ones that are still in its environment.
node::Secrets Client::secrets_within_reach(const node::StartRun& run) {
  node::Secrets secrets;
  const node::Alloc* alloc = find(run.id.alloc);
  if (alloc == nullptr) return secrets;
  const std::shared_ptr<const node::Answers> answers = answers_.of({run.id.alloc, run.task});
  for (const node::Rendering& rendering : alloc->find_task(run.task)->renderings) {
    for (const model::Query& query : rendering.queries) {
      if (const auto* entry = answers->find(query)) secrets.add(*entry->answer);
    }
  }
  if (!secrets.empty()) secrets.add(shims_.loaded_secrets(run.id));
  return secrets;
}

void Client::run_script(const node::RunScript& order, Checker::Done done) {
  const auto run = [this, id = order.run.id, secrets = secrets_within_reach(order.run),
                    timeout = order.script.timeout](const Result<ScriptCommand>& command) {
    const Result<shim::Record> record = shims_.files().read_record(id);
    if (!command) return node::CheckResult{.output = command.error().message};
    if (!record || record->progress != shim::Progress::kRunning)
      return node::CheckResult{.output = "its task is not running"};
    const LiveRun live{id, *record};
    node::CheckResult result =
        client::run_script(drivers_.of(live), live, command->words, timeout, is_closing_);
    result.output = secrets.hide_in(command->secrets.hide_in(std::move(result.output)));
    return result;
  };
  renderer_.run([this, order] { return command_of(order, context_, drivers_); },
                [this, run, done = std::move(done)](const Result<ScriptCommand>& command) {
                  scripts_.run(std::bind_front(run, command), done);
                });
}

void Client::fill_in(const node::RunScript& order, std::function<void(Strings)> done) {
  renderer_.run(
      [this, order] {
        return command_of(order, context_, drivers_).value_or(ScriptCommand{}).words;
      },
      std::move(done));
}

// A task's change scripts run one at a time, so that an older one cannot finish after a newer one.
void Client::queue_change_script(const node::RunScript& order) {
  std::deque<node::RunScript>& queue = change_scripts_[order.run.id];
  if (std::ranges::count(queue | std::views::drop(1), order.script, &node::RunScript::script) > 0)
    return;
  queue.push_back(order);
  if (queue.size() == 1) run_change_script(order);
}

void Client::run_change_script(const node::RunScript& order) {
  run_script(order, [this, id = order.run.id,
                     is_vital = order.script.fail_on_error](const node::CheckResult& result) {
    std::deque<node::RunScript>& queue = change_scripts_.at(id);
    queue.pop_front();
    if (!queue.empty() && runner().knows(id)) {
      run_change_script(queue.front());
    } else {
      change_scripts_.erase(id);
    }
    host().change(
        [&](node::Runner& runner, Now now) { runner.script_ended(id, result, is_vital, now); });
  });
}

void Client::carry_out(const node::Effect& effect) {
  match(
      effect, [&](const node::StartRun& order) { start(order); },
      [&](const node::CallOffStart& run) { shims_.call_off(run.id); },
      [&](const node::AdoptRun& run) { adopt(run.id); },
      [&](const node::StopRun& order) { shims_.stop(order); },
      [&](const node::LimitRun& order) { shims_.limit(order); },
      [&](const node::SignalRun& order) { shims_.signal(order); },
      [&](const node::ReleaseRun& run) {
        task_sockets_.close(run.id);
        shims_.release(run.id);
      },
      [&](const node::PublishCredentials& news) { answers_.publish(news.holder, news.answers); },
      [&](const node::AskIdentity& call) { ask_identity(call); },
      [&](const node::CallVault& call) { call_vault(call); },
      [&](const node::Publish& news) { answers_.publish(news.answers); },
      [&](const node::Render& order) { render(order); },
      [&](const node::RunScript& order) { queue_change_script(order); },
      [&](const node::RunChecks& order) { checker_.obey(order); },
      [&](const node::SetUp& order) { set_up(order); },
      [&](const node::AskAddresses& order) { ask_addresses(order.id); },
      [&](const node::FollowPeers& news) { networks_.follow(news); },
      [&](const node::CallOffSetUp& order) {
        if (const os::Flag* flag = lookup(setups_, order.alloc)) flag->raise();
      },
      [&](const node::TearDown& order) {
        if (shared_cores_.are_any_taken()) shared_cores_.review(runner());
        if (std::ranges::count(order.stages, node::SetupStage::kNetwork) > 0)
          networks_.undo(order.alloc);
        tear_down(order, 30s);
      });
}

void Client::adopt(node::RunId id) {
  shims_.adopt(id);
  const model::Task* task = runner().task_of(id);
  if (task == nullptr) return;

  cleaner_.run([cgroups = drivers_.cgroups(), id, shares = cpu_shares_of(*task, node())] {
    if (const Status restored = cgroups.restore_cpu_share(name_of(id), shares); !restored)
      log::warn("cannot put a task of allocation {} back into its cgroup: {}",
                id.alloc.short_text(), restored.error().message);
  });
}

// silence: an engine that does not answer is asked again, for as long as the run lasts.
void Client::ask_addresses(node::RunId id) {
  if (!runner().knows(id)) return;
  scripts_.run(
      [this, id]() -> Result<Strings> {
        const LiveRun run{id, TRY(shims_.files().read_record(id))};
        return drivers_.of(run).addresses_of(run);
      },
      [this, id](const Result<Strings>& addresses) {
        if (!addresses) {
          loop_.after(1s, [this, id] { ask_addresses(id); });
          return;
        }
        host().change([&](node::Runner& runner, Now now) {
          runner.note_driver_addresses(id, *addresses, now);
        });
      });
}

std::shared_ptr<void> Client::keep_files(Uuid alloc) {
  std::shared_ptr<void> lease = file_readers_[alloc].lock();
  if (lease == nullptr) file_readers_[alloc] = lease = std::make_shared<bool>();
  return lease;
}

void Client::tear_down(const node::TearDown& order, Duration patience) {
  static constexpr Duration kBetweenLooks = 100ms;
  if (std::ranges::count(order.stages, node::SetupStage::kFolder) > 0) {
    if (!file_readers_[order.alloc].expired() && patience > 0s) {
      loop_.after(kBetweenLooks,
                  [this, order, patience] { tear_down(order, patience - kBetweenLooks); });
      return;
    }
    file_readers_.erase(order.alloc);
  }
  tidy([stages = order.stages, dir = context_.alloc_root / order.alloc.text()] {
    return undo_stages(stages, dir);
  });
}

// no-leftovers: the chore waits for renderings in progress, which could otherwise write a secret
// back.
void Client::tidy(std::function<Status()> chore) {
  const auto rendered = std::make_shared<std::promise<void>>();
  renderer_.run([rendered] { rendered->set_value(); });
  cleaner_.run([chore = std::move(chore), turn = rendered->get_future().share()] {
    turn.wait();
    const Status status = chore();
    if (!status && status.error().code != Error::Code::kNotFound)
      log::warn("cannot clean up: {}", status.error().message);
  });
}

std::map<std::string, LiveRun> Client::live_runs(const node::Alloc& alloc) const {
  std::map<std::string, LiveRun> runs;
  for (const node::Task& task : alloc.tasks) {
    if (task.live() == nullptr) continue;
    const node::RunId id{alloc.assignment.id, task.live()->run};
    const Result<shim::Record> record = shims_.files().read_record(id);
    if (record && record->progress == shim::Progress::kRunning)
      runs[task.status.name] = {id, *record};
  }
  return runs;
}

}  // namespace drover::client
