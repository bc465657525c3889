// Commands about job sets. A line becomes a manifest, which is read as a user's would be.

#include "core/cluster/sets/requests.h"
#include "formats/manifest/job_set.h"
#include "programs/sim/script/script.h"

namespace drover::sim {
namespace {

Json value_of(const std::string& text) {
  const std::optional<int> number = parse_integer<int>(text);
  return number ? Json(*number) : Json(text);
}

// Each pair is a setting, and its key in the manifest.
JsonObject settings(const Clause& clause,
                    std::initializer_list<std::pair<const char*, const char*>> names) {
  JsonObject found;
  for (const auto& [setting, key] : names) {
    if (clause.has(setting)) found[key] = value_of(clause.text(setting));
  }
  return found;
}

JsonArray only(const Json& item) {
  JsonArray list(1, item);
  return list;
}

JsonObject pod_spec(const Clause& job) {
  JsonArray traits;
  for (const char* name : {"runs_for", "exit", "on_signal", "ready_after", "fails_in"}) {
    if (job.has(name)) traits.push_back({{"name", name}, {"value", job.text(name)}});
  }
  const JsonObject requests{{"cpu", job.text("cpu", "100") + "m"}};
  JsonObject container{{"name", "app"},
                       {"command", only("x")},
                       {"env", std::move(traits)},
                       {"resources", JsonObject{{"requests", requests}}}};
  if (job.has("ready_after"))
    container["readinessProbe"] = {{"tcpSocket", JsonObject{{"port", 80}}}, {"periodSeconds", 1}};
  JsonObject spec = settings(job, {{"grace", "terminationGracePeriodSeconds"}});
  spec.emplace("terminationGracePeriodSeconds", 5);
  spec["runtimeClassName"] = "raw_exec";
  spec["restartPolicy"] = job.has("in_place") ? "OnFailure" : "Never";
  spec["containers"] = only(std::move(container));
  if (job.has("priority")) spec["priorityClassName"] = job.text("priority");
  if (job.has("class")) spec["nodeSelector"] = JsonObject{{"class", job.text("class")}};
  return spec;
}

JsonObject job_spec(const Clause& job) {
  JsonObject spec = settings(job, {{"parallelism", "parallelism"},
                                   {"completions", "completions"},
                                   {"backoff", "backoffLimit"},
                                   {"per_index", "backoffLimitPerIndex"},
                                   {"max_failed", "maxFailedIndexes"},
                                   {"deadline", "activeDeadlineSeconds"}});
  if (job.has("queue")) spec["completionMode"] = "NonIndexed";
  if (!job.has("queue") && job.has("parallelism"))
    spec.emplace("completions", value_of(job.text("parallelism")));
  JsonArray rules;
  if (job.has("on_disruption"))
    rules.push_back({{"action", job.text("on_disruption")},
                     {"onPodConditions", only(JsonObject{{"type", "DisruptionTarget"}})}});
  if (job.has("on_exit"))
    rules.push_back({{"action", job.text("on_exit")},
                     {"onExitCodes", JsonObject{{"operator", "In"}, {"values", only(1)}}}});
  if (!rules.empty()) spec["podFailurePolicy"] = JsonObject{{"rules", std::move(rules)}};
  if (job.has("enough"))
    spec["successPolicy"] =
        JsonObject{{"rules", only(settings(job, {{"enough", "succeededCount"}}))}};
  spec["template"] = JsonObject{{"spec", pod_spec(job)}};
  return spec;
}

Json manifest_of(const std::vector<Clause>& clauses) {
  const Clause& head = clauses[0];
  JsonObject spec = settings(head, {{"ttl", "ttlSecondsAfterFinished"}, {"suspend", "suspend"}});
  JsonArray jobs;
  JsonArray rules;
  JsonArray targets;
  for (const Clause& job : std::span(clauses).subspan(1)) {
    const Json name = job.word(0).c_str();
    JsonObject entry = settings(job, {{"replicas", "replicas"}});
    entry["name"] = name;
    entry["template"] = JsonObject{{"spec", job_spec(job)}};
    for (const auto& [setting, status] :
         {std::pair("after", "Complete"), {"once_ready", "Ready"}}) {
      if (job.has(setting))
        entry["dependsOn"] = only({{"name", job.text(setting)}, {"status", status}});
    }
    jobs.push_back(std::move(entry));
    if (job.has("action"))
      rules.push_back({{"action", job.text("action")}, {"targetReplicatedJobs", only(name)}});
    if (job.has("decides")) targets.push_back(name);
    if (job.has("coordinates")) spec["coordinator"] = JsonObject{{"replicatedJob", name}};
  }
  spec["replicatedJobs"] = std::move(jobs);
  spec["successPolicy"] = {{"operator", head.has("any") ? "Any" : "All"},
                           {"targetReplicatedJobs", std::move(targets)}};
  if (head.has("restarts") || !rules.empty())
    spec["failurePolicy"] = {{"maxRestarts", value_of(head.text("restarts", "0"))},
                             {"rules", std::move(rules)}};
  if (head.has("in_order")) spec["startupPolicy"] = JsonObject{{"startupPolicyOrder", "InOrder"}};
  JsonObject annotations{{formats::kGangAnnotation, head.has("gang")}};
  if (head.has("exclusive")) annotations[formats::kExclusiveAnnotation] = "class";
  return {{"apiVersion", formats::kJobSetVersion},
          {"kind", "JobSet"},
          {"metadata", JsonObject{{"name", head.word(1)}, {"annotations", std::move(annotations)}}},
          {"spec", std::move(spec)}};
}

Status submit(const Line& line) {
  const model::PriorityClasses classes{{"low", {20}}, {"high", {80}}};
  const formats::Acceptance accepted =
      formats::accept_manifest(manifest_of(line.clauses), {"default", &classes});
  if (!accepted.errors.empty())
    return invalid("{}", formats::text_of_manifest_problem(accepted.errors[0]));
  line.world.server().request([sets = accepted.sets](protocol::ServerHost& host, Instant now) {
    return cluster::register_sets(host.cluster(), sets, now);
  });
  return {};
}

Status steer_set(const Line& line) {
  line.world.server().request([head = line.head(), &witness = line.world.witness](
                                  protocol::ServerHost& host, Instant now) -> Status {
    const model::JobKey key{"default", head.word(1)};
    if (head.word(0) != "delete")
      return cluster::suspend_set(host.cluster(), key, head.word(0) == "suspend", now);
    for (const auto& set : host.cluster().state().sets_named(key))
      witness.note_deletion(*set, head.has("now"));
    TRY(cluster::delete_set(host.cluster(), key,
                            head.has("now") ? model::Urgency::kNow : model::Urgency::kGraceful,
                            now));
    return {};
  });
  return {};
}

}  // namespace

Verbs job_set_verbs() {
  return {{"set", submit}, {"suspend", steer_set}, {"unsuspend", steer_set}, {"delete", steer_set}};
}

}  // namespace drover::sim
