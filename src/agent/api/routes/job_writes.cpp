// Routes that submit, scale, stop or revert a job.

#include <algorithm>

#include "agent/api/job_request.h"
#include "agent/api/routes/routes.h"
#include "agent/api/types/receipts.h"
#include "core/cluster/deployments/requests.h"
#include "core/cluster/jobs/requests.h"
#include "io/os/system.h"
#include "model/validate.h"

namespace drover::api {
namespace {

Result<std::optional<std::uint64_t>> count_at(const Json& body, std::string_view key) {
  const Json& value = at(body, key);
  if (value.is_null()) return std::nullopt;
  if (const auto number = parse_integer<std::uint64_t>(to_text(value))) return number;
  return invalid("{} must be a whole number from 0 up", key);
}

// For -preserve-counts and -preserve-resources. Ports stay as the new file has them, since its
// services and its driver's config name them.
Status carry_over(const Json& options, const model::Job& old, model::Job& next) {
  const bool counts = flag_at(options, "PreserveCounts");
  const bool resources = flag_at(options, "PreserveResources");
  if (!counts && !resources) return {};
  for (model::Group& group : next.task_groups.edit()) {
    const model::Group* before = old.find_group(group.name);
    if (before == nullptr) continue;
    if (counts) group.count = before->count;
    for (model::Task& task : group.tasks) {
      const model::Task* was = before->find_task(task.name);
      if (was == nullptr || !resources) continue;
      std::vector<model::Network> networks = std::move(task.resources.networks);
      task.resources = was->resources;
      task.resources.networks = std::move(networks);
    }
  }
  model::Problems problems;
  model::validate_counts(next, model::Place(problems));
  if (problems.empty()) return {};
  return invalid("with its counts preserved, {}", model::summarize(problems));
}

void send_receipt(Call& call, const cluster::Receipt& receipt, const std::string& warnings = "") {
  const model::Index index = call.state().counters().index;
  call.reply_durably(json_text(types::JobReceipt{.EvalID = receipt.eval.text(),
                                                 .EvalCreateIndex = receipt.eval ? index : 0,
                                                 .JobModifyIndex = receipt.job_modify_index,
                                                 .Warnings = warnings,
                                                 .Index = index}));
}

Status register_job(Call& call, JobRequest& request) {
  model::Job job = TRY(valid_job_in(call, request));
  TRY(check_volumes(call, job));
  if (const model::Job* old = stored_spec(call, job.key()))
    TRY(carry_over(request.options, *old, job));
  std::optional<model::Index> check_index;
  if (flag_at(request.options, "EnforceIndex"))
    check_index = TRY(count_at(request.options, "JobModifyIndex")).value_or(0);
  const std::string warnings = warnings_about(call, job);
  send_receipt(
      call,
      TRY(cluster::register_job(call.cluster(), std::move(job), std::move(request.submission),
                                check_index, os::wall_time())),
      warnings);
  return {};
}

Status revert_job(Call& call) {
  TRY(check_incarnation(call, call.state().job(call.job_key())));
  const Json body = TRY(call.body());
  const std::uint64_t number = TRY(count_at(body, "JobVersion")).value_or(0);
  if (const auto job = call.state().job(call.job_key())) {
    for (const auto& version : call.state().versions_of(job->serial)) {
      if (version->number == number) TRY(check_volumes(call, version->spec));
    }
  }
  const auto receipt =
      TRY(cluster::revert_job(call.cluster(), call.job_key(), number,
                              TRY(count_at(body, "EnforcePriorVersion")), os::wall_time()));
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
  if (const std::string job = text_at(at(body, "Target"), "Job");
      !job.empty() && job != call.subject())
    return invalid("job ID in payload did not match URL");
  if (const auto count = TRY(count_at(body, "Count"))) {
    if (*count > model::kMaxCount)
      return invalid("Count exceeds the limit of {}", model::kMaxCount);
    if (event.error) return invalid("scaling action should not contain count if error is true");
    event.count = static_cast<int>(*count);
  }
  std::optional<model::Index> check_index = TRY(count_at(body, "JobModifyIndex"));
  if (check_index == 0U) check_index.reset();
  send_receipt(call, TRY(cluster::scale_job(call.cluster(), call.job_key(), std::move(event),
                                            check_index, os::wall_time())));
  return {};
}

Status set_stability(Call& call) {
  const Json body = TRY(call.body());
  TRY(cluster::set_stability(call.cluster(), call.job_key(),
                             TRY(count_at(body, "JobVersion")).value_or(0), flag_at(body, "Stable"),
                             os::wall_time()));
  call.reply_durably(json_text(types::IndexReceipt{call.state().counters().index}));
  return {};
}

Status evaluate_job(Call& call) {
  const bool retry_now = flag_at(at(TRY(call.body()), "EvalOptions"), "ForceReschedule");
  send_receipt(
      call, TRY(cluster::evaluate_job(call.cluster(), call.job_key(), retry_now, os::wall_time())));
  return {};
}

Status stop_job(Call& call) {
  TRY(check_incarnation(call, call.state().job(call.job_key())));
  const model::Urgency urgency = TRY(urgency_of(call));
  send_receipt(call, cluster::stop_job(call.cluster(), call.job_key(), urgency,
                                       TRY(call.flag("purge")), os::wall_time()));
  return {};
}

bool may_purge_if_asked(const Call& call) {
  return !call.flag("purge").value_or(false) || call.may("purge-job", call.namespace_name());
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
      {kWrite, "/v1/jobs", with_job<register_job>, in_some_namespace("register-job")},
      {kWrite, "/v1/job/*", with_job<register_job>, in_some_namespace("register-job")},
      {kDelete, "/v1/job/*", stop_job, in_namespace("deregister-job").and_also(may_purge_if_asked)},
      {kWrite, "/v1/job/*/revert", revert_job, in_namespace("revert-job")},
      {kWrite, "/v1/job/*/stable", set_stability, in_namespace("stable-job")},
      {kWrite, "/v1/job/*/scale", scale_job, in_namespace("scale-job")},
      {kWrite, "/v1/job/*/evaluate", evaluate_job, in_namespace("evaluate-job")}};
}

}  // namespace drover::api
