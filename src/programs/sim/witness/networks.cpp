// Judges allocations' own networks, and the routes between nodes.
#include "base/subnet.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

using namespace cluster;

void Witness::judge_network(const NodeAgent& agent, const Process& process) {
  const model::Network& network = process.group().network();
  if (!network.has_namespace()) return;
  require(agent.machine.stages().contains({process.alloc(), node::SetupStage::kNetwork}),
          Guarantee::kOrder, "{} starts without its network", process.name);
  const Strings& own = process.order.addresses;
  require(!own.empty() || network.mode == model::kNoNetwork, Guarantee::kOrder,
          "{} starts with no address", process.name);
  for (const auto& [id, other] : agent.machine.runs()) {
    require(other.end || id.alloc == process.alloc() || own.empty() || other.order.addresses != own,
            Guarantee::kExitReleases, "{} starts with the address of {}, which has not exited",
            process.name, other.name);
  }
}

bool Witness::has_address_for(const NodeRecord& host, const model::Group& group,
                              const model::SlotKey& slot) const {
  const model::Network& network = group.network();
  if (!network.has_namespace()) return true;
  if (const std::string* trouble = lookup(host.node.conditions.networks, network.mode);
      trouble == nullptr || !trouble->empty())
    return false;
  if (network.mode != model::kBridge) return true;
  const Subnet subnet = Subnet::parse(host.node.bridge_subnets[0]).value();
  const auto held = std::ranges::count_if(archive_.allocs(), [&](const auto& entry) {
    const Alloc& other = *entry.second;
    return other.node == host.node.id && other.wanted() && other.slot != slot &&
           !other.allotment.addresses.empty() &&
           subnet.holds(Subnet::parse(other.allotment.addresses[0]).value());
  });
  return held < (std::int64_t{1} << static_cast<unsigned>(32 - subnet.length)) - 3;
}

// Each node must have a route to just the other nodes, and none if no job needs it.
std::optional<Violation> Witness::unsettled_network() const {
  const bool is_in_use =
      std::ranges::any_of(archive_.all<JobVersion>(), [&](const Ref<JobVersion>& version) {
        const bool is_purged = std::ranges::any_of(
            archive_.all<JobRecord>(),
            [&](const Ref<JobRecord>& job) { return job->serial == version->job && job->purged; });
        return !is_purged && version->spec.task_groups[0].network().mode == model::kClusterNetwork;
      });
  StringMap peers;
  for (const Ref<NodeRecord>& record : archive_.all<NodeRecord>()) {
    if (record->purged || record->node.features.empty()) continue;
    if (!peers.emplace(record->node.cluster_subnet, record->node.address).second)
      return Violation{Guarantee::kOneHolder, record->node.name + " has another node's subnet"};
  }
  for (const auto& [name, agent] : nodes_) {
    if (agent.has_power() && !agent.config.features.empty() &&
        agent.machine.peers() != (is_in_use ? peers : StringMap{}))
      return Violation{Guarantee::kNoLeftovers, name + " has routes to other nodes than there are"};
  }
  return std::nullopt;
}

}  // namespace drover::sim
