#include "scenarios/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/overloaded.h"

namespace drover::testing {
namespace {

void pull_forward(std::optional<Instant>& moment, std::optional<Instant> other) {
  if (other) moment = std::min(moment.value_or(*other), *other);
}

}  // namespace

void Machine::start(const node::StartRun& order, Instant now) {
  const model::Task& task = *order.job->find_group(order.assignment.group)->find_task(order.task);
  Run& run = runs_[order.id];
  run = {.name = fmt::format("{}[{}].{}", order.job->id, order.assignment.index, task.name),
         .behaviour = task.env};
  in_start_order_.push_back(order.id);
  if (run.behaviour.contains("broken")) {
    finish(order.id, "cannot start",
           node::StartFailed{"Driver Failure", "broken", run.behaviour["broken"] == "for-now"});
    return;
  }
  if (const auto lifetime = parse_duration(run.behaviour["runs_for"]))
    run.exit_at = now + *lifetime;
  trace_(run.name + " started");
  news_.emplace_back(order.id, node::RunStarted{});
}

void Machine::carry_out(const node::Effect& effect, Instant now) {
  match(
      effect, [&](const node::StartRun& order) { start(order, now); },
      [&](const node::AdoptRun& order) {
        const Run* run = lookup(runs_, order.id);
        news_.emplace_back(order.id, run == nullptr ? node::NeverLaunched{}
                                                    : run->end.value_or(node::RunStarted{}));
      },
      [&](const node::StopRun& order) {
        Run& run = runs_.at(order.id);
        run.signal = order.signal;
        pull_forward(run.signal_at, order.timetable.signal_at);
        pull_forward(run.kill_at, order.timetable.kill_at);
      },
      [&](const node::SignalRun& order) { deliver(runs_.at(order.id), order.signal, now); },
      [&](const node::ReleaseRun& order) {
        runs_.erase(order.id);
        std::erase(in_start_order_, order.id);
      },
      [](const node::CleanUp&) {}, [&](const node::DeleteFiles&) { trace_("files deleted"); });
}

void Machine::deliver(Run& run, int signal, Instant now) {
  trace_(fmt::format("{} sent SIG{}", run.name, sigabbrev_np(signal)));
  const std::string& reaction = run.behaviour["on_signal"];
  if (reaction != "ignore") pull_forward(run.exit_at, now + parse_duration(reaction).value_or(0s));
}

void Machine::finish(node::RunId id, const std::string& what, const node::RunEvent& event) {
  Run& run = runs_.at(id);
  trace_(run.name + " " + what);
  run.end = event;
  news_.emplace_back(id, event);
}

std::optional<Instant> Machine::next_event() const {
  std::optional<Instant> next;
  for (const auto& [id, run] : runs_) {
    if (run.end) continue;
    pull_forward(next, run.exit_at);
    pull_forward(next, run.kill_at);
    if (!run.signalled) pull_forward(next, run.signal_at);
  }
  return next;
}

void Machine::run_until(Instant now) {
  const auto due = [&](std::optional<Instant> moment) { return moment && *moment <= now; };
  for (const node::RunId id : in_start_order_) {
    Run& run = runs_.at(id);
    if (run.end) continue;
    if (due(run.signal_at) && !std::exchange(run.signalled, true)) deliver(run, run.signal, now);
    if (due(run.kill_at)) {
      finish(id, "killed", node::RunExited{137, 9, now});
    } else if (due(run.exit_at)) {
      const int code = parse_integer<int>(run.behaviour["exit"]).value_or(0);
      finish(id, fmt::format("exited {}", code), node::RunExited{code, 0, now});
    }
  }
}

void Machine::kill_shims(std::string_view prefix) {
  for (const node::RunId id : in_start_order_) {
    const Run& run = runs_.at(id);
    if (!run.end && run.name.starts_with(prefix))
      finish(id, "died with its shim", node::RunLost{"its shim was killed"});
  }
}

}  // namespace drover::testing
