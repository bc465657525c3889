#include "core/cluster/nodes/changes.h"

#include "base/ordering.h"
#include "core/cluster/nodes/taints.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kNodeEventsKept = 10;

// silence: a down node's instances leave the catalog only once the node is tainted, so they stay
// while the zone brake holds. During a hold they leave at once, since only the restored state
// vouches for them. The node reports them again when it returns.
void withdraw_services(Cluster& cluster, const NodeRecord& down) {
  const State& state = cluster.state();
  for (const Ref<Alloc>& old :
       down.has_had_its_turn() || state.is_held() ? state.allocs_on(down.node.id) : Refs<Alloc>{}) {
    if (!old->is_listed()) continue;
    Alloc alloc = *old;
    alloc.services.clear();
    cluster.put(std::move(alloc));
  }
}

}  // namespace

Result<NodeRecord> visible_node(const State& state, Uuid id) {
  const Ref<NodeRecord> record = state.node(id);
  if (record == nullptr || record->purged) return not_found("node not found");
  return *record;
}

void put_node(Cluster& cluster, NodeRecord record, std::string event) {
  const State& state = cluster.state();
  keep_latest(record.events, kNodeEventsKept, {cluster.now(), std::move(event)});
  const Ref<NodeRecord> before = state.node(record.node.id);
  follow_condition(cluster, record, before == nullptr || before->purged ? nullptr : &before->node);
  const Ref<NodeRecord> after = cluster.put(std::move(record));
  if (after->down_since) withdraw_services(cluster, *after);
}

}  // namespace drover::cluster
