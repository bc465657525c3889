// The zone brake limits the rate at which work is evicted from a zone's unhealthy nodes.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct ZoneOutlook {
  ZoneState state = ZoneState::kNormal;
  double rate = 0;
  std::optional<Instant> next_turn{};  // Empty while the zone's evictions are suspended.
  [[nodiscard]] Duration interval() const { return std::chrono::round<Duration>(1s / rate); }
};

void add_zone_brakes(Cluster& cluster);
ZoneOutlook outlook_of(const Cluster& cluster, const std::string& zone);

// Whether no node at all is healthy, which is taken for the server's own fault.
bool is_in_blackout(const Cluster& cluster);

}  // namespace drover::cluster
