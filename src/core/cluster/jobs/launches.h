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
  int priority = 0;  // 0 keeps the job's.
};

struct Launch {
  std::string job;
  Receipt receipt;
};

// The cursor moves in the step that makes the child, so a crash keeps both or neither.
void launch_on_schedule(Cluster& cluster, const JobRecord& job, Instant due);
Result<Launch> force_launch(Cluster& cluster, const model::JobKey& key, Instant now);

// With a token that a child already has, it gives that child and changes nothing.
Result<Launch> dispatch_job(Cluster& cluster, const model::JobKey& key, const Dispatch& request,
                            Instant now);

}  // namespace drover::cluster
