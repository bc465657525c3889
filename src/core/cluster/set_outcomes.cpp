// What becomes of a member means for its job and its set.

#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/jobsets/rulings.h"

namespace drover::cluster {
namespace {

bool has_lost_logs(const Alloc& alloc) {
  return !alloc.tasks.empty() && !alloc.tasks[0].events.empty() &&
         alloc.tasks[0].events.back().type == model::kLogsRemoved;
}

}  // namespace

// The others' next starts have its address.
void Cluster::note_member_placed(const Alloc& alloc) {
  if (!is_coordinator(state_, alloc)) return;
  const Ref<SetRecord> set = state_.set(state_.job(alloc.slot.job)->set);
  if (!set->spec->is_gang) mark_unplaced_children(set->serial);
  for (const Ref<JobRecord>& sibling : state_.jobs_in(set->serial)) {
    for (const Ref<Alloc>& member : state_.allocs_of(sibling->serial)) {
      if (member->wanted()) tell(member->node, member->id, Word::kAssign);
    }
  }
}

void Cluster::note_member_change(const Alloc& before, const Alloc& after) {
  const bool is_grave = after.ended() || before.crashes() != after.crashes();
  if (!is_grave && before.is_ready() == after.is_ready()) return;
  const Ref<JobRecord> job = state_.job(after.slot.job);
  if (job->set == 0) return;
  if (is_grave || agenda_.awaits_health(job->set)) mark_set(job->set);
  if (after.ended() && is_coordinator(state_, after)) mark_unplaced_children(job->set);
  if (has_lost_logs(before) || !has_lost_logs(after)) return;
  SetRecord set = *state_.set(job->set);
  set.note({state_.now(), "LogsRemoved",
            fmt::format("The disk of node {} is full, so the logs of {} ({}) were deleted early",
                        quote(state_.node(after.node)->node.name),
                        model::alloc_name(job->key.id, after.slot.group, after.slot.index),
                        after.id.short_text())});
  state_.put(std::move(set));
}

void Cluster::note_member_end(const Alloc& ended) {
  const Ref<JobRecord> job = state_.job(ended.slot.job);
  if (job->set == 0) return;
  mark_set(job->set);
  for (const auto& [key, users] : state_.exclusive_keys())
    domains_freed_ |= state_.node(ended.node)->node.property("meta." + key).has_value();
  if (is_coordinator(state_, ended)) mark_unplaced_children(job->set);
  const model::Job& spec = state_.version(job->version)->spec;
  const model::Group& group = spec.task_groups[0];
  if (!group.pod || spec.stop || ended.version < job->run_since || job->part.ruling) return;
  if (!ended.ended_as(model::Outcome::kSucceeded)) charge_pod(*job, ended);
  if (queued(state_, *job, group) > 0) mark(job->serial, "queued-allocs");
}

// outcome: the counts are stored apart from the pods, so collection changes no decision.
void Cluster::charge_pod(JobRecord job, const Alloc& ended) {
  const model::Job& spec = state_.version(job.version)->spec;
  const Ref<Slot> known = state_.slot(ended.slot);
  if (known != nullptr && known->standing == Standing::kSucceeded) return;
  const PodFate fate = fate_of(ended, spec);
  probe<"a pod's failure is ignored by its policy">(fate.action == "Ignore");
  if (fate.action == "Ignore") return;
  Slot slot = known == nullptr ? Slot{.key = ended.slot} : *known;
  slot.standing = Standing::kRetrying;
  // One that did not fail by itself has no back-off.
  if (slot.retries.empty()) slot.retries.push_back({state_.now(), {}, ended.id, ended.node});
  ++slot.failures;
  ++job.part.failures;
  const std::optional<int>& limit = spec.task_groups[0].pod->backoff_limit_per_index;
  if (fate.action == "FailIndex" || (limit && slot.failures > *limit))
    slot.standing = Standing::kFailed;
  if (fate.action == "FailJob")
    job.part.ruling = Ruling{false, "PodFailurePolicy", fate.message, state_.now()};
  state_.put(std::move(slot));
  mark(state_.put(std::move(job))->serial, "alloc-failure");
}

}  // namespace drover::cluster
