#pragma once
#include "core/cluster/jobs/records.h"
#include "core/cluster/nodes/records.h"
#include "model/settings.h"

namespace drover::forecast {

// A dry run: the real cluster core on a copy of the records, in virtual time. Nodes are taken to
// obey, tasks to start at once and stay up, stops to take all of their grace, and batch work never
// to finish.

struct Snapshot {
  cluster::Counters counters;
  std::vector<cluster::Record> records;
  model::ServerConfig config;
  Instant now;
};

struct WhatIf {
  std::set<Uuid> fail;
  std::vector<Uuid> drain;
  cluster::DrainSpec drain_spec;
  std::vector<model::JobKey> rebalance;
};

struct Forecast {
  struct Move {
    model::JobKey job;
    std::string name;
    Uuid alloc;
    std::string_view cause;
    Duration after{};
    cluster::Ref<cluster::NodeRecord> from;
    cluster::Ref<cluster::NodeRecord> to;  // Null if the allocation ends with no successor.
    bool overrides_budget = false;
  };
  struct Unplaced {
    model::JobKey job;
    cluster::PlacementFailure failure;
    bool has_budget = false;
  };

  std::vector<Move> moves;  // In order.
  std::vector<Unplaced> unplaced;
  // The waits that stall the forecast, for good or until a deadline.
  std::vector<model::Reason> blocked;
  Duration duration{};
  bool finishes = true;  // False if an operator must step in.
};

// Touches nothing of the running server, so it may be called on any thread.
Result<Forecast> predict(const Snapshot& snapshot, const WhatIf& what_if);

}  // namespace drover::forecast
