// Judges how an allocation's set-up stages are made and undone.
#include "programs/sim/witness/witness.h"

namespace drover::sim {

void Witness::stage_changes(const NodeAgent& agent, Uuid id, node::SetupStage stage, bool is_made) {
  const std::string_view doing = node::traits_of(stage).doing;
  if (is_made) {
    const node::Alloc* stored = lookup(node(agent.name()).stored, id);
    require(stored != nullptr &&
                std::ranges::count(stored->setup.recorded, stage, &node::RecordedStage::stage) > 0,
            Guarantee::kNoLeftovers, "{} has not stored this before doing it: {}", agent.name(),
            doing);
    return;
  }
  const auto is_due_first = [&](const auto& other) {
    return other.first == id && other.second > stage &&
           node::traits_of(other.second).undoing <= node::traits_of(stage).undoing;
  };
  require(std::ranges::none_of(agent.machine.stages(), is_due_first), Guarantee::kOrder,
          "{} undoes this before a later stage: {}", agent.name(), doing);
  require(std::ranges::none_of(
              agent.machine.runs(),
              [&](const auto& run) { return run.first.alloc == id && !run.second.end; }),
          Guarantee::kOrder, "{} undoes this while a task runs: {}", agent.name(), doing);
}

void Witness::judge_setup(const NodeAgent& agent, const Process& process) {
  const auto has = [&](node::SetupStage stage) {
    return agent.machine.stages().contains({process.alloc(), stage});
  };

  require(has(node::SetupStage::kFolder) && has(node::SetupStage::kSecrets), Guarantee::kOrder,
          "{} starts without its folders", process.name);
  require(process.order.assignment.donors.empty() || alloc(process.alloc()).first_start ||
              has(node::SetupStage::kDisk),
          Guarantee::kKeepsData, "{} starts before it has its predecessor's disk", process.name);
}

std::optional<Violation> Witness::leftover_secrets() const {
  for (const auto& [name, agent] : nodes_) {
    for (const auto& [id, stage] : agent.machine.stages()) {
      const model::Alloc* stored = archive_.alloc(id);
      if (agent.has_power() &&
          (stage == node::SetupStage::kSecrets || stage == node::SetupStage::kNetwork) &&
          (stored == nullptr || stored->ended()))
        return Violation{Guarantee::kNoLeftovers,
                         fmt::format("{} keeps the secrets or the network of {}, which has ended",
                                     name, id.short_text())};
    }
  }
  return std::nullopt;
}

}  // namespace drover::sim
