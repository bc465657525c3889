#pragma once

#include <vector>

#include "programs/sim/agent_process.h"

namespace drover::sim {

// Carries each node's connections to the server. Without faults it is like TCP: a partition delays
// messages, and loses none.
class Network {
 public:
  struct Faults {
    Duration latency{};
    Duration jitter{};
    int losses = 0;  // Each in percent of the messages.
    int repeats = 0;
    int reorders = 0;
  };

  explicit Network(Stage& stage) : stage_(stage) {}

  Faults weather;

  Link open(AgentProcess& node, AgentProcess& server);
  void send(const Link& link, AgentProcess& to, std::string bytes);
  void close(const Link& link, AgentProcess& to);

  void cut_off(const std::string& node) { paths_[node].is_cut = true; }
  void heal(const std::string& node);
  void heal_all();

 private:
  struct Path {
    bool is_cut = false;
    Instant last_arrival{};
    std::vector<Callback> held;
  };

  // `lag` lets later packets overtake.
  void carry(const Link& link, Duration lag, Callback arrive);
  void deliver(const Link& link, AgentProcess& to, std::function<bool()> accept);

  Stage& stage_;
  std::map<std::string, Path> paths_;  // By node.
  std::uint64_t last_link_ = 0;
};

}  // namespace drover::sim
