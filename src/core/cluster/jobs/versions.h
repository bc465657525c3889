// Stores a job's versions and stops, for the requests and passes that make them.
#pragma once
#include "core/cluster/kernel/cluster.h"

namespace drover::cluster {

struct Receipt {
  Uuid eval;  // None if there was nothing to do.
  Index job_modify_index = 0;
};

Receipt create_job(Cluster& cluster, model::Job spec, std::optional<Submission> submission,
                   std::string_view trigger);
Receipt put_version(Cluster& cluster, JobRecord job, model::Job spec,
                    std::optional<Submission> submission, std::string_view trigger,
                    Origin origin = Origin::kSubmission);
Receipt put_stop(Cluster& cluster, JobRecord job, model::Urgency urgency, bool purge);
Receipt request_pass(Cluster& cluster, const JobRecord& job, std::string_view trigger);
Result<Ref<JobVersion>> kept_version(const State& state, const model::JobKey& key,
                                     std::uint64_t number);

// Submitting a job again retries what failed. What succeeded runs again only if its work changed,
// or if the job was stopped in between.
std::function<bool(const Slot&)> settled_after(const model::Job& old, const model::Job& next);
void drop_slots(Cluster& cluster, Serial job, const std::function<bool(const Slot&)>& keep);
void prune_versions(Cluster& cluster, Serial job,
                    std::size_t newest = std::numeric_limits<std::size_t>::max());
void erase_version(Cluster& cluster, const Ref<JobVersion>& version);

}  // namespace drover::cluster
