// Routes that submit, check, scale, stop or revert a job.

#include <algorithm>

#include "api/routes.h"
#include "api/views/views.h"
#include "formats/job_defaults.h"
#include "formats/job_diff.h"
#include "formats/job_file.h"
#include "formats/job_json.h"
#include "model/validate.h"
#include "os/system.h"

namespace drover::api {
namespace {

using Accepted = tl::expected<model::Job, model::Problems>;

// An error is a malformed request; problems are the job's own.
Result<Accepted> job_in(Call& call, const Json& body) {
  if (!at(body, "Job").is_object()) return invalid("Job must be specified");
  Accepted job = formats::accept_job(at(body, "Job"));
  if (!job) return job;
  const std::string& region = call.agent().identity.region;
  if (job->region != "global" && job->region != region)
    return invalid("No path to region {}", quote(job->region));
  job->region = region;
  job->namespace_ = call.parameter("namespace", job->namespace_);
  call.note_object(job->namespace_ + "/" + job->id);
  if (!call.may(call.route().need.capability, job->namespace_) &&
      !call.may("register-job", job->namespace_))
    return denied();
  if (!call.subject().empty() && call.subject() != job->id)
    return invalid("Job ID does not match name");
  return job;
}

const model::Job* stored_spec(const Call& call, const model::JobKey& key) {
  const auto job = call.state().job(key);
  return job == nullptr ? nullptr : &call.state().version(job->version)->spec;
}

Result<model::Job> valid_job_in(Call& call, const Json& body) {
  Accepted job = TRY(job_in(call, body));
  if (!job) return invalid("{}", model::summarize(job.error()));
  if (const model::Job* old = stored_spec(call, job->key())) job->take_lineage_of(*old);
  TRY(call.cluster().check_scopes(*job));
  TRY(call.cluster().check_kind(*job, os::wall_time()));
  return *std::move(job);
}

std::string warnings_about(const Call& call, const model::Job& job) {
  Strings warnings = call.cluster().warnings_for(job);
  std::ranges::move(model::warnings_for(job), std::back_inserter(warnings));
  return model::summarize_warnings(warnings);
}

std::optional<cluster::Submission> submission_in(const Json& body) {
  const Json& json = at(body, "Submission");
  if (text_at(json, "Source").empty()) return std::nullopt;
  cluster::Submission submission{
      text_at(json, "Source"), text_at(json, "Format"), {}, text_at(json, "Variables")};
  for (const auto& flag : fields_at(json, "VariableFlags"))
    submission.variable_flags[flag.key()] = to_display_text(flag.value());
  return submission;
}

Result<std::optional<std::uint64_t>> count_at(const Json& body, std::string_view key) {
  const Json& value = at(body, key);
  if (value.is_null()) return std::nullopt;
  if (const auto number = parse_integer<std::uint64_t>(to_text(value))) return number;
  return invalid("{} must be a whole number from 0 up", key);
}

// For -preserve-counts and -preserve-resources.
void carry_over(const Json& body, const model::Job& old, model::Job& next) {
  for (model::Group& group : next.task_groups.edit()) {
    const model::Group* before = old.find_group(group.name);
    if (before == nullptr) continue;
    if (flag_at(body, "PreserveCounts")) group.count = before->count;
    for (model::Task& task : group.tasks) {
      const model::Task* was = before->find_task(task.name);
      if (was != nullptr && flag_at(body, "PreserveResources")) task.resources = was->resources;
    }
  }
}

void send_receipt(Call& call, const cluster::Cluster::Receipt& receipt,
                  const std::string& warnings = "") {
  const model::Index index = call.state().counters().index;
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.field("EvalID", receipt.eval)
        .field("EvalCreateIndex", receipt.eval ? index : 0)
        .field("JobModifyIndex", receipt.job_modify_index)
        .field("Warnings", warnings)
        .field("Index", index);
  }));
}

Status register_job(Call& call) {
  const Json body = TRY(call.body());
  model::Job job = TRY(valid_job_in(call, body));
  TRY(check_volumes(call, job));
  if (const model::Job* old = stored_spec(call, job.key())) carry_over(body, *old, job);
  std::optional<model::Index> check_index;
  if (flag_at(body, "EnforceIndex"))
    check_index = TRY(count_at(body, "JobModifyIndex")).value_or(0);
  const std::string warnings = warnings_about(call, job);
  send_receipt(call,
               TRY(call.cluster().register_job(std::move(job), submission_in(body), check_index,
                                               os::wall_time())),
               warnings);
  return {};
}

