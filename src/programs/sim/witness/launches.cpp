// Judges the children of periodic jobs.

#include "programs/sim/witness/witness.h"

namespace drover::sim {

using namespace cluster;

void Witness::judge_new_job(const JobRecord& created) {
  const model::Job& spec = archive_.spec(created.version);
  if (spec.periodic) job(spec.id).launched.clear();  // A purge ends a job's history.
  if (spec.parent_id.empty() || spec.dispatched) return;
  stage_.say("{} is launched", spec.id);
  JobHistory& parent = job(spec.parent_id);
  const bool is_first = parent.launched.insert(spec.id).second;
  if (parent.forced.contains(spec.id)) return;
  require(is_first, Guarantee::kLaunchOnce, "{} is launched twice", spec.id);
  if (parent.may_overlap) return;
  for (const auto& [id, other] : archive_.allocs()) {
    require(other->ended() || other->slot.job >= created.serial ||
                archive_.spec(other->version).parent_id != spec.parent_id,
            Guarantee::kLaunchOnce, "{} is launched before {} has ended", spec.id, label(*other));
  }
}

}  // namespace drover::sim
