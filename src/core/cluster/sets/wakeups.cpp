#include "core/cluster/sets/wakeups.h"

#include "base/check.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/allocs/transitions.h"
#include "core/cluster/jobs/wakeups.h"
#include "core/cluster/sets/pods.h"
#include "core/cluster/sets/set_plan.h"

namespace drover::cluster {
namespace {

struct Sets final : Module {
  void review_all(Cluster& cluster) override {
    for (const Ref<SetRecord>& set : cluster.state().sets()) wake_set(cluster, set->serial);
  }

  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return domains_freed ? Instant::min() : Instant::max();
  }

  void advance(Cluster& cluster, const Circumstances&) override {
    if (!std::exchange(domains_freed, false)) return;
    for (const Ref<Eval>& eval : cluster.state().evals_with(EvalStatus::kBlocked)) {
      if (cluster.state().job(eval->job)->set != 0) wake_job(cluster, eval->job, "queued-allocs");
    }
  }

  [[nodiscard]] Status audit(const Cluster& cluster, Instant now) const override {
    for (const Ref<SetRecord>& set : cluster.state().sets()) {
      const SetPlan plan = plan_set(cluster.state(), *set, now);
      if (plan.acts() || (plan.look_again && plan.look_again < cluster.wake_at()))
        return invalid("job set {} has something to do, and is not on the agenda",
                       quote(set->key.id));
    }
    return {};
  }

  bool domains_freed = false;  // Exclusive placement may now have room for a waiting child.
};

bool has_lost_logs(const Alloc& alloc) {
  return !alloc.tasks.empty() && !alloc.tasks[0].events.empty() &&
         alloc.tasks[0].events.back().type == model::kLogsRemoved;
}

// Once the coordinator is placed, the other members' next starts get its address.
void note_member_placed(Cluster& cluster, const Alloc& alloc) {
  const State& state = cluster.state();
  if (!is_coordinator(state, alloc)) return;
  const Ref<SetRecord> set = state.set(state.job(alloc.slot.job)->set);
  if (!set->spec->is_gang) wake_unplaced_children(cluster, set->serial);
  for (const Ref<JobRecord>& sibling : state.jobs_in(set->serial)) {
    for (const Ref<Alloc>& member : state.allocs_of(sibling->serial)) {
      if (member->wanted()) tell(cluster, member->node, member->id, OrderKind::kAssign);
    }
  }
}

void note_member_change(Cluster& cluster, const Alloc& before, const Alloc& after) {
  const State& state = cluster.state();
  const bool is_grave = after.ended() || before.crashes() != after.crashes();
  if (!is_grave && before.is_ready() == after.is_ready()) return;
  const Ref<JobRecord> job = state.job(after.slot.job);

  if (is_grave || cluster.agenda().awaits_health(job->set)) wake_set(cluster, job->set);
  if (after.ended() && is_coordinator(state, after)) wake_unplaced_children(cluster, job->set);
  if (has_lost_logs(before) || !has_lost_logs(after)) return;
  SetRecord set = *state.set(job->set);
  set.note({cluster.now(), "LogsRemoved",
            fmt::format("The disk of node {} is full, so the logs of {} ({}) were deleted early",
                        quote(state.node(after.node)->node.name),
                        model::alloc_name(job->key.id, after.slot.group, after.slot.index),
                        after.id.short_text())});
  cluster.put(std::move(set));
}

void note_member_end(Cluster& cluster, const Alloc& ended) {
  const State& state = cluster.state();
  const Ref<JobRecord> job = state.job(ended.slot.job);

  wake_set(cluster, job->set);
  for (const auto& [key, users] : state.exclusive_keys())
    cluster.module<Sets>().domains_freed |=
        state.node(ended.node)->node.property("meta." + key).has_value();
  if (is_coordinator(state, ended)) wake_unplaced_children(cluster, job->set);
  count_pod_end(cluster, *job, ended);
}

void follow_member(Cluster& cluster, const Alloc* before, const Alloc* after) {
  const State& state = cluster.state();
  if (after == nullptr || !state.has_sets() || state.job(after->slot.job)->set == 0) return;
  if (before == nullptr) {
    if (!after->ended()) note_member_placed(cluster, *after);
  } else if (has_just_ended(before, after)) {
    note_member_end(cluster, *after);
  } else if (after->next == before->next) {
    note_member_change(cluster, *before, *after);
  }
}

void follow_child(Cluster& cluster, const JobRecord*, const JobRecord* after) {
  if (after != nullptr && after->set != 0) wake_set(cluster, after->set);
}

bool asks_for_domains(const SetRecord& set) {
  return set.goes_on() &&
         std::ranges::any_of(set.spec->replicated_jobs, [](const model::ReplicatedJob& kind) {
           return !kind.exclusive_key.empty();
         });
}

void follow_set(Cluster& cluster, const SetRecord* before, const SetRecord* after) {
  if (after == nullptr) return;
  wake_set(cluster, after->serial);
  const bool asked = before != nullptr && asks_for_domains(*before);
  if (asked != asks_for_domains(*after)) cluster.module<Sets>().domains_freed = true;
  if (before == nullptr) return;
  CHECK(!before->verdict || (after->verdict && after->verdict->at == before->verdict->at));
  CHECK(!before->deleted_at || after->deleted_at == before->deleted_at);
  if (after->spec != before->spec)
    wake_unplaced_children(cluster, after->serial);  // The set's coordinator may have changed.
}

}  // namespace

void add_sets(Cluster& cluster) {
  cluster.add_module<Sets>();
  cluster.listen<SetRecord>(follow_set);
  cluster.listen<JobRecord>(follow_child);
  cluster.listen<Alloc>(follow_member);
}

void wake_set(Cluster& cluster, Serial set) { cluster.agenda().mark(set, Agenda::kAboveAll, ""); }

void wake_unplaced_children(Cluster& cluster, Serial set) {
  const State& state = cluster.state();
  for (const Child& child : children_in(state, *state.set(set))) {
    if (child.has_unplaced()) wake_job(cluster, child.job->serial, "queued-allocs");
  }
}

}  // namespace drover::cluster
