#pragma once

// The stored form of each core's records. Row 0 is a header with the format version; every other
// row is one record, under its serial.

#include "base/durable/rows.h"
#include "base/layout.h"
#include "base/result.h"
#include "core/cluster/kernel/state.h"
#include "core/node/runner.h"

namespace drover::protocol {

// Version 2 only adds to version 1, so version 1 is read unchanged. An older Drover would miss the
// additions, so it must refuse version 2.
constexpr int kFormatVersion = 2;

durable::Batch encode_changes(const cluster::Counters& counters, const cluster::Changes& changes);
durable::Batch encode_whole(const cluster::Counters& counters,
                            const std::vector<cluster::Record>& records);
Result<cluster::State> decode_cluster(durable::Rows rows);

// An Update, decoded. Its changes have no `before`.
struct ClusterUpdate {
  bool is_whole = false;
  cluster::Counters counters;
  cluster::Changes changes;

  [[nodiscard]] std::vector<cluster::Record> records() const;
};
Result<ClusterUpdate> decode_cluster(const durable::Update& update);

// The node's steady clock is the time since boot plus `offset`. The offset is chosen once per
// boot, so deadlines hold across the agent's restarts, and carry over a reboot by the wall clock.
struct BootClock {
  std::string boot_id;
  Duration offset{};
};
LAYOUT(BootClock, FIELD(1, boot_id), FIELD(2, offset))

struct StoredNode {
  BootClock clock;
  std::vector<node::Record> records;
};

durable::Batch encode_changes(const BootClock& clock, const node::Runner::Output& output);
Result<StoredNode> decode_node(const durable::Rows& rows);
// Checks that no record refers to a missing one. `stored` must hold all the rows of a store.
Status check_references(const StoredNode& stored);

}  // namespace drover::protocol
