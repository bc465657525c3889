// The hold on a state that may be older than what the nodes run.

#include <algorithm>

#include "cluster/cluster.h"

namespace drover::cluster {
namespace {

bool goes_on(const model::Report& report) {
  return !report.outcome && std::ranges::count(report.waits, model::Reason::Code::kStopping,
                                               &model::Reason::code) == 0;
}

// Empty if it runs on, or if someone has stopped its job since the restore.
std::string_view cause_of_stop(const State& state, Uuid id, Index restored_at) {
  const Ref<Alloc> alloc = state.alloc(id);
  if (alloc == nullptr) return "unknown";
  if (alloc->stop() == nullptr) return alloc->ended() ? "lost" : "";
  const Ref<JobVersion> current = state.version(state.job(alloc->slot.job)->version);
  return current->stamps.create_index > restored_at && current->spec.stop
             ? ""
             : name_of(alloc->stop()->cause);
}

}  // namespace

void mark_restored(State& state, Uuid era, std::optional<Instant> saved_at, Instant now) {
  state.begin_step(now);
  if (const Ref<Restoration> earlier = state.restoration()) state.erase(earlier);
  state.put(Restoration{.era = era, .saved_at = saved_at});
}

bool Cluster::is_held() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration != nullptr && restoration->status == RestoreStatus::kHeld;
}

Uuid Cluster::era() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration == nullptr ? Uuid{} : restoration->era;
}

void Cluster::hold(Instant now) { mark_restored(state_, Uuid::generate(random_), {}, now); }

void Cluster::end_hold(RestoreStatus status, Instant now) {
  Restoration restoration = *state_.restoration();
  restoration.status = status;
  state_.begin_step(now);
  state_.put(std::move(restoration));
  clock_was_set(now);
}

bool Cluster::must_wait(Uuid its_era, const std::vector<model::Report>& reports) const {
  if (is_held()) return true;
  const Ref<Restoration> restoration = state_.restoration();
  if (restoration == nullptr || its_era == restoration->era ||
      restoration->status == RestoreStatus::kConfirmed)
    return false;
  return std::ranges::any_of(reports, [&](const model::Report& report) {
    return goes_on(report) && state_.alloc(report.id) == nullptr;
  });
}

Cluster::Impact Cluster::impact_on(const std::vector<const Testimony*>& nodes, Instant now) const {
  Cluster trial(State(state_.counters(), state_.records()), config_, 1, now);
  trial.end_hold(RestoreStatus::kConfirmed, now);
  for (const Testimony* each : nodes) trial.node_connected(*each, now);
  while (trial.wake_at() <= now) trial.advance(now, [](Duration) { return std::vector<Uuid>{}; });

  Impact impact;
  const Index restored_at = state_.restoration()->stamps.create_index;
  for (const Testimony* each : nodes) {
    std::set<Uuid> present;
    for (const model::Report& report : each->reports) {
      present.insert(report.id);
      const std::string_view cause = cause_of_stop(trial.state_, report.id, restored_at);
      if (goes_on(report) && !cause.empty())
        impact.stops.push_back(
            {report.id, report.namespace_, report.name, each->node.id, each->node.name, cause});
    }
    impact.starts += std::ranges::count_if(
        trial.state_.allocs_on(each->node.id),
        [&](const Ref<Alloc>& alloc) { return alloc->wanted() && !present.contains(alloc->id); });
  }
  return impact;
}

}  // namespace drover::cluster
