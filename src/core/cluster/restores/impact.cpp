#include "core/cluster/restores/impact.h"

#include "core/cluster/deployments/changes.h"
#include "core/cluster/jobs/status.h"
#include "core/cluster/restores/comparison.h"
#include "core/cluster/restores/hold.h"

namespace drover::cluster {
namespace {

// These stops wait for health or for time, which a trial at one instant does not show.
std::string_view cause_of_later_stop(const State& state, const Alloc& alloc) {
  const NodeRecord& host = *state.node(alloc.node);
  if (host.is_draining() && !host.drain->spares(alloc)) return name_of(model::Cause::kDrain);
  if (std::ranges::any_of(host.taints, &model::Taint::evicts)) return name_of(model::Cause::kTaint);
  if (alloc.move_to) return name_of(model::Cause::kRebalance);
  const Ref<Deployment> deployment = deployment_of(state, alloc.slot.job);
  const bool may_revert = deployment != nullptr && deployment->is_active() &&
                          state.versions_of(alloc.slot.job).size() > 1;
  const bool may_be_replaced = alloc.yields != model::Yield::kNone ||
                               alloc.version != state.job(alloc.slot.job)->version || may_revert;
  return may_be_replaced ? name_of(model::Cause::kUpdate) : "";
}

// Empty if the allocation keeps running, or if someone has stopped its job since the restore.
std::string_view cause_of_stop(const State& state, Uuid id, Index restored_at) {
  const Ref<Alloc> alloc = state.alloc(id);
  if (alloc == nullptr) return "unknown";
  if (alloc->stop() == nullptr) return alloc->ended() ? "lost" : cause_of_later_stop(state, *alloc);
  const Ref<JobVersion> current = state.version(state.job(alloc->slot.job)->version);
  const bool is_asked_for = current->stamps.create_index > restored_at && current->spec.stop;
  return is_asked_for ? "" : name_of(alloc->stop()->cause);
}

// Whether the job has work that no node has been given. A user who submits it during the hold has
// asked for that.
void add_starts(const State& state, const JobRecord& job, const Restoration& restoration,
                const std::set<Uuid>& present, Impact& impact) {
  const Ref<JobVersion> version = state.version(job.version);
  if (version->spec.stop ||
      (job.set == 0 ? version->stamps : state.set(job.set)->stamps).create_index >
          restoration.stamps.create_index)
    return;
  const std::size_t before = impact.starts.size();
  const auto add = [&](const SlotKey& slot) {
    impact.starts.push_back(
        {job.key.namespace_, model::alloc_name(job.key.id, slot.group, slot.index)});
  };
  for (const Ref<Alloc>& alloc : state.allocs_of(job.serial)) {
    if (alloc->wanted() && !alloc->has_started() && !present.contains(alloc->id)) add(alloc->slot);
  }
  for (const Ref<Slot>& slot : state.slots_of(job.serial)) {
    if (slot->standing == Standing::kRetrying &&
        std::ranges::none_of(state.allocs_in(slot->key), &Alloc::wanted))
      add(slot->key);
  }
  // The job may be waiting for room, or for its schedule.
  if (impact.starts.size() == before && would_come_back(restoration, *version) &&
      !version->spec.is_parameterized() && status_of(state, job) != JobStatus::kDead)
    impact.starts.push_back({job.key.namespace_, job.key.id});
}

void add_returning(const State& state, const Restoration& restoration, Impact& impact) {
  const auto copy = [&](const auto& records, auto& to) {
    std::ranges::copy_if(records, std::back_inserter(to),
                         [&](const auto& each) { return would_come_back(restoration, *each); });
  };
  copy(state.tokens(), impact.tokens);
  std::erase_if(impact.tokens,
                [&](const Ref<Token>& token) { return token->has_expired(state.now()); });
  copy(state.policies(), impact.policies);
  const auto note = [&](const Stamps& stamps, std::string_view kind, const std::string& name) {
    if (would_come_back(restoration, stamps))
      impact.sign_in.push_back(fmt::format("{} {}", kind, name));
  };
  for (const Ref<AclRole>& each : state.roles()) note(each->stamps, "role", each->name);
  for (const Ref<AuthMethod>& each : state.auth_methods())
    note(each->stamps, "auth method", each->name);
  for (const Ref<BindingRule>& each : state.binding_rules())
    note(each->stamps, "binding rule", each->id.text());
  for (const Ref<Scope>& scope : state.scopes(ScopeKind::kNamespace))
    copy(state.variables(scope->name, ""), impact.variables);
}

}  // namespace

std::function<Impact()> impact_of_resuming(const Cluster& cluster,
                                           std::vector<std::shared_ptr<const NodeHello>> nodes,
                                           Instant now) {
  return [counters = cluster.state().counters(),
          records = std::make_shared<std::vector<Record>>(cluster.state().records()),
          config = cluster.config(), restoration = cluster.state().restoration(),
          nodes = std::move(nodes), now] {
    Cluster trial(State(counters, std::exchange(*records, {})), config, 1, now);
    const State& state = trial.state();
    end_hold(trial, RestoreStatus::kConfirmed, {}, now);
    for (const auto& each : nodes) node_connected(trial, *each, now);
    while (trial.wake_at() <= now) trial.advance(now, [](Duration) { return std::vector<Uuid>{}; });
    Impact impact;
    std::set<Uuid> present;
    for (const auto& each : nodes) {
      for (const model::Report& report : each->reports) {
        present.insert(report.id);
        const std::string_view cause =
            cause_of_stop(state, report.id, restoration->stamps.create_index);
        if (report.goes_on() && !cause.empty())
          impact.stops.push_back(
              {report.id, report.namespace_, report.name, each->node.id, each->node.name, cause});
      }
    }
    if (restoration->status != RestoreStatus::kHeld) return impact;
    state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
      add_starts(state, *job, *restoration, present, impact);
      return true;
    });
    add_returning(state, *restoration, impact);
    return impact;
  };
}

}  // namespace drover::cluster
