// The zone brake, which stands between a node that is unhealthy and the eviction of its work.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct ZoneOutlook {
  ZoneState state = ZoneState::kNormal;
  double rate = 0;
  std::optional<Instant> next_turn{};  // Empty while it is held.
  [[nodiscard]] Duration interval() const { return std::chrono::round<Duration>(1s / rate); }
};

void add_zone_brakes(Cluster& cluster);
ZoneOutlook outlook_of(const Cluster& cluster, const std::string& zone);

// Whether no node at all is healthy, which is taken for the server's own fault.
bool is_in_blackout(const Cluster& cluster);

}  // namespace drover::cluster
