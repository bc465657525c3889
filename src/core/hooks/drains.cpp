#include "core/hooks/drains.h"

namespace drover::hooks {

Drain drain_for(const NodeRequest& request, const std::optional<Drain>& current, Instant now) {
  constexpr Duration kClockSkew = 2s;
  Drain drain = current.value_or(Drain{.spares_system_jobs = true});
  if (request.forces && !drain.forces) pull_forward(drain.empty_by, now + request.max_grace);
  if (request.empty_by &&
      (!drain.empty_by || std::max(*request.empty_by, now) + kClockSkew < *drain.empty_by))
    drain.empty_by = request.empty_by;
  drain.forces |= request.forces;
  drain.spares_system_jobs &= request.spares_system_jobs;
  return drain;
}

}  // namespace drover::hooks
