// The hold on a state that may be older than what the nodes run.
#pragma once
#include "core/cluster/kernel/cluster.h"
#include "core/cluster/nodes/requests.h"

namespace drover::cluster {

constexpr std::string_view kNodeIsWithheld =
    "Node has work that the restored state lacks, and gets no orders";

Uuid era_of(const State& state);

// Whether `era` is the state's current era or an earlier one. Any other era began after the state
// was stored.
bool knows_era(const State& state, Uuid era);

// Holds the cluster because a node's orders, from `its_era`, are newer than the state.
void begin_hold(Cluster& cluster, Uuid its_era, Instant now);

// Withholds orders from one node while the other nodes get theirs.
void withhold_node(Cluster& cluster, Uuid node, Instant now);
void end_hold(Cluster& cluster, RestoreStatus status,
              const std::vector<std::shared_ptr<const NodeHello>>& nodes, Instant now);

// Whether a node whose last orders are of that era must be given none for now.
bool must_wait(const State& state, Uuid its_era, const std::vector<model::Report>& reports);

// Keeps an allocation that the state lacks in the catalog during a hold. Only a report in a Hello
// names the allocation's job.
void note_unknown(Cluster& cluster, Uuid node, const model::Report& report);
void forget_unknown(Cluster& cluster, Uuid node, const std::set<Uuid>& except = {});

}  // namespace drover::cluster
