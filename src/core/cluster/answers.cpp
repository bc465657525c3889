// What nodes are told for their tasks' templates.

#include <algorithm>
#include <array>

#include "core/cluster/catalog/listings.h"
#include "core/cluster/cluster.h"

namespace drover::cluster {
namespace {

using Kind = model::Query::Kind;

// A node is not taken at its word: it gets only what one of the allocation's tasks may read.
bool may_ask(const model::Job& job, const model::Group& group, const model::Query& query) {
  if (query.namespace_ != job.namespace_) return false;
  if (query.kind == Kind::kMembers) return job.job_set && job.job_set->uid == query.name;
  if (query.kind == Kind::kVariables) return query.name == model::variables_path(job);
  return query.kind != Kind::kVariable ||
         std::ranges::any_of(group.tasks, [&](const model::Task& task) {
           return model::may_read(job, group, task, query.name);
         });
}

std::vector<model::Listing> summarize(const State& state, const std::string& namespace_name) {
  std::map<std::array<std::string, 3>, std::set<std::string>> tags;
  for (const auto& [name, providers] : state.providers()) {
    const CatalogEntry* last = nullptr;  // Replicas mostly have the same tags.
    for (const CatalogEntry& each : entries_of(state, namespace_name, name)) {
      const bool is_ready = each.instance->is_ready;
      if (is_ready && last != nullptr && last->tags() == each.tags()) continue;
      if (is_ready) last = &each;
      tags[{name, is_ready ? "" : each.job->id, is_ready ? "" : each.group()}].insert(
          each.tags().begin(), each.tags().end());
    }
  }
  std::vector<model::Listing> listings;
  listings.reserve(tags.size());
  for (const auto& [key, all] : tags) {
    const auto& [name, job, group] = key;
    listings.push_back(
        {.instance = {.name = name, .tags = {all.begin(), all.end()}, .is_ready = job.empty()},
         .job = job,
         .group = group});
  }
  return listings;
}

// During a hold. A restored variable may be older than the one that the task has.
bool is_known_to_be_current(const State& state, const model::Query& query) {
  if (query.kind == Kind::kService || query.kind == Kind::kServices) return true;
  const Ref<SealedVariable> variable =
      query.kind == Kind::kVariable ? state.variable(query.namespace_, query.name) : nullptr;
  return variable != nullptr && state.restoration()->outgoing &&
         !would_come_back(*state.restoration(), *variable);
}

}  // namespace

void Cluster::subscribe(Uuid node, const model::Report& report, const Alloc* alloc) {
  Subscriptions::Queries allowed;
  const Ref<ReportedAlloc> unknown = alloc == nullptr ? state_.reported_alloc(report.id) : nullptr;
  for (const model::Query& query : report.queries) {
    if (is_held() && !is_known_to_be_current(state_, query)) continue;
    if (alloc == nullptr
            ? unknown != nullptr && unknown->node == node &&
                  unknown->job.namespace_ == query.namespace_
            : may_ask(state_.version(alloc->version)->spec, state_.group_of(*alloc), query))
      allowed.insert(query);
  }
  subscriptions_.set(node, report.id, std::move(allowed), report.lacks_answers);
}

void Cluster::note_catalog_change(const Alloc& before, const Alloc& after) {
  const std::vector<model::Instance> was = before.listed_services();
  const std::vector<model::Instance> is = after.listed_services();
  if (was == is) return;
  // Its job may have been collected in the same commit.
  const Ref<JobRecord> job = state_.job(after.slot.job);
  for (const Ref<Scope>& scope :
       job == nullptr ? state_.scopes(ScopeKind::kNamespace)
                      : Refs<Scope>{state_.scope(ScopeKind::kNamespace, job->key.namespace_)}) {
    if (scope == nullptr) continue;
    note_catalog_change(scope->name, was);
    note_catalog_change(scope->name, is);
  }
}

void Cluster::note_catalog_change(const std::string& namespace_name,
                                  const std::vector<model::Instance>& instances) {
  subscriptions_.note_change({Kind::kServices, namespace_name});
  for (const model::Instance& instance : instances)
    subscriptions_.note_change({Kind::kService, namespace_name, instance.name});
}

void Cluster::note_roster_change(const Ref<Alloc>& before, const Ref<Alloc>& after) {
  const Ref<JobRecord> job = state_.job((after == nullptr ? before : after)->slot.job);
  if (job == nullptr || job->set == 0) return;
  const Ref<SetRecord> set = state_.set(job->set);
  const auto is_named = [&](const Ref<Alloc>& alloc) {
    return alloc != nullptr && has_host_name(*alloc, *set->spec);
  };
  // Each change sends the whole roster to every node, so the ends that all members come to do not.
  const bool is_usual_end = after == nullptr || after->ended_as(model::Outcome::kSucceeded) ||
                            state_.version(job->version)->spec.stop;
  if (is_named(before) != is_named(after) && (is_named(after) || !is_usual_end))
    subscriptions_.note_change({Kind::kMembers, set->key.namespace_, set->id.text()});
}

void Cluster::note_variable_change(const SealedVariable& variable) {
  const std::string& path = variable.path;
  subscriptions_.note_change({Kind::kVariable, variable.namespace_, path});
  if (path == model::kJobsPath) {  // Every job's list has it.
    state_.scan_jobs({variable.namespace_, ""}, [&](const Ref<JobRecord>& job) {
      subscriptions_.note_change({Kind::kVariables, variable.namespace_,
                                  model::variables_path(state_.version(job->version)->spec)});
      return job->key.namespace_ == variable.namespace_;
    });
  }
  for (std::size_t end = path.size(); end != std::string::npos && end > 0;
       end = path.rfind('/', end - 1))
    subscriptions_.note_change({Kind::kVariables, variable.namespace_, path.substr(0, end)});
}

// silence: a variable that cannot be opened has no answer, rather than an empty one.
Result<model::Answer> Cluster::answer(const model::Query& query) const {
  model::Answer answer{query};
  switch (query.kind) {
    case Kind::kService: {
      const std::vector<CatalogEntry> entries = entries_of(state_, query.namespace_, query.name);
      std::size_t size = 0;
      for (auto entry = entries.begin(); entry != entries.end() && size <= model::kMaxAnswerSize;
           ++entry)
        size += entry->instance->size();
      answer.is_too_large = size > model::kMaxAnswerSize;
      if (answer.is_too_large) break;
      for (const CatalogEntry& entry : entries) answer.listings.push_back(entry.listing(state_));
      break;
    }
    case Kind::kServices: {
      std::vector<model::Listing> listings = summarize(state_, query.namespace_);
      std::size_t size = 0;
      for (const model::Listing& listing : listings) size += listing.instance.size();
      answer.is_too_large = size > model::kMaxAnswerSize;
      if (!answer.is_too_large) answer.listings = std::move(listings);
      break;
    }
    case Kind::kVariable:
      if (const Ref<SealedVariable> sealed = state_.variable(query.namespace_, query.name))
        answer.variables.push_back(TRY(unseal(*sealed, config_.cipher)));
      break;
    case Kind::kVariables:
      for (const Ref<SealedVariable>& each :
           state_.variables(query.namespace_, std::string(model::kJobsPath))) {
        if (each->path == model::kJobsPath || (each->path + "/").starts_with(query.name + "/"))
          answer.variables.push_back({each->namespace_, each->path, {}, each->stamps});
      }
      break;
    case Kind::kMembers:
      if (const Ref<SetRecord> set = state_.set(Uuid::parse(query.name).value_or(Uuid{})))
        answer.rosters = rosters_of(state_, *set);
      break;
  }
  return answer;
}

void Cluster::note_change_for_templates(const Change& change) {
  const Ref<Alloc> before = as<Alloc>(change.before);
  const Ref<Alloc> after = as<Alloc>(change.after);
  if (before != nullptr || after != nullptr) {
    const Alloc none{.slot = (after == nullptr ? before : after)->slot};
    note_catalog_change(before == nullptr ? none : *before, after == nullptr ? none : *after);
    note_roster_change(before, after);
  }
  if (const auto variable = as<SealedVariable>(change.after ? change.after : change.before))
    note_variable_change(*variable);
  for (const Ref<ReportedAlloc>& side :
       {as<ReportedAlloc>(change.before), as<ReportedAlloc>(change.after)}) {
    if (side != nullptr) note_catalog_change(side->job.namespace_, side->services);
  }
}

void Cluster::add_answers(Output& output) {
  for (const auto& [serial, change] : output.changes) {
    if (subscriptions_.is_empty()) break;
    note_change_for_templates(change);
  }
  if (!may_answer()) return;
  for (const auto& [query, nodes] : subscriptions_.take_owed()) {
    Result<model::Answer> found = answer(query);
    if (!found) continue;
    const auto shared = std::make_shared<const model::Answer>(*std::move(found));
    for (const Uuid node : nodes) {
      output.orders[node].index = output.counters.index;
      output.orders[node].answers.push_back(shared);
      output.orders[node].is_only_answers = is_held();
    }
  }
}

}  // namespace drover::cluster
