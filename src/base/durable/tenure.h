#pragma once

#include <atomic>

#include "base/time.h"

namespace drover::durable {

// How long a leader can be sure that no other server has taken over. The store fences its commits;
// this is for all that leaves without one, such as a read.
class Tenure {
 public:
  // `asked_at` is from before the request that won or renewed the lease, on a steady clock.
  Tenure(Instant asked_at, Duration ttl) : span_(ttl - (ttl / 10)), until_(asked_at + span_) {}

  // From any thread.
  void renew(Instant asked_at) { until_ = asked_at + span_; }
  void end() { has_ended_ = true; }

  // Once false, it stays so: a leader that has kept something back must not go on.
  bool holds(Instant now) {
    if (now >= until_.load()) end();
    return !has_ended_;
  }

 private:
  Duration span_;  // Less than the lease, since clocks differ in pace.
  std::atomic<Instant> until_;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace drover::durable
