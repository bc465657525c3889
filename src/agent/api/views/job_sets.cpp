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
    case Stance::kAbsent:
    case Stance::kSuspended: return "Waiting";
    case Stance::kStale:
    case Stance::kRestarting: return "Restarting";
    case Stance::kActive:
      if (child.is_ready()) return "Ready";
      return child.tally.wanted > 0 ? "Active" : "Pending";
    case Stance::kStopped: return "Stopped";
    case Stance::kSucceeded: return "Succeeded";
    case Stance::kFailed: return "Failed";
  }
  UNREACHABLE();
}

void write_child(JsonWriter& out, const Child& child, const SetRecord& set) {
  const bool is_current = child.stance != Stance::kStale && child.stance != Stance::kRestarting;
  const Ruling ruling = is_current ? child.part.ruling.value_or(Ruling{}) : Ruling{};
  out.object([&] {
    out.field("name", set.spec->child_name(*child.kind, child.index))
        .field("replicatedJob", child.kind->name)
        .field("state", state_of(child, set))
        .field("reason", ruling.reason)
        .field("message", ruling.message)
        .field("completions", model::members_of(child.kind->job))
        .field("active", child.tally.unended())
        .field("ready", child.tally.ready)
        .field("succeeded", is_current ? child.tally.slots_succeeded : 0)
        .field("failed", is_current ? std::max(child.part.failures, child.tally.slots_failed) : 0)
        .field("restarts", child.part.restarts.count);
  });
}

void write_counts(JsonWriter& out, const SetRecord& set, const std::vector<Child>& children) {
  const std::map<std::string, Census> all = census_of(set, children);
  std::span<const Child> rest = children;
  out.key("replicatedJobsStatus")
      .array(set.spec->replicated_jobs, [&](const model::ReplicatedJob& kind) {
        const Census& census = all.at(kind.name);
        const std::span<const Child> own = rest.first(kind.replicas);
        rest = rest.subspan(kind.replicas);
        out.object([&] {
          out.field("name", kind.name)
              .field("ready", census.ready)
              .field("succeeded", census.succeeded)
              .field("failed", census.failed)
              .field("active", census.active)
              .field("suspended", census.suspended);
          out.key("jobRestarts").array(own, [&](const Child& child) {
            out.value(child.part.restarts.count);
          });
          out.key("jobRestartsCountTowardsMax").array(own, [&](const Child& child) {
            out.value(child.part.restarts.charged);
          });
        });
      });
  int members = 0;
  for (const Child& child : children) members += child.tally.unended();
  out.field("activeMembers", members);
}

void write_names(JsonWriter& out, const model::JobSet& set) {
  std::set<std::string> groups;
  std::set<std::string> tasks;
  for (const model::ReplicatedJob& kind : set.replicated_jobs) {
    for (const model::Group& group : kind.job.task_groups) {
      groups.insert(group.name);
      for (const model::Task& task : group.tasks) tasks.insert(task.name);
    }
  }
  const auto write = [&](const std::string& name) { out.value(name); };
  out.key("groups").array(groups, write);
  out.key("tasks").array(tasks, write);
}

void write_history(JsonWriter& out, const SetRecord& set) {
  out.key("conditions").array(set.conditions, [&](const SetCondition& condition) {
    out.object([&] {
      out.field("type", condition.type)
          .field("status", condition.holds ? "True" : "False")
          .field("reason", condition.reason)
          .field("message", condition.message)
          .field("lastTransitionTime", format_instant(condition.since));
    });
  });
  out.key("earlierAttempts").array(set.attempts, [&](const Attempt& attempt) {
    out.object([&] {
      out.field("attempt", attempt.number)
          .field("startTime", format_instant(attempt.began))
          .field("endTime", format_instant(attempt.ended))
          .field("cause", attempt.cause);
    });
  });
  out.key("events").array(set.events, [&](const SetEvent& event) {
    out.object([&] {
      out.field("time", format_instant(event.time))
          .field("reason", event.reason)
          .field("message", event.message);
    });
  });
}

void write_metadata(JsonWriter& out, const SetRecord& set, const Json& manifest) {
  out.field("name", set.key.id)
      .field("namespace", set.key.namespace_)
      .field("uid", set.id)
      .field("resourceVersion", std::to_string(set.stamps.modify_index))
      .field("creationTimestamp", format_instant(set.stamps.create_time));
  if (set.deleted_at) out.field("deletionTimestamp", format_instant(*set.deleted_at));
  for (const auto& member : fields_at(manifest, "metadata")) {
    if (!is_empty(member.value())) out.key(member.key()).raw(to_text(member.value()));
  }
}

void write_object(JsonWriter& out, const SetRecord& set, const std::function<void()>& write_more) {
  Json manifest = parse_json(set.spec->manifest.text).value_or(JsonObject{});
  if (Json& spec = manifest.get_object()["spec"]; spec.is_object()) {
    spec.get_object()["suspend"] = set.is_suspended;
    if (set.spec->ttl) spec.get_object()["ttlSecondsAfterFinished"] = *set.spec->ttl / 1s;
  }
  out.object([&] {
    out.field("apiVersion", formats::kJobSetVersion).field("kind", "JobSet");
    out.object("metadata", [&] { write_metadata(out, set, manifest); });
    out.key("spec").raw(to_text(at(manifest, "spec")));
    out.object("status", [&] {
      const char* verdict = set.verdict && set.verdict->has_succeeded ? "Completed" : "Failed";
      out.field("state", set.state())
          .field("createIndex", set.stamps.create_index)
          .field("terminalState", set.verdict ? verdict : "")
          .field("restarts", set.restarts.count)
          .field("restartsCountTowardsMax", set.restarts.charged)
          .field("attemptStartTime", format_instant(set.attempt_began));
      if (set.verdict) out.field("completionTime", format_instant(set.verdict->at));
      if (const auto end = set.expires_at()) out.field("expirationTime", format_instant(*end));
      write_history(out, set);
      write_more();
    });
  });
}

}  // namespace

void write_set(JsonWriter& out, const SetRecord& set) {
  write_object(out, set, [] {});
}

void write_set_stub(JsonWriter& out, const State& state, const SetRecord& set) {
  write_object(out, set, [&] { write_counts(out, set, children_in(state, set)); });
}

void write_set(JsonWriter& out, const State& state, const SetRecord& set) {
  const std::vector<Child> children = children_in(state, set);
  write_object(out, set, [&] {
    write_counts(out, set, children);
    write_names(out, *set.spec);
    out.key("jobs").array(children, [&](const Child& child) { write_child(out, child, set); });
  });
}

}  // namespace drover::api
