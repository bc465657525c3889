// Deletes records that have come to an end. Slots stay with their job, so this changes no decision.

#include <algorithm>

#include "base/probe.h"
#include "core/cluster/cluster.h"
#include "core/cluster/handover.h"
#include "core/cluster/jobs/status.h"

namespace drover::cluster {
namespace {

constexpr std::ptrdiff_t kRecordsPerStep = 2000;

// Its node may yet return and say that it finished, which only this record could place.
bool may_yet_succeed(const State& state, const Alloc& alloc, const model::Job& spec) {
  if (!alloc.ended_as(model::Outcome::kLost) || !spec.is_batch() || spec.stop) return false;
  const Ref<Slot> slot = state.slot(alloc.slot);
  return slot == nullptr || slot->standing != Standing::kSucceeded;
}

template <class T>
void note_latest(const Refs<T>& records, Instant& latest) {
  for (const Ref<T>& record : records) latest = std::max(latest, record->stamps.modify_time);
}

}  // namespace

// Whether the record of an allocation that has ended must stay. Its node deletes the files with it.
bool Cluster::is_needed(const Alloc& alloc, const model::Job& spec) const {
  const model::Group* group = spec.find_group(alloc.slot.group);
  if (group != nullptr && alloc.slot.index < group->count && is_disk_wanted(state_, alloc)) {
    probe<"a disk is kept from collection for a successor">();
    return true;
  }
  if (spec.job_set) {  // Its set's TTL decides, unless very many attempts have followed it.
    const model::Role& role = *state_.version(alloc.version)->spec.job_set;
    return spec.job_set->attempt + spec.job_set->job_attempt - role.attempt - role.job_attempt <=
           kAttemptsKept;
  }
  const Ref<Deployment> deployment = state_.deployment_of(alloc.slot.job);
  if (deployment == nullptr) return may_yet_succeed(state_, alloc, spec);
  if (!deployment->holds(alloc.slot.group)) return deployment->is_active();
  return !alloc.next || (deployment->is_active() && alloc.trial.deployment == deployment->id);
}

bool Cluster::is_older(Instant moment, Duration threshold) const {
  return is_collecting() || state_.now() - moment >= threshold;
}

// One bounded step of a sweep over all jobs, and then all nodes.
void Cluster::collect() {
  if (!sweep_ && state_.now() < next_sweep_) return;
  if (!sweep_) sweep_ = Sweep{};
  std::ptrdiff_t budget = kRecordsPerStep;
  while (!sweep_->next_node && --budget > 0) {
    const Ref<JobRecord> job = state_.job_after(sweep_->last_job);
    if (job == nullptr) sweep_->next_node.emplace();
    if (job != nullptr && collect_job(job, budget)) sweep_->last_job = job->serial;
  }
  if (!sweep_->next_node) return;
  Refs<NodeRecord> nodes;
  state_.scan_nodes(*sweep_->next_node, [&](const Ref<NodeRecord>& record) {
    if (--budget > 0) nodes.push_back(record);
    sweep_->next_node = record->node.id;
    return budget > 0;
  });
  for (const Ref<NodeRecord>& record : nodes) collect_node(record);
  if (budget <= 0) return;
  for (const Ref<Token>& token : state_.tokens()) {
    if (token->has_expired(state_.now()) &&
        is_older(*token->expires_at, config_.acl_token_gc_threshold))
      state_.erase(token);
  }
  sweep_.reset();
  next_sweep_ = state_.now() + config_.job_gc_interval;
}

// A job's last one goes only with the job.
Refs<Deployment> Cluster::spent_deployments(Serial job, bool is_over) const {
  Refs<Deployment> spent = state_.deployments_of(job);
  if (is_over || spent.empty()) return spent;
  spent.pop_back();
  std::erase_if(spent, [&](const Ref<Deployment>& each) {
    return !is_older(each->stamps.modify_time, config_.deployment_gc_threshold);
  });
  return spent;
}

// False if the budget ran out first. A set's child goes only when its set has doomed it.
bool Cluster::collect_job(const Ref<JobRecord>& job, std::ptrdiff_t& budget, bool is_doomed) {
  const Ref<JobVersion> current = state_.version(job->version);
  const model::Job& spec = current->spec;
  const Refs<Alloc> allocs = state_.allocs_of(job->serial);
  const Refs<Eval> evals = state_.evals_of(job->serial);
  const Refs<Slot> slots = state_.slots_of(job->serial);
  Instant last_active = job->stamps.modify_time;
  note_latest(allocs, last_active);
  note_latest(slots, last_active);
  // A service that failed is still wanted, so it stays in view until it is stopped. What a system
  // job still has to do is known only after its pass.
  const bool may_be_over =
      spec.stop ||
      (spec.is_batch() && !(job->is_system && (agenda_.is_marked(job->serial) || nodes_changed_)));
  const bool over =
      is_doomed || (job->set == 0 && may_be_over && status_of(state_, *job) == JobStatus::kDead &&
                    is_older(last_active, config_.job_gc_threshold));
  const Duration threshold =
      spec.is_batch() ? config_.batch_eval_gc_threshold : config_.eval_gc_threshold;
  const auto erase = [&](const Record& record) {
    state_.erase(record);
    return --budget > 0;
  };
  std::set<Uuid> evals_in_use;
  for (const Ref<Alloc>& alloc : allocs) {
    if (!over && (!alloc->ended() || !is_older(alloc->stamps.modify_time, threshold) ||
                  is_needed(*alloc, spec))) {
      evals_in_use.insert({alloc->eval, alloc->followup_eval});
      continue;
    }
    probe<"finished work is collected while its job goes on">(
        !over && alloc->ended_as(model::Outcome::kSucceeded));
    tell(alloc->node, alloc->id, Word::kForget);
    if (!erase(alloc)) return false;
  }
  for (const Ref<Eval>& eval : evals) {
    const bool is_spent = !eval->is_open() && !evals_in_use.contains(eval->id) &&
                          is_older(eval->stamps.modify_time, threshold);
    if ((over || is_spent) && !erase(eval)) return false;
  }
  for (const Ref<Deployment>& each : spent_deployments(job->serial, over)) {
    if (!erase(each)) return false;
  }
  budget -= std::ssize(allocs) / 16;  // For only looking.
  prune_versions(job->serial);
  if (!over) return true;
  // All at once: a job that had lost only some of its slots would run those again.
  std::ranges::for_each(slots, erase);
  for (const Ref<JobVersion>& version : state_.versions_of(job->serial)) erase_version(version);
  erase(job);
  agenda_.forget(job->serial);
  rounds_.erase(job->serial);
  return true;
}

void Cluster::collect_node(const Ref<NodeRecord>& record) {
  const Uuid id = record->node.id;
  const bool is_gone =
      record->down_since && is_older(*record->down_since, config_.node_gc_threshold);
  const Sites& sites = state_.sites();
  if ((!record->purged && !is_gone) || !sites.of(id).tenants.empty()) return;
  // keeps-data: only its age says that a machine with a wanted disk will not return, and no command
  // does.
  if (!record->purged && state_.now() - *record->down_since < config_.node_gc_threshold &&
      std::ranges::any_of(
          state_.allocs_on(id),
          [&](const Ref<Alloc>& alloc) { return is_disk_wanted(state_, *alloc); }))
    return;
  if (state_.allocs_on(id).empty()) {
    state_.erase(record);
    nodes_changed_ = true;
  } else if (!record->purged) {
    NodeRecord hidden = *record;
    hidden.purged = true;
    put_node(std::move(hidden), "Node collected");
  }
}

}  // namespace drover::cluster
