#include <set>

#include "agent/api/views/views.h"
#include "base/check.h"
#include "core/cluster/sets/members.h"
#include "formats/manifest/job_set.h"

namespace drover::api {
namespace {

using namespace cluster;

std::string_view state_of(const Child& child, const SetRecord& set) {
  if (child.awaits_start() && !set.goes_on()) return child.job == nullptr ? "Skipped" : "Stopped";
  if (child.awaits_start() && set.is_suspended) return "Suspended";
  switch (child.stance) {
    case ChildState::kAbsent:
    case ChildState::kSuspended: return "Waiting";
    case ChildState::kStale:
    case ChildState::kRestarting: return "Restarting";
    case ChildState::kActive:
      if (child.is_ready()) return "Ready";
      return child.tally.wanted > 0 ? "Active" : "Pending";
    case ChildState::kStopped: return "Stopped";
    case ChildState::kSucceeded: return "Succeeded";
    case ChildState::kFailed: return "Failed";
  }
  UNREACHABLE();
}

types::ChildJob child_view(const Child& child, const SetRecord& set) {
  const bool is_current =
      child.stance != ChildState::kStale && child.stance != ChildState::kRestarting;
  const Ruling ruling = is_current ? child.part.ruling.value_or(Ruling{}) : Ruling{};
  return {.name = set.spec->child_name(*child.kind, child.index),
          .replicatedJob = child.kind->name,
          .state = std::string(state_of(child, set)),
          .reason = ruling.reason,
          .message = ruling.message,
          .completions = model::members_of(child.kind->job),
          .active = child.tally.unended(),
          .ready = child.tally.ready,
          .succeeded = is_current ? child.tally.slots_succeeded : 0,
          .failed = is_current ? std::max(child.part.failures, child.tally.slots_failed) : 0,
          .restarts = child.part.restarts.count};
}

void add_counts(const SetRecord& set, const std::vector<Child>& children,
                types::SetStatus& status) {
  const std::map<std::string, Census> all = census_of(set, children);
  std::span<const Child> rest = children;
  status.replicatedJobsStatus =
      views_of(set.spec->replicated_jobs, [&](const model::ReplicatedJob& kind) {
        const Census& census = all.at(kind.name);
        const std::span<const Child> own = rest.first(kind.replicas);
        rest = rest.subspan(kind.replicas);
        return types::ReplicatedJobStatus{
            .name = kind.name,
            .ready = census.ready,
            .succeeded = census.succeeded,
            .failed = census.failed,
            .active = census.active,
            .suspended = census.suspended,
            .jobRestarts =
                views_of(own, [](const Child& child) { return child.part.restarts.count; }),
            .jobRestartsCountTowardsMax =
                views_of(own, [](const Child& child) { return child.part.restarts.charged; })};
      });
  status.activeMembers = 0;
  for (const Child& child : children) *status.activeMembers += child.tally.unended();
}

void add_names(const model::JobSet& set, types::SetStatus& status) {
  std::set<std::string> groups;
  std::set<std::string> tasks;
  for (const model::ReplicatedJob& kind : set.replicated_jobs) {
    for (const model::Group& group : kind.job.task_groups) {
      groups.insert(group.name);
      for (const model::Task& task : group.tasks) tasks.insert(task.name);
    }
  }
  status.groups.emplace(groups.begin(), groups.end());
  status.tasks.emplace(tasks.begin(), tasks.end());
}

types::SetStatus status_view(const SetRecord& set) {
  types::SetStatus view{.state = set.state(),
                        .createIndex = set.stamps.create_index,
                        .restarts = set.restarts.count,
                        .restartsCountTowardsMax = set.restarts.charged,
                        .attemptStartTime = set.attempt_began,
                        .expirationTime = set.expires_at()};
  if (set.verdict) {
    view.terminalState = set.verdict->has_succeeded ? "Completed" : "Failed";
    view.completionTime = set.verdict->at;
  }
  for (const SetCondition& each : set.conditions)
    view.conditions.push_back(
        {each.type, each.holds ? "True" : "False", each.reason, each.message, each.since});
  for (const Attempt& each : set.attempts)
    view.earlierAttempts.push_back({each.number, each.began, each.ended, each.cause});
  for (const SetEvent& each : set.events)
    view.events.push_back({each.time, each.reason, each.message});
  return view;
}

types::SetMetadata metadata_view(const SetRecord& set, const Json& manifest) {
  types::SetMetadata view{{},
                          set.key.id,
                          set.key.namespace_,
                          set.id.text(),
                          std::to_string(set.stamps.modify_index),
                          set.stamps.create_time,
                          set.deleted_at};
  for (const auto& member : fields_at(manifest, "metadata")) {
    if (!is_empty(member.value())) view.others.insert(member);
  }
  types::SetMetadata::for_each_key([&](std::string_view key, auto) { view.others.erase(key); });
  return view;
}

}  // namespace

types::JobSet set_view(const SetRecord& set) {
  const Json manifest = parse_json(set.spec->manifest.text).value_or(JsonObject{});
  Json spec = at(manifest, "spec");
  if (spec.is_object()) {
    spec.get_object()["suspend"] = set.is_suspended;
    if (set.spec->ttl) spec.get_object()["ttlSecondsAfterFinished"] = *set.spec->ttl / 1s;
  }
  types::JobSet view{.apiVersion = std::string(formats::kJobSetVersion),
                     .kind = "JobSet",
                     .metadata = metadata_view(set, manifest),
                     .status = status_view(set)};
  view.spec = std::move(spec);
  return view;
}

types::JobSet set_stub_view(const State& state, const SetRecord& set) {
  types::JobSet view = set_view(set);
  add_counts(set, children_in(state, set), view.status);
  return view;
}

types::JobSet set_view(const State& state, const SetRecord& set) {
  const std::vector<Child> children = children_in(state, set);
  types::JobSet view = set_view(set);
  add_counts(set, children, view.status);
  add_names(*set.spec, view.status);
  view.status.jobs = views_of(children, [&](const Child& child) { return child_view(child, set); });
  return view;
}

}  // namespace drover::api
