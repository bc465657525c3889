#include "client/shims.h"

#include <system_error>

#include "base/check.h"
#include "os/log.h"

namespace drover::client {
namespace {

using shim::Progress;

std::string_view describe(shim::StartStep step) {
  switch (step) {
    case shim::StartStep::kFork: return "create a process for";
    case shim::StartStep::kLimits: return "set the limits of";
    case shim::StartStep::kUser: return "switch user for";
    case shim::StartStep::kDirectory: return "enter the working directory of";
    case shim::StartStep::kExec: return "execute";
  }
  UNREACHABLE();
}

node::StartFailed start_failure(const shim::Record& record, const std::string& program) {
  const int number = record.error_number;
  const bool may_pass = record.failed_step == shim::StartStep::kFork || number == ENOMEM ||
                        number == EAGAIN || number == ETXTBSY || number == ENFILE || number == EIO;
  return {"Driver Failure",
          fmt::format("failed to {} {}: {}", describe(record.failed_step), program,
                      std::generic_category().message(number)),
          may_pass};
}

}  // namespace

Shims::Shims(net::Loop& loop, RunFiles files, Instant boot, Listener listener)
    : loop_(loop),
      files_(std::move(files)),
      boot_(boot),
      listener_(std::move(listener)),
      launcher_(loop),
      sweeper_(loop) {}

Shims::Run& Shims::entry(node::RunId id) {
  std::unique_ptr<Run>& run = runs_[id];
  if (!run) run = std::make_unique<Run>(loop_);
  return *run;
}

void Shims::start(node::RunId id, Prepare prepare) {
  using Launched = tl::expected<std::pair<std::string, RunFiles::Spawned>, node::StartFailed>;
  const auto launch = [this, id, prepare = std::move(prepare)]() -> Launched {
    auto prepared = prepare();
    if (!prepared) return tl::unexpected(prepared.error());
    std::string program = prepared->launch.program;
    Result<RunFiles::Spawned> spawned = files_.spawn(id, *std::move(prepared));
    if (spawned) return std::pair(std::move(program), *std::move(spawned));
    return tl::unexpected(node::StartFailed{
        "Driver Failure", "failed to start the shim: " + spawned.error().message, true});
  };
  launcher_.run(launch, [this, id](Launched launched) {
    if (!launched) {
      listener_(id, launched.error());
      return;
    }
    entry(id).program = quote(launched->first);
    watch(id, std::move(launched->second.control));
    entry(id).ready =
        std::make_unique<net::Watch>(loop_, std::move(launched->second.ready), [this, id] {
          entry(id).ready.reset();
          // Any other state comes with the shim's exit, and is reported then.
          const Result<shim::Record> record = files_.read_record(id);
          if (!record || record->progress == Progress::kRunning) listener_(id, node::RunStarted{});
        });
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
    listener_(id, node::RunStarted{});
  } else if (control.error().code == Error::Code::kNotFound) {
    conclude(id);
  } else {
    try_again(id, control.error());
  }
}

// silence: an error says nothing of the task, so it is neither reported nor killed.
void Shims::try_again(node::RunId id, const Error& error) {
  log::warn("cannot tell what became of a task of allocation {}: {}", id.alloc.short_text(),
            error.message);
  entry(id).retry.after(1s, [this, id] { adopt(id); });
}

// The shim has gone. Its record says whether that was in good order.
void Shims::conclude(node::RunId id) {
  const Result<shim::Record> record = files_.read_record(id);
  if (!record) {
    try_again(id, record.error());
    return;
  }
  const std::string program = entry(id).program;
  runs_.erase(id);
  if (record->progress == Progress::kExited) {
    listener_(id, node::RunExited{record->exit_code, record->exit_signal,
                                  boot_ + Duration(record->ended_at), record->was_stopped != 0});
  } else if (record->progress == Progress::kFailedToStart) {
    listener_(id, start_failure(*record, program.empty() ? "the command" : program));
  } else if (record->progress == Progress::kUntouched && !program.empty()) {
    listener_(id, node::StartFailed{"Driver Failure", "the shim exited before it started the task",
                                    true});
  } else {
    const bool launched = record->progress != Progress::kUntouched;
    sweeper_.run([this, id] { return files_.kill_remains(id); },
                 [this, id, launched](bool all_gone) {
                   if (!all_gone)
                     log::error("processes of allocation {} survive SIGKILL",
                                id.alloc.short_text());
                   const node::RunLost lost{"its shim was killed, or the machine restarted"};
                   listener_(id, launched ? node::RunEvent(lost) : node::NeverLaunched{});
                 });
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

void Shims::signal(const node::SignalRun& order) {
  send(order.id, {shim::Verb::kSignal, order.signal});
}

void Shims::release(node::RunId id) {
  sweeper_.run([this, id] { files_.remove(id); });
}

}  // namespace drover::client
