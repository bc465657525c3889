// Has the cores check their indexes, and account for all that is not as it should be.

#include <algorithm>

#include "core/cluster/jobs/status.h"
#include "core/cluster/sets/members.h"
#include "core/cluster/why.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;

bool runs_whole(const State& state, const Alloc& alloc, const model::Group& group) {
  const NodeRecord& host = *state.node(alloc.node);
  if (alloc.move_to || (host.is_draining() && !host.drain->spares(alloc))) return false;
  return alloc.wanted() && !alloc.unknown_since && !alloc.tasks.empty() &&
         std::ranges::none_of(alloc.tasks, [&](const model::TaskStatus& task) {
           return task.state == model::TaskState::kPending &&
                  group.find_task(task.name)->hook() != model::Hook::kPoststop;
         });
}

bool is_as_wanted(const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  int filled = 0;
  if (job.is_system && !spec.parent_id.empty() && status_of(state, job) == JobStatus::kDead)
    return true;
  for (const Ref<Alloc>& alloc : state.allocs_of(job.serial)) {
    if (alloc->ended()) continue;
    if (spec.stop || alloc->version != job.version ||
        !runs_whole(state, *alloc, *spec.find_group(alloc->slot.group)))
      return false;
    ++filled;
  }
  for (const Ref<Slot>& slot : state.slots_of(job.serial))
    filled += slot->standing == Standing::kSucceeded ? 1 : 0;
  int wanted = 0;
  for (const model::Group& group : spec.task_groups) wanted += group.count;
  return spec.stop || spec.is_parameterized() || filled >= wanted;
}

}  // namespace

void Witness::check_indexes() {
  const auto check = [&](const std::string& owner, const Status& status) {
    if (!status)
      report(
          Violation{Guarantee::kFromState, fmt::format("{}: {}", owner, status.error().message)});
  };
  // A server learns that its clock was set only at its next step.
  if (leader().host() != nullptr && leader().wall_time() - stage_.now() == known_clock_error_)
    check("the server", leader().host()->cluster().audit(leader().wall_time()));
  for (const auto& [name, agent] : nodes_) {
    if (agent.host() != nullptr) check(name, agent.host()->runner().audit(agent.now()));
  }
}

void Witness::check_explanations() {
  if (leader().host() == nullptr) return;
  const protocol::ServerHost& host = *leader().host();
  const State& state = leader().host()->cluster().state();
  const auto require_reason = [&](const Explanation& why) {
    require(!why.reasons.empty(), Guarantee::kWayOut, "the {} {} is {}, and gives no reason",
            why.kind, why.id, why.state);
    for (const model::Reason& reason : why.reasons)
      require(
          reason.until || !reason.remedy.empty() || reason.code == model::Reason::Code::kScheduling,
          Guarantee::kWayOut, "a wait has neither a limit nor a remedy: {}", reason.message);
  };
  state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    if (!is_as_wanted(state, *job)) require_reason(explanation_of(host.explainer(), *job));
    return true;
  });
  state.scan_by_id<Alloc>({}, [&](const Ref<Alloc>& alloc) {
    if (!alloc->ended() && !runs_whole(state, *alloc, state.group_of(*alloc)))
      require_reason(explanation_of(host.explainer(), *alloc));
    return true;
  });
  for (const Ref<SetRecord>& set : state.sets()) {
    const bool has_nothing_running = std::ranges::none_of(
        children_in(state, *set), [](const Child& child) { return child.tally.unended() > 0; });
    if (!set->deleted_at && has_nothing_running && (!set->verdict || set->spec->ttl))
      require_reason(explanation_of(host.explainer(), *set));
  }
  state.scan_by_id<Deployment>({}, [&](const Ref<Deployment>& deployment) {
    if (deployment->is_active()) require_reason(explanation_of(host.explainer(), *deployment));
    return true;
  });
  state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    if (!record->purged && !record->takes_work())
      require_reason(explanation_of(host.explainer(), *record));
    return true;
  });
}

}  // namespace drover::sim
