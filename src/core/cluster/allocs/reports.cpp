#include "core/cluster/allocs/reports.h"

#include "base/probe.h"
#include "core/cluster/allocs/ends.h"
#include "core/cluster/allocs/handover.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/catalog/queries.h"
#include "core/cluster/restores/hold.h"

namespace drover::cluster {
namespace {

using model::Outcome;

// Tells the node what to do with an allocation that has ended, there or here.
void acknowledge(Cluster& cluster, const Alloc& known, const model::Report& report) {
  const State& state = cluster.state();
  if (report.outcome) {
    const bool has_finished =
        report.outcome == Outcome::kSucceeded && state.version(known.version)->spec.is_batch();
    tell(cluster, known.node, known.id,
         !has_finished && is_disk_wanted(state, known) ? OrderKind::kKept : OrderKind::kRecorded);
  } else if (known.ended()) {
    tell(cluster, known.node, known.id, OrderKind::kAbandon);
  }
}

void note_health(Cluster& cluster, Alloc& alloc, const Alloc& before) {
  const model::Group& group = cluster.state().group_of(alloc);
  // A schedule's pause is no illness, and the tasks that wait for a paused one pause with it.
  const bool is_paused = std::ranges::any_of(alloc.tasks, [](const model::TaskStatus& task) {
    return task.is_paused && task.state == model::TaskState::kPending;
  });
  const bool is_up =
      (alloc.has_started() || is_paused) &&
      std::ranges::all_of(alloc.tasks, [&](const model::TaskStatus& task) {
        const model::Task* spec = group.find_task(task.name);
        if (task.state == model::TaskState::kRunning || spec == nullptr || task.is_paused ||
            (is_paused && !task.started_at && task.restarts == 0 && !task.failed))
          return true;
        return spec->hook() == model::Hook::kPoststop ||
               (task.state == model::TaskState::kDead && !task.failed && spec->lifecycle &&
                !spec->is_sidecar());
      });
  const bool has_restarted = !std::ranges::equal(
      alloc.tasks, before.tasks, {}, &model::TaskStatus::restarts, &model::TaskStatus::restarts);
  if (is_up != alloc.running_since.has_value() || has_restarted)
    alloc.running_since = is_up ? std::optional(cluster.now()) : std::nullopt;
  if (before.checks_fail && !alloc.checks_fail) alloc.checks_pass_since = cluster.now();
}

}  // namespace

void node_reported(Cluster& cluster, Uuid node, const std::vector<model::Report>& reports,
                   Instant now) {
  cluster.begin_step(now);
  for (const model::Report& report : reports) apply_report(cluster, node, report);
}

void apply_report(Cluster& cluster, Uuid node, const model::Report& report) {
  const State& state = cluster.state();
  const Ref<Alloc> known = state.alloc(report.id);
  if (known == nullptr) note_unknown(cluster, node, report);
  const bool is_its_own = known != nullptr && known->node == node;
  note_queries(cluster, node, report, is_its_own ? known.get() : nullptr);
  if (!is_its_own) return;
  acknowledge(cluster, *known, report);
  const bool ends = report.outcome && !known->ended();
  const bool is_behind = report.spec && report.spec != state.version(known->version)->id;
  const bool checks_fail = report.checks_fail || (is_behind && known->checks_fail);
  const bool is_news =
      std::tie(known->tasks, known->waits, known->services, known->checks_fail,
               known->restart.asked, known->restart.is_for_user, known->cni_addresses) !=
      std::tie(report.tasks, report.waits, report.services, checks_fail, report.restart_asked,
               report.is_restart_for_user, report.addresses);
  if (!ends && (!is_news || (known->ended() && !report.outcome))) return;
  Alloc alloc = *known;
  alloc.tasks = report.tasks;
  alloc.waits = report.waits;
  alloc.services = report.services;
  alloc.cni_addresses = report.addresses;
  alloc.checks_fail = checks_fail;
  alloc.restart.is_for_user = report.is_restart_for_user;
  if (std::exchange(alloc.restart.asked, report.restart_asked) != report.restart_asked &&
      alloc.restart.is_awaited())
    alloc.restart.asked_at = cluster.now();
  if (ends) {
    end_alloc(cluster, std::move(alloc), *report.outcome,
              report.timed_out ? model::Mishap::kTimedOut : model::Mishap::kNone);
    return;
  }
  // outcome: a lost allocation stays lost. But if it did finish, its work need not be done again.
  if (report.outcome == Outcome::kSucceeded && speaks_for_slot(state, alloc)) {
    probe<"a lost allocation turns out to have finished">();
    settle_slot(cluster, alloc, Outcome::kSucceeded, false);
  }
  if (alloc.wanted() && alloc.has_started()) alloc.phase = model::Running{};
  note_health(cluster, alloc, *known);

  const Ref<Alloc> stored = cluster.put(std::move(alloc));
  if (stored->has_started() && !known->has_started() && stored->previous)
    release_disks(cluster, state.allocs_in(stored->slot));
}

}  // namespace drover::cluster
