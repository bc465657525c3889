#pragma once

#include <cstdint>
#include <optional>

#include "base/time.h"

namespace drover::hooks {

// The flags of `lifecycle serve` that decide something. docs/lifecycle.md explains each.
struct Settings {
  enum class OnTimeout : std::uint8_t { kForce, kHold, kAbandon };

  // How long to wait out an API outage. Empty waits as long as AWS allows.
  std::optional<Duration> api_wait;
  Duration drain_timeout = 300s;
  Duration drain_timeout_unknown = 30s;
  std::int64_t drain_retries = 3;
  Duration drain_interval = 30s;
  OnTimeout on_drain_timeout = OnTimeout::kForce;
  Duration max_grace = 900s;
  Duration max_time_to_process = 3600s;
  std::int64_t max_drain_concurrency = 32;
  Duration join_wait = 60s;
  bool deregisters = true;
  bool drains_on_rebalance = false;

  [[nodiscard]] bool drains() const { return drain_timeout > 0s && drain_retries > 0; }
  [[nodiscard]] bool forces() const {
    return on_drain_timeout == OnTimeout::kForce && max_grace > 0s;
  }
  // How long work that has been told to stop is waited for.
  [[nodiscard]] Duration force_wait() const { return std::max<Duration>(max_grace, 0s) + 30s; }
};

}  // namespace drover::hooks
