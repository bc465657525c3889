#include "core/cluster/sets/requests.h"

#include "core/cluster/jobs/admission.h"
#include "core/cluster/networks/peers.h"
#include "core/cluster/sets/members.h"
#include "core/cluster/sets/passes.h"

namespace drover::cluster {
namespace {

Status check_set(const State& state, const model::JobSet& spec) {
  for (const model::ReplicatedJob& kind : spec.replicated_jobs) TRY(check_scopes(state, kind.job));
  if (const Ref<SetRecord> old = state.set(spec.key))
    return check_change(*old->spec, spec, old->is_suspended || spec.suspend == true);
  for (const model::ReplicatedJob& kind : spec.replicated_jobs) {
    for (int index = 0; index < kind.replicas; ++index) {
      const model::JobKey key{spec.key.namespace_, spec.child_name(kind, index)};
      TRY(check_unowned(state, key));
      if (state.job(key) != nullptr)
        return invalid("the job set {} needs the name {}, which a job has: purge that first",
                       quote(spec.key.id), quote(key.id));
    }
  }
  return {};
}

}  // namespace

Status check_sets(const State& state, const std::vector<model::JobSet>& specs) {
  std::map<model::JobKey, const model::JobSet*> sets;
  // Two replicated jobs have children of the same name only if their first children share one.
  std::map<model::JobKey, const model::JobSet*> firsts;
  for (const model::JobSet& spec : specs) {
    TRY(check_set(state, spec));
    const model::JobSet* other = sets.emplace(spec.key, &spec).first->second;
    for (const model::ReplicatedJob& kind : spec.replicated_jobs) {
      if (other == &spec && kind.replicas > 0)
        other = firsts.emplace(model::JobKey{spec.key.namespace_, spec.child_name(kind, 0)}, &spec)
                    .first->second;
    }
    if (other != &spec)
      return invalid("the job sets {} and {} would have the same name, or a job of the same name",
                     quote(other->key.id), quote(spec.key.id));
  }
  return {};
}

Status check_unowned(const State& state, const model::JobKey& key) {
  const Ref<SetRecord> owner = owner_of(state, key);
  if (owner == nullptr) return {};
  return invalid("the job {} belongs to the job set {}, and changes only with that", quote(key.id),
                 quote(owner->key.id));
}

Status register_sets(Cluster& cluster, std::vector<model::JobSet> specs, Instant now) {
  const State& state = cluster.state();
  TRY(check_takes_jobs(cluster));
  for (model::JobSet& spec : specs) {
    if (const Ref<SetRecord> old = state.set(spec.key)) keep_host_networks(*old->spec, spec);
    for (const model::ReplicatedJob& kind : spec.replicated_jobs)
      TRY(check_mapped_ports(cluster, kind.job));
  }
  TRY(check_sets(state, specs));
  cluster.begin_step(now);
  for (model::JobSet& spec : specs) {
    const Ref<SetRecord> old = state.set(spec.key);
    SetRecord set = old != nullptr ? *old
                                   : SetRecord{.id = Uuid::generate(cluster.random()),
                                               .key = spec.key,
                                               .attempt_began = now};
    set.is_suspended = spec.suspend.value_or(set.is_suspended);
    if (old != nullptr && *old->spec == spec && old->is_suspended == set.is_suspended) continue;
    set.spec = std::make_shared<const model::JobSet>(std::move(spec));
    cluster.put(std::move(set));
  }
  return {};
}

Status suspend_set(Cluster& cluster, const model::JobKey& key, bool suspends, Instant now) {
  const Ref<SetRecord> old = cluster.state().set(key);
  if (old == nullptr) return not_found("job set not found");
  if (old->verdict) return invalid("the job set {} has {}", quote(key.id), old->state());
  if (old->is_suspended == suspends) return {};
  cluster.begin_step(now);
  SetRecord set = *old;
  set.is_suspended = suspends;
  cluster.put(std::move(set));
  return {};
}

Result<Uuid> delete_set(Cluster& cluster, const model::JobKey& key, model::Urgency urgency,
                        Instant now) {
  const State& state = cluster.state();
  cluster.begin_step(now);
  std::optional<Uuid> last;
  // Deleted sets are included, so that a user can hurry members that are still stopping.
  for (const Ref<SetRecord>& old : state.sets_named(key)) {
    if (old->deleted_at && state.jobs_in(old->serial).empty()) continue;
    SetRecord set = *old;
    set.deleted_at = set.deleted_at.value_or(now);
    set.urgency = std::max(set.urgency, urgency);
    last = set.id;

    const Ref<SetRecord> deleted = cluster.put(std::move(set));
    // The pass runs at once, so that the children's names are freed together with the set's.
    run_set_pass(cluster, *deleted);
  }
  if (!last) return not_found("job set {} not found", quote(key.id));
  return *last;
}

}  // namespace drover::cluster
