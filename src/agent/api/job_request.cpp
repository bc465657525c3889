#include "agent/api/job_request.h"

#include "core/cluster/jobs/admission.h"
#include "core/cluster/networks/peers.h"
#include "formats/job_json.h"
#include "io/os/system.h"
#include "model/validate.h"

namespace drover::api {

namespace {

std::optional<cluster::Submission> submission_in(const Json& body) {
  const Json& json = at(body, "Submission");
  if (text_at(json, "Source").empty()) return std::nullopt;
  cluster::Submission submission{
      text_at(json, "Source"), text_at(json, "Format"), {}, text_at(json, "Variables")};
  for (const auto& flag : fields_at(json, "VariableFlags"))
    submission.variable_flags[flag.key()] = to_display_text(flag.value());
  return submission;
}

Result<JobRequest> read_request(const std::string& text) {
  const Json body = TRY(parse_body(text));
  if (!at(body, "Job").is_object()) return invalid("Job must be specified");
  JobRequest request{formats::accept_job(at(body, "Job")), submission_in(body), JsonObject{}};
  for (const char* key :
       {"EnforceIndex", "JobModifyIndex", "PreserveCounts", "PreserveResources", "Diff"}) {
    const Json& value = at(body, key);
    request.options.get_object()[key] = value.is_structured() ? Json("") : value;
  }
  return request;
}

// Handing a typical job to another thread costs more than parsing it. A regexp can be slow, and
// JSON can spell the word "regexp" with escapes.
bool is_quick_to_read(const std::string& text) {
  constexpr std::size_t kLargest = 16U << 10U;
  return text.size() <= kLargest && !contains(text, "regexp") && !contains(text, "\\u007") &&
         !contains(text, "\\u006");
}

Status check_job(Call& call, model::Job& job) {
  const std::string& region = call.agent().identity.region;
  if (job.region != "global" && job.region != region)
    return invalid("No path to region {}", quote(job.region));
  job.region = region;
  job.namespace_ = call.parameter("namespace", job.namespace_);
  call.note_object(job.namespace_ + "/" + job.id);
  if (!call.may(call.route().need.capability, job.namespace_) &&
      !call.may("register-job", job.namespace_))
    return denied();
  if (!call.subject().empty() && call.subject() != job.id)
    return invalid("Job ID does not match name");
  return {};
}

}  // namespace

Status read_job_request(Call& call, Status (*handler)(Call&, JobRequest&)) {
  const auto handle = [handler](Call& its_call, Result<JobRequest> read) -> Status {
    JobRequest request = TRY(std::move(read));
    if (request.job) TRY(check_job(its_call, *request.job));
    return handler(its_call, request);
  };
  if (is_quick_to_read(call.text())) return handle(call, read_request(call.text()));
  call.agent().worker.run(
      [&text = call.text()] { return read_request(text); },
      [self = call.shared_from_this(), handle](Result<JobRequest> read) {
        const Status status =
            self->health().and_then([&] { return self->authorize(); }).and_then([&] {
              return handle(*self, std::move(read));
            });
        if (!status) self->reply_if_healthy(Failure(status.error()));
      });
  return {};
}

const model::Job* stored_spec(const Call& call, const model::JobKey& key) {
  const auto job = call.state().job(key);
  return job == nullptr ? nullptr : &call.state().version(job->version)->spec;
}

Result<model::Job> valid_job_in(const Call& call, JobRequest& request) {
  if (!request.job) return invalid("{}", model::summarize(request.job.error()));
  model::Job job = *std::move(request.job);
  TRY(model::bind_to_vault(job, call.server().config().vaults));
  if (const model::Job* old = stored_spec(call, job.key())) job.take_lineage_of(*old);
  TRY(cluster::check_scopes(call.cluster().state(), job));
  TRY(cluster::check_mapped_ports(call.cluster(), job));
  TRY(cluster::check_kind(call.cluster().state(), job, os::wall_time()));
  return job;
}

std::string warnings_about(const Call& call, const model::Job& job) {
  Strings warnings = cluster::warnings_for(call.cluster(), job);
  std::ranges::move(model::warnings_for(job), std::back_inserter(warnings));
  return model::summarize_warnings(warnings);
}

}  // namespace drover::api
