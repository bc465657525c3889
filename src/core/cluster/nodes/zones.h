#pragma once

#include <set>

#include "core/cluster/nodes/records.h"

namespace drover::cluster {

struct Health {
  int nodes = 0;  // Only the nodes that count towards the zone's health.
  int unhealthy = 0;
  bool operator==(const Health&) const = default;
};

// How the nodes of each zone stand. from-state: a node is in a queue exactly while its record says
// that it waits, so nothing can drift.
struct Zones {
  using Queue = std::set<std::pair<Instant, Uuid>>;
  struct Tally {
    int members = 0;
    Health health;
    Queue waiting;  // The nodes that wait for a NoExecute taint, oldest first.
    bool operator==(const Tally&) const = default;
  };

  std::map<std::string, Tally, std::less<>> by_name;
  Health total;
  Queue vacant;  // The nodes that are down and empty, and still count towards their zone's health.

  // Counts a record in (`sign` 1) or out (-1).
  void count(const NodeRecord& record, int sign);
  bool operator==(const Zones&) const = default;
};

}  // namespace drover::cluster
