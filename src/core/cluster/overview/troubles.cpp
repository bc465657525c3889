#include "core/cluster/overview/troubles.h"

#include <algorithm>

#include "base/ordering.h"
#include "base/overloaded.h"
#include "core/cluster/deployments/changes.h"
#include "core/cluster/why.h"

namespace drover::cluster {
namespace {

enum class Suspicion : std::uint8_t { kNone, kWaits, kFails };

Suspicion suspicion_of(const State& state, const JobRecord& job) {
  const model::Job& spec = state.version(job.version)->spec;
  const Ref<Deployment> deployment = spec.stop ? nullptr : deployment_of(state, job.serial);
  bool fails = deployment != nullptr && deployment->status == DeploymentStatus::kFailed;
  bool waits = deployment != nullptr && deployment->is_active();
  for (const auto& [group, tally] : state.tallies(job.serial)) {
    fails = fails || tally.unknown > 0 || (tally.slots_failed > 0 && !spec.stop);
    waits = waits || tally.ready < tally.unended() || tally.wanted < tally.unended();
  }
  waits = waits || std::ranges::any_of(spec.task_groups, [&](const model::Group& group) {
            return queued(state, job, group) > 0;
          });
  if (fails) return Suspicion::kFails;
  return waits ? Suspicion::kWaits : Suspicion::kNone;
}

void suspect_zones(const State& state, std::vector<Trouble>& suspects) {
  for (const auto& [name, zone] : state.zones().by_name) {
    if (!zone.waiting.empty()) suspects.push_back({name, true});
  }
}

void suspect_nodes(const State& state, std::vector<Trouble>& suspects) {
  state.scan_nodes({}, [&](const Ref<NodeRecord>& record) {
    const Site& site = state.sites().of(record->node.id);
    const bool is_ailing =
        record->is_unhealthy() || std::ranges::any_of(record->taints, &model::Taint::is_automatic);
    if (!record->purged && (is_ailing || site.troubled || !site.connected))
      suspects.push_back({record, is_ailing});
    return true;
  });
}

// These jobs' tallies may look healthy while a budget or a toleration keeps them on a bad node.
std::set<Serial> jobs_on_troubled_nodes(const Sites& sites) {
  std::set<Serial> jobs;
  for (Row row = 0; row < sites.size(); ++row) {
    if (!sites[row].troubled) continue;
    for (const Alloc* tenant : sites[row].tenants) jobs.insert(tenant->slot.job);
  }
  return jobs;
}

// A set is reported in place of its children.
void suspect_work(const State& state, const SurveyScope& scope, Survey& totals,
                  std::vector<Trouble>& suspects) {
  std::set<Serial> busy_sets;
  const std::set<Serial> displaced = jobs_on_troubled_nodes(state.sites());
  state.scan_jobs({}, [&](const Ref<JobRecord>& job) {
    if (!scope.has_namespace(job->key.namespace_)) return true;
    if (!job->purged) ++totals.jobs[status_of(state, *job)];
    for (const auto& [group, tally] : state.tallies(job->serial)) {
      for (const auto count : {&Tally::starting, &Tally::running, &Tally::unknown})
        totals.allocs.*count += tally.*count;
    }
    const Suspicion suspicion =
        std::max(suspicion_of(state, *job),
                 displaced.contains(job->serial) ? Suspicion::kWaits : Suspicion::kNone);
    if (suspicion != Suspicion::kNone && job->set != 0) busy_sets.insert(job->set);
    if (suspicion != Suspicion::kNone && job->set == 0)
      suspects.push_back({job, suspicion == Suspicion::kFails});
    return true;
  });
  for (const Ref<SetRecord>& set : state.sets()) {
    const bool has_failed = set->verdict && !set->verdict->has_succeeded && !set->deleted_at;
    if (scope.has_namespace(set->key.namespace_) &&
        (has_failed || set->goes_on() || busy_sets.contains(set->serial)))
      suspects.push_back({set, has_failed});
  }
}

void explain(const Explainer& explainer, Trouble& trouble) {
  trouble.why = match(
      trouble.subject,
      [&](const std::string& zone) { return explanation_of_zone(explainer, zone); },
      // The node's jobs are explained separately.
      [&](const Ref<NodeRecord>& node) {
        return explanation_of(explainer, *node, [](const std::string&) { return false; });
      },
      [&](const auto& work) { return explanation_of(explainer, *work); });
  trouble.is_failing = trouble.is_failing ||
                       std::ranges::any_of(trouble.why.reasons, [](const model::Reason& reason) {
                         return reason.code == Code::kBackOff || reason.code == Code::kFailed;
                       });
}

// The newest event that says how a run went wrong.
const model::TaskEvent* failure_of(const model::TaskStatus& task) {
  if (!task.failed && task.restarts == 0) return nullptr;
  if (const model::TaskEvent* setback = model::latest_setback(task)) return setback;
  return task.failed && !task.events.empty() ? &task.events.back() : nullptr;
}

}  // namespace

Survey survey(const State& state, const Explainer& explainer, const SurveyScope& scope) {
  // Limits the nodes listed first, so that a thousand dead nodes leave room for the affected jobs.
  constexpr std::size_t kMostNodesFirst = 20;
  Survey result;
  std::vector<Trouble> suspects;
  std::vector<Trouble> nodes;
  if (scope.has_nodes) {
    suspect_zones(state, suspects);
    suspect_nodes(state, nodes);
  }
  put_first(nodes, &Trouble::is_failing);
  const auto rest =
      nodes.begin() + static_cast<std::ptrdiff_t>(std::min(nodes.size(), kMostNodesFirst));
  suspects.insert(suspects.end(), nodes.begin(), rest);
  suspect_work(state, scope, result, suspects);
  put_first(suspects, &Trouble::is_failing);
  suspects.insert(suspects.end(), rest, nodes.end());

  for (Trouble& suspect : suspects) {
    const bool is_examined =
        result.unexamined == 0 && !explainer.is_spent() && scope.goes_on(result.troubles.size());
    if (is_examined) explain(explainer, suspect);
    if (!is_examined) ++result.unexamined;
    if (suspect.is_failing) ++result.failing;
    if (is_examined && (suspect.is_failing || !suspect.why.reasons.empty()))
      result.troubles.push_back(std::move(suspect));
  }
  put_first(result.troubles, &Trouble::is_failing);
  return result;
}

std::optional<TaskFailure> latest_failure(const State& state, const Trouble& trouble) {
  Refs<JobRecord> jobs;
  if (const auto* job = std::get_if<Ref<JobRecord>>(&trouble.subject)) jobs = {*job};
  if (const auto* set = std::get_if<Ref<SetRecord>>(&trouble.subject))
    jobs = state.jobs_in((*set)->serial);
  std::optional<TaskFailure> latest;
  for (const Ref<JobRecord>& job : trouble.is_failing ? jobs : Refs<JobRecord>{}) {
    for (const Ref<Alloc>& alloc : state.allocs_of(job->serial)) {
      for (const model::TaskStatus& task : alloc->tasks) {
        const model::TaskEvent* event = failure_of(task);
        if (event != nullptr && (!latest || event->time > latest->event->time))
          latest = {alloc, &task, event};
      }
    }
  }
  return latest;
}

}  // namespace drover::cluster
