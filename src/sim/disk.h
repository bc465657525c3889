#pragma once

#include <memory>

#include "protocol/gate.h"
#include "sim/party.h"

namespace drover::sim {

// An agent's store, and the gate before it. A commit that fails, or that a crash interrupts, may
// have been stored or not.
class Disk {
 public:
  struct Listener {
    std::function<void(const protocol::Batch&)> stored;
    // Must call retry() or abandon() on the gate.
    std::function<void(protocol::Batch)> failed;
    std::function<bool()> fence = [] { return true; };  // Whether its owner may still write.
  };

  Disk(Party& owner, Listener listener) : owner_(owner), listener_(std::move(listener)) {}

  Duration latency{};
  int failures_due = 0;

  [[nodiscard]] const protocol::Rows& rows() const { return rows_; }
  [[nodiscard]] protocol::Gate& gate() { return gate_; }
  void write(protocol::Batch batch);
  void commit_next();
  void crash();
  void wipe() { rows_.clear(); }

 private:
  void store(const protocol::Batch& batch);
  void settle();

  Party& owner_;
  Listener listener_;
  protocol::Rows rows_;
  protocol::Gate gate_;
  protocol::Batch committing_;
  std::uint64_t crashes_ = 0;
};

}  // namespace drover::sim
