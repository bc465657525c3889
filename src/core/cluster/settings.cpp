// Namespaces, node pools and the scheduler's configuration.

#include "core/cluster/cluster.h"
#include "core/cluster/jobs/status.h"

namespace drover::cluster {
namespace {

constexpr std::size_t kMaxDescription = 256;

std::string_view name_of(ScopeKind kind) {
  return kind == ScopeKind::kNamespace ? "namespace" : "node pool";
}

bool is_built_in(ScopeKind kind, const std::string& name) {
  return name == "default" || (kind == ScopeKind::kNodePool && name == "all");
}

}  // namespace

const model::SchedulerConfig& Cluster::scheduler_config() const {
  const Ref<Settings> settings = state_.settings();
  return settings == nullptr ? config_.default_scheduler_config : settings->scheduler;
}

Status Cluster::configure_scheduler(const model::SchedulerConfig& config, Instant now) {
  TRY(config.check());
  state_.begin_step(now);
  Settings settings = state_.settings() == nullptr ? Settings{} : *state_.settings();
  settings.scheduler = config;
  state_.put(std::move(settings));
  nodes_changed_ = true;  // What waits may now preempt.
  return {};
}

void Cluster::ensure_scope(ScopeKind kind, const std::string& name, std::string description) {
  if (state_.scope(kind, name) == nullptr)
    state_.put(Scope{.kind = kind, .name = name, .description = std::move(description)});
}

Status Cluster::put_scope(Scope scope, Instant now) {
  TRY(model::check_scope_name(scope.name));
  if (scope.description.size() > kMaxDescription)
    return invalid("description longer than {}", kMaxDescription);
  if (scope.kind == ScopeKind::kNodePool && is_built_in(scope.kind, scope.name))
    return invalid("modifying node pool {} is not allowed", quote(scope.name));
  state_.begin_step(now);
  if (const Ref<Scope> known = state_.scope(scope.kind, scope.name)) {
    scope.serial = known->serial;
    scope.stamps = known->stamps;
  }
  state_.put(std::move(scope));
  return {};
}

Status Cluster::delete_scope(ScopeKind kind, const std::string& name, Instant now) {
  const Ref<Scope> scope = state_.scope(kind, name);
  if (scope == nullptr) return not_found("{} {} not found", name_of(kind), quote(name));
  if (is_built_in(kind, name))
    return invalid("can not delete the built-in {} {}", name_of(kind), quote(name));
  for (const Ref<SetRecord>& set : state_.sets()) {
    const auto is_in_pool = [&](const model::ReplicatedJob& each) {
      return each.job.node_pool == name;
    };
    if (kind == ScopeKind::kNamespace
            ? !set->deleted_at && set->key.namespace_ == name
            : set->goes_on() && std::ranges::any_of(set->spec->replicated_jobs, is_in_pool))
      return invalid("{} {} has job sets, such as {}", name_of(kind), quote(name),
                     quote(set->key.id));
  }
  Status status;
  std::vector<model::JobKey> dead;
  state_.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    const model::Job& spec = state_.version(job->version)->spec;
    if ((kind == ScopeKind::kNamespace ? spec.namespace_ : spec.node_pool) != name) return true;
    dead.push_back(job->key);
    if (status_of(state_, *job) != JobStatus::kDead)
      status = invalid("{} {} has non-terminal jobs, such as {}", name_of(kind), quote(name),
                       quote(spec.id));
    return status.has_value();
  });
  state_.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    if (kind == ScopeKind::kNodePool && !record->purged && record->node.node_pool == name)
      status = invalid("node pool {} has nodes, such as {}", quote(name), quote(record->node.name));
    return status.has_value();
  });
  TRY(status);
  if (const Refs<SealedVariable> held = state_.variables(name, "");
      kind == ScopeKind::kNamespace && !held.empty())
    return invalid("namespace {} has variables, such as {}", quote(name), quote(held[0]->path));
  state_.begin_step(now);
  state_.erase(scope);
  if (kind == ScopeKind::kNodePool) return {};
  for (const model::JobKey& key : dead) stop_job(key, model::Urgency::kGraceful, true, now);
  return {};
}

}  // namespace drover::cluster
