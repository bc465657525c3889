#include "hooks/drains.h"

namespace drover::hooks {

Drain drain_for(const Visit& visit, const std::optional<Drain>& current, Instant now) {
  constexpr Duration kClockSkew = 2s;
  Drain drain = current.value_or(Drain{.spares_system_jobs = true});
  if (visit.forces && !drain.forces) pull_forward(drain.empty_by, now + visit.max_grace);
  if (visit.empty_by &&
      (!drain.empty_by || std::max(*visit.empty_by, now) + kClockSkew < *drain.empty_by))
    drain.empty_by = visit.empty_by;
  drain.forces |= visit.forces;
  drain.spares_system_jobs &= visit.spares_system_jobs;
  return drain;
}

}  // namespace drover::hooks
