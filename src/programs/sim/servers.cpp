#include "programs/sim/servers.h"

#include <algorithm>

namespace drover::sim {

Servers::Servers(Stage& stage, Network& network, Observer& observer)
    : network_(network),
      observer_(observer),
      current_(&agents.emplace_back(stage, "server", *this, network, observer)) {}

void Servers::replicate(int count) {
  quorum.emplace();
  while (std::ssize(agents) < count)
    agents.emplace_back(current_->stage(), fmt::format("server{}", agents.size() + 1), *this,
                        network_, observer_);
}

ServerAgent& Servers::named(const std::string& name) {
  return *std::ranges::find(agents, name, &AgentProcess::name);
}

Strings Servers::names() const {
  Strings all;
  for (const ServerAgent& agent : agents) all.push_back(agent.name());
  return all;
}

protocol::Servers Servers::addresses() const {
  protocol::Servers all{current_->name(), names()};
  std::erase(all.followers, all.leader);
  return all;
}

}  // namespace drover::sim
