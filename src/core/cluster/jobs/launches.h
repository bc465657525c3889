// Makes the children of periodic and parameterized jobs.
#pragma once
#include "core/cluster/jobs/versions.h"
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct Dispatch {
  std::string payload{};
  StringMap meta{};
  std::string token{};
  std::string id_prefix{};
  int priority = 0;  // 0 keeps the parent job's priority.
};

struct Launch {
  std::string job;
  Receipt receipt;
};

// Advances the schedule's cursor in the step that creates the child, so a crash keeps both or
// neither.
void launch_on_schedule(Cluster& cluster, const JobRecord& job, Instant due);
Result<Launch> force_launch(Cluster& cluster, const model::JobKey& key, Instant now);

// If a child already has the request's idempotency token, returns that child and changes nothing.
Result<Launch> dispatch_job(Cluster& cluster, const model::JobKey& key, const Dispatch& request,
                            Instant now);

}  // namespace drover::cluster
