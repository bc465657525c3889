#pragma once

#include "core/cluster/jobs/plan/plan.h"

namespace drover::cluster {

// What the state of its node means for an allocation, now.
enum class Departure : std::uint8_t {
  kNone,
  kLost,
  kEvicted,  // A taint evicts it, whatever its budget.
  kDrained,  // A drain stops it now, whatever its budget.
  kDrain,    // kDrain and kRebalance are subject to the disruption budget.
  kRebalance,
  kStandIn,  // It stays on its down node, and may get a temporary replacement.
};

class Departures {
 public:
  Departures(const PlanInput& input, Plan& plan) : in_(input), plan_(plan) {}

  // Requires: the allocation has not ended. Notes in the plan when the answer will change, and
  // explains any wait.
  Departure judge(const Alloc& alloc);

 private:
  Departure judge_stopping(const Alloc& alloc, const NodeRecord& host);
  Departure judge_taints(const Alloc& alloc, const NodeRecord& host, const model::Group& group);
  Departure judge_silence(const Alloc& alloc, const NodeRecord& host, const model::Group& group,
                          Instant tolerated_until);
  Departure judge_drain(const Alloc& alloc, const Site& site, const model::Group& group);
  bool has_retry_left(const Alloc& alloc, const model::Group& group);
  bool is_due(Instant moment) { return plan_.is_due(moment, in_.now); }

  const PlanInput& in_;
  Plan& plan_;
};

}  // namespace drover::cluster
