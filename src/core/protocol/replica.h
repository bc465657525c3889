#pragma once

#include "core/cluster/kernel/state.h"
#include "core/protocol/stored.h"

namespace drover::protocol {

// A follower's copy of the stored state, with every index built, so that it can take over at once.
class Replica {
 public:
  Replica() : state_({}, {}) {}

  void apply(ClusterUpdate update);
  [[nodiscard]] const cluster::State& state() const { return state_; }
  [[nodiscard]] cluster::State take_state() && { return std::move(state_); }

 private:
  cluster::State state_;
  // By serial, since a deletion names only the serial.
  std::map<model::Serial, cluster::Record> records_;
};

}  // namespace drover::protocol
