#pragma once

#include <functional>
#include <map>

#include "base/time.h"

namespace drover::sim {

using Callback = std::function<void()>;

// Virtual time. Events of one instant run in the order in which they were asked for.
class Timeline {
 public:
  static constexpr Instant kBeginning{1'000'000s};

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] std::uint64_t events_run() const { return events_run_; }
  void at(Instant moment, Callback event) {
    queue_.emplace(std::max(moment, now_), std::move(event));
  }

  // Runs the next event, if one comes by `end`. If none does, moves on to `end`.
  bool step(Instant end) {
    if (queue_.empty() || queue_.begin()->first > end) {
      now_ = end;
      return false;
    }
    const auto next = queue_.extract(queue_.begin());
    now_ = next.key();
    ++events_run_;
    next.mapped()();
    return true;
  }

 private:
  Instant now_ = kBeginning;
  std::uint64_t events_run_ = 0;
  std::multimap<Instant, Callback> queue_;
};

}  // namespace drover::sim
