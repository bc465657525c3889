#include "core/cluster/nodes/reviews.h"

#include "core/cluster/allocs/handover.h"
#include "core/cluster/allocs/transitions.h"
#include "core/cluster/jobs/wakeups.h"
#include "core/cluster/nodes/changes.h"

namespace drover::cluster {
namespace {

struct NodeReviews final : Module {
  void review_all(Cluster& cluster) override;
  [[nodiscard]] Instant wake_at(const Cluster&) const override;
  void advance(Cluster& cluster, const Circumstances&) override;

  std::set<Uuid> due;
  std::set<std::pair<Instant, Uuid>> later;  // The nodes from which disks are being copied.
};

// exit-releases: a drain is complete at the last exit or loss, not at the last order.
void review_node(Cluster& cluster, Uuid id) {
  const State& state = cluster.state();
  auto& reviews = cluster.module<NodeReviews>();
  const Ref<NodeRecord> known = state.node(id);
  if (known == nullptr || known->purged) return;
  const std::vector<const Alloc*> tenants = state.sites().of(id).tenants;
  NodeRecord record = *known;
  if (record.is_draining() && std::ranges::all_of(tenants, [&](const Alloc* tenant) {
        return record.drain->spares(*tenant);
      })) {
    if (heir_holding_drain(state, record, cluster.now()) != nullptr) {
      constexpr Duration kLookAgainAfter = 250ms;
      reviews.later.emplace(std::min(cluster.now() + kLookAgainAfter,
                                     record.drain->empty_by.value_or(Instant::max())),
                            id);
      return;
    }
    record.drain->status = DrainStatus::kComplete;
    record.drain->updated_at = cluster.now();
    put_node(cluster, std::move(record), "Node drain complete");
  } else if (record.down_since && !record.vacant_since && tenants.empty()) {
    record.vacant_since = cluster.now();
    cluster.put(std::move(record));

  } else if (record.is_draining() && std::ranges::all_of(tenants, [](const Alloc* tenant) {
               return static_cast<bool>(tenant->slot.node);
             })) {
    for (const Alloc* tenant : tenants) wake_job(cluster, tenant->slot.job, "node-drain");
  }
}

void NodeReviews::review_all(Cluster& cluster) {
  later.clear();
  const Sites& sites = cluster.state().sites();
  for (Row row = 0; row < sites.size(); ++row) {
    if (sites[row].troubled) due.insert(sites[row].node().id);
  }
}

Instant NodeReviews::wake_at(const Cluster&) const {
  if (!due.empty()) return Instant::min();
  return later.empty() ? Instant::max() : later.begin()->first;
}

void NodeReviews::advance(Cluster& cluster, const Circumstances&) {
  while (!later.empty() && later.begin()->first <= cluster.now())
    due.insert(later.extract(later.begin()).value().second);
  for (const Uuid node : std::exchange(due, {})) review_node(cluster, node);
}

void review_changed_node(Cluster& cluster, const NodeRecord*, const NodeRecord* after) {
  if (after != nullptr && (after->down_since || after->is_draining()))
    cluster.module<NodeReviews>().due.insert(after->node.id);
}

void review_node_after_end(Cluster& cluster, const Alloc* before, const Alloc* after) {
  if (has_just_ended(before, after) && cluster.state().sites().of(after->node).troubled)
    cluster.module<NodeReviews>().due.insert(after->node);
}

}  // namespace

void add_node_reviews(Cluster& cluster) {
  cluster.add_module<NodeReviews>();
  cluster.listen<NodeRecord>(review_changed_node);
  cluster.listen<Alloc>(review_node_after_end);
}

}  // namespace drover::cluster
