#include "core/cluster/disruption/health.h"

#include <algorithm>

namespace drover::cluster {

std::optional<Instant> up_since(const model::Alloc& alloc, std::string_view health_check) {
  if (!alloc.wanted() || alloc.unknown_since || !alloc.running_since ||
      alloc.restart.is_under_way())
    return std::nullopt;
  if (health_check != "checks") return alloc.running_since;
  if (alloc.checks_fail) return std::nullopt;
  return std::max(*alloc.running_since, alloc.checks_pass_since);
}

std::optional<Instant> healthy_at(const model::Alloc& alloc, const model::Group& group) {
  if (!group.migrate) return up_since(alloc);
  const std::optional<Instant> since = up_since(alloc, group.migrate->health_check);
  return since ? std::optional(*since + group.migrate->min_healthy_time) : std::nullopt;
}

std::optional<Instant> proven_at(const model::Alloc& alloc, const model::Group& group) {
  const model::UpdateStrategy& update = *group.update;
  const std::optional<Instant> since = up_since(alloc, update.health_check);
  if (!since || update.health_check == "manual") return since;
  // Each distinct time costs a pass over the job, so a large job's times are rounded up to a grid.
  const Duration grid = std::max<Duration>((group.count / 1000) * 20ms, 1ns);
  const Duration moment = (*since + update.min_healthy_time).time_since_epoch();
  return Instant((moment + grid - 1ns) / grid * grid);
}

bool is_known_to_be_down(const model::Alloc& alloc, const model::Group& group) {
  return !alloc.unknown_since && !healthy_at(alloc, group);
}

}  // namespace drover::cluster