Status revert_job(Call& call) {
  const Json body = TRY(call.body());
  const std::uint64_t number = TRY(count_at(body, "JobVersion")).value_or(0);
  if (const auto job = call.state().job(call.job_key())) {
    for (const auto& version : call.state().versions_of(job->serial)) {
      if (version->number == number) TRY(check_volumes(call, version->spec));
    }
  }
  const auto receipt = TRY(call.cluster().revert_job(
      call.job_key(), number, TRY(count_at(body, "EnforcePriorVersion")), os::wall_time()));
  send_receipt(call, receipt, warnings_about(call, *stored_spec(call, call.job_key())));
  return {};
}

Status scale_job(Call& call) {
  const Json body = TRY(call.body());
  cluster::ScaleEvent event{.group = text_at(at(body, "Target"), "Group"),
                            .message = text_at(body, "Message"),
                            .error = flag_at(body, "Error"),
                            .meta = {to_text(at(body, "Meta"))}};
  if (event.group.empty()) return invalid("missing task group name for scaling action");
  if (const auto count = TRY(count_at(body, "Count"))) {
    if (*count > model::kMaxCount)
      return invalid("Count exceeds the limit of {}", model::kMaxCount);
    if (event.error) return invalid("scaling action should not contain count if error is true");
    event.count = static_cast<int>(*count);
  }
  std::optional<model::Index> check_index = TRY(count_at(body, "JobModifyIndex"));
  if (check_index == 0U) check_index.reset();
  send_receipt(call, TRY(call.cluster().scale_job(call.job_key(), std::move(event), check_index,
                                                  os::wall_time())));
  return {};
}

Status set_stability(Call& call) {
  const Json body = TRY(call.body());
  TRY(call.cluster().set_stability(call.job_key(), TRY(count_at(body, "JobVersion")).value_or(0),
                                   flag_at(body, "Stable"), os::wall_time()));
  call.reply_durably(to_text(JsonObject{{"Index", call.state().counters().index}}));
  return {};
}

Status evaluate_job(Call& call) {
  const bool retry_now = flag_at(at(TRY(call.body()), "EvalOptions"), "ForceReschedule");
  send_receipt(call, TRY(call.cluster().evaluate_job(call.job_key(), retry_now, os::wall_time())));
  return {};
}

Status stop_job(Call& call) {
  const model::Urgency urgency = TRY(urgency_of(call));
  send_receipt(call, call.cluster().stop_job(call.job_key(), urgency, TRY(call.flag("purge")),
                                             os::wall_time()));
  return {};
}

Status validate_job(Call& call) {
  const Accepted job = TRY(job_in(call, TRY(call.body())));
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.field("DriverConfigValidated", true)
        .field("Error", job ? "" : model::summarize(job.error()))
        .field("Warnings", job ? warnings_about(call, *job) : "");
    out.key("ValidationErrors");
    job ? out.value(nullptr)
        : out.array(job.error(), [&](const model::Problem& problem) { out.value(problem.text()); });
  }));
  return {};
}

Json annotated_diff(const model::Job* old, const model::Job& job, const cluster::Plan& plan) {
  Json diff = formats::diff_jobs(old, job);
  for (Json& group : diff.at("TaskGroups").get_array()) {
    const cluster::GroupChanges* changes = lookup(plan.groups, text_at(group, "Name"));
    if (changes == nullptr) continue;
    JsonObject& updates = group.get_object()["Updates"].emplace_object();
    for (const auto& [name, count] : {std::pair("create", changes->place),
                                      {"create/destroy update", changes->replace},
                                      {"in-place update", changes->in_place},
                                      {"canary", changes->canary},
                                      {"destroy", changes->stop},
                                      {"ignore", changes->ignore}}) {
      if (count > 0) updates[name] = count;
    }
  }
  return diff;
}

