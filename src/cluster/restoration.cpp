// The hold on a state that may be older than what the nodes run.

#include <algorithm>

#include "cluster/cluster.h"

namespace drover::cluster {
namespace {

bool goes_on(const model::Report& report) {
  return !report.outcome && std::ranges::count(report.waits, model::Reason::Code::kStopping,
                                               &model::Reason::code) == 0;
}

// These stops wait for health or for time, which a trial at one instant does not show.
std::string_view cause_of_later_stop(const State& state, const Alloc& alloc) {
  const NodeRecord& host = *state.node(alloc.node);
  if (host.is_draining() && !host.drain->spares(alloc)) return name_of(model::Cause::kDrain);
  if (std::ranges::any_of(host.taints, &model::Taint::evicts)) return name_of(model::Cause::kTaint);
  if (alloc.move_to) return name_of(model::Cause::kRebalance);
  const Ref<Deployment> deployment = state.deployment_of(alloc.slot.job);
  const bool may_be_replaced = alloc.yields != model::Yield::kNone ||
                               alloc.version != state.job(alloc.slot.job)->version ||
                               (deployment != nullptr && deployment->is_active());
  return may_be_replaced ? name_of(model::Cause::kUpdate) : "";
}

// Empty if it runs on, or if someone has stopped its job since the restore.
std::string_view cause_of_stop(const State& state, Uuid id, Index restored_at) {
  const Ref<Alloc> alloc = state.alloc(id);
  if (alloc == nullptr) return "unknown";
  if (alloc->stop() == nullptr) return alloc->ended() ? "lost" : cause_of_later_stop(state, *alloc);
  const Ref<JobVersion> current = state.version(state.job(alloc->slot.job)->version);
  const bool is_asked_for = current->stamps.create_index > restored_at && current->spec.stop;
  return is_asked_for ? "" : name_of(alloc->stop()->cause);
}

}  // namespace

std::vector<Uuid> eras_of(const State& state) {
  const Ref<Restoration> restoration = state.restoration();
  if (restoration == nullptr) return {};
  std::vector<Uuid> eras = restoration->earlier_eras;
  eras.push_back(restoration->era);
  return eras;
}

void mark_restored(State& state, Restoration restoration, Instant now) {
  std::set<Uuid> eras(restoration.earlier_eras.begin(), restoration.earlier_eras.end());
  for (const Uuid era : eras_of(state)) eras.insert(era);
  restoration.earlier_eras.assign(eras.begin(), eras.end());
  state.begin_step(now);
  if (const Ref<Restoration> earlier = state.restoration()) state.erase(earlier);
  state.put(std::move(restoration));
}

bool Cluster::is_held() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration != nullptr && restoration->status == RestoreStatus::kHeld;
}

Uuid Cluster::era() const {
  const Ref<Restoration> restoration = state_.restoration();
  return restoration == nullptr ? Uuid{} : restoration->era;
}

bool Cluster::knows_era(Uuid era) const {
  return !era || std::ranges::count(eras_of(state_), era) > 0;
}

void Cluster::hold(Uuid its_era, Instant now) {
  const std::optional<Instant> saved_at = is_held() ? state_.restoration()->saved_at : std::nullopt;
  mark_restored(state_,
                {.era = Uuid::generate(random_), .saved_at = saved_at, .earlier_eras = {its_era}},
                now);
}

// It must be given no work either, so it counts as down.
void Cluster::withhold_node(Uuid node, Instant now) {
  node_down(node, now);
  if (Result<NodeRecord> record = visible_node(node);
      record && record->events.back().message != kNodeIsWithheld)
    put_node(*std::move(record), std::string(kNodeIsWithheld));
}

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
