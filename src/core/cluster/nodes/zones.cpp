#include "core/cluster/nodes/zones.h"

#include "core/cluster/jobs/tables.h"

namespace drover::cluster {

void Zones::count(const NodeRecord& record, int sign) {
  if (record.purged) return;
  const auto zone = by_name.try_emplace(record.node.zone()).first;
  Tally& tally = zone->second;
  for (Health* health : {&tally.health, &total}) {
    health->nodes += record.counts ? sign : 0;
    health->unhealthy += record.counts && record.is_unhealthy() ? sign : 0;
  }
  const auto file = [&](Queue& queue, Instant since) {
    if (sign > 0) queue.emplace(since, record.node.id);
    if (sign < 0) queue.erase({since, record.node.id});
  };
  if (record.awaits_taint()) file(tally.waiting, *record.taint_due);
  if (record.vacant_since && record.counts) file(vacant, *record.vacant_since);
  tally.members += sign;
  if (tally.members == 0) by_name.erase(zone);
}

}  // namespace drover::cluster