void write_annotations(JsonWriter& out, const Call& call, const cluster::Plan& plan) {
  const cluster::State& state = call.state();
  out.key("PreemptedAllocs")
      .array(plan.placements, [&](const cluster::Ref<model::Alloc>& newcomer) {
        for (const Uuid id : newcomer->preempted) {
          const model::Alloc& victim = *state.alloc(id);
          if (call.may("read-job", state.job(victim.slot.job)->key.namespace_))
            write_alloc_stub(out, state, victim, {.task_states = false});
        }
      });
  out.object("DesiredTGUpdates", [&] {
    for (const auto& group : plan.groups) {
      const cluster::GroupChanges& changes = group.second;
      out.object(group.first, [&] {
        out.field("Place", changes.place)
            .field("DestructiveUpdate", changes.replace)
            .field("InPlaceUpdate", changes.in_place)
            .field("Stop", changes.stop)
            .field("Ignore", changes.ignore)
            .field("Migrate", changes.migrate)
            .field("Canary", changes.canary)
            .field("Preemptions", changes.preemptions);
      });
    }
  });
}

Status plan_job(Call& call) {
  const Json body = TRY(call.body());
  const model::Job job = TRY(valid_job_in(call, body));
  const cluster::Plan plan = call.cluster().dry_run(job, os::wall_time());
  const auto stored = call.state().job(job.key());
  call.reply_durably(json_object([&](JsonWriter& out) {
    out.key("Diff").raw(flag_at(body, "Diff")
                            ? to_text(annotated_diff(stored_spec(call, job.key()), job, plan))
                            : "null");
    out.object("Annotations", [&] { write_annotations(out, call, plan); });
    write_failures(out, plan.failures);
    out.key("NextPeriodicLaunch");
    job.periodic&& plan.look_again ? out.value(format_instant(*plan.look_again))
                                   : out.value(nullptr);
    out.field("JobModifyIndex",
              stored == nullptr ? 0 : call.state().version(stored->version)->stamps.create_index)
        .field("CreatedEvals", nullptr)
        .field("Warnings", warnings_about(call, job))
        .field("Index", call.state().counters().index);
  }));
  return {};
}

Result<std::string> parse(const Json& body) {
  if (text_at(body, "JobHCL").empty()) return invalid("Job spec is empty");
  const formats::JobInputs inputs{
      .variable_files = {{"variables.hcl", text_at(body, "Variables")}}};
  const formats::JobFile file =
      TRY(formats::read_hcl_job("input.hcl", text_at(body, "JobHCL"), inputs));
  if (!flag_at(body, "Canonicalize")) return to_text(file.job);
  model::Problems problems;
  const Json job = formats::canonical_job(file.job, model::Place(problems));
  if (!problems.empty())
    return invalid("{}", formats::describe(problems, file.places, *file.source));
  return to_text(job);
}

// A file may use its whole budget of work, which must not hold up the loop.
Status parse_job(Call& call) {
  call.agent().worker.run([body = TRY(call.body())] { return parse(body); },
                          [self = call.shared_from_this()](Result<std::string> json) {
                            json ? self->reply(*std::move(json)) : self->refuse(json.error());
                          });
  return {};
}

bool may_purge_if_asked(const Call& call) {
  return !call.flag("purge").value_or(false) || call.may("purge-job", call.namespace_name());
}

bool may_register_somewhere(const Call& call) {
  return call.access().allows_somewhere(model::Domain::kNamespace, "register-job");
}

}  // namespace

Result<model::Urgency> urgency_of(const Call& call) {
  if (TRY(call.flag("now"))) return model::Urgency::kNow;
  return TRY(call.flag("no_shutdown_delay")) ? model::Urgency::kSkipDelay
                                             : model::Urgency::kGraceful;
}

Routes job_write_routes() {
  using namespace needs;
  using enum Verb;
  return {
      {kWrite, "/v1/jobs", register_job, in_some_namespace("register-job")},
      {kWrite, "/v1/job/*", register_job, in_some_namespace("register-job")},
      {kDelete, "/v1/job/*", stop_job, in_namespace("deregister-job").and_also(may_purge_if_asked)},
      {kWrite, "/v1/job/*/revert", revert_job, in_namespace("revert-job")},
      {kWrite, "/v1/job/*/stable", set_stability, in_namespace("stable-job")},
      {kQuestion, "/v1/job/*/plan", plan_job, in_some_namespace("plan-job")},
      {kQuestion, "/v1/validate/job", validate_job,
       in_some_namespace("read-job").or_else(may_register_somewhere)},
      {kWrite, "/v1/job/*/scale", scale_job, in_namespace("scale-job")},
      {kWrite, "/v1/job/*/evaluate", evaluate_job, in_namespace("evaluate-job")},
      {kQuestion, "/v1/jobs/parse", parse_job, in_some_namespace("parse-job"), Target::kAgent}};
}

}  // namespace drover::api
