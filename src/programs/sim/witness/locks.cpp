// Judges the locks on variables.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

using namespace cluster;

void Witness::note_lock(const SealedVariable& locked, bool is_released) {
  (is_released ? lock_releases_[locked.lock->id] : lock_renewals_[locked.stamps.modify_index]) =
      stage_.now();
}

// A holder works until its TTL is over by its own clock, so no other may have the lock before then.
void Witness::judge_lock(const Change& change) {
  const Ref<SealedVariable> before = as<SealedVariable>(change.before);
  const Ref<SealedVariable> after = as<SealedVariable>(change.after);
  if (before == nullptr || !before->lock ||
      (after != nullptr && after->lock && after->lock->id == before->lock->id))
    return;
  const VariableLock& lock = *before->lock;
  const Instant renewed_at = lock_renewals_[before->stamps.modify_index];
  const bool has_released = lock_releases_[lock.id] >= renewed_at;
  stage_.say("the lock of {} is {}", lock.id, has_released ? "released" : "taken away");
  require(has_released || stage_.now() >= renewed_at + lock.ttl + lock.delay, Guarantee::kOneHolder,
          "{} loses its lock {} after it was renewed", lock.id,
          Stage::text_of(stage_.now() - renewed_at));
}

std::optional<Violation> Witness::unsettled_lock() const {
  for (const Ref<SealedVariable>& variable : archive_.all<SealedVariable>()) {
    if (variable->lock)
      return Violation{Guarantee::kWayOut, "the lock of " + variable->lock->id + " never lapses"};
  }
  return std::nullopt;
}

}  // namespace drover::sim
