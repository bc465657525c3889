#include "core/cluster/sets/pods.h"

#include "base/probe.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/jobs/wakeups.h"
#include "core/cluster/sets/rulings.h"

namespace drover::cluster {
namespace {

// outcome: the counts are stored apart from the pods, so collection changes no decision.
void charge_pod(Cluster& cluster, JobRecord job, const Alloc& ended) {
  const State& state = cluster.state();
  const model::Job& spec = state.version(job.version)->spec;
  const Ref<Slot> known = state.slot(ended.slot);
  if (known != nullptr && known->standing == Standing::kSucceeded) return;
  const PodFate fate = fate_of(ended, spec);
  probe<"a pod's failure is ignored by its policy">(fate.action == "Ignore");
  if (fate.action == "Ignore") return;
  Slot slot = known == nullptr ? Slot{.key = ended.slot} : *known;
  slot.standing = Standing::kRetrying;
  // A pod that did not fail by itself has no back-off.
  if (slot.retries.empty()) slot.retries.push_back({cluster.now(), {}, ended.id, ended.node});
  ++slot.failures;
  ++job.part.failures;
  const std::optional<int>& limit = spec.task_groups[0].pod->backoff_limit_per_index;
  if (fate.action == "FailIndex" || (limit && slot.failures > *limit))
    slot.standing = Standing::kFailed;
  if (fate.action == "FailJob")
    job.part.ruling = Ruling{false, "PodFailurePolicy", fate.message, cluster.now()};
  cluster.put(std::move(slot));
  cluster.put(std::move(job));
}

}  // namespace

void count_pod_end(Cluster& cluster, const JobRecord& job, const Alloc& ended) {
  const State& state = cluster.state();
  const model::Job& spec = state.version(job.version)->spec;
  const model::Group& group = spec.task_groups[0];
  if (!group.pod || spec.stop || ended.version < job.run_since || job.part.ruling) return;
  if (!ended.ended_as(model::Outcome::kSucceeded)) charge_pod(cluster, job, ended);
  if (queued(state, job, group) > 0) wake_job(cluster, job.serial, "queued-allocs");
}

}  // namespace drover::cluster
