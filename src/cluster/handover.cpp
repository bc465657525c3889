#include "cluster/handover.h"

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

}  // namespace drover::cluster
