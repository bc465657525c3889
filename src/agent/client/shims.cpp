#include "agent/client/shims.h"

#include "io/os/log.h"

namespace drover::client {

Shims::Shims(net::Loop& loop, RunFiles files, Drivers& drivers, Instant boot, Listener listener)
    : loop_(loop),
      files_(std::move(files)),
      drivers_(drivers),
      boot_(boot),
      listener_(std::move(listener)),
      launcher_(loop),
      sweeper_(loop),
      blocking_tasks_(loop) {}

Shims::~Shims() {
  for (const auto& [id, called_off] : preparing_) called_off.raise();
}

Shims::Run& Shims::entry(node::RunId id) {
  std::unique_ptr<Run>& run = runs_[id];
  if (!run) run = std::make_unique<Run>(loop_);
  return *run;
}

tl::expected<Shims::Launched, node::RunEvent> Shims::launch(node::RunId id, const Prepare& prepare,
                                                            const Progress& progress) const {
  auto prepared = prepare(progress);
  if (progress.called_off.is_raised()) return tl::unexpected(node::NeverLaunched{});
  if (!prepared) return tl::unexpected(prepared.error());
  std::string program = prepared->launch.program;
  node::Secrets secrets = std::move(prepared->secrets);

  node::Secrets loaded = std::move(prepared->loaded);
  Result<RunFiles::Spawned> spawned = files_.spawn(id, *std::move(prepared));
  if (spawned)
    return Launched{std::move(program), *std::move(spawned), std::move(secrets), std::move(loaded)};
  return tl::unexpected(node::StartFailed{
      "Driver Failure", "failed to start the shim: " + spawned.error().message, true});
}

void Shims::start(node::RunId id, Prepare prepare, bool may_be_slow) {
  const Progress progress{preparing_[id], [this, id](node::StartProgress news) {
                            loop_.post([this, id, news = std::move(news)] { listener_(id, news); });
                          }};
  auto job = [this, id, prepare = std::move(prepare), progress] {
    return launch(id, prepare, progress);
  };
  const auto done = [this, id](tl::expected<Launched, node::RunEvent> launched) {
    preparing_.erase(id);
    const auto limit = limits_.extract(id);
    if (!launched) {
      listener_(id, launched.error());
      return;
    }
    await_start(id, *std::move(launched));
    if (limit) send(id, limit.mapped());
  };
  if (may_be_slow) {
    blocking_tasks_.run(std::move(job), done);
  } else {
    launcher_.run(std::move(job), done);
  }
}

node::Secrets Shims::loaded_secrets(node::RunId id) const {
  const std::unique_ptr<Run>* run = lookup(runs_, id);
  return run == nullptr ? node::Secrets{} : (*run)->loaded;
}

void Shims::call_off(node::RunId id) {
  if (const os::Flag* called_off = lookup(preparing_, id)) called_off->raise();
}

void Shims::await_start(node::RunId id, Launched launched) {
  entry(id).program = std::move(launched.program);
  entry(id).secrets = std::move(launched.secrets);

  entry(id).loaded = std::move(launched.loaded);
  watch(id, std::move(launched.spawned.control));
  entry(id).ready =
      std::make_unique<net::Watch>(loop_, std::move(launched.spawned.ready), [this, id] {
        entry(id).ready.reset();
        // Any other state comes with the shim's exit, and is reported then.
        const Result<shim::Record> record = files_.read_record(id);
        if (record && record->progress != shim::Progress::kRunning) return;
        entry(id).secrets = {};
        listener_(id, node::RunStarted{});
      });
}

void Shims::watch(node::RunId id, os::Fd control) {
  entry(id).control =
      std::make_unique<net::Watch>(loop_, std::move(control), [this, id] { conclude(id); });
}

void Shims::adopt(node::RunId id) {
  Result<os::Fd> control = files_.connect(id);
  if (control) {
    watch(id, *std::move(control));
    const Result<shim::Record> record = files_.read_record(id);
    // The engine is still starting it.
    if (record && record->progress < shim::Progress::kRunning) {
      entry(id).retry.after(50ms, [this, id] { adopt(id); });
    } else if (!record || record->progress != shim::Progress::kFailedToStart) {
      node::RunStarted start;
      const auto instant = [&](std::int64_t at) {
        return at == shim::kNever ? Instant::max() : boot_ + Duration(at);
      };
      if (record && record->kill_at != 0)
        start.told = {instant(record->kill_at), instant(record->signalled_at)};
      listener_(id, start);
    }
  } else if (control.error().code == Error::Code::kNotFound) {
    conclude(id);
  } else {
    try_again(id, control.error());
  }
}

// silence: an error says nothing of the task, so it is neither reported nor killed.
void Shims::try_again(node::RunId id, const Error& error) {
  if (!std::exchange(entry(id).is_troubled, true))
    log::warn("cannot tell what became of a task of allocation {}: {}", id.alloc.short_text(),
              error.message);
  entry(id).retry.after(1s, [this, id] { adopt(id); });
}

// Handles a shim's exit. Its record says whether the exit was clean.
void Shims::conclude(node::RunId id) {
  using enum shim::Progress;
  const Result<shim::Record> record = files_.read_record(id);
  if (!record) {
    try_again(id, record.error());
    return;
  }
  if (!record->container.get().empty() && record->is_removed == 0) drivers_.sweep_soon();
  entry(id).ready.reset();
  entry(id).control.reset();
  entry(id).retry.cancel();
  const std::optional<std::string> program = entry(id).program;
  node::RunEvent end;
  if (record->progress == kExited) {
    end =
        node::RunExited{record->exit_code, record->exit_signal, boot_ + Duration(record->ended_at),
                        record->was_stopped != 0, record->out_of_memory != 0};
  } else if (record->progress == kVanished) {
    end = node::RunLost{record->detail.get()};
  } else if (record->progress == kFailedToStart) {
    shim::Record known = *record;
    // Only the agent that started the run knew which parts of the detail are secret, so drop all of
    // it.
    if (!program) known.detail.set("(its details are left out)");
    node::StartFailed failure = start_failure(known, program.value_or(""));
    failure.reason = entry(id).secrets.hide_in(std::move(failure.reason));
    end = std::move(failure);
  } else if (record->progress == kUntouched && program) {
    end = node::StartFailed{"Driver Failure", "the shim exited before it started the task", true};
  } else {
    clear_up({id, *record});
    return;
  }
  runs_.erase(id);
  listener_(id, end);
}

void Shims::clear_up(const LiveRun& run) {
  const auto report = [this, id = run.id,
                       launched = run.record.progress !=
                                  shim::Progress::kUntouched](const Status& cleared) {
    if (!cleared) {
      try_again(id, cleared.error());
      return;
    }
    runs_.erase(id);
    const node::RunLost lost{"its shim was killed, or the machine restarted"};
    listener_(id, launched ? node::RunEvent(lost) : node::NeverLaunched{});
  };
  const auto clear = [this, run] { return drivers_.of(run).clear(run); };
  // An engine that does not answer must hold up no other run.
  if (run.record.container.get().empty()) {
    sweeper_.run(clear, report);
  } else {
    blocking_tasks_.run(clear, report);
  }
}

void Shims::send(node::RunId id, const shim::Command& command) {
  const std::unique_ptr<Run>* run = lookup(runs_, id);
  if (run == nullptr || !(*run)->control) return;
  // EPIPE means that the shim has just gone, which its watch is about to report.
  if (write((*run)->control->fd(), &command, sizeof command) < 0 && errno != EPIPE) {
    log::error("{}", os::system_error("cannot reach a shim of allocation " + id.alloc.short_text())
                         .value()
                         .message);
  }
}

void Shims::stop(const node::StopRun& order) {
  send(order.id, {shim::Verb::kStop, order.signal, (order.timetable.signal_at - boot_).count(),
                  (order.timetable.kill_at - boot_).count()});
}

void Shims::limit(const node::LimitRun& order) {
  shim::Command command{shim::Verb::kLimit, order.signal, shim::kNever, shim::kNever};
  if (order.timetable) {
    command.signal_at = (order.timetable->signal_at - boot_).count();
    command.kill_at = (order.timetable->kill_at - boot_).count();
  }
  if (preparing_.contains(order.id)) limits_[order.id] = command;
  send(order.id, command);
}

void Shims::signal(const node::SignalRun& order) {
  send(order.id, {shim::Verb::kSignal, order.signal});
}

void Shims::release(node::RunId id) {
  sweeper_.run([this, id] { files_.remove(id); });
}

}  // namespace drover::client
