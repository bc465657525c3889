#include "core/cluster/nodes/taints.h"

#include "base/probe.h"
#include "core/cluster/nodes/changes.h"

namespace drover::cluster {
namespace {

using model::Taint;

// An existing taint keeps its time, so that adding it again restarts no toleration.
void add_taint(std::vector<Taint>& taints, Taint taint, Instant now) {
  taint.time_added = now;
  const auto known = std::ranges::find_if(taints, [&](const Taint& each) {
    return each.key == taint.key && each.effect == taint.effect;
  });
  if (known == taints.end()) {
    taints.push_back(std::move(taint));
  } else if (known->value != taint.value) {
    *known = std::move(taint);
  }
}

void mirror(std::vector<Taint>& taints, std::string_view key, bool holds, Instant now) {
  if (holds) add_taint(taints, {std::string(key), "", std::string(model::kNoSchedule)}, now);
  if (!holds)
    std::erase_if(taints, [&](const Taint& taint) { return taint.key == key && !taint.evicts(); });
}

// Only a change to the configuration counts, so an operator can remove a taint that a node starts
// with.
void follow_configuration(NodeRecord& record, const std::vector<Taint>& before, Instant now) {
  const std::vector<Taint>& after = record.node.taints;
  for (const Taint& old : before) {
    if (std::ranges::count(after, old) == 0)
      std::erase_if(record.taints, [&](const Taint& taint) { return taint.text() == old.text(); });
  }
  for (const Taint& taint : after) {
    if (std::ranges::count(before, taint) == 0) add_taint(record.taints, taint, now);
  }
}

}  // namespace

void follow_condition(const Cluster& cluster, NodeRecord& record,
                      const model::Node* described_before) {
  const Instant now = cluster.now();
  follow_configuration(
      record, described_before == nullptr ? std::vector<Taint>{} : described_before->taints, now);
  const model::Conditions& conditions = record.node.conditions;
  const bool is_down = record.down_since.has_value();
  const bool is_unfit = !is_down && !conditions.unfit.empty();
  mirror(record.taints, model::kUnreachable, is_down, now);
  mirror(record.taints, model::kNotReady, is_unfit, now);
  mirror(record.taints, model::kMemoryPressure, !is_down && conditions.memory_pressure, now);
  mirror(record.taints, model::kDiskPressure, !is_down && conditions.disk_pressure, now);

  // silence: one failed write is no reason to evict, so an unfit node has a grace too.
  if (is_down || is_unfit)
    pull_forward(record.taint_due, is_down ? now : now + cluster.config().heartbeat_grace);
  if (!is_down && !is_unfit) record.taint_due.reset();
  if (!is_down) {
    record.vacant_since.reset();
    record.counts = true;
  }
  const auto evictor = std::ranges::find_if(record.taints, &Taint::evicts_for_ill_health);
  if (evictor == record.taints.end()) return;
  if (!record.is_unhealthy()) {
    record.taints.erase(evictor);
    return;
  }
  const std::string_view key = is_down ? model::kUnreachable : model::kNotReady;
  probe<"unreachable and not-ready swap">(evictor->key != key);
  evictor->key = key;  // The taint keeps its time, and does not wait for the zone again.
}

Status change_taints(Cluster& cluster, Uuid node, const std::vector<Taint>& add,
                     const Strings& remove, Instant now) {
  NodeRecord record = TRY(visible_node(cluster.state(), node));
  const std::vector<Taint> before = record.taints;
  Strings changes;
  for (const std::string& name : remove) {
    TRY(model::check_taint_key(name.substr(0, name.find(':'))));
    if (std::erase_if(record.taints, [&](const Taint& taint) {
          return name == taint.key || name == taint.key + ":" + taint.effect;
        }) == 0)
      return not_found("node {} has no taint {}", quote(record.node.name), quote(name));
    changes.push_back(name + "-");
  }
  if (add.size() > model::kMaxTaints)
    return invalid("a node has at most {} taints", model::kMaxTaints);
  for (const Taint& taint : add) {
    TRY(model::check_taint(taint));
    if (std::ranges::count_if(add, [&](const Taint& each) {
          return each.key == taint.key && each.effect == taint.effect;
        }) > 1)
      return invalid("the key {} is given twice with the effect {}", quote(taint.key),
                     taint.effect);
    add_taint(record.taints, taint, now);
    changes.push_back(taint.text());
  }
  if (!add.empty() && record.taints.size() > model::kMaxTaints)
    return invalid("a node has at most {} taints", model::kMaxTaints);
  cluster.begin_step(now);
  if (record.taints != before)
    put_node(cluster, std::move(record), "Taints changed: " + join(changes, ", "));
  return {};
}

}  // namespace drover::cluster
