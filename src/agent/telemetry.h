#pragma once

#include <memory>

#include "agent/api/api.h"
#include "io/net/loop.h"

namespace drover::agent {

Status check_sinks(const formats::TelemetryConfig& config);

// Pushes the agent's metrics to statsd, statsite and DogStatsD, off the loop. A sink that is away
// loses its samples, and holds nothing up.
class Telemetry {
 public:
  explicit Telemetry(api::Agent& agent);

 private:
  class Sinks;

  void push();
  void ask_eligibility();

  api::Agent& agent_;
  std::shared_ptr<Sinks> sinks_;
  net::Timer next_push_;
  net::Timer next_question_;
  net::Worker sender_;
};

}  // namespace drover::agent
