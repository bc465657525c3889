#include "core/cluster/allocs/handover.h"

namespace drover::cluster {

Ref<Alloc> awaited_heir(const State& state, const Alloc& donor) {
  Ref<Alloc> heir = donor.next ? state.alloc(donor.next) : nullptr;
  const bool is_awaited = heir != nullptr && heir->wanted() && !heir->has_started() &&
                          !heir->unknown_since && heir->node != donor.node &&
                          state.group_of(*heir).ephemeral_disk.migrate;
  return is_awaited ? heir : nullptr;
}

Ref<Alloc> heir_holding_drain(const State& state, const NodeRecord& record, Instant now) {
  if (!record.is_draining() || record.down_since || record.drain->spec.is_forced() ||
      record.drain->empty_by.value_or(Instant::max()) <= now)
    return nullptr;
  for (const Ref<Alloc>& donor : state.allocs_on(record.node.id)) {
    if (Ref<Alloc> heir = donor->ended() ? awaited_heir(state, *donor) : nullptr) return heir;
  }
  return nullptr;
}

bool is_disk_wanted(const State& state, const Alloc& donor) {
  if (!state.group_of(donor).ephemeral_disk.is_handed_on() || donor.slot.is_spare ||
      state.job(donor.slot.job)->purged || state.node(donor.node)->purged ||
      (donor.ended_as(model::Outcome::kSucceeded) && state.version(donor.version)->spec.is_batch()))
    return false;
  std::size_t newer = 0;
  for (const Ref<Alloc>& other : state.allocs_in(donor.slot)) {
    const bool follows = other->serial > donor.serial || donor.was_duplicate();
    if (!follows || other->was_duplicate()) continue;
    if (other->has_started() || ++newer > kMostDonors) return false;
  }
  return true;
}

}  // namespace drover::cluster
