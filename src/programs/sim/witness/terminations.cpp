// Judges how a machine ends when it has had warning.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

void Witness::machine_warned(const NodeAgent& agent) {
  node(agent.name()).deadline_asked_at = stage_.now();
  node(agent.name()).warned_in = agent.config.boot;
}

// Every task must have ended by now, even if the server or the network was down.
void Witness::machine_ends(const NodeAgent& agent, std::optional<Instant> warned_at) {
  node(agent.name()).deadline_asked_at = stage_.now();
  if (warned_at && (agent.last_trouble() >= *warned_at - kSlack || agent.was_held_up())) return;
  for (const auto& [id, process] : agent.machine.runs()) {
    require(process.end.has_value(), Guarantee::kOneStop,
            "{} is still running when {} ends, which was known in time", process.name,
            agent.name());
  }
}

}  // namespace drover::sim
