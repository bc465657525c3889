#include "core/cluster/collection/collector.h"

#include "base/probe.h"
#include "core/cluster/allocs/handover.h"
#include "core/cluster/allocs/outbox.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/scheduler.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/jobs/versions.h"
#include "core/cluster/keyring/keys.h"
#include "core/cluster/nodes/changes.h"

namespace drover::cluster {
namespace {

struct Sweep {
  bool ignores_age = false;
  Serial last_job = 0;
  std::optional<Uuid> next_node;  // Set once the jobs are done.
};

struct Collector final : Module {
  void review_all(Cluster& cluster) override {
    next_sweep = std::min(next_sweep, cluster.now() + cluster.config().job_gc_interval);
  }
  [[nodiscard]] Instant wake_at(const Cluster&) const override {
    return sweep ? Instant::min() : next_sweep;
  }
  void advance(Cluster& cluster, const Circumstances&) override;

  std::optional<Sweep> sweep;
  Instant next_sweep = Instant::max();
};

constexpr std::ptrdiff_t kRecordsPerStep = 2000;

// A lost allocation's node may return and report success, and only this record ties that report to
// a slot.
bool may_yet_succeed(const State& state, const Alloc& alloc, const model::Job& spec) {
  if (!alloc.ended_as(model::Outcome::kLost) || !spec.is_batch() || spec.stop) return false;
  const Ref<Slot> slot = state.slot(alloc.slot);
  return slot == nullptr || slot->standing != Standing::kSucceeded;
}

template <class T>
void note_latest(const Refs<T>& records, Instant& latest) {
  for (const Ref<T>& record : records) latest = std::max(latest, record->stamps.modify_time);
}

// Whether an ended allocation's record must stay. Once it is gone, the node deletes the files.
bool is_needed(const State& state, const Alloc& alloc, const model::Job& spec) {
  const model::Group* group = spec.find_group(alloc.slot.group);
  if (group != nullptr && alloc.slot.index < group->count && is_disk_wanted(state, alloc)) {
    probe<"a disk is kept from collection for a successor">();
    return true;
  }
  if (spec.job_set) {  // Its set's TTL decides, unless very many attempts have followed it.
    const model::Role& role = *state.version(alloc.version)->spec.job_set;
    return spec.job_set->attempt + spec.job_set->job_attempt - role.attempt - role.job_attempt <=
           kAttemptsKept;
  }
  const Ref<Deployment> deployment = deployment_of(state, alloc.slot.job);
  if (deployment == nullptr) return may_yet_succeed(state, alloc, spec);
  if (!deployment->holds(alloc.slot.group)) return deployment->is_active();
  return !alloc.next || (deployment->is_active() && alloc.trial.deployment == deployment->id);
}

bool is_older(const Cluster& cluster, Instant moment, Duration threshold) {
  return is_collecting(cluster) || cluster.now() - moment >= threshold;
}

// A job's last deployment is deleted only with the job.
Refs<Deployment> spent_deployments(const Cluster& cluster, Serial job, bool is_over) {
  Refs<Deployment> spent = cluster.state().deployments_of(job);
  if (is_over || spent.empty()) return spent;
  spent.pop_back();
  std::erase_if(spent, [&](const Ref<Deployment>& each) {
    return !is_older(cluster, each->stamps.modify_time, cluster.config().deployment_gc_threshold);
  });
  return spent;
}

void collect_node(Cluster& cluster, const Ref<NodeRecord>& record) {
  const State& state = cluster.state();
  const Uuid id = record->node.id;
  const bool is_gone = record->down_since &&
                       is_older(cluster, *record->down_since, cluster.config().node_gc_threshold);
  const Sites& sites = state.sites();
  if ((!record->purged && !is_gone) || !sites.of(id).tenants.empty()) return;
  // keeps-data: a node that has a wanted disk is collected only by age, not by a forced collection.
  if (!record->purged && cluster.now() - *record->down_since < cluster.config().node_gc_threshold &&
      std::ranges::any_of(
          state.allocs_on(id),
          [&](const Ref<Alloc>& alloc) { return is_disk_wanted(state, *alloc); }))
    return;
  if (state.allocs_on(id).empty()) {
    cluster.erase(record);

  } else if (!record->purged) {
    NodeRecord hidden = *record;
    hidden.purged = true;
    put_node(cluster, std::move(hidden), "Node collected");
  }
}

// One bounded step of a sweep over all jobs, and then all nodes.
void sweep_once(Cluster& cluster) {
  const State& state = cluster.state();
  auto& collector = cluster.module<Collector>();
  if (!collector.sweep && cluster.now() < collector.next_sweep) return;
  if (!collector.sweep) collector.sweep = Sweep{};
  std::ptrdiff_t budget = kRecordsPerStep;
  while (!collector.sweep->next_node && --budget > 0) {
    const Ref<JobRecord> job = state.job_after(collector.sweep->last_job);
    if (job == nullptr) collector.sweep->next_node.emplace();
    if (job != nullptr && collect_job(cluster, job, budget))
      collector.sweep->last_job = job->serial;
  }
  if (!collector.sweep->next_node) return;
  Refs<NodeRecord> nodes;
  state.scan_nodes(*collector.sweep->next_node, [&](const Ref<NodeRecord>& record) {
    if (--budget > 0) nodes.push_back(record);
    collector.sweep->next_node = record->node.id;
    return budget > 0;
  });
  for (const Ref<NodeRecord>& record : nodes) collect_node(cluster, record);
  if (budget <= 0) return;
  for (const Ref<Token>& token : state.tokens()) {
    if (token->has_expired(cluster.now()) &&
        is_older(cluster, *token->expires_at, cluster.config().acl_token_gc_threshold))
      cluster.erase(token);
  }
  collect_keys(cluster);
  collector.sweep.reset();
  collector.next_sweep = cluster.now() + cluster.config().job_gc_interval;
}

void Collector::advance(Cluster& cluster, const Circumstances&) { sweep_once(cluster); }

}  // namespace

void add_collector(Cluster& cluster) { cluster.add_module<Collector>(); }

void collect_garbage(Cluster& cluster) {
  cluster.module<Collector>().sweep = Sweep{.ignores_age = true};
}

bool is_collecting(const Cluster& cluster) {
  const std::optional<Sweep>& sweep = cluster.module<Collector>().sweep;
  return sweep && sweep->ignores_age;
}

bool collect_job(Cluster& cluster, const Ref<JobRecord>& job, std::ptrdiff_t& budget,
                 bool is_doomed) {
  const State& state = cluster.state();
  const Ref<JobVersion> current = state.version(job->version);
  const model::Job& spec = current->spec;
  const Refs<Alloc> allocs = state.allocs_of(job->serial);
  const Refs<Eval> evals = state.evals_of(job->serial);
  const Refs<Slot> slots = state.slots_of(job->serial);
  Instant last_active = job->stamps.modify_time;
  note_latest(allocs, last_active);
  note_latest(slots, last_active);
  // A service that failed is still wanted, so it stays in view until it is stopped. What a system
  // job still has to do is known only after its pass.
  const bool may_be_over =
      spec.stop || (spec.is_batch() && !(job->is_system && is_due_for_pass(cluster, *job)));
  const bool over =
      is_doomed || (job->set == 0 && (job->tags.empty() || job->purged) && may_be_over &&
                    status_of(state, *job) == JobStatus::kDead &&
                    is_older(cluster, last_active, cluster.config().job_gc_threshold));
  const Duration threshold = spec.is_batch() ? cluster.config().batch_eval_gc_threshold
                                             : cluster.config().eval_gc_threshold;
  const auto erase = [&](const Record& record) {
    cluster.erase(record);
    return --budget > 0;
  };
  std::set<Uuid> evals_in_use;
  for (const Ref<Alloc>& alloc : allocs) {
    if (!over && (!alloc->ended() || !is_older(cluster, alloc->stamps.modify_time, threshold) ||
                  is_needed(state, *alloc, spec))) {
      evals_in_use.insert({alloc->eval, alloc->followup_eval});
      continue;
    }
    probe<"finished work is collected while its job goes on">(
        !over && alloc->ended_as(model::Outcome::kSucceeded));
    tell(cluster, alloc->node, alloc->id, OrderKind::kForget);
    if (!erase(alloc)) return false;
  }
  for (const Ref<Eval>& eval : evals) {
    const bool is_spent = !eval->is_open() && !evals_in_use.contains(eval->id) &&
                          is_older(cluster, eval->stamps.modify_time, threshold);
    if ((over || is_spent) && !erase(eval)) return false;
  }
  for (const Ref<Deployment>& each : spent_deployments(cluster, job->serial, over)) {
    if (!erase(each)) return false;
  }
  budget -= std::ssize(allocs) / 16;  // Examining the allocations has a cost too.
  prune_versions(cluster, job->serial);
  if (!over) return true;
  // The slots are erased together, since a job that had lost only some would run those again.
  std::ranges::for_each(slots, erase);
  for (const Ref<JobVersion>& version : state.versions_of(job->serial))
    erase_version(cluster, version);
  erase(job);
  forget_job(cluster, job->serial);
  return true;
}

}  // namespace drover::cluster
