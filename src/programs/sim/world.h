#pragma once

#include "programs/sim/hooks/cloud.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {

// Servers and their nodes, checked by a witness. The world stops advancing after a violation.
class World {
 public:
  World()
      : network(stage), witness(stage, servers, nodes, vault), servers(stage, network, witness) {}

  Stage stage;
  Network network;
  Nodes nodes;
  Vault vault{stage,
              {[this](const std::string& identity) { witness.vault_logs_in(identity); },
               [this](const std::string& token) { witness.vault_revokes(token); }}};
  Witness witness;
  Servers servers;
  Cloud cloud{stage, witness};

  [[nodiscard]] ServerAgent& server() const { return servers.current(); }
  // Returns the node, and creates it without starting it if it is new.
  NodeAgent& node(const std::string& name);
  void advance(Duration time);
  void confirm_restore();

  // Ends every fault but the destruction of nodes. Then what should run must come to run, and
  // nothing else.
  void converge();
  // Stops every job. Then collection must leave nothing, anywhere.
  void wind_down();

 private:
  void await(const std::function<std::optional<Violation>()>& what_is_wrong, const Callback& nudge);
};

}  // namespace drover::sim
