#pragma once

#include "programs/sim/quorum.h"
#include "programs/sim/server_agent.h"

namespace drover::sim {

// One server with a disk of its own, or several that share a quorum.
class Servers {
 public:
  Servers(Stage& stage, Network& network, Observer& observer);

  model::ServerConfig config;  // Changes take effect at each server's next start.
  std::optional<Quorum> quorum;
  std::deque<ServerAgent> agents;

  // Requires: none has started.
  void replicate(int count);
  // The one that leads, or led last.
  [[nodiscard]] ServerAgent& current() const { return *current_; }
  void make_current(ServerAgent& agent) { current_ = &agent; }
  [[nodiscard]] ServerAgent& named(const std::string& name);
  [[nodiscard]] Strings names() const;
  // As a server would tell them to a node.
  [[nodiscard]] protocol::Servers addresses() const;

 private:
  Network& network_;
  Observer& observer_;
  ServerAgent* current_;
};

}  // namespace drover::sim
