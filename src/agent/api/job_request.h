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

// Parses the request's job, on another thread if that may be slow. Then calls `handler`, if the
// caller still has the route's permission, and has it in the job's namespace.
Status read_job_request(Call& call, Status (*handler)(Call&, JobRequest&));

template <Status (*Handler)(Call&, JobRequest&)>
Status with_job(Call& call) {
  return read_job_request(call, Handler);
}

// Moves the job out of `request`. Fails if it is invalid, in itself or given the cluster's state.
Result<model::Job> valid_job_in(const Call& call, JobRequest& request);
// The stored spec of the job, or null if there is no such job.
const model::Job* stored_spec(const Call& call, const model::JobKey& key);
std::string warnings_about(const Call& call, const model::Job& job);

}  // namespace drover::api
