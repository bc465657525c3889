// The runner's part in checks.

#include "core/node/runner.h"

namespace drover::node {

const Monitor* Runner::monitor_of(Uuid id) const { return lookup(monitors_, id); }

void Runner::fit_monitor(const Alloc& alloc) {
  const model::Assignment& assignment = alloc.assignment;
  const Monitor* old = monitor_of(assignment.id);
  if (old != nullptr ? old->fits(alloc) : group_of(alloc).offers().empty()) return;
  monitors_.insert_or_assign(assignment.id, Monitor(alloc, specs_.at(assignment.spec).job, node_));
}

void Runner::follow_tasks(Alloc& alloc) {
  fit_monitor(alloc);
  if (Monitor* monitor = lookup(monitors_, alloc.assignment.id)) {
    if (std::optional<RunChecks> order = monitor->follow_tasks(alloc, now_.steady))
      output_.effects.emplace_back(*std::move(order));
    for (const RunId run : monitor->runs_to_ask(alloc))
      output_.effects.emplace_back(AskAddresses{run});
  }
}

bool Runner::checked(const CheckId& id, CheckResult result, Now now) {
  Monitor* monitor = lookup(monitors_, id.alloc);
  if (monitor == nullptr) return false;
  const Monitor::Consequence consequence =
      monitor->take(allocs_.at(id.alloc), id, std::move(result), now);
  if (!consequence.changes_status && consequence.restarts == nullptr) return false;
  step(id.alloc, now, [&](Lifecycle& life) {
    if (consequence.restarts != nullptr) life.restart_unhealthy(*consequence.restarts);
  });
  return true;
}

void Runner::note_driver_addresses(RunId id, const Strings& addresses, Now now) {
  const model::Task* task = task_of(id);
  if (task == nullptr) return;
  allocs_.at(id.alloc).find_task(task->name)->driver_addresses = addresses;
  step(id.alloc, now, [](Lifecycle&) {});
}

}  // namespace drover::node
