#pragma once

#include <memory>

#include "base/durable/gate.h"
#include "programs/sim/agent_process.h"

namespace drover::sim {

// An agent's store, and the gate before it. A commit that fails, or that a crash interrupts, may
// have been stored or not.
class Disk {
 public:
  struct Listener {
    std::function<void(const durable::Batch&)> stored;
    // Must call retry() or abandon() on the gate.
    std::function<void(durable::Batch)> failed;
    std::function<bool()> fence = [] { return true; };  // Whether its owner may still write.
  };

  Disk(AgentProcess& owner, Listener listener) : owner_(owner), listener_(std::move(listener)) {}

  Duration latency{};
  int failures_due = 0;

  [[nodiscard]] const durable::Rows& rows() const { return rows_; }
  [[nodiscard]] durable::Gate& gate() { return gate_; }
  void write(durable::Batch batch);
  void commit_next();
  void crash();
  void wipe() { rows_.clear(); }
  void replace(const durable::Batch& rows) {
    wipe();
    for (const auto& [key, value] : rows) rows_[key] = *value;
  }

 private:
  void store(const durable::Batch& batch);
  void settle();

  AgentProcess& owner_;
  Listener listener_;
  durable::Rows rows_;
  durable::Gate gate_;
  durable::Batch committing_;
  std::uint64_t crashes_ = 0;
};

}  // namespace drover::sim
