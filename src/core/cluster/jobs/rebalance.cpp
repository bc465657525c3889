#include "core/cluster/jobs/rebalance.h"

#include "core/cluster/disruption/rebalance.h"
#include "core/cluster/jobs/scheduler.h"

namespace drover::cluster {

Result<std::size_t> rebalance_job(Cluster& cluster, const model::JobKey& key, Instant now) {
  return begin_rebalance(cluster, key, TRY(choose_rebalance(cluster, key, now)), now);
}

Result<Moves> choose_rebalance(Cluster& cluster, const model::JobKey& key, Instant now) {
  const Ref<JobRecord> job = cluster.state().job(key);
  if (job == nullptr) return not_found("job not found");
  const PlanInput input = input_for(cluster, *job, now);
  if (input.spec.type != "service" || input.spec.stop)
    return invalid("only a service that is not stopped can be rebalanced");
  return choose_moves(input, cluster.random());
}

Result<std::size_t> begin_rebalance(Cluster& cluster, const model::JobKey& key, const Moves& moves,
                                    Instant now) {
  const State& state = cluster.state();
  const Ref<JobRecord> job = state.job(key);
  if (job == nullptr) return not_found("job not found");
  cluster.begin_step(now);
  for (const Ref<Alloc>& old : state.allocs_of(job->serial)) {
    const Uuid* chosen = lookup(moves, old->id);
    const Uuid target = chosen == nullptr ? Uuid{} : *chosen;
    if (!old->wanted() || old->yields != model::Yield::kNone || old->move_to == target) continue;
    Alloc alloc = *old;
    alloc.move_to = target;
    cluster.put(std::move(alloc));
  }

  return moves.size();
}

}  // namespace drover::cluster
