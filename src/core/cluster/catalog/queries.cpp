#include "core/cluster/catalog/queries.h"

#include "core/cluster/catalog/answers.h"
#include "core/cluster/catalog/subscriptions.h"
#include "core/cluster/restores/comparison.h"
#include "core/cluster/sets/members.h"

namespace drover::cluster {
namespace {

struct Catalog final : Module {
  [[nodiscard]] bool has_output(const Cluster& cluster) const override {
    return subscriptions.owes_answers() && may_answer(cluster.state());
  }
  void add_output(const Cluster& cluster, Output& output) override;

  [[nodiscard]] bool may_answer(const State& state) const {
    return !state.is_held() || have_all_reported;
  }
  void note_change_for_templates(const State& state, const Change& change);
  void note_catalog_change(const State& state, const Alloc& before, const Alloc& after);
  void note_catalog_change(const std::string& namespace_name,
                           const std::vector<model::Instance>& instances);
  void note_roster_change(const State& state, const Ref<Alloc>& before, const Ref<Alloc>& after);
  void note_variable_change(const State& state, const SealedVariable& variable);

  Subscriptions subscriptions;
  bool have_all_reported = false;
};

using Kind = model::Query::Kind;

bool reads_catalog(const model::Query& query) {
  return query.kind == Kind::kService || query.kind == Kind::kServices;
}

bool is_shared(const model::Query& query) {
  return query.kind == Kind::kSharedVariable || query.kind == Kind::kSharedVariables;
}

bool is_open_to(const std::string& namespace_name, const model::Query& query) {
  return !is_shared(query) && (query.namespace_ == namespace_name ||
                               (query.namespace_ == model::kSharedCatalog && reads_catalog(query)));
}

// The server does not trust a node's queries: it answers only what one of the allocation's tasks
// may read. A node from before policies were bound to tasks names no reader.
bool may_ask(const model::Job& job, const model::Group& group, const model::Query& query) {
  const bool has_reader = !query.reader.task.empty();
  if (has_reader && (group.find_task(query.reader.task) == nullptr ||
                     query.reader != model::workload_of(job, group.name, query.reader.task)))
    return false;
  if (is_shared(query)) return has_reader;
  if (!is_open_to(job.namespace_, query)) return false;
  if (query.kind == Kind::kMembers) return job.job_set && job.job_set->uid == query.name;
  if (query.kind == Kind::kVariables) return query.name == model::variables_path(job);
  return query.kind != Kind::kVariable ||
         std::ranges::any_of(group.tasks, [&](const model::Task& task) {
           return model::may_read(job, group, task, query.name);
         });
}

// Used during a hold, when a restored variable may be older than the one that the task has.
bool is_known_to_be_current(const State& state, const model::Query& query) {
  if (reads_catalog(query)) return true;
  const Ref<SealedVariable> variable =
      query.kind == Kind::kVariable || query.kind == Kind::kSharedVariable
          ? state.variable(query.namespace_, query.name)
          : nullptr;
  return variable != nullptr && state.restoration()->outgoing &&
         !would_come_back(*state.restoration(), *variable);
}

void Catalog::note_catalog_change(const State& state, const Alloc& before, const Alloc& after) {
  const std::vector<model::Instance> was = before.listed_services();
  const std::vector<model::Instance> is = after.listed_services();
  if (was == is) return;
  // Its job may have been collected in the same commit.
  const Ref<JobRecord> job = state.job(after.slot.job);
  for (const Ref<Scope>& scope :
       job == nullptr ? state.scopes(ScopeKind::kNamespace)
                      : Refs<Scope>{state.scope(ScopeKind::kNamespace, job->key.namespace_)}) {
    if (scope == nullptr) continue;
    note_catalog_change(scope->name, was);
    note_catalog_change(scope->name, is);
  }
}

void Catalog::note_catalog_change(const std::string& namespace_name,
                                  const std::vector<model::Instance>& instances) {
  subscriptions.note_change({Kind::kServices, namespace_name});
  for (const model::Instance& instance : instances) {
    subscriptions.note_change({Kind::kService, namespace_name, instance.name});
    if (!instance.is_shared) continue;
    const std::string shared(model::kSharedCatalog);
    subscriptions.note_change({Kind::kServices, shared});
    subscriptions.note_change({Kind::kService, shared, instance.name});
  }
}

void Catalog::note_roster_change(const State& state, const Ref<Alloc>& before,
                                 const Ref<Alloc>& after) {
  const Ref<JobRecord> job = state.job((after == nullptr ? before : after)->slot.job);
  if (job == nullptr || job->set == 0) return;
  const Ref<SetRecord> set = state.set(job->set);
  const auto is_named = [&](const Ref<Alloc>& alloc) {
    return alloc != nullptr && has_host_name(*alloc, *set->spec);
  };
  // Each change sends the whole roster to every node, so a member's normal end is not announced.
  const bool is_usual_end = after == nullptr || after->ended_as(model::Outcome::kSucceeded) ||
                            state.version(job->version)->spec.stop;
  if (is_named(before) != is_named(after) && (is_named(after) || !is_usual_end))
    subscriptions.note_change({Kind::kMembers, set->key.namespace_, set->id.text()});
}

void Catalog::note_variable_change(const State& state, const SealedVariable& variable) {
  const std::string& path = variable.path;
  subscriptions.note_change({Kind::kVariable, variable.namespace_, path});
  subscriptions.note_change({Kind::kSharedVariable, variable.namespace_, path});
  subscriptions.note_changes(Kind::kSharedVariables, [&](const model::Query& query) {
    return (query.namespace_ == variable.namespace_ || query.namespace_ == "*") &&
           path.starts_with(query.name);
  });
  if (path == model::kJobsPath) {  // This path is in every job's list of variables.
    state.scan_jobs({variable.namespace_, ""}, [&](const Ref<JobRecord>& job) {
      subscriptions.note_change({Kind::kVariables, variable.namespace_,
                                 model::variables_path(state.version(job->version)->spec)});
      return job->key.namespace_ == variable.namespace_;
    });
  }
  for (std::size_t end = path.size(); end != std::string::npos && end > 0;
       end = path.rfind('/', end - 1))
    subscriptions.note_change({Kind::kVariables, variable.namespace_, path.substr(0, end)});
}

void Catalog::note_change_for_templates(const State& state, const Change& change) {
  const Ref<Alloc> before = as<Alloc>(change.before);
  const Ref<Alloc> after = as<Alloc>(change.after);
  if (before != nullptr || after != nullptr) {
    const Alloc none{.slot = (after == nullptr ? before : after)->slot};
    note_catalog_change(state, before == nullptr ? none : *before,
                        after == nullptr ? none : *after);
    note_roster_change(state, before, after);
  }
  if (const auto variable = as<SealedVariable>(change.after ? change.after : change.before))
    note_variable_change(state, *variable);
  for (const Ref<Policy>& side : {as<Policy>(change.before), as<Policy>(change.after)}) {
    if (side == nullptr || side->workload.namespace_.empty()) continue;
    const model::Workload& bound = side->workload;
    for (const Kind kind :
         {Kind::kVariable, Kind::kVariables, Kind::kSharedVariable, Kind::kSharedVariables})
      subscriptions.note_changes(kind, [&](const model::Query& query) {
        return query.reader.namespace_ == bound.namespace_ &&
               (bound.job.empty() || query.reader.job == bound.job);
      });
  }
  for (const Ref<ReportedAlloc>& side :
       {as<ReportedAlloc>(change.before), as<ReportedAlloc>(change.after)}) {
    if (side != nullptr) note_catalog_change(side->job.namespace_, side->services);
  }
}

void Catalog::add_output(const Cluster& cluster, Output& output) {
  for (const auto& [serial, change] : output.changes) {
    if (subscriptions.is_empty()) break;
    note_change_for_templates(cluster.state(), change);
  }
  if (!may_answer(cluster.state())) return;
  for (const auto& [query, nodes] : subscriptions.take_owed()) {
    Result<model::Answer> found = answer_to(cluster, query);
    if (!found) continue;
    const auto shared = std::make_shared<const model::Answer>(*std::move(found));
    for (const Uuid node : nodes) {
      output.orders[node].index = output.counters.index;
      output.orders[node].answers.push_back(shared);
      output.orders[node].is_only_answers = cluster.state().is_held();
    }
  }
}

}  // namespace

void add_catalog(Cluster& cluster) { cluster.add_module<Catalog>(); }

void note_queries(Cluster& cluster, Uuid node, const model::Report& report, const Alloc* alloc) {
  const State& state = cluster.state();
  auto& catalog = cluster.module<Catalog>();
  Subscriptions::Queries allowed;
  const Ref<ReportedAlloc> unknown = alloc == nullptr ? state.reported_alloc(report.id) : nullptr;
  for (const model::Query& query : report.queries) {
    if (state.is_held() && !is_known_to_be_current(state, query)) continue;
    if (alloc == nullptr
            ? unknown != nullptr && unknown->node == node &&
                  is_open_to(unknown->job.namespace_, query)
            : may_ask(state.version(alloc->version)->spec, state.group_of(*alloc), query))
      allowed.insert(query);
  }
  catalog.subscriptions.set(node, report.id, std::move(allowed), report.lacks_answers);
}

void forget_queries(Cluster& cluster, Uuid node) {
  cluster.module<Catalog>().subscriptions.forget(node);
}

void set_all_reported(Cluster& cluster, bool have_all_reported) {
  cluster.module<Catalog>().have_all_reported = have_all_reported;
}

}  // namespace drover::cluster
