#pragma once

// What a request to a Drover node asks of its server.

#include "core/hooks/calls.h"

namespace drover::hooks {

// `empty_by` is never the drain's own timeout, since the server's clock runs through an outage.
struct Drain {
  std::optional<Instant> empty_by;
  bool forces = false;
  bool spares_system_jobs = false;

  bool operator==(const Drain&) const = default;
};

// one-stop: the result is never looser than `current`, which may be an operator's drain or another
// handler's.
Drain drain_for(const NodeRequest& request, const std::optional<Drain>& current, Instant now);

}  // namespace drover::hooks
