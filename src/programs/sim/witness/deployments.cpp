// Judges the pace of updates, rollbacks, and the end of deployments.

#include <algorithm>

#include "core/cluster/deployments/progress.h"
#include "programs/sim/witness/witness.h"

namespace drover::sim {
namespace {

using namespace cluster;

bool was_up(const Alloc& alloc, std::string_view health_check) {
  return alloc.running_since && !alloc.unknown_since &&
         (!alloc.checks_fail || health_check != "checks");
}

}  // namespace

void Witness::note_request(const State& state, const model::JobKey& key) {
  if (const Ref<JobRecord> record = state.job(key)) {
    std::uint64_t& asked = asked_versions_[record->serial];
    asked = std::max(asked, state.version(record->version)->number);
  }
}

void Witness::narrate_deployment(const Change& change) {
  const Ref<Deployment> before = as<Deployment>(change.before);
  const Ref<Deployment> after = as<Deployment>(change.after);
  if (after != nullptr && (before == nullptr || describe(*before) != describe(*after)))
    stage_.say("{} v{}: {}", archive_.spec(after->version).id, after->version_number,
               describe(*after));
}

void Witness::judge_rollback(const JobVersion& version) {
  require(version.spec.stop || version.spec.job_set ||
              version.number <= asked_versions_[version.job] + 1,
          Guarantee::kBrake, "{} is rolled back twice with no word from a user", version.spec.id);
}

// An update takes a good replica only while fewer than max_parallel are missing, for any reason.
void Witness::judge_update(const State& state, const Alloc& gone) {
  const model::Job& spec = state.version(state.job(gone.slot.job)->version)->spec;
  const model::Group& group = *spec.find_group(gone.slot.group);
  if (spec.is_system() || !group.rolls() || gone.slot.is_spare || !was_up(gone, "checks")) return;
  std::set<int> served;
  for (const Ref<Alloc>& other : state.allocs_of(gone.slot.job)) {
    const model::Stop* stop = other->stop();
    const bool is_there =
        other->wanted() || (stop != nullptr && stop->since == gone.stop()->since &&
                            stop->cause != model::Cause::kUpdate);
    if (other->wanted() && other->slot == gone.slot && other->id != gone.next) return;  // A pair.
    if (is_there && !other->slot.is_spare && other->slot.index < group.count &&
        was_up(*other, group.update->health_check))
      served.insert(other->slot.index);
  }
  const int missing = group.count - static_cast<int>(served.size());
  require(gone.yields != model::Yield::kNone || missing <= group.update->max_parallel,
          Guarantee::kBudget, "an update of {} leaves {} missing where max_parallel is {}", spec.id,
          missing, group.update->max_parallel);
}

const Deployment* Witness::deployment_of(const JobRecord& record) const {
  const Deployment* last = nullptr;
  for (const Ref<Deployment>& each : archive_.all<Deployment>()) {
    if (each->version == record.version) last = each.get();
  }
  return last;
}

// Whether a replica may keep an old version in a world that is at rest.
bool Witness::may_lag(const JobRecord& record, const model::Group& group) const {
  const Deployment* deployment = deployment_of(record);
  if (deployment != nullptr && deployment->holds(group.name)) return true;
  if (group.disruption_budget) return true;  // A surge needs more room than the slot does.
  int up = 0;
  int all = 0;
  for (const auto& [id, other] : archive_.allocs()) {
    if (other->slot.job != record.serial || !other->wanted()) continue;
    ++all;
    up += was_up(*other, "checks") ? 1 : 0;
  }
  return group.rolls() && (up < std::max(all, group.count) || record.is_system);
}

std::optional<Violation> Witness::unsettled_deployment() const {
  for (const Ref<Deployment>& each : archive_.all<Deployment>()) {
    if (each->status != DeploymentStatus::kRunning) continue;
    const Rollout& rollout = each->groups.begin()->second;
    const bool awaits_operator = rollout.awaits_promotion() && !rollout.auto_promote &&
                                 rollout.healthy >= rollout.desired_canaries;
    const bool awaits_node = std::ranges::any_of(archive_.allocs(), [&](const auto& entry) {
      const Alloc& other = *entry.second;
      return other.slot.job == each->job && other.wanted() && other.unknown_since;
    });
    if (!awaits_operator && !awaits_node && rollout.progress_deadline > 0s)
      return Violation{Guarantee::kWayOut, fmt::format("the deployment of {} never ends",
                                                       archive_.spec(each->version).id)};
  }
  return std::nullopt;
}

}  // namespace drover::sim
