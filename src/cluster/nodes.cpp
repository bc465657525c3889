// What nodes say, and what they are told.

#include <algorithm>
#include <utility>

#include "cluster/cluster.h"

namespace drover::cluster {
namespace {

bool has_started(const model::TaskStatus& task) { return task.started_at.has_value(); }

}  // namespace

void Cluster::node_connected(model::Node node, const std::vector<model::Report>& reports,
                             Instant now) {
  state_.begin_step(now);
  const Uuid id = node.id;
  const Ref<NodeRecord> known = state_.node(id);
  NodeRecord record = known == nullptr ? NodeRecord{} : *known;
  record.node = std::move(node);
  state_.put(std::move(record));
  connected_.insert(id);
  mark_blocked(false);

  std::set<Uuid> present;
  for (const model::Report& report : reports) {
    present.insert(report.id);
    apply_report(id, report);
  }
  for (const Ref<Alloc>& alloc : state_.allocs_on(id)) {
    if (alloc->ended()) continue;
    // It once reported this allocation and now lacks it: the node's own store is gone.
    if (!alloc->tasks.empty() && !present.contains(alloc->id)) {
      end(*alloc, model::Outcome::kLost);
    } else {
      to_tell_[id].insert(alloc->id);
    }
  }
}

void Cluster::node_reported(Uuid node, const std::vector<model::Report>& reports, Instant now) {
  state_.begin_step(now);
  for (const model::Report& report : reports) apply_report(node, report);
}

void Cluster::node_disconnected(Uuid node) { connected_.erase(node); }

void Cluster::apply_report(Uuid node, const model::Report& report) {
  const Ref<Alloc> known = state_.alloc(report.id);
  if (known == nullptr) {
    to_tell_[node].insert(report.id);
    return;
  }
  if (known->node != node || known->ended()) return;  // outcome: it is written once.
  if (known->tasks == report.tasks && !report.outcome) return;
  Alloc alloc = *known;
  alloc.tasks = report.tasks;
  if (report.outcome) {
    end(std::move(alloc), *report.outcome);
    return;
  }
  if (std::ranges::any_of(alloc.tasks, has_started)) {
    if (auto* stopping = std::get_if<model::Stopping>(&alloc.phase)) {
      stopping->had_started = true;
    } else {
      alloc.phase = model::Running{};
    }
  }
  state_.put(std::move(alloc));
}

void Cluster::end(Alloc alloc, model::Outcome outcome) {
  const bool succeeded = outcome == model::Outcome::kSucceeded;
  const Ref<JobVersion> current = state_.version(state_.job(alloc.job)->version);
  const bool settles = alloc.wanted() && (succeeded || outcome == model::Outcome::kFailed) &&
                       (alloc.version == current->serial ||
                        same_work(state_.version(alloc.version)->spec, current->spec, alloc.group));
  if (settles && alloc.index < current->spec.find_group(alloc.group)->count) {
    state_.put(
        Slot{.job = alloc.job, .group = alloc.group, .index = alloc.index, .succeeded = succeeded});
  } else if (!current->spec.stop) {
    mark(alloc.job);
  }
  const model::Stop* stop = alloc.stop();
  alloc.phase = model::Ended{outcome, stop == nullptr ? std::nullopt : std::optional(*stop)};
  state_.put(std::move(alloc));
  room_freed_ = true;
}

void Cluster::put_and_order(Alloc alloc) {
  to_tell_[alloc.node].insert(alloc.id);
  state_.put(std::move(alloc));
}

Cluster::Output Cluster::take_output() {
  Output output{state_.counters(), state_.take_changes(), {}};
  for (const auto& [node, ids] : std::exchange(to_tell_, {})) {
    if (!connected_.contains(node)) continue;  // It is told everything when it returns.
    model::Orders& orders = output.orders[node];
    orders.index = output.counters.index;
    std::map<Serial, Ref<Alloc>> live;  // As they were placed, which is how the node admits them.
    for (const Uuid id : ids) {
      const Ref<Alloc> alloc = state_.alloc(id);
      if (alloc == nullptr) orders.forget.push_back(id);
      if (alloc != nullptr && !alloc->ended()) live[alloc->serial] = alloc;
    }
    std::set<Serial> included;
    for (const auto& [serial, alloc] : live) {
      const model::Stop* stop = alloc->stop();
      const Ref<JobVersion> version = state_.version(alloc->version);
      orders.assignments.push_back({alloc->id, version->id, alloc->group, alloc->index,
                                    alloc->ports,
                                    stop == nullptr ? std::nullopt : std::optional(stop->urgency)});
      if (included.insert(alloc->version).second)
        orders.specs.push_back({version->id, version->spec});
    }
  }
  return output;
}

}  // namespace drover::cluster
