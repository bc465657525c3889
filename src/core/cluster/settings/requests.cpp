#include "core/cluster/settings/requests.h"

#include "core/cluster/jobs/requests.h"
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

void add_built_in_scopes(Cluster& cluster) {
  ensure_scope(cluster, ScopeKind::kNamespace, "default", "Default shared namespace");
  ensure_scope(cluster, ScopeKind::kNodePool, "all", "Node pool with all nodes in the cluster.");
  ensure_scope(cluster, ScopeKind::kNodePool, "default", "Default node pool.");
}

const model::SchedulerConfig& scheduler_config(const Cluster& cluster) {
  const Ref<Settings> settings = cluster.state().settings();
  return settings == nullptr ? cluster.config().default_scheduler_config : settings->scheduler;
}

Status configure_scheduler(Cluster& cluster, const model::SchedulerConfig& config, Instant now) {
  const State& state = cluster.state();
  TRY(config.check());
  cluster.begin_step(now);
  Settings settings = state.settings() == nullptr ? Settings{} : *state.settings();
  settings.scheduler = config;
  cluster.put(std::move(settings));
  return {};
}

void ensure_scope(Cluster& cluster, ScopeKind kind, const std::string& name,
                  std::string description) {
  if (cluster.state().scope(kind, name) == nullptr)
    cluster.put(Scope{.kind = kind, .name = name, .description = std::move(description)});
}

Status put_scope(Cluster& cluster, Scope scope, Instant now) {
  TRY(model::check_scope_name(scope.name));
  if (scope.description.size() > kMaxDescription)
    return invalid("description longer than {}", kMaxDescription);
  if (scope.kind == ScopeKind::kNodePool && is_built_in(scope.kind, scope.name))
    return invalid("modifying node pool {} is not allowed", quote(scope.name));
  cluster.begin_step(now);
  if (const Ref<Scope> known = cluster.state().scope(scope.kind, scope.name)) {
    scope.serial = known->serial;
    scope.stamps = known->stamps;
  }
  cluster.put(std::move(scope));
  return {};
}

Status delete_scope(Cluster& cluster, ScopeKind kind, const std::string& name, Instant now) {
  const State& state = cluster.state();
  const Ref<Scope> scope = state.scope(kind, name);
  if (scope == nullptr) return not_found("{} {} not found", name_of(kind), quote(name));
  if (is_built_in(kind, name))
    return invalid("can not delete the built-in {} {}", name_of(kind), quote(name));
  for (const Ref<SetRecord>& set : state.sets()) {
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
  state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    const model::Job& spec = state.version(job->version)->spec;
    if ((kind == ScopeKind::kNamespace ? spec.namespace_ : spec.node_pool) != name) return true;
    dead.push_back(job->key);
    if (status_of(state, *job) != JobStatus::kDead)
      status = invalid("{} {} has non-terminal jobs, such as {}", name_of(kind), quote(name),
                       quote(spec.id));
    return status.has_value();
  });
  state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    if (kind == ScopeKind::kNodePool && !record->purged && record->node.node_pool == name)
      status = invalid("node pool {} has nodes, such as {}", quote(name), quote(record->node.name));
    return status.has_value();
  });
  TRY(status);
  if (const Refs<SealedVariable> held = state.variables(name, "");
      kind == ScopeKind::kNamespace && !held.empty())
    return invalid("namespace {} has variables, such as {}", quote(name), quote(held[0]->path));
  cluster.begin_step(now);
  cluster.erase(scope);
  if (kind == ScopeKind::kNodePool) return {};
  for (const model::JobKey& key : dead)
    stop_job(cluster, key, model::Urgency::kGraceful, true, now);
  return {};
}

}  // namespace drover::cluster
