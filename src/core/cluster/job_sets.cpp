// Requests about job sets.

#include "core/cluster/cluster.h"

namespace drover::cluster {

Status Cluster::check_set(const model::JobSet& spec) const {
  for (const model::ReplicatedJob& kind : spec.replicated_jobs) TRY(check_scopes(kind.job));
  if (const Ref<SetRecord> old = state_.set(spec.key))
    return check_change(*old->spec, spec, old->is_suspended || spec.suspend == true);
  for (const model::ReplicatedJob& kind : spec.replicated_jobs) {
    for (int index = 0; index < kind.replicas; ++index) {
      const model::JobKey key{spec.key.namespace_, spec.child_name(kind, index)};
      TRY(check_unowned(key));
      if (state_.job(key) != nullptr)
        return invalid("the job set {} needs the name {}, which a job has: purge that first",
                       quote(spec.key.id), quote(key.id));
    }
  }
  return {};
}

Status Cluster::check_sets(const std::vector<model::JobSet>& specs) const {
  std::map<model::JobKey, const model::JobSet*> sets;
  // Two children have one name only if the first of their replicated jobs do.
  std::map<model::JobKey, const model::JobSet*> firsts;
  for (const model::JobSet& spec : specs) {
    TRY(check_set(spec));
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

Status Cluster::check_unowned(const model::JobKey& key) const {
  const Ref<SetRecord> owner = owner_of(state_, key);
  if (owner == nullptr) return {};
  return invalid("the job {} belongs to the job set {}, and changes only with that", quote(key.id),
                 quote(owner->key.id));
}

Status Cluster::register_sets(std::vector<model::JobSet> specs, Instant now) {
  TRY(check_open());
  TRY(check_sets(specs));
  state_.begin_step(now);
  for (model::JobSet& spec : specs) {
    const Ref<SetRecord> old = state_.set(spec.key);
    SetRecord set =
        old != nullptr
            ? *old
            : SetRecord{.id = Uuid::generate(random_), .key = spec.key, .attempt_began = now};
    set.is_suspended = spec.suspend.value_or(set.is_suspended);
    if (old != nullptr && *old->spec == spec && old->is_suspended == set.is_suspended) continue;
    set.spec = std::make_shared<const model::JobSet>(std::move(spec));
    const Serial serial = state_.put(std::move(set))->serial;
    mark_set(serial);
    domains_freed_ |= !state_.exclusive_keys().empty();
    if (old != nullptr) mark_unplaced_children(serial);  // Its coordinator may be another.
  }
  return {};
}

Status Cluster::suspend_set(const model::JobKey& key, bool suspends, Instant now) {
  const Ref<SetRecord> old = state_.set(key);
  if (old == nullptr) return not_found("job set not found");
  if (old->verdict) return invalid("the job set {} has {}", quote(key.id), old->state());
  if (old->is_suspended == suspends) return {};
  state_.begin_step(now);
  SetRecord set = *old;
  set.is_suspended = suspends;
  mark_set(state_.put(std::move(set))->serial);
  return {};
}

Result<Uuid> Cluster::delete_set(const model::JobKey& key, model::Urgency urgency, Instant now) {
  state_.begin_step(now);
  std::optional<Uuid> last;
  // Deleted ones too: their members may still be stopping, and this is how to hurry them.
  for (const Ref<SetRecord>& old : state_.sets_named(key)) {
    if (old->deleted_at && state_.jobs_in(old->serial).empty()) continue;
    SetRecord set = *old;
    set.deleted_at = set.deleted_at.value_or(now);
    set.urgency = std::max(set.urgency, urgency);
    last = set.id;
    domains_freed_ |= !state_.exclusive_keys().empty();
    const Ref<SetRecord> deleted = state_.put(std::move(set));
    reconcile_set(*deleted);  // At once, so that its children's names are free with its own.
  }
  if (!last) return not_found("job set {} not found", quote(key.id));
  return *last;
}

}  // namespace drover::cluster
