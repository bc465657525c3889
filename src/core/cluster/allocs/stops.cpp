#include "core/cluster/allocs/stops.h"

#include "base/check.h"
#include "base/probe.h"
#include "core/cluster/allocs/outbox.h"

namespace drover::cluster {

void order_stop(Cluster& cluster, Alloc alloc, model::Cause cause, model::Urgency urgency,
                bool overrides_budget) {
  const State& state = cluster.state();
  CHECK(!alloc.ended());
  const model::Group* group = state.version(alloc.version)->spec.find_group(alloc.slot.group);
  CHECK(group != nullptr);
  const Ref<NodeRecord> host = state.node(alloc.node);
  const Instant now = cluster.now();
  const std::optional<Instant> bound =
      host->is_draining() ? host->drain->deadline_for(alloc) : std::nullopt;
  const model::Stop* earlier = alloc.stop();
  if (earlier != nullptr && urgency <= earlier->urgency) {
    if (bound) tell(cluster, alloc.node, alloc.id, OrderKind::kAssign);
    if (!bound || *bound >= earlier->deadline) return;
  }
  model::Stop stop = earlier != nullptr
                         ? *earlier
                         : model::Stop{cause, urgency, now, Instant::max(), overrides_budget};
  stop.urgency = std::max(stop.urgency, urgency);
  stop.deadline = std::min(
      {stop.deadline, now + model::longest_stop(*group, host->node.max_kill_timeout, stop.urgency),
       bound.value_or(Instant::max())});
  probe<"a budget is overridden">(overrides_budget);
  alloc.phase = model::Stopping{stop};
  release_original(cluster, *put_and_order(cluster, std::move(alloc)));
}

void release_original(Cluster& cluster, const Alloc& successor) {
  const Ref<Alloc> known = successor.previous ? cluster.state().alloc(successor.previous) : nullptr;
  if (known == nullptr || !known->wanted() || known->next != successor.id) return;
  Alloc original = *known;
  original.yields = model::Yield::kNone;
  original.next = {};
  cluster.put(std::move(original));
}

}  // namespace drover::cluster
