// Tries the end of a hold on a copy of the state, to see what it would do.
#pragma once
#include "core/cluster/kernel/cluster.h"
#include "core/cluster/nodes/requests.h"

namespace drover::cluster {

// What would follow, at once or in time, from going on after a restore.
struct Impact {
  struct Victim {
    Uuid alloc;
    std::string namespace_;
    std::string name;
    Uuid node;
    std::string node_name;
    std::string_view cause;
  };
  struct Start {
    std::string namespace_;
    std::string name;  // Of an allocation, or of a job that has none to start yet.
  };
  std::vector<Victim> stops;
  std::vector<Start> starts;
  Refs<Token> tokens;  // These were deleted or changed after the snapshot.
  Refs<Policy> policies;
  Refs<SealedVariable> variables;
  Strings sign_in;  // Roles, auth methods and binding rules, as in "role NAME".

  [[nodiscard]] bool is_empty() const {
    return stops.empty() && starts.empty() && tokens.empty() && policies.empty() &&
           variables.empty() && sign_in.empty();
  }
};

// Works out what giving those nodes their orders would do. The result is slow, and may be called
// on any thread.
std::function<Impact()> impact_of_resuming(const Cluster& cluster,
                                           std::vector<std::shared_ptr<const NodeHello>> nodes,
                                           Instant now);

}  // namespace drover::cluster
