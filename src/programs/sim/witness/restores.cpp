// Judges a world whose server has been restored from a snapshot. The restore undoes the history
// that most other checks go by, so from then on only these, the audits and the final checks are
// made.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

void Witness::server_restored(const cluster::State& state) {
  Restore& restore = restore_.emplace(Restore{});
  // No order to stop these allocations can be in flight.
  for (const auto& [id, stored] : archive_.allocs()) {
    if (stored->wanted() && stored->has_started()) restore.running.insert(id);
  }
  archive_.replace(state);
  for (const auto& [id, stored] : archive_.allocs()) restore.known.insert(id);
}

void Witness::note_confirmation() {
  if (restore_) restore_->running.clear();
}

bool Witness::awaits_confirmation() const {
  protocol::ServerHost* host = leader().host();
  return restore_ && host != nullptr &&
         (host->cluster().state().is_held() || std::ranges::any_of(nodes_, [&](const auto& entry) {
            return host->withholds(entry.second.id());
          }));
}

void Witness::judge_during_restore(const NodeAgent& agent, const node::Alloc& stored) {
  const Uuid id = stored.assignment.id;
  if (!restore_->running.contains(id)) return;
  // A node may forget an allocation that has ended or was already ending, or one that the restored
  // state knew and then collected.
  const node::Alloc* before = lookup(node(agent.name()).stored, id);
  const bool was_ending = before != nullptr && before->ending;
  require(!stored.forgotten || stored.outcome || was_ending || restore_->known.contains(id),
          Guarantee::kSilence, "{} stops {} unasked, because a restored state lacks it",
          agent.name(), id.short_text());
  require(!stored.assignment.stop || !restore_->is_held, Guarantee::kSilence,
          "{} is told to stop {} during a hold", agent.name(), id.short_text());
}

}  // namespace drover::sim
