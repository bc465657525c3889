#include "sim/machine.h"

#include <algorithm>
#include <csignal>
#include <cstring>

#include "base/check.h"
#include "base/overloaded.h"

namespace drover::sim {
namespace {

std::string trait(const Process& process, std::string_view name) {
  const std::string* value = lookup(process.task->env, name);
  return value == nullptr ? "" : *value;
}

}  // namespace

node::RunEvent Machine::fate_of(node::RunId id) const {
  const Process* process = lookup(runs_, id);
  return process == nullptr ? node::NeverLaunched{} : process->end.value_or(node::RunStarted{});
}

void Machine::carry_out(const node::Effect& effect) {
  const auto if_live = [&](node::RunId id, auto act) {
    if (Process* process = lookup(runs_, id); process != nullptr && !process->end) act(*process);
  };
  match(
      effect, [&](const node::StartRun& order) { start(order); }, [](const node::AdoptRun&) {},
      [](const node::CallOffStart&) {},
      [&](const node::StopRun& order) {
        if_live(order.id, [&](Process& process) {
          process.signal = order.signal == 0 ? SIGTERM : order.signal;
          schedule(process.signal_at, order.timetable.signal_at - steady_offset);
          schedule(process.kill_at, order.timetable.kill_at - steady_offset);
        });
      },
      [&](const node::SignalRun& order) {
        if_live(order.id, [&](Process& process) { deliver(process, order.signal); });
      },
      [&](const node::ReleaseRun& order) {
        if_live(order.id, [](const Process&) { UNREACHABLE(); });
        runs_.erase(order.id);
      },
      [](const node::CleanUp&) {},
      [&](const node::DeleteFiles& order) {
        if (folders_.erase(order.alloc) > 0) stage_.say("files deleted{}", suffix);
      });
}

void Machine::start(const node::StartRun& order) {
  const model::Task* task = order.job->find_group(order.assignment.group)->find_task(order.task);
  const auto [entry, is_new] = runs_.try_emplace(
      order.id, Process{order, task,
                        fmt::format("{}[{}].{}", order.job->id, order.assignment.index, task->name),
                        ++last_number_});
  CHECK(is_new);
  Process& process = entry->second;
  folders_.insert(order.id.alloc);
  if (const std::string broken = trait(process, "broken"); !broken.empty()) {
    finish(process, "cannot start",
           node::StartFailed{"Driver Failure", "broken", broken == "for-now"});
    return;
  }
  if (const auto lifetime = parse_duration(trait(process, "runs_for")))
    schedule(process.exit_at, stage_.now() + *lifetime);
  stage_.say("{} started{}", process.name, suffix);
  listener_.saw(process, Happening::kStarted);
  listener_.tell_agent(order.id, node::RunStarted{});
}

void Machine::schedule(std::optional<Instant>& slot, Instant moment) {
  if (slot && *slot <= moment) return;
  slot = moment;
  stage_.timeline.at(moment, [this] { do_what_is_due(); });
}

std::vector<Process*> Machine::live() {
  std::vector<Process*> processes;
  for (auto& [id, process] : runs_) {
    if (!process.end) processes.push_back(&process);
  }
  std::ranges::sort(processes, {}, &Process::number);
  return processes;
}

void Machine::do_what_is_due() {
  const auto due = [&](std::optional<Instant> moment) { return moment && *moment <= stage_.now(); };
  const Instant now = stage_.now() + steady_offset;
  for (Process* process : live()) {
    if (due(process->signal_at) && !std::exchange(process->signalled, true)) {
      deliver(*process, process->signal);
      listener_.saw(*process, Happening::kSignalled);
    }
    if (due(process->kill_at)) {
      finish(*process, "killed", node::RunExited{137, 9, now, true}, Happening::kKilled);
    } else if (due(process->exit_at)) {
      const int code = parse_integer<int>(trait(*process, "exit")).value_or(0);
      finish(*process, fmt::format("exited {}", code),
             node::RunExited{code, 0, now, process->signalled});
    }
  }
}

void Machine::deliver(Process& process, int signal) {
  stage_.say("{} sent SIG{}{}", process.name, sigabbrev_np(signal), suffix);
  const std::string reaction = trait(process, "on_signal");
  if (reaction != "ignore")
    schedule(process.exit_at, stage_.now() + parse_duration(reaction).value_or(0s));
}

void Machine::finish(Process& process, std::string_view what, const node::RunEvent& event,
                     Happening happening) {
  stage_.say("{} {}{}", process.name, what, suffix);
  process.end = event;
  listener_.saw(process, happening);
  listener_.tell_agent(process.order.id, event);
}

void Machine::kill_shims(std::string_view prefix, std::string_view what) {
  for (Process* process : live()) {
    if (process->name.starts_with(prefix))
      finish(*process, fmt::format("died with its {}", what),
             node::RunLost{fmt::format("its {} was killed", what)});
  }
}

}  // namespace drover::sim
