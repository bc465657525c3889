#pragma once

#include "agent/api/call.h"
#include "model/problem.h"

namespace drover::api {

// A request that carries a job, read and validated.
struct JobRequest {
  tl::expected<model::Job, model::Problems> job;
  std::optional<cluster::Submission> submission;
  Json options;  // The body's other keys.
};

// Reads it, on another thread if that may be slow, and then calls `handler` if the caller may
// still use the route, and may in the job's namespace.
Status read_job_request(Call& call, Status (*handler)(Call&, JobRequest&));

template <Status (*Handler)(Call&, JobRequest&)>
Status with_job(Call& call) {
  return read_job_request(call, Handler);
}

// Takes the job out, unless it has a problem of its own or with the cluster's state.
Result<model::Job> valid_job_in(const Call& call, JobRequest& request);
// Null if there is none.
const model::Job* stored_spec(const Call& call, const model::JobKey& key);
std::string warnings_about(const Call& call, const model::Job& job);

}  // namespace drover::api
