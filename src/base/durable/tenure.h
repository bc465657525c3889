#pragma once

#include <atomic>

#include "base/time.h"

namespace drover::durable {

// How long a leader can be sure that no other server has taken over. The store fences commits; this
// guards output that needs no commit, such as the answer to a read.
class Tenure {
 public:
  // `asked_at` is from before the request that won or renewed the lease, on a steady clock.
  Tenure(Instant asked_at, Duration ttl) : span_(ttl - (ttl / 10)), until_(asked_at + span_) {}

  // renew() and end() may be called from any thread.
  void renew(Instant asked_at) { until_ = asked_at + span_; }
  void end() { has_ended_ = true; }

  // Once this returns false, it always does: a leader that has withheld any output must not resume.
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
