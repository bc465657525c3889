#include "core/protocol/replica.h"

namespace drover::protocol {

void Replica::apply(ClusterUpdate update) {
  if (update.is_whole) {
    records_.clear();
    state_ = cluster::State(update.counters, {});
  }
  if (update.changes.empty()) return;
  for (auto& [serial, change] : update.changes) {
    if (change.after) {
      records_.insert_or_assign(records_.end(), serial, *change.after);
    } else if (auto known = records_.extract(serial)) {
      change.before = std::move(known.mapped());
    }
  }
  state_.replay(update.counters, update.changes);
}

}  // namespace drover::protocol
