// The hold on a state that may be older than what the nodes run.
#pragma once
#include "core/cluster/kernel/cluster.h"
#include "core/cluster/nodes/requests.h"

namespace drover::cluster {

constexpr std::string_view kNodeIsWithheld =
    "Node has work that the restored state lacks, and gets no orders";

Uuid era_of(const State& state);

// Whether it is this one or one before it. Any other began after the state was stored.
bool knows_era(const State& state, Uuid era);

// For a node whose orders, of that era, are newer than the state.
void begin_hold(Cluster& cluster, Uuid its_era, Instant now);

// For one that must wait while the others go on.
void withhold_node(Cluster& cluster, Uuid node, Instant now);
void end_hold(Cluster& cluster, RestoreStatus status,
              const std::vector<std::shared_ptr<const NodeHello>>& nodes, Instant now);

// Whether a node whose last orders are of that era must be given none for now.
bool must_wait(const State& state, Uuid its_era, const std::vector<model::Report>& reports);

// During a hold it stays in the catalog. Only a Hello says whose it is.
void note_unknown(Cluster& cluster, Uuid node, const model::Report& report);
void forget_unknown(Cluster& cluster, Uuid node, const std::set<Uuid>& except = {});

}  // namespace drover::cluster
